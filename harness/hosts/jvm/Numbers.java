package fairvec.host;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/** Moves numbers between JSON and the JVM's types, never wrapping or rounding one. */
final class Numbers {
    private Numbers() {
    }

    /** A Long, BigInteger or Double as the type, or null if that is not a type for numbers. */
    static Object convert(Number number, Class<?> type) throws Skip {
        try {
            return exactly(number, type);
        } catch (ArithmeticException inexact) {
            throw cannotHold(type);
        }
    }

    /** The bits of the number, for the signed primitive that holds an unsigned type. */
    static Object unsigned(Number number, ValueClass type) throws Skip {
        Class<?> signed = type.content();
        int width = signed == long.class ? 64 : signed == int.class ? 32 : signed == short.class ? 16 : 8;
        BigInteger value = (BigInteger) convert(number, BigInteger.class);
        if (value.signum() < 0 || value.bitLength() > width) {
            throw cannotHold(type.type);
        }
        return convert(value.longValue() << -width >> -width, signed);
    }

    /** The shortest decimal that reads back as this finite float. Float.toString is longer before Java 19. */
    static Number shortest(float value) {
        if (value == 0) {
            return value;
        }
        BigDecimal exact = new BigDecimal(value);
        for (int digits = 1;; digits++) {
            BigDecimal rounded = exact.round(new MathContext(digits));
            if (Float.parseFloat(rounded.toString()) == value) {
                return rounded.doubleValue();
            }
        }
    }

    private static Object exactly(Number number, Class<?> type) {
        if (type == long.class || type == Long.class) {
            return number instanceof Long ? number : (Object) decimal(number).longValueExact();
        } else if (type == int.class || type == Integer.class) {
            return decimal(number).intValueExact();
        } else if (type == short.class || type == Short.class) {
            return decimal(number).shortValueExact();
        } else if (type == byte.class || type == Byte.class) {
            return decimal(number).byteValueExact();
        } else if (type == BigInteger.class) {
            return decimal(number).toBigIntegerExact();
        } else if (type == BigDecimal.class) {
            return decimal(number);
        }
        return floating(number, type);
    }

    private static Object floating(Number number, Class<?> type) {
        boolean single = type == float.class || type == Float.class;
        if (!single && type != double.class && type != Double.class) {
            return null;
        }
        Number value = single ? (Number) number.floatValue() : (Number) number.doubleValue();
        boolean held = Double.isFinite(value.doubleValue());
        if (held && number instanceof Double) {
            held = !single || shortest(value.floatValue()).doubleValue() == number.doubleValue();
        } else if (held) {
            held = new BigDecimal(value.doubleValue()).compareTo(decimal(number)) == 0;
        }
        if (!held) {
            throw new ArithmeticException();
        }
        return value;
    }

    private static BigDecimal decimal(Number number) {
        return number instanceof Long ? BigDecimal.valueOf((Long) number) : new BigDecimal(number.toString());
    }

    private static Skip cannotHold(Class<?> type) {
        return new Skip("a number does not fit the parameter's type, " + type.getSimpleName());
    }
}
