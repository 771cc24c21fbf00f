package fairvec.host;

import fairvec.host.KotlinMetadata.Declaration;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One method or constructor, called as its source declares it, whatever Kotlin compiled that into. */
final class Function {
    static final String CONSTRUCTOR = "<init>";
    /** In place of an argument, this asks for the parameter's default. */
    static final Object DEFAULT = new Object();

    final String name;
    final Executable body;
    final List<Parameter> parameters = new ArrayList<>();
    final boolean isAccessor;

    private final boolean suspends;
    private final ValueClass result;
    /** How many parameters are receivers, which have no bit in the mask of defaults. */
    private final int receivers;
    private Executable withDefaults;

    /** The declaration is null for Java. */
    Function(Executable body, Declaration kotlin) {
        this.body = body;
        body.trySetAccessible();
        name = kotlin == null ? Members.jvmName(body) : kotlin.name;
        isAccessor = kotlin != null && kotlin.isAccessor;
        boolean constructs = name.equals(CONSTRUCTOR);
        result = constructs ? ValueClass.of(body.getDeclaringClass())
            : ValueClass.named(kotlin == null ? null : kotlin.result);

        java.lang.reflect.Parameter[] all = body.getParameters();
        suspends = all.length > 0 && all[all.length - 1].getType().getName().equals(Suspension.CONTINUATION);
        int count = all.length - (suspends ? 1 : 0);
        receivers = kotlin == null ? count : count - kotlin.parameters.size();
        for (int i = 0; i < count; i++) {
            KotlinMetadata.Parameter declared = i >= receivers ? kotlin.parameters.get(i - receivers) : null;
            boolean extended = kotlin != null && i == receivers - 1;
            parameters.add(new Parameter(all[i], extended ? kotlin.receiver : declared));
        }
    }

    boolean needsInstance() {
        return body instanceof Method && !Modifier.isStatic(body.getModifiers());
    }

    /** Whether a call with this many positional arguments omits only parameters that have defaults. */
    boolean takes(int count) {
        for (int i = count; i < parameters.size(); i++) {
            if (!parameters.get(i).optional) {
                return false;
            }
        }
        return count <= parameters.size();
    }

    /** Converts the arguments. The caller must have checked their count with takes(). */
    Object[] bind(List<?> arguments) throws Skip, InvocationTargetException {
        Object[] bound = new Object[parameters.size()];
        for (int i = 0; i < bound.length; i++) {
            Object argument = i < arguments.size() ? arguments.get(i) : DEFAULT;
            bound[i] = argument == DEFAULT ? DEFAULT : parameters.get(i).convert(argument);
        }
        return bound;
    }

    Object call(Object instance, Object[] bound) throws Skip, InvocationTargetException {
        Suspension suspension = suspends ? new Suspension() : null;
        Object[] values = bound;
        if (suspends) {
            values = Arrays.copyOf(bound, bound.length + 1);
            values[bound.length] = suspension.continuation();
        }
        boolean defaults = false;
        for (Object value : bound) {
            defaults |= value == DEFAULT;
        }
        Object returned = defaults ? callWithDefaults(instance, values) : invoke(body, instance, values);
        returned = suspends ? suspension.await(returned) : returned;
        return result == null ? returned : result.box(returned);
    }

    /** Kotlin fills defaults in a twin that takes (instance, arguments, bit masks, null). */
    private Object callWithDefaults(Object instance, Object[] values) throws Skip, InvocationTargetException {
        int first = needsInstance() ? 1 : 0;
        int[] masks = new int[(parameters.size() - receivers + Integer.SIZE - 1) / Integer.SIZE];
        Object[] all = new Object[first + values.length + masks.length + 1];
        all[0] = instance;
        for (int i = 0; i < values.length; i++) {
            all[first + i] = values[i] == DEFAULT ? parameters.get(i).zero : values[i];
            if (values[i] == DEFAULT) {
                masks[(i - receivers) / Integer.SIZE] |= 1 << (i - receivers);
            }
        }
        for (int i = 0; i < masks.length; i++) {
            all[first + values.length + i] = masks[i];
        }
        if (withDefaults == null) {
            withDefaults = findTwin(first, all.length);
        }
        return invoke(withDefaults, null, all);
    }

    private Executable findTwin(int first, int count) throws Skip {
        Class<?> owner = body.getDeclaringClass();
        boolean isMethod = body instanceof Method;
        Class<?>[] own = body.getParameterTypes();
        for (Executable twin : isMethod ? owner.getDeclaredMethods() : owner.getDeclaredConstructors()) {
            Class<?>[] types = twin.getParameterTypes();
            if (twin.isSynthetic() && twin.getName().equals(body.getName() + (isMethod ? "$default" : ""))
                    && types.length == count
                    && Arrays.equals(types, first, first + own.length, own, 0, own.length)) {
                twin.trySetAccessible();
                return twin;
            }
        }
        throw new Skip("the default arguments of " + name + " cannot be found");
    }

    static Object invoke(Executable body, Object instance, Object... values)
            throws InvocationTargetException {
        try {
            return body instanceof Method
                ? ((Method) body).invoke(instance, values)
                : ((Constructor<?>) body).newInstance(values);
        } catch (IllegalAccessException | InstantiationException uncallable) {
            throw new IllegalStateException("cannot call " + body, uncallable);
        }
    }

    /** A parameter, with what Kotlin adds to its JVM type. */
    static final class Parameter {
        /** Null where the class file does not record the name. */
        final String name;
        final Type type;
        final boolean optional;
        private final boolean nullable;
        private final Object zero;
        /** Set where the parameter is a value class, and the JVM takes its content. */
        private final ValueClass unboxed;

        Parameter(java.lang.reflect.Parameter jvm, KotlinMetadata.Parameter kotlin) {
            String javaName = jvm.isNamePresent() ? jvm.getName() : null;
            name = kotlin == null ? javaName : kotlin.name;
            optional = kotlin != null && kotlin.optional;
            nullable = kotlin == null || kotlin.nullable;
            zero = Array.get(Array.newInstance(jvm.getType(), 1), 0);
            ValueClass declared = kotlin == null ? null : ValueClass.named(kotlin.type);
            unboxed = declared == null || declared.type == jvm.getType() ? null : declared;
            type = unboxed == null ? jvm.getParameterizedType() : unboxed.type;
        }

        Object convert(Object argument) throws Skip, InvocationTargetException {
            if (argument == null && !nullable) {
                throw Arguments.mismatch(null, Arguments.erase(type));
            }
            Object value = Arguments.convert(argument, type);
            return unboxed == null ? value : unboxed.unbox(value);
        }
    }
}
