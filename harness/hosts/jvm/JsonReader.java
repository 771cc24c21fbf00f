package fairvec.host;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads a request, which the harness wrote, so it is well formed. Numbers become Long, BigInteger or
 * Double, {"$big":..} a BigInteger and {"$bytes":..} a byte[].
 */
final class JsonReader {
    private static final int LONG_DIGITS = 18;

    private final String text;
    private int at;

    private JsonReader(String text) {
        this.text = text;
    }

    static Object parse(String text) {
        return new JsonReader(text).value();
    }

    static byte[] unhex(String hex) {
        byte[] bytes = new byte[hex.length() / 2];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) Integer.parseInt(hex, 2 * i, 2 * i + 2, 16);
        }
        return bytes;
    }

    private Object value() {
        switch (peek()) {
            case '{':
                return object();
            case '[':
                return list();
            case '"':
                return string();
            case 't':
                return word("true", Boolean.TRUE);
            case 'f':
                return word("false", Boolean.FALSE);
            case 'n':
                return word("null", null);
            default:
                return number();
        }
    }

    /** The next character that is not a space or a separator. */
    private char peek() {
        char next = text.charAt(at);
        while (next <= ' ' || next == ',' || next == ':') {
            next = text.charAt(++at);
        }
        return next;
    }

    private Object word(String spelling, Object value) {
        at += spelling.length();
        return value;
    }

    private Object object() {
        Map<String, Object> members = new LinkedHashMap<>();
        for (at++; peek() != '}';) {
            members.put(string(), value());
        }
        at++;
        if (members.containsKey("$bytes")) {
            return unhex((String) members.get("$bytes"));
        }
        return members.containsKey("$big") ? new BigInteger((String) members.get("$big")) : members;
    }

    private List<Object> list() {
        List<Object> items = new ArrayList<>();
        for (at++; peek() != ']';) {
            items.add(value());
        }
        at++;
        return items;
    }

    private String string() {
        int start = ++at;
        while (text.charAt(at) != '"' && text.charAt(at) != '\\') {
            at++;
        }
        if (text.charAt(at) == '"') {
            return text.substring(start, at++);
        }
        StringBuilder out = new StringBuilder().append(text, start, at);
        for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
            out.append(next == '\\' ? escaped() : next);
        }
        return out.toString();
    }

    private char escaped() {
        char letter = text.charAt(at++);
        if (letter == 'u') {
            at += 4;
            return (char) Integer.parseInt(text, at - 4, at, 16);
        }
        int control = "bfnrt".indexOf(letter);
        return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
    }

    private Object number() {
        int start = at;
        boolean whole = true;
        for (char next = text.charAt(at); ",]} ".indexOf(next) < 0; next = text.charAt(++at)) {
            whole &= next == '-' || Character.isDigit(next);
        }
        if (!whole) {
            return Double.valueOf(text.substring(start, at));
        }
        if (at - start > LONG_DIGITS) {
            return new BigInteger(text.substring(start, at));
        }
        return Long.parseLong(text, start, at, 10);
    }
}
