package fairvec.host;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds, sets and reads data classes, records and beans by the names of their properties. */
final class Properties {
    private static final ClassValue<Properties> KNOWN = new ClassValue<>() {
        @Override
        protected Properties computeValue(Class<?> type) {
            return new Properties(type);
        }
    };

    private final Map<String, Field> fields = new LinkedHashMap<>();
    private final Map<String, Function> getters = new LinkedHashMap<>();

    private Properties(Class<?> type) {
        for (Class<?> owner = type; owner != null && !Members.isJdk(owner); owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (!field.getName().contains("$") && field.trySetAccessible()) {
                    fields.putIfAbsent(field.getName(), field);
                }
            }
            for (Function function : Members.of(owner).declared) {
                if (function.name.matches("get\\p{Lu}.*") && function.parameters.isEmpty()
                        && function.needsInstance() && Modifier.isPublic(function.body.getModifiers())) {
                    String name = Character.toLowerCase(function.name.charAt(3)) + function.name.substring(4);
                    getters.putIfAbsent(name, function);
                }
            }
        }
    }

    static String accessor(String verb, String property) {
        return verb + Character.toUpperCase(property.charAt(0)) + property.substring(1);
    }

    /** Gives the members to the constructor that names most of them, and assigns the rest. */
    static Object build(Class<?> type, Map<?, ?> members) throws Skip, InvocationTargetException {
        Function best = null;
        List<Object> arguments = null;
        Map<?, ?> rest = null;
        for (Function constructor : Members.of(type).named(Function.CONSTRUCTOR).functions) {
            Map<?, ?> left = new HashMap<>(members);
            List<Object> taken = take(constructor, left);
            if (taken != null && (best == null || left.size() < rest.size())) {
                best = constructor;
                arguments = taken;
                rest = left;
            }
        }
        if (best == null) {
            throw new Skip("no constructor of " + type.getSimpleName() + " takes " + members.keySet());
        }
        Object instance = best.call(null, best.bind(arguments));
        for (Map.Entry<?, ?> member : rest.entrySet()) {
            assign(type, instance, (String) member.getKey(), member.getValue());
        }
        return instance;
    }

    /** Sets a property by its setter, or else its field. The instance is null for a static one. */
    static void assign(Class<?> type, Object instance, String name, Object argument)
            throws Skip, InvocationTargetException {
        Overloads setters = Members.of(type).named(accessor("set", name));
        if (!setters.functions.isEmpty()) {
            setters.choose(Collections.singletonList(argument)).on(instance);
            return;
        }
        Field field = KNOWN.get(type).fields.get(name);
        if (field == null) {
            throw new Skip(type.getSimpleName() + " has no method or property " + name);
        }
        try {
            field.set(instance, Arguments.convert(argument, field.getGenericType()));
        } catch (IllegalAccessException constant) {
            throw new Skip(type.getSimpleName() + "." + name + " cannot be assigned");
        }
    }

    /** The instance's fields, and what its public getters give. */
    static Map<String, Object> read(Object instance) throws Skip {
        Properties properties = KNOWN.get(instance.getClass());
        Map<String, Object> values = new LinkedHashMap<>();
        for (Field field : properties.fields.values()) {
            if (!Modifier.isStatic(field.getModifiers())) {
                values.put(field.getName(), get(field, instance));
            }
        }
        for (Map.Entry<String, Function> getter : properties.getters.entrySet()) {
            try {
                values.put(getter.getKey(), getter.getValue().call(instance, new Object[0]));
            } catch (InvocationTargetException thrown) {
                // The call succeeded, so a getter that throws is no refusal: the field is only absent.
                values.remove(getter.getKey());
            }
        }
        return values;
    }

    static Object get(Field field, Object instance) {
        try {
            field.setAccessible(true);
            return field.get(instance);
        } catch (IllegalAccessException closed) {
            throw new IllegalStateException("cannot read " + field, closed);
        }
    }

    /** Moves members out of the map into constructor arguments. Null if a required member is missing. */
    private static List<Object> take(Function constructor, Map<?, ?> members) {
        List<Object> arguments = new ArrayList<>();
        for (Function.Parameter parameter : constructor.parameters) {
            boolean given = members.containsKey(parameter.name);
            if (!given && !parameter.optional) {
                return null;
            }
            arguments.add(given ? members.remove(parameter.name) : Function.DEFAULT);
        }
        return arguments;
    }
}
