package fairvec.host;

/** The request cannot be put to the function. The reason never quotes a value, so that equal ones add up. */
final class Skip extends Exception {
    private static final long serialVersionUID = 1;

    Skip(String reason) {
        super(reason, null, false, false);
    }
}
