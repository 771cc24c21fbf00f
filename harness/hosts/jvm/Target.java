package fairvec.host;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a name stands for: the overloads of a method, and the class or object to call them on. */
final class Target {
    /** The step that builds an instance for one call. */
    private static final String NEW = "new";
    /** The step that builds an instance which later calls use too. */
    private static final String NEW_SHARED = "new shared";
    private static final int MAX_SHARED = 1024;
    /** The instance that the methods of a class share, by the class and its constructor's arguments. */
    private static final Map<List<?>, Object> SHARED = new HashMap<>();

    final Class<?> owner;
    final Overloads overloads;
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

    /** Each of the steps, which may be null, is a name and a list of arguments. */
    Object call(List<?> arguments, List<?> steps) throws Skip, InvocationTargetException {
        Overloads.Call call = overloads.choose(arguments);
        if (steps == null && !call.function.needsInstance()) {
            return call.on(null);
        }
        List<?> all = steps == null ? List.of() : steps;
        Object instance = instance(call.function, all);
        for (Object step : all) {
            if (name(step).equals(NEW) || name(step).equals(NEW_SHARED)) {
                continue;
            }
            Overloads methods = Members.of(owner).named(name(step));
            if (methods.functions.isEmpty() && !arguments(step).isEmpty()) {
                Properties.assign(owner, instance, name(step), arguments(step).get(0));
            } else {
                methods.choose(arguments(step)).on(instance);
            }
        }
        return call.on(instance);
    }

    private Object instance(Function function, List<?> steps) throws Skip, InvocationTargetException {
        for (Object step : steps) {
            if (name(step).equals(NEW)) {
                return construct(arguments(step));
            }
            if (name(step).equals(NEW_SHARED)) {
                return shared(arguments(step));
            }
        }
        return usualInstance(function);
    }

    private Object shared(List<?> arguments) throws Skip, InvocationTargetException {
        List<?> key = List.of(owner, new JsonWriter().plain(arguments).toString());
        if (!SHARED.containsKey(key)) {
            if (SHARED.size() >= MAX_SHARED) {
                SHARED.clear();
            }
            SHARED.put(key, construct(arguments));
        }
        return SHARED.get(key);
    }

    private Object usualInstance(Function function) throws Skip {
        if (singleton != null) {
            return Properties.get(singleton, null);
        }
        try {
            return function.needsInstance() ? shared(List.of()) : null;
        } catch (InvocationTargetException thrown) {
            // The constructor was given no input, so its failure is no refusal.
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
