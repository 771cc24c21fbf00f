package fairvec.host;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Sorts what is thrown into refusals, skips and crashes. A refusal is a throw by the user's code, which
 * reaches us as an InvocationTargetException, with no fault of the JVM or the classpath among its causes.
 */
final class Failures {
    private static final int MAX_CAUSES = 16;
    private static final int MAX_MESSAGE = 2000;

    private Failures() {
    }

    /** Running out of stack or memory is no decision about the input, so it ends the host. */
    static void rethrowCrash(Throwable failure) {
        for (Throwable cause : causes(failure)) {
            if (cause instanceof VirtualMachineError) {
                throw (VirtualMachineError) cause;
            }
        }
    }

    /** Why the request counts as skipped, or null if the failure is a refusal. */
    static String skipReason(Throwable failure) {
        for (Throwable cause : causes(failure)) {
            if (cause instanceof LinkageError || cause instanceof ClassNotFoundException) {
                return explain(cause);
            }
        }
        return failure instanceof InvocationTargetException ? null : explain(failure);
    }

    /** What was thrown, and then its causes: often only a cause says that a server is down. */
    static String message(Throwable thrown) {
        return causes(thrown).stream().map(Failures::describe).collect(Collectors.joining("; caused by "));
    }

    private static String describe(Throwable thrown) {
        String message = thrown.getMessage();
        String text = thrown.getClass().getSimpleName() + (message == null ? "" : ": " + message);
        return text.substring(0, Math.min(text.length(), MAX_MESSAGE));
    }

    /** The cause of a failure that is not a refusal, with the next step where one is known. */
    static String explain(Throwable failure) {
        List<Throwable> causes = causes(failure);
        Throwable root = causes.get(causes.size() - 1);
        if (failure instanceof Skip) {
            return failure.getMessage();
        }
        if (root instanceof ClassNotFoundException) {
            return missing(String.valueOf(root.getMessage()));
        }
        if (failure instanceof ExceptionInInitializerError) {
            return "a static initializer failed: " + message(root);
        }
        if (failure instanceof UnsupportedClassVersionError) {
            return "point JAVA_HOME at a newer JDK: " + failure.getMessage();
        }
        if (failure instanceof NoClassDefFoundError && message(failure).contains("wrong name")) {
            return "give the directory that holds the top package, and the class's full name: "
                + failure.getMessage();
        }
        StackTraceElement[] stack = failure.getStackTrace();
        boolean crash = failure instanceof VirtualMachineError && stack.length > 0;
        return message(failure) + (crash ? " at " + stack[0] : "");
    }

    private static String missing(String className) {
        if (className.startsWith("kotlin.")) {
            return "the Kotlin standard library is not on the classpath: add kotlin-stdlib.jar";
        }
        return "the class " + className + " is not on the classpath: add its jar or directory";
    }

    private static List<Throwable> causes(Throwable failure) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable next = failure; next != null && causes.size() < MAX_CAUSES; next = next.getCause()) {
            causes.add(next);
        }
        return causes;
    }
}
