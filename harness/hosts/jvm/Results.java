package fairvec.host;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;

/** Turns whatever a function returns into the plain values that JsonWriter takes. */
final class Results {
    private static final int MAX_DEPTH = 32;
    /** Roughly the most characters of JSON that one result may take. */
    private static final int MAX_SIZE = 1 << 20;
    /** Replaces a cycle or a part past the limits, so that the rest of a result can still be read (7.7). */
    private static final Map<String, Boolean> CUT = Map.of("$cut", true);

    private final List<Object> path = new ArrayList<>();
    private long room = MAX_SIZE;

    private Results() {
    }

    static Object plain(Object result) throws Skip, InvocationTargetException {
        return new Results().convert(result);
    }

    /** Throws what a failed kotlin.Result holds, and returns any other value. */
    static Object unlessFailure(Object value) throws Skip, InvocationTargetException {
        if (value != null && value.getClass().getName().equals("kotlin.Result$Failure")) {
            throw new InvocationTargetException((Throwable) Properties.read(value).get("exception"));
        }
        return value;
    }

    private Object convert(Object value) throws Skip, InvocationTargetException {
        if (value instanceof String) {
            int length = ((String) value).length();
            return length > MAX_SIZE ? CUT : counted(value, length + "\"\"".length());
        }
        if (value instanceof byte[]) {
            int length = ((byte[]) value).length;
            return length > MAX_SIZE ? CUT : counted(value, 2 * length + "{\"$bytes\":\"\"}".length());
        }
        if (value == null || value instanceof Boolean) {
            return counted(value, String.valueOf(value).length());
        }
        if (value instanceof Number && Members.isJdk(value.getClass())) {
            Object number = number((Number) value);
            // A number that is the whole result, the usual case, is not formatted just to be measured.
            return path.isEmpty() ? number : counted(number, number.toString().length());
        }
        boolean cut = room < 0 || path.size() == MAX_DEPTH;
        for (Object outer : path) {
            cut |= outer == value;
        }
        if (cut) {
            return CUT;
        }
        path.add(value);
        Object plain = compound(value);
        path.remove(path.size() - 1);
        return plain;
    }

    private Object counted(Object value, int jsonLength) {
        room -= jsonLength;
        return value;
    }

    private static Object number(Number number) {
        if ((number instanceof Double || number instanceof Float) && !Double.isFinite(number.doubleValue())) {
            return number.toString();
        }
        return number instanceof Float ? Numbers.shortest((Float) number) : number;
    }

    private Object compound(Object value) throws Skip, InvocationTargetException {
        Class<?> type = value.getClass();
        if (value instanceof Enum) {
            return convert(((Enum<?>) value).name());
        } else if (value instanceof Map) {
            return map((Map<?, ?>) value);
        } else if (value instanceof Future) {
            return convert(await((Future<?>) value));
        } else if (value instanceof Optional) {
            return convert(((Optional<?>) value).orElse(null));
        } else if (value instanceof ByteBuffer) {
            byte[] bytes = new byte[((ByteBuffer) value).remaining()];
            ((ByteBuffer) value).duplicate().get(bytes);
            return convert(bytes);
        } else if (ValueClass.of(type) != null) {
            return content(value, ValueClass.of(type));
        }
        Iterator<?> items = iterator(value);
        if (items != null) {
            return list(items);
        }
        if (type.getName().equals("kotlin.Unit")) {
            return null;
        }
        return Members.isJdk(type) ? convert(value.toString()) : properties(value);
    }

    private Object content(Object value, ValueClass type) throws Skip, InvocationTargetException {
        if (type.isUnsigned) {
            return convert(new BigInteger(value.toString()));
        }
        Object content = type.unbox(value);
        if (type.type.getName().startsWith("kotlin.U") && !(content instanceof byte[])) {
            return list(iterator(value));
        }
        ValueClass inner = type.inner();
        return convert(inner == null ? unlessFailure(content) : inner.box(content));
    }

    private static Object await(Future<?> future) throws InvocationTargetException {
        try {
            return future.get();
        } catch (ExecutionException failed) {
            throw new InvocationTargetException(failed.getCause());
        } catch (InterruptedException interrupted) {
            throw new IllegalStateException("the wait for a result was interrupted", interrupted);
        }
    }

    /** The items of an array, iterable, stream or Kotlin sequence. Null for anything else. */
    static Iterator<?> iterator(Object value) throws Skip, InvocationTargetException {
        if (value.getClass().isArray()) {
            List<Object> items = new ArrayList<>();
            for (int i = 0; i < Math.min(Array.getLength(value), MAX_SIZE); i++) {
                items.add(Array.get(value, i));
            }
            return items.iterator();
        } else if (value instanceof Iterable) {
            return ((Iterable<?>) value).iterator();
        } else if (value instanceof BaseStream) {
            return ((BaseStream<?, ?>) value).iterator();
        } else if (Sequences.TYPE != null && Sequences.TYPE.isInstance(value)) {
            return (Iterator<?>) Members.of(Sequences.TYPE).named("iterator").choose(List.of()).on(value);
        }
        return value instanceof Iterator ? (Iterator<?>) value : null;
    }

    private Object list(Iterator<?> items) throws Skip, InvocationTargetException {
        List<Object> list = new ArrayList<>();
        while (true) {
            Object item;
            try {
                if (!items.hasNext()) {
                    return list;
                }
                item = items.next();
            } catch (RuntimeException thrown) {
                // A lazy result runs the user's code only now.
                throw new InvocationTargetException(thrown);
            }
            if (--room < 0) {
                return CUT;
            }
            list.add(convert(item));
        }
    }

    private Object map(Map<?, ?> members) throws Skip, InvocationTargetException {
        Map<Object, Object> object = new LinkedHashMap<>();
        for (Map.Entry<?, ?> member : members.entrySet()) {
            Object key = --room < 0 ? CUT : convert(String.valueOf(member.getKey()));
            // A JSON key must be a string, so a key that is cut takes its whole object with it.
            if (key == CUT) {
                return CUT;
            }
            object.put(key, convert(member.getValue()));
        }
        return object;
    }

    /** A class has few properties, so all are kept: a number after an endless sequence can still be read. */
    private Object properties(Object instance) throws Skip, InvocationTargetException {
        Map<String, Object> object = new LinkedHashMap<>();
        for (Map.Entry<String, Object> property : Properties.read(instance).entrySet()) {
            room -= property.getKey().length() + "\"\":".length();
            object.put(property.getKey(), convert(property.getValue()));
        }
        return object;
    }

    /** Looks for Kotlin's Sequence once, when it is first needed. */
    private static final class Sequences {
        static final Class<?> TYPE = Members.load("kotlin.sequences.Sequence");
    }
}
