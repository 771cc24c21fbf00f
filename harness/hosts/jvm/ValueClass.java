package fairvec.host;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;

/** A Kotlin value class, such as UInt. A function takes and returns one as its bare content where it can. */
final class ValueClass {
    private static final ClassValue<ValueClass> KNOWN = new ClassValue<>() {
        @Override
        protected ValueClass computeValue(Class<?> type) {
            return Members.isJdk(type) ? null : find(type);
        }
    };
    private static final List<String> UNSIGNED =
        List.of("kotlin.UByte", "kotlin.UShort", "kotlin.UInt", "kotlin.ULong");

    final Class<?> type;
    final boolean isUnsigned;
    private final Method box;
    private final Method unbox;

    private ValueClass(Method box, Method unbox) {
        this.type = box.getDeclaringClass();
        this.isUnsigned = UNSIGNED.contains(type.getName());
        this.box = box;
        this.unbox = unbox;
        box.setAccessible(true);
        unbox.setAccessible(true);
    }

    /** Null for any other class. */
    static ValueClass of(Class<?> type) {
        return KNOWN.get(type);
    }

    /** Null unless the descriptor, which may be null, is a value class's. */
    static ValueClass named(String descriptor) {
        if (descriptor == null || !descriptor.endsWith(";")) {
            return null;
        }
        Class<?> type = Members.load(descriptor.substring(1, descriptor.length() - 1).replace('/', '.'));
        return type == null ? null : of(type);
    }

    private static ValueClass find(Class<?> type) {
        try {
            Method unbox = type.getDeclaredMethod("unbox-impl");
            return new ValueClass(type.getDeclaredMethod("box-impl", unbox.getReturnType()), unbox);
        } catch (NoSuchMethodException ordinary) {
            return null;
        }
    }

    Class<?> content() {
        return unbox.getReturnType();
    }

    /** The content's own value class, or null if the content is not a value class. */
    ValueClass inner() {
        return named(Members.of(type).kotlin.content);
    }

    /** Boxes bare content as an instance of the class. An instance is returned as it is. */
    Object box(Object value) throws InvocationTargetException {
        return value == null || type.isInstance(value) ? value : Function.invoke(box, null, value);
    }

    Object unbox(Object boxed) throws InvocationTargetException {
        return boxed == null ? null : Function.invoke(unbox, boxed);
    }
}
