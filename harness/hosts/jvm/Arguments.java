package fairvec.host;

import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** Turns what JsonReader gives into a parameter's type, or skips. */
final class Arguments {
    private Arguments() {
    }

    static Object convert(Object argument, Type type) throws Skip, InvocationTargetException {
        Class<?> raw = erase(type);
        if (argument == null && !raw.isPrimitive()) {
            return null;
        }
        ValueClass valueClass = ValueClass.of(raw);
        Object value;
        if (valueClass != null) {
            value = toValueClass(argument, valueClass);
        } else if (argument instanceof List) {
            value = fromList((List<?>) argument, type);
        } else if (argument instanceof Map) {
            value = fromObject((Map<?, ?>) argument, type);
        } else {
            value = fromScalar(argument, raw);
        }
        if (value == null) {
            throw mismatch(argument, raw);
        }
        return value;
    }

    static Skip mismatch(Object argument, Class<?> type) {
        String kind = argument instanceof String ? "text"
            : argument instanceof Number ? "a number"
            : argument instanceof byte[] ? "bytes"
            : argument instanceof List ? "a list"
            : argument instanceof Map ? "an object"
            : argument instanceof Boolean ? "a boolean" : "null";
        return new Skip("a parameter of type " + type.getSimpleName() + " was given " + kind);
    }

    static Class<?> erase(Type type) {
        if (type instanceof Class) {
            return (Class<?>) type;
        } else if (type instanceof ParameterizedType) {
            return erase(((ParameterizedType) type).getRawType());
        } else if (type instanceof GenericArrayType) {
            Type element = ((GenericArrayType) type).getGenericComponentType();
            return Array.newInstance(erase(element), 0).getClass();
        }
        return erase(bound(type));
    }

    private static Type bound(Type type) {
        if (type instanceof WildcardType) {
            return bound(((WildcardType) type).getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? bound(((TypeVariable<?>) type).getBounds()[0]) : type;
    }

    private static Type typeArgument(Type type, int index) {
        Type bound = bound(type);
        return bound instanceof ParameterizedType
            ? ((ParameterizedType) bound).getActualTypeArguments()[index]
            : Object.class;
    }

    private static Object fromScalar(Object argument, Class<?> type) throws Skip {
        if (type.isInstance(argument) || type == boolean.class && argument instanceof Boolean) {
            return argument;
        }
        if (argument instanceof Number) {
            boolean asText = type == String.class && !(argument instanceof Double);
            return asText ? argument.toString() : Numbers.convert((Number) argument, type);
        }
        if (argument instanceof String && type.isEnum()) {
            for (Object constant : type.getEnumConstants()) {
                if (((Enum<?>) constant).name().equalsIgnoreCase((String) argument)) {
                    return constant;
                }
            }
            throw new Skip("the enum " + type.getSimpleName() + " has no constant for an argument");
        }
        return null;
    }

    private static Object toValueClass(Object argument, ValueClass type)
            throws Skip, InvocationTargetException {
        if (type.isUnsigned) {
            return argument instanceof Number ? type.box(Numbers.unsigned((Number) argument, type)) : null;
        }
        String name = type.type.getName();
        if (!name.startsWith("kotlin.U")) {
            return Members.of(type.type).named(Function.CONSTRUCTOR).choose(List.of(argument)).on(null);
        }
        // UIntArray and its kin hold an array of the signed primitive.
        if (!(argument instanceof List)) {
            return type.box(fromScalar(argument, type.content()));
        }
        ValueClass element = ValueClass.of(Members.load(name.replace("Array", "")));
        List<Object> bits = new ArrayList<>();
        for (Object item : (List<?>) argument) {
            bits.add(element.unbox(convert(item, element.type)));
        }
        return type.box(toArray(bits, element.content()));
    }

    private static Object fromList(List<?> items, Type type) throws Skip, InvocationTargetException {
        Class<?> raw = erase(type);
        Collection<Object> converted = new ArrayList<>();
        if (!raw.isArray() && !raw.isInstance(converted)) {
            converted = new LinkedHashSet<>();
            if (!raw.isInstance(converted)) {
                return null;
            }
        }
        Type element = type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType()
            : raw.isArray() ? raw.getComponentType() : typeArgument(type, 0);
        for (Object item : items) {
            converted.add(convert(item, element));
        }
        if (converted.size() < items.size()) {
            throw new Skip("a list with repeats does not fit a Set");
        }
        return raw.isArray() ? toArray(converted, raw.getComponentType()) : converted;
    }

    private static Object toArray(Collection<?> items, Class<?> element) {
        Object array = Array.newInstance(element, items.size());
        int at = 0;
        for (Object item : items) {
            Array.set(array, at++, item);
        }
        return array;
    }

    private static Object fromObject(Map<?, ?> members, Type type) throws Skip, InvocationTargetException {
        Class<?> raw = erase(type);
        Map<Object, Object> converted = new LinkedHashMap<>();
        if (!raw.isInstance(converted)) {
            return Members.isJdk(raw) || raw.isArray() ? null : Properties.build(raw, members);
        }
        for (Map.Entry<?, ?> member : members.entrySet()) {
            converted.put(member.getKey(), convert(member.getValue(), typeArgument(type, 1)));
        }
        return converted;
    }
}
