package fairvec.host;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Map;

/** Speaks fairvec's line protocol for methods on the classpath. The arguments are the names wanted. */
public final class Main {
    private Main() {
    }

    public static void main(String[] wanted) throws IllegalAccessException {
        Pipes pipes = new Pipes();
        try {
            Forgery.install();
            BouncyCastle.install();
            Map<String, Target> targets = Names.resolve(List.of(wanted));
            pipes.write(greeting(targets));
            serve(pipes, targets);
            pipes.exit(0);
        } catch (Throwable fatal) {
            System.err.println(Failures.explain(fatal));
            pipes.exit(1);
        }
    }

    private static String greeting(Map<String, Target> targets) throws IOException {
        Signatures signatures = new Signatures(targets);
        JsonWriter out = new JsonWriter().raw("{\"fairvec\":1,\"forged\":true,\"ops\":");
        out.plain(targets.keySet()).raw(",\"params\":").plain(signatures.params);
        out.raw(",\"origins\":").plain(signatures.origins);
        if (targets.size() == 1) {
            out.raw(",\"numbers\":").plain(Signatures.numbers(targets.values().iterator().next()));
        }
        return out.raw("}\n").toString();
    }

    private static void serve(Pipes pipes, Map<String, Target> targets) throws IOException {
        for (String line = pipes.read(); line != null; line = pipes.read()) {
            Map<?, ?> request = (Map<?, ?>) JsonReader.parse(line);
            Forgery.use((List<?>) request.get("forged"));
            JsonWriter out = new JsonWriter().raw("{\"id\":").plain(request.get("id")).raw(",");
            if (request.containsKey("show")) {
                show(request, targets.get(request.get("op")), out);
            } else {
                answer(request, targets.get(request.get("op")), out);
            }
            pipes.write(out.raw("}\n").toString());
        }
    }

    /** Writes the call's "result", "error" or "skip". */
    private static void answer(Map<?, ?> request, Target target, JsonWriter out) {
        Object value;
        String kind = "result";
        try {
            if (target == null) {
                throw new Skip("there is no such method");
            }
            Object result = target.call((List<?>) request.get("input"), (List<?>) request.get("steps"));
            if (request.get("items") != null) {
                result = Endless.bounded(result, target, ((Number) request.get("items")).intValue());
            }
            value = Results.plain(result);
        } catch (InvocationTargetException | Skip | RuntimeException | Error failure) {
            Failures.rethrowCrash(failure);
            String skip = Failures.skipReason(failure);
            kind = skip == null ? "error" : "skip";
            value = skip == null ? Failures.message(failure.getCause()) : skip;
        }
        out.raw("\"").raw(kind).raw("\":").plain(value);
    }

    /** Writes the answer and what the call did, as one result. */
    private static void show(Map<?, ?> request, Target target, JsonWriter out) {
        Watch watch = new Watch((List<?>) request.get("show"));
        Watch.current = watch;
        answer(request, target, out.raw("\"result\":{"));
        Watch.current = null;
        watch.writeTo(out).raw("}");
    }
}
