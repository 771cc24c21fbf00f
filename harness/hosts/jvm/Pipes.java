package fairvec.host;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;

/** The protocol's two pipes, out of reach of the user's code. */
final class Pipes {
    private static final int BUFFER = 1 << 16;
    private static final int FLUSH_MILLIS = 100;

    private final BufferedReader requests;
    private final OutputStream replies;

    Pipes() throws IllegalAccessException {
        InputStream in = new FileInputStream(divert(FileDescriptor.in, new FileDescriptor()));
        requests = new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8), BUFFER);
        OutputStream out = new FileOutputStream(divert(FileDescriptor.out, FileDescriptor.err));
        replies = new BufferedOutputStream(out, BUFFER);
        System.setIn(InputStream.nullInputStream());
        System.setOut(System.err);

        Thread flusher = new Thread(this::flushSteadily, "fairvec-flush");
        flusher.setDaemon(true);
        flusher.start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::flush));
    }

    /** The next request, or null at the end of input. */
    String read() throws IOException {
        if (!requests.ready()) {
            flush();
        }
        return requests.readLine();
    }

    /** Sends a whole line in one write, so that a flush from another thread cannot split it. */
    void write(String line) throws IOException {
        replies.write(line.getBytes(StandardCharsets.ISO_8859_1));
    }

    /** Ends the process, whatever threads and shutdown hooks the user's code has left. */
    void exit(int status) {
        flush();
        System.err.flush();
        Runtime.getRuntime().halt(status);
    }

    private void flush() {
        try {
            replies.flush();
        } catch (IOException closed) {
            Runtime.getRuntime().halt(1);
        }
    }

    private void flushSteadily() {
        while (true) {
            flush();
            try {
                Thread.sleep(FLUSH_MILLIS);
            } catch (InterruptedException stopped) {
                return;
            }
        }
    }

    /** Points a standard descriptor at another's file, and returns a new one for the file that it had. */
    private static FileDescriptor divert(FileDescriptor standard, FileDescriptor to)
            throws IllegalAccessException {
        FileDescriptor original = new FileDescriptor();
        for (Field field : FileDescriptor.class.getDeclaredFields()) {
            if (field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers())) {
                field.setAccessible(true);
                field.set(original, field.get(standard));
                field.set(standard, field.get(to));
            }
        }
        return original;
    }
}
