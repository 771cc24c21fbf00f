package fairvec.host;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.List;

/** What a name stands for: the overloads of a method, and the class or object to call them on. */
final class Target {
    private final Class<?> owner;
    private final Overloads overloads;
    /** The field that holds the one instance of a Kotlin object or companion, or null. */
    private final Field singleton;

    private Target(Class<?> owner, Overloads overloads, Field singleton) {
        this.owner = owner;
        this.overloads = overloads;
        this.singleton = singleton;
    }

    /** The method of this name in the class or its companion, or null. */
    static Target find(Class<?> type, String method) {
        Members members = Members.of(type);
        Overloads own = members.named(method);
        Field companion = members.constant(members.kotlin.companion);
        // A static method beside a companion's is only its @JvmStatic bridge.
        if (companion != null && (own.functions.isEmpty() || !own.functions.get(0).needsInstance())) {
            Target shared = find(companion.getType(), method);
            if (shared != null) {
                return shared;
            }
        }
        return own.functions.isEmpty() ? null : new Target(type, own, singleton(type));
    }

    private static Field singleton(Class<?> type) {
        Class<?> outer = type.getDeclaringClass();
        Field field = Members.of(type).constant("INSTANCE");
        if (field == null && outer != null) {
            field = Members.of(outer).constant(type.getSimpleName());
        }
        return field != null && field.getType() == type ? field : null;
    }

    /** Runs the static initializers, so that code which cannot load fails before the greeting. */
    void initialize() throws ClassNotFoundException {
        Class<?> type = singleton == null ? owner : singleton.getDeclaringClass();
        Class.forName(type.getName(), true, type.getClassLoader());
    }

    List<String> parameterTypes() {
        return overloads.parameterTypes();
    }

    /** Each of the steps, which may be null, is a name and a list of arguments. */
    Object call(List<?> arguments, List<?> steps) throws Skip, InvocationTargetException {
        Overloads.Call call = overloads.choose(arguments);
        if (steps == null && !call.function.needsInstance()) {
            return call.on(null);
        }
        List<?> all = steps == null ? List.of() : steps;
        boolean built = !all.isEmpty() && name(all.get(0)).equals("new");
        Object instance = built ? construct(arguments(all.get(0))) : usualInstance(call.function);
        for (Object step : all.subList(built ? 1 : 0, all.size())) {
            Overloads methods = Members.of(owner).named(name(step));
            if (methods.functions.isEmpty() && !arguments(step).isEmpty()) {
                Properties.assign(owner, instance, name(step), arguments(step).get(0));
            } else {
                methods.choose(arguments(step)).on(instance);
            }
        }
        return call.on(instance);
    }

    private Object usualInstance(Function function) throws Skip {
        if (singleton != null) {
            return Properties.get(singleton, null);
        }
        try {
            return function.needsInstance() ? construct(List.of()) : null;
        } catch (InvocationTargetException thrown) {
            // It has seen no input, so this is no refusal.
            Failures.rethrowCrash(thrown);
            throw new Skip(owner.getSimpleName() + "() failed: " + Failures.explain(thrown.getCause()));
        }
    }

    private Object construct(List<?> arguments) throws Skip, InvocationTargetException {
        if (Modifier.isAbstract(owner.getModifiers())) {
            throw new Skip(owner.getSimpleName() + " is abstract: name a class that implements it");
        }
        return Members.of(owner).named(Function.CONSTRUCTOR).choose(arguments).on(null);
    }

    private static String name(Object step) {
        return (String) ((List<?>) step).get(0);
    }

    private static List<?> arguments(Object step) {
        return (List<?>) ((List<?>) step).get(1);
    }
}
