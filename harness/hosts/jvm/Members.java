package fairvec.host;

import fairvec.host.KotlinMetadata.Declaration;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The functions of a class, by the names that they have in the source. */
final class Members {
    private static final String MARKER = "Lkotlin/jvm/internal/DefaultConstructorMarker;)";
    private static final ClassValue<Members> KNOWN = new ClassValue<>() {
        @Override
        protected Members computeValue(Class<?> type) {
            return new Members(type);
        }
    };

    /** The class's own functions and constructors. */
    final List<Function> declared = new ArrayList<>();
    final KotlinMetadata kotlin;
    private final Class<?> type;
    private final Map<String, Overloads> byName = new HashMap<>();

    private Members(Class<?> type) {
        this.type = type;
        kotlin = new KotlinMetadata(type);
        List<Executable> bodies = new ArrayList<>(List.of(type.getDeclaredMethods()));
        bodies.addAll(List.of(type.getDeclaredConstructors()));
        Set<String> kotlinNames = new HashSet<>();
        for (Declaration declaration : kotlin.declarations) {
            for (Executable body : bodies) {
                if (isBodyOf(declaration, body)) {
                    declared.add(new Function(body, declaration));
                    kotlinNames.add(declaration.jvmName);
                }
            }
        }
        // The other methods of a Kotlin function's name are bridges for Java, which hide its types.
        for (Executable body : bodies) {
            if (!body.isSynthetic() && !kotlinNames.contains(jvmName(body))) {
                declared.add(new Function(body, null));
            }
        }
    }

    static Members of(Class<?> type) {
        return KNOWN.get(type);
    }

    /** The class of this binary name, not yet initialized, or null. */
    static Class<?> load(String name) {
        try {
            return Class.forName(name, false, Members.class.getClassLoader());
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    static boolean isJdk(Class<?> type) {
        return type.getModule().isNamed();
    }

    static String jvmName(Executable body) {
        return body instanceof Method ? body.getName() : Function.CONSTRUCTOR;
    }

    /** The functions of this name, with the inherited ones. There may be none. */
    Overloads named(String name) {
        Overloads known = byName.get(name);
        if (known == null) {
            List<Function> found = new ArrayList<>();
            collect(name, found);
            known = new Overloads(type, name, found);
            byName.put(name, known);
        }
        return known;
    }

    /** The static field of this name, or null. */
    Field constant(String name) {
        for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals(name) && Modifier.isStatic(field.getModifiers())) {
                return field;
            }
        }
        return null;
    }

    private void collect(String name, List<Function> found) {
        for (Function function : declared) {
            if (function.name.equals(name) || jvmName(function.body).equals(name)) {
                found.add(function);
            }
        }
        if (name.equals(Function.CONSTRUCTOR)) {
            return;
        }
        List<Class<?>> parents = new ArrayList<>(Arrays.asList(type.getInterfaces()));
        parents.add(0, type.getSuperclass());
        for (Class<?> parent : parents) {
            if (parent != null && !isJdk(parent)) {
                of(parent).collect(name, found);
            }
        }
    }

    private static boolean isBodyOf(Declaration declaration, Executable body) {
        if (!declaration.jvmName.equals(jvmName(body))) {
            return false;
        }
        Class<?>[] types = body.getParameterTypes();
        if (declaration.descriptor != null) {
            // A constructor that takes a value class is declared with a marker that its body lacks.
            Class<?> result = body instanceof Method ? ((Method) body).getReturnType() : void.class;
            return declaration.descriptor.replace(MARKER, ")").equals(descriptor(result, types));
        }
        List<KotlinMetadata.Parameter> parameters = new ArrayList<>(declaration.parameters);
        if (declaration.receiver != null) {
            parameters.add(0, declaration.receiver);
        }
        boolean same = parameters.size() == types.length;
        for (int i = 0; same && i < types.length; i++) {
            String declared = parameters.get(i).type;
            // Kotlin's own reference types, such as its collections, have other names on the JVM.
            boolean renamed = declared == null || declared.startsWith("Lkotlin/");
            same = renamed ? !types[i].isPrimitive() : descriptor(types[i]).equals("()" + declared);
        }
        return same;
    }

    private static String descriptor(Class<?> result, Class<?>... parameters) {
        return MethodType.methodType(result, parameters).toMethodDescriptorString();
    }
}
