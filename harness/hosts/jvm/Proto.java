package fairvec.host;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A protocol buffer message, read without its schema. Kotlin's metadata has no fixed-width fields. */
final class Proto {
    private static final int LENGTH_DELIMITED = 2;

    private final Map<Integer, List<Object>> fields = new HashMap<>();

    Proto(ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            int tag = varint(bytes);
            Object value = (tag & 7) == LENGTH_DELIMITED ? delimited(bytes) : (Object) varint(bytes);
            fields.putIfAbsent(tag >>> 3, new ArrayList<>());
            fields.get(tag >>> 3).add(value);
        }
    }

    /** Takes a length, and that many bytes, off the front. */
    static ByteBuffer delimited(ByteBuffer bytes) {
        int length = varint(bytes);
        ByteBuffer part = bytes.slice().limit(length);
        bytes.position(bytes.position() + length);
        return part;
    }

    boolean has(int field) {
        return fields.containsKey(field);
    }

    int integer(int field, int absent) {
        return has(field) ? (Integer) fields.get(field).get(0) : absent;
    }

    /** The message in a field, or an empty one. */
    Proto message(int field) {
        return has(field) ? messages(field).get(0) : new Proto(ByteBuffer.allocate(0));
    }

    List<Proto> messages(int field) {
        List<Proto> messages = new ArrayList<>();
        for (Object bytes : fields.getOrDefault(field, List.of())) {
            messages.add(new Proto(((ByteBuffer) bytes).duplicate()));
        }
        return messages;
    }

    private static int varint(ByteBuffer bytes) {
        long value = 0;
        for (int shift = 0;; shift += 7) {
            byte next = bytes.get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return (int) value;
            }
        }
    }
}
