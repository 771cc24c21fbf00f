package fairvec.host;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;

/** The continuation for one call of a Kotlin suspend function. */
final class Suspension implements InvocationHandler {
    static final String CONTINUATION = "kotlin.coroutines.Continuation";

    private final CompletableFuture<Object> resumed = new CompletableFuture<>();

    Object continuation() {
        Class<?> type = Members.load(CONTINUATION);
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
    }

    /** The function's result, given what the call returned. */
    Object await(Object returned) throws Skip, InvocationTargetException {
        boolean suspended = returned instanceof Enum && returned.toString().equals("COROUTINE_SUSPENDED");
        return Results.unlessFailure(suspended ? resumed.join() : returned);
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] values) throws ReflectiveOperationException {
        switch (method.getName()) {
            case "getContext":
                return Members.load("kotlin.coroutines.EmptyCoroutineContext").getField("INSTANCE").get(null);
            case "resumeWith":
                return resumed.complete(values[0]);
            case "equals":
                return proxy == values[0];
            default:
                return method.invoke(this, values);
        }
    }
}
