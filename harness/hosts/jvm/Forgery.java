package fairvec.host;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A JCA provider, placed first, that wraps the default SHA-256 and SHA-512 to swap in forged digests.
 *
 * <p>That forges HMACs too: the JDK's Mac takes its hash from the first provider, and an HMAC is the output
 * of its outer hash. A Mac of our own would add nothing, and Oracle's JDK would want it signed.
 */
final class Forgery extends Provider {
    private static final long serialVersionUID = 1;
    private static final List<String> ALGORITHMS = List.of("SHA-256", "SHA-512");

    /** Real digest to forged digest. Any thread may read it, since the user's code may hash on another. */
    private static volatile Map<ByteBuffer, byte[]> swaps;

    private Forgery() throws NoSuchAlgorithmException {
        super("fairvec", "1", "SHA-256 and SHA-512, with forged digests");
        for (String algorithm : ALGORITHMS) {
            Provider real = MessageDigest.getInstance(algorithm).getProvider();
            String bits = algorithm.substring("SHA-".length());
            String oid = "2.16.840.1.101.3.4.2." + (bits.equals("256") ? 1 : 3);
            List<String> aliases = new ArrayList<>(List.of(oid, "OID." + oid));
            // Older JDKs do not know the name without its hyphen, so offer the alias only if the JDK does.
            if (real.getService("MessageDigest", "SHA" + bits) != null) {
                aliases.add("SHA" + bits);
            }
            putService(new Service(this, "MessageDigest", algorithm, Digest.class.getName(), aliases, null) {
                @Override
                public Object newInstance(Object unused) throws NoSuchAlgorithmException {
                    return new Digest(MessageDigest.getInstance(algorithm, real));
                }
            });
        }
    }

    static void install() throws NoSuchAlgorithmException {
        Security.insertProviderAt(new Forgery(), 1);
    }

    /** Puts a request's "forged" list in force. Null turns forging off. */
    static void use(List<?> forged) {
        if (forged == null) {
            swaps = null;
            return;
        }
        Map<ByteBuffer, byte[]> next = new HashMap<>();
        for (Object each : forged) {
            Map<?, ?> swap = (Map<?, ?>) each;
            byte[] real = JsonReader.unhex((String) swap.get("real"));
            next.put(ByteBuffer.wrap(real), JsonReader.unhex((String) swap.get("digest")));
        }
        swaps = next;
    }

    private static void swap(byte[] out, int offset, int length) {
        Map<ByteBuffer, byte[]> current = swaps;
        byte[] forged = current == null ? null : current.get(ByteBuffer.wrap(out, offset, length));
        if (forged != null) {
            System.arraycopy(forged, 0, out, offset, length);
        }
    }

    /** The JDK's Mac skips a hash that is not Cloneable, and Java 11 never sees a bare SPI as Cloneable. */
    private static final class Digest extends MessageDigest implements Cloneable {
        private MessageDigest real;
        /** What has gone in since the last digest, while a request is watched. */
        private ByteArrayOutputStream message = new ByteArrayOutputStream(0);

        Digest(MessageDigest real) {
            super(real.getAlgorithm());
            this.real = real;
        }

        @Override
        protected int engineGetDigestLength() {
            return real.getDigestLength();
        }

        @Override
        protected void engineUpdate(byte input) {
            real.update(input);
            if (Watch.current != null) {
                message.write(input);
            }
        }

        @Override
        protected void engineUpdate(byte[] input, int offset, int length) {
            real.update(input, offset, length);
            if (Watch.current != null) {
                message.write(input, offset, length);
            }
        }

        @Override
        protected byte[] engineDigest() {
            byte[] out = real.digest();
            finish(out, 0, out.length);
            return out;
        }

        @Override
        protected int engineDigest(byte[] out, int offset, int room) throws DigestException {
            int length = real.digest(out, offset, room);
            finish(out, offset, length);
            return length;
        }

        private void finish(byte[] out, int offset, int length) {
            swap(out, offset, length);
            Watch watch = Watch.current;
            if (watch != null) {
                byte[] digest = Arrays.copyOfRange(out, offset, offset + length);
                watch.record(getAlgorithm(), message.toByteArray(), digest);
            }
            message.reset();
        }

        @Override
        protected void engineReset() {
            real.reset();
            message.reset();
        }

        @Override
        public Object clone() throws CloneNotSupportedException {
            Digest copy = (Digest) super.clone();
            copy.real = (MessageDigest) real.clone();
            copy.message = new ByteArrayOutputStream(0);
            copy.message.writeBytes(message.toByteArray());
            return copy;
        }
    }
}
