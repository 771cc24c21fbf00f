package fairvec.host;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds what dotted names stand for. Where one stands for nothing, it offers the names that exist. */
final class Names {
    private static final int MAX_OFFERED = 500;
    private static final String METADATA = "Lkotlin/Metadata;";
    /** Methods that every program or data class has, and what the compilers make up. */
    private static final String BOILERPLATE =
        "main|equals|hashCode|toString|copy|component\\d+|values|valueOf|getEntries|.*[-$<].*";

    private final Map<String, Target> targets = new TreeMap<>();

    private Names() {
    }

    static Map<String, Target> resolve(List<String> wanted) throws IOException, ClassNotFoundException {
        Names names = new Names();
        boolean lost = wanted.isEmpty();
        for (String name : wanted) {
            lost |= !names.add(name);
        }
        if (lost) {
            names.offerAll();
        }
        return names.targets;
    }

    /** Adds the named method, or else all methods of the named or enclosing class. False if none is found. */
    private boolean add(String name) throws IOException, ClassNotFoundException {
        int dot = name.lastIndexOf('.');
        String prefix = name.substring(0, Math.max(dot, 0));
        String method = name.substring(dot + 1);
        Class<?> owner = findClass(prefix);
        Target target = owner == null ? null : Target.find(owner, method);
        Class<?> named = target == null ? findClass(name) : null;
        if (owner == null && named == null) {
            target = topLevel(prefix, method);
        }
        if (target != null) {
            target.initialize();
            targets.put(name, target);
            return true;
        }
        return (named != null || owner != null) && offer(named == null ? owner : named);
    }

    /** The class that the source calls by this name, nested or not, or null. */
    private static Class<?> findClass(String name) throws IOException, ClassNotFoundException {
        Class<?> type = name.isEmpty() ? null : load(name);
        int dot = name.lastIndexOf('.');
        if (type != null || dot < 0) {
            return type;
        }
        return findClass(name.substring(0, dot) + "$" + name.substring(dot + 1));
    }

    /** Without Kotlin's library, the JVM would drop a class's metadata in silence, and fail only later. */
    private static Class<?> load(String name) throws IOException, ClassNotFoundException {
        Class<?> type = Members.load(name);
        if (type != null && Members.load("kotlin.Metadata") == null && mentions(name, METADATA)) {
            throw new ClassNotFoundException("kotlin.Metadata");
        }
        return type;
    }

    /** Whether the text is in the class's file, which is not loaded for this. */
    private static boolean mentions(String className, String text) throws IOException {
        String path = className.replace('.', '/') + ".class";
        try (InputStream file = ClassLoader.getSystemResourceAsStream(path)) {
            return file != null && new String(file.readAllBytes(), StandardCharsets.UTF_8).contains(text);
        }
    }

    /** A Kotlin function, named without the class of its file. */
    private static Target topLevel(String inPackage, String function)
            throws IOException, ClassNotFoundException {
        Target found = null;
        for (String name : Catalog.inPackage(inPackage)) {
            // Load only likely classes, so that an unrelated class that cannot be loaded does no harm.
            Class<?> type = mentions(name, METADATA) && mentions(name, function) ? load(name) : null;
            if (type == null || !new KotlinMetadata(type).isFile) {
                continue;
            }
            Target target = Target.find(type, function);
            if (target != null && found != null) {
                // Two files define the function, so the user must say which.
                return null;
            }
            found = target == null ? found : target;
        }
        return found;
    }

    private void offerAll() throws IOException, ClassNotFoundException {
        LinkageError first = null;
        for (String name : Catalog.ownClasses()) {
            try {
                Class<?> type = targets.size() < MAX_OFFERED ? load(name) : null;
                if (type != null && !type.isSynthetic() && type.getCanonicalName() != null) {
                    offer(type);
                }
            } catch (LinkageError unloadable) {
                first = first == null ? unloadable : first;
            }
        }
        if (first != null && targets.isEmpty()) {
            throw first;
        }
    }

    /** Adds the methods of a class and its companion, running none of its code. False if it has none. */
    private boolean offer(Class<?> type) {
        Class<?> outer = type.getDeclaringClass();
        String outerCompanion = outer == null ? null : Members.of(outer).kotlin.companion;
        Class<?> spoken = type.getSimpleName().equals(outerCompanion) ? outer : type;
        boolean any = false;
        for (Function function : Members.of(type).declared) {
            if (!function.isAccessor && !function.name.matches(BOILERPLATE) && targets.size() < MAX_OFFERED) {
                targets.putIfAbsent(spoken.getCanonicalName() + "." + function.name,
                    Target.find(spoken, function.name));
                any = true;
            }
        }
        Field companion = Members.of(type).constant(Members.of(type).kotlin.companion);
        return companion != null && offer(companion.getType()) || any;
    }
}
