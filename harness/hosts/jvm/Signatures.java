package fairvec.host;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the greeting says of each method: the names of its parameters, and where it was written. */
final class Signatures {
    final Map<String, List<String>> params = new LinkedHashMap<>();
    final Map<String, String> origins = new LinkedHashMap<>();

    Signatures(Map<String, Target> targets) {
        targets.forEach((name, target) -> {
            Function function = target.overloads.functions.get(0);
            params.put(name, describe(function));
            origins.put(name, origin(function.body.getDeclaringClass().getName(), function.name));
            if (function.needsInstance()) {
                String prefix = name.substring(0, name.lastIndexOf('.') + 1);
                params.put(prefix + "new", constructorNames(target.owner));
            }
        });
    }

    /** The numbers that are written in the class of a method, which may be its limits and borders. */
    static List<String> numbers(Target target) throws IOException {
        Class<?> owner = target.overloads.functions.get(0).body.getDeclaringClass();
        String path = "/" + owner.getName().replace('.', '/') + ".class";
        try (InputStream file = owner.getResourceAsStream(path)) {
            return file == null ? List.of() : new ClassPatch(file.readAllBytes(), owner).numbers;
        }
    }

    static String origin(String className, String method) {
        return className + "#" + method;
    }

    /** A parameter whose class is a record of several fields is given as those fields: "{a,b}". */
    private static List<String> describe(Function function) {
        List<String> names = names(function);
        for (int i = 0; i < names.size(); i++) {
            Class<?> type = Arguments.erase(function.parameters.get(i).type);
            boolean isPlain = type.isPrimitive() || type.isArray() || type.isEnum() || Members.isJdk(type);
            List<String> fields = isPlain ? List.of() : constructorNames(type);
            if (fields.size() > 1) {
                names.set(i, "{" + String.join(",", fields) + "}");
            }
        }
        return names;
    }

    /** The parameters of the constructor that has the most. */
    private static List<String> constructorNames(Class<?> type) {
        List<String> longest = List.of();
        try {
            for (Function constructor : Members.of(type).named(Function.CONSTRUCTOR).functions) {
                longest = constructor.parameters.size() > longest.size() ? names(constructor) : longest;
            }
        } catch (LinkageError unloadable) {
            // A call that needs the class will report what is missing.
            return List.of();
        }
        return longest;
    }

    /** Where the class file has no name for a parameter, its type stands in. */
    private static List<String> names(Function function) {
        List<String> names = new ArrayList<>();
        List<String> debugNames = null;
        for (Function.Parameter parameter : function.parameters) {
            if (parameter.name == null && debugNames == null) {
                debugNames = DebugNames.of(function.body);
            }
            int at = names.size();
            String type = Arguments.erase(parameter.type).getSimpleName();
            names.add(parameter.name != null ? parameter.name
                : at < debugNames.size() ? debugNames.get(at) : type);
        }
        return names;
    }
}
