package fairvec.host;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A JCA provider, placed first, that wraps the default provider's hashes to swap in forged digests.
 *
 * <p>That forges HMACs too: the JDK's Mac takes its hash from the first provider, and an HMAC is the output
 * of its outer hash. A Mac of our own would add nothing, and Oracle's JDK would want it signed.
 */
final class Forgery extends Provider {
    private static final long serialVersionUID = 1;

    /** Real digest to forged digest. Any thread may read it, since the user's code may hash on another. */
    private static volatile Map<ByteBuffer, byte[]> swaps;

    private final Provider real = MessageDigest.getInstance("SHA-256").getProvider();

    private Forgery() throws NoSuchAlgorithmException {
        super("fairvec", "1", "The default provider's hashes, with forged digests");
    }

    static void install() throws NoSuchAlgorithmException {
        Security.insertProviderAt(new Forgery(), 1);
    }

    /** Offers each hash of the real provider, under each of its names and no others. */
    @Override
    public Service getService(String type, String name) {
        Service wrapped = type.equals("MessageDigest") ? real.getService(type, name) : null;
        if (wrapped == null) {
            return null;
        }
        return new Service(this, type, wrapped.getAlgorithm(), Digest.class.getName(), null, null) {
            @Override
            public Object newInstance(Object unused) throws NoSuchAlgorithmException {
                return new Digest(MessageDigest.getInstance(name, real), getAlgorithm());
            }
        };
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

    /** Overwrites a digest that has just been written to `out`, if it is one to forge. */
    static void swap(byte[] out, int offset, int length) {
        Map<ByteBuffer, byte[]> current = swaps;
        byte[] forged = current == null ? null : current.get(ByteBuffer.wrap(out, offset, length));
        if (forged != null) {
            System.arraycopy(forged, 0, out, offset, length);
        }
    }

    /** The JDK's Mac skips a hash that is not Cloneable, and Java 11 never sees a bare SPI as Cloneable. */
    private static final class Digest extends MessageDigest implements Cloneable {
        /** The provider's own name for the hash, whichever alias the user's code asked for. */
        private final String standardName;
        private MessageDigest real;
        /** What has gone in since the last digest, while a request is watched. */
        private ByteArrayOutputStream message = new ByteArrayOutputStream(0);

        Digest(MessageDigest real, String standardName) {
            super(real.getAlgorithm());
            this.standardName = standardName;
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
                watch.record(standardName, message.toByteArray(), digest);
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
