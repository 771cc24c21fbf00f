package fairvec.host;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.LinkedHashMap;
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
            Map<String, Target> targets = Names.resolve(List.of(wanted));
            pipes.write(greeting(targets));
            serve(pipes, targets);
            pipes.exit(0);
        } catch (Throwable fatal) {
            System.err.println(Failures.explain(fatal));
            pipes.exit(1);
        }
    }

    private static String greeting(Map<String, Target> targets) {
        Map<String, List<String>> params = new LinkedHashMap<>();
        for (Map.Entry<String, Target> target : targets.entrySet()) {
            params.put(target.getKey(), target.getValue().parameterTypes());
        }
        JsonWriter out = new JsonWriter().raw("{\"fairvec\":1,\"forged\":true,\"ops\":");
        out.plain(targets.keySet()).raw(",\"params\":").plain(params);
        return out.raw("}\n").toString();
    }

    private static void serve(Pipes pipes, Map<String, Target> targets) throws IOException {
        for (String line = pipes.read(); line != null; line = pipes.read()) {
            Map<?, ?> request = (Map<?, ?>) JsonReader.parse(line);
            Forgery.use((List<?>) request.get("forged"));
            pipes.write(reply(request, targets.get(request.get("op"))).raw("}\n").toString());
        }
    }

    private static JsonWriter reply(Map<?, ?> request, Target target) {
        try {
            if (target == null) {
                throw new Skip("there is no such method");
            }
            Object result = target.call((List<?>) request.get("input"), (List<?>) request.get("steps"));
            return begin(request, "result").plain(Results.plain(result));
        } catch (InvocationTargetException | Skip | RuntimeException | Error failure) {
            Failures.rethrowCrash(failure);
            String skip = Failures.skipReason(failure);
            return skip == null
                ? begin(request, "error").plain(Failures.message(failure.getCause()))
                : begin(request, "skip").plain(skip);
        }
    }

    private static JsonWriter begin(Map<?, ?> request, String kind) {
        return new JsonWriter().raw("{\"id\":").plain(request.get("id")).raw(",\"").raw(kind).raw("\":");
    }
}
