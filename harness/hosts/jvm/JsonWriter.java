package fairvec.host;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;

/** Builds a line of JSON in pure ASCII, so that no charset can damage it. */
final class JsonWriter {
    /** A BigDecimal with a larger scale is written with an exponent, to avoid a long run of zeros. */
    private static final int MAX_SCALE = 1000;

    private final StringBuilder out = new StringBuilder(64);

    JsonWriter raw(String json) {
        out.append(json);
        return this;
    }

    /** Writes null, a Boolean, a finite Number, a String, a byte[], or a Collection or Map of those. */
    JsonWriter plain(Object value) {
        if (value instanceof String) {
            string((String) value);
        } else if (value instanceof BigDecimal && Math.abs(((BigDecimal) value).scale()) <= MAX_SCALE) {
            raw(((BigDecimal) value).toPlainString());
        } else if (value instanceof byte[]) {
            bytes((byte[]) value);
        } else if (value instanceof Collection) {
            String separator = "";
            raw("[");
            for (Object item : (Collection<?>) value) {
                raw(separator).plain(item);
                separator = ",";
            }
            raw("]");
        } else if (value instanceof Map) {
            String separator = "";
            raw("{");
            for (Map.Entry<?, ?> member : ((Map<?, ?>) value).entrySet()) {
                raw(separator).plain(member.getKey()).raw(":").plain(member.getValue());
                separator = ",";
            }
            raw("}");
        } else {
            out.append(value);
        }
        return this;
    }

    @Override
    public String toString() {
        return out.toString();
    }

    private void string(String text) {
        out.append('"');
        for (int at = 0; at < text.length();) {
            int point = text.codePointAt(at);
            at += Character.charCount(point);
            if (point >= ' ' && point <= '~' && point != '"' && point != '\\') {
                out.append((char) point);
                continue;
            }
            // The harness could not read a line with half a surrogate pair in it.
            boolean half = Character.getType(point) == Character.SURROGATE;
            for (char unit : Character.toChars(half ? 0xfffd : point)) {
                out.append("\\u");
                hex(unit >> 8);
                hex(unit);
            }
        }
        out.append('"');
    }

    private void bytes(byte[] bytes) {
        out.append("{\"$bytes\":\"");
        for (byte each : bytes) {
            hex(each);
        }
        out.append("\"}");
    }

    private void hex(int lowByte) {
        out.append(Character.forDigit(lowByte >> 4 & 15, 16)).append(Character.forDigit(lowByte & 15, 16));
    }
}
