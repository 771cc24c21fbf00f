package fairvec.host;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Reads a sequence, stream or iterator as far as the op needs, if it never ends. */
final class Endless {
    /** A sequence that goes this far past the items that are needed is taken to be endless. */
    private static final int SURPLUS = 4096;
    /** Whether each method's sequence is endless, as its first one showed. */
    private static final Map<Target, Boolean> IS_ENDLESS = new HashMap<>();

    private Endless() {
    }

    /** The first items of an endless sequence. One that ends is read whole, so an item too many shows. */
    static Object bounded(Object result, Target target, int items) throws Skip, InvocationTargetException {
        boolean isStored = result == null || result instanceof Collection || result.getClass().isArray();
        Iterator<?> rest = isStored ? null : Results.iterator(result);
        if (rest == null) {
            return result;
        }
        int limit = IS_ENDLESS.getOrDefault(target, false) ? items : items + SURPLUS;
        List<Object> read = new ArrayList<>();
        try {
            while (read.size() < limit && rest.hasNext()) {
                read.add(rest.next());
            }
            IS_ENDLESS.putIfAbsent(target, read.size() == limit);
        } catch (RuntimeException thrown) {
            // A counter may overflow far past the items that any round reads, which is no refusal.
            if (read.size() <= items) {
                throw new InvocationTargetException(thrown);
            }
            IS_ENDLESS.putIfAbsent(target, true);
        }
        return IS_ENDLESS.get(target) ? read.subList(0, Math.min(items, read.size())) : read;
    }
}
