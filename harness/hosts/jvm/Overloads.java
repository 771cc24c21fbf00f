package fairvec.host;

import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The functions that share a name. A call goes to the first, in a fixed order, that takes its arguments. */
final class Overloads {
    /** Parameter types, from the most fitting for an argument that several would take. Others come last. */
    private static final List<Class<?>> PREFERRED = List.of(Long.class, Integer.class, BigInteger.class,
        Short.class, Byte.class, Double.class, BigDecimal.class, Float.class, String.class, byte[].class);

    final List<Function> functions;
    private final String title;

    Overloads(Class<?> owner, String name, List<Function> found) {
        title = name.equals(Function.CONSTRUCTOR) ? "the constructor of " + owner.getSimpleName() : name;
        functions = found;
        if (found.size() > 1) {
            found.sort((a, b) -> Arrays.compare(rank(a), rank(b)));
        }
    }

    /** Picks a function, and converts the arguments for it. */
    Call choose(List<?> arguments) throws Skip, InvocationTargetException {
        Skip first = null;
        for (Function function : functions) {
            if (function.takes(arguments.size())) {
                try {
                    return new Call(function, function.bind(arguments));
                } catch (Skip unfit) {
                    first = first == null ? unfit : first;
                }
            }
        }
        if (functions.isEmpty()) {
            throw new Skip(title + " does not exist");
        }
        if (first != null) {
            throw first;
        }
        String given = arguments.size() + (arguments.size() == 1 ? " argument" : " arguments");
        throw new Skip(title + " takes (" + String.join(", ", parameterTypes()) + "), not " + given);
    }

    /** The simple type names of the first function's parameters. */
    List<String> parameterTypes() {
        List<String> names = new ArrayList<>();
        for (Function.Parameter parameter : functions.get(0).parameters) {
            names.add(Arguments.erase(parameter.type).getSimpleName());
        }
        return names;
    }

    /** Public before private, few parameters before many, then by type. Reflection's own order varies. */
    private static int[] rank(Function function) {
        int[] rank = new int[function.parameters.size() + 3];
        rank[0] = Modifier.isPublic(function.body.getModifiers()) ? 0 : 1;
        rank[1] = function.parameters.size();
        for (int i = 0; i < function.parameters.size(); i++) {
            Class<?> type = Arguments.erase(function.parameters.get(i).type);
            int place = PREFERRED.indexOf(MethodType.methodType(type).wrap().returnType());
            rank[i + 2] = place >= 0 ? place : PREFERRED.size() + (type == Object.class ? 1 : 0);
            rank[rank.length - 1] = 31 * rank[rank.length - 1] + type.getName().hashCode();
        }
        return rank;
    }

    /** A function with its arguments, ready to run. */
    static final class Call {
        final Function function;
        private final Object[] bound;

        Call(Function function, Object[] bound) {
            this.function = function;
            this.bound = bound;
        }

        Object on(Object instance) throws Skip, InvocationTargetException {
            return function.call(instance, bound);
        }
    }
}
