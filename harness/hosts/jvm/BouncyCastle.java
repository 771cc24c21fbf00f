package fairvec.host;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Forges and shows Bouncy Castle's hashes, through its own API and through its provider, which uses that API.
 *
 * <p>Its hash classes are loaded before the user's code, patched to call the hooks below. The hooks are
 * public because those classes are in other packages.
 */
public final class BouncyCastle {
    private static final String DIGESTS = "org.bouncycastle.crypto.digests.";
    private static final String MACS = "org.bouncycastle.crypto.macs.";
    private static final List<String> HASHES =
        List.of("MD5", "SHA1", "SHA256", "SHA384", "SHA512", "SHA512t", "SHA3", "Keccak");
    private static final Set<String> METHODS =
        Set.of("update(B)V", "update([BII)V", "doFinal([BI)I", "reset()V");
    private static final ThreadLocal<Recording> RECORDING = new ThreadLocal<>();

    private BouncyCastle() {
    }

    /** Does nothing unless Bouncy Castle is on the classpath. */
    static void install() {
        try {
            // A class can be defined only through another of its package. These two use no patched class.
            MethodHandles.Lookup digests = beside(DIGESTS + "NullDigest");
            Set<String> defined = new HashSet<>();
            for (String hash : HASHES) {
                define(digests, DIGESTS + hash + "Digest", defined);
            }
            define(beside(MACS + "CMac"), MACS + "HMac", defined);
        } catch (ReflectiveOperationException | IOException | LinkageError | SecurityException absent) {
            // A class that is not patched loads as it is, and fairvec's probes find that it is not forged.
            return;
        }
    }

    private static MethodHandles.Lookup beside(String neighbour) throws ReflectiveOperationException {
        Class<?> type = Class.forName(neighbour, false, BouncyCastle.class.getClassLoader());
        return MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    }

    /** Defines a superclass first, since the JVM would otherwise load it unpatched. */
    private static void define(MethodHandles.Lookup inPackage, String name, Set<String> defined)
            throws IOException, IllegalAccessException {
        if (!name.startsWith(inPackage.lookupClass().getPackageName()) || !defined.add(name)) {
            return;
        }
        try (InputStream file = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file != null) {
                ClassPatch patch = new ClassPatch(file.readAllBytes(), BouncyCastle.class);
                define(inPackage, patch.superclass(), defined);
                inPackage.defineClass(patch.wrapping(METHODS));
            }
        }
    }

    /** Before {@code update} with one byte. */
    public static void before(Object hash, byte input) {
        if (Watch.current != null) {
            before(hash, new byte[] {input}, 0, 1);
        }
    }

    /** Before {@code update} with an array. */
    public static void before(Object hash, byte[] input, int offset, int length) {
        Recording recording = Recording.current();
        if (recording != null && recording.depth++ == 0 && length > 0) {
            recording.messages.computeIfAbsent(hash, unused -> new ByteArrayOutputStream())
                .write(input, offset, length);
        }
    }

    /** Before {@code doFinal}. */
    public static void before(Object hash, byte[] out, int offset) {
        Recording recording = Recording.current();
        if (recording != null) {
            recording.depth++;
        }
    }

    /** Before {@code reset}. */
    public static void before(Object hash) {
        Recording recording = Recording.current();
        if (recording != null && recording.depth++ == 0) {
            recording.messages.remove(hash);
        }
    }

    /** After {@code reset}. */
    public static void after(Object hash) {
        Recording.leave();
    }

    /** After {@code update} with one byte. */
    public static void after(Object hash, byte input) {
        Recording.leave();
    }

    /** After {@code update} with an array. */
    public static void after(Object hash, byte[] input, int offset, int length) {
        Recording.leave();
    }

    /** After {@code doFinal}, which has written a digest of `length` bytes. */
    public static int after(int length, Object hash, byte[] out, int offset) {
        Forgery.swap(out, offset, length);
        Recording recording = Recording.current();
        if (recording != null && recording.depth == 1) {
            recording.finish(hash, Arrays.copyOfRange(out, offset, offset + length));
        }
        Recording.leave();
        return length;
    }

    /** What one thread has hashed in a watched request. */
    private static final class Recording {
        private final Watch watch;
        private final Map<Object, ByteArrayOutputStream> messages = new IdentityHashMap<>();
        /** How many hooked methods are running. Only the outermost call is the user's. */
        private int depth;

        Recording(Watch watch) {
            this.watch = watch;
        }

        /** Null unless the request is watched. */
        static Recording current() {
            Watch watch = Watch.current;
            if (watch == null) {
                return null;
            }
            if (RECORDING.get() == null || RECORDING.get().watch != watch) {
                RECORDING.set(new Recording(watch));
            }
            return RECORDING.get();
        }

        static void leave() {
            Recording recording = current();
            if (recording != null) {
                recording.depth--;
            }
        }

        void finish(Object hash, byte[] digest) {
            ByteArrayOutputStream written = messages.remove(hash);
            byte[] message = written == null ? new byte[0] : written.toByteArray();
            try {
                if (!Arrays.equals(digest, hashAgain(hash, message, digest.length))) {
                    // The object is a copy, or was fed before this request, so its true message is not known.
                    return;
                }
                String name = (String) hash.getClass().getMethod("getAlgorithmName").invoke(hash);
                if (name.endsWith("/HMAC")) {
                    Field innerKey = Class.forName(MACS + "HMac").getDeclaredField("inputPad");
                    innerKey.setAccessible(true);
                    watch.recordHmac(name.replace("/HMAC", ""), (byte[]) innerKey.get(hash), message, digest);
                } else {
                    watch.record(name, message, digest);
                }
            } catch (ReflectiveOperationException unknownVersion) {
                // The user's call has succeeded, so it goes on, and only this hash is not shown.
                return;
            }
        }

        /** A hash is back in its first state after each doFinal, so this leaves no trace. */
        private static byte[] hashAgain(Object hash, byte[] message, int length)
                throws ReflectiveOperationException {
            byte[] digest = new byte[length];
            Class<?> type = hash.getClass();
            type.getMethod("update", byte[].class, int.class, int.class)
                .invoke(hash, message, 0, message.length);
            type.getMethod("doFinal", byte[].class, int.class).invoke(hash, digest, 0);
            return digest;
        }
    }
}
