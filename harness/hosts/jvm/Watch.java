package fairvec.host;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Shows what a call does: its hashes, and the methods that are running when it hashes. */
final class Watch {
    /** A limit is needed because a generator of bytes may hash without end. */
    private static final int MAX_HASHES = 64;
    /** The shortest block, in bytes, that a hash pads the key of an HMAC to. */
    private static final int MIN_BLOCK = 64;
    private static final int INNER_PAD = 0x36;
    private static final int OUTER_PAD = 0x5c;

    /** The watch of the current request, or null. The user's code may hash on any thread. */
    static volatile Watch current;

    private final List<Map<String, String>> hashes = new ArrayList<>();
    private final Set<String> calls = new TreeSet<>();
    private final boolean wantsCalls;
    private byte[] lastMessage = {};
    private byte[] lastDigest = {};

    Watch(List<?> wanted) {
        wantsCalls = wanted.contains("calls");
    }

    /** Notes a finished hash. The JDK makes an HMAC of two hashes, which are put together again here. */
    synchronized void record(String algorithm, byte[] message, byte[] digest) {
        if (hashes.size() > MAX_HASHES) {
            return;
        }
        int block = message.length - digest.length;
        if (isOuterHash(message, block)) {
            hashes.remove(hashes.size() - 1);
            byte[] signed = Arrays.copyOfRange(lastMessage, block, lastMessage.length);
            add(algorithm, key(message, block, OUTER_PAD), signed, digest);
        } else {
            add(algorithm, null, message, digest);
        }
        lastMessage = message;
        lastDigest = digest;
    }

    /** Notes a finished HMAC, of which the key is known as it goes into the inner hash. */
    synchronized void recordHmac(String algorithm, byte[] innerKey, byte[] message, byte[] digest) {
        if (hashes.size() <= MAX_HASHES) {
            add(algorithm, key(innerKey, innerKey.length, INNER_PAD), message, digest);
            lastMessage = new byte[0];
        }
    }

    private void add(String algorithm, byte[] key, byte[] message, byte[] digest) {
        Map<String, String> hash = new LinkedHashMap<>();
        hash.put("algorithm", schemeName(algorithm));
        hash.put("key", key == null ? null : hex(key));
        hash.put("message", hex(message));
        hash.put("digest", hex(digest));
        hashes.add(hash);
        if (wantsCalls) {
            StackWalker.getInstance().forEach(frame -> addCall(frame.getClassName(), frame.getMethodName()));
        }
    }

    /** The fields to send beside the call's result or error. */
    synchronized JsonWriter writeTo(JsonWriter out) {
        out.raw(",\"hashes\":").plain(hashes.subList(0, Math.min(hashes.size(), MAX_HASHES)));
        return out.raw(",\"calls\":").plain(calls);
    }

    /** Whether the message is a padded key and the last digest, whose message began with the same key. */
    private boolean isOuterHash(byte[] message, int block) {
        boolean fits = block >= MIN_BLOCK && lastMessage.length >= block
            && Arrays.equals(message, block, message.length, lastDigest, 0, lastDigest.length);
        for (int i = 0; fits && i < block; i++) {
            fits = (message[i] ^ OUTER_PAD) == (lastMessage[i] ^ INNER_PAD);
        }
        return fits;
    }

    /** An HMAC fills its key up with zeros, so zeros at the end make no difference and are left out. */
    private static byte[] key(byte[] padded, int block, int pad) {
        byte[] key = new byte[block];
        int length = 0;
        for (int i = 0; i < block; i++) {
            key[i] = (byte) (padded[i] ^ pad);
            length = key[i] == 0 ? length : i + 1;
        }
        return Arrays.copyOf(key, length);
    }

    /** A lambda counts as the method around it, whose name is between $ signs in its name or its class's. */
    private void addCall(String className, String method) {
        for (String part : method.split("[$-]")) {
            calls.add(Signatures.origin(className, part));
        }
        for (int at = className.indexOf('$'); at >= 0; at = className.indexOf('$', at + 1)) {
            String nextPart = className.substring(at + 1).split("\\$", 2)[0];
            calls.add(Signatures.origin(className.substring(0, at), nextPart));
        }
    }

    /** Spells a hash as a scheme file does, as in sha512-256 or sha3-256. Java 11 calls SHA-1 "SHA". */
    private static String schemeName(String algorithm) {
        String name = algorithm.toLowerCase(Locale.ROOT).replaceFirst("^(sha|keccak)-", "$1");
        return name.equals("sha") ? "sha1" : name.replace('/', '-');
    }

    private static String hex(byte[] bytes) {
        // An extra high bit, removed again by substring, keeps the leading zeros.
        return new BigInteger(1, bytes).setBit(Byte.SIZE * bytes.length).toString(16).substring(1);
    }
}
