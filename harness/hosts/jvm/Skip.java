package fairvec.host;

/** The function cannot be called. The reason quotes no value, so that reports can group equal reasons. */
final class Skip extends Exception {
    private static final long serialVersionUID = 1;

    Skip(String reason) {
        super(reason, null, false, false);
    }
}
