package fairvec.host;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes methods of a class file call hooks before and after they run (JVM specification, chapter 4).
 *
 * <p>A method is renamed, and a new one takes its place: it calls {@code before(this, arguments)}, the
 * renamed method, and {@code after(result, this, arguments)}. The new code has no branch, so it needs no
 * stack map, and the old code is not touched.
 */
final class ClassPatch {
    /** Where the count of constants is, after the magic number and the version. */
    private static final int POOL = 8;
    private static final int UTF8 = 1;
    private static final int INTEGER = 3;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int METHOD_REF = 10;
    private static final int NAME_AND_TYPE = 12;
    /** The bytes that follow each tag of the constant pool. Text has a length of its own. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    private static final int ILOAD = 0x15;
    private static final int ALOAD = 0x19;
    private static final int IRETURN = 0xac;
    private static final int RETURN = 0xb1;
    private static final int INVOKESPECIAL = 0xb7;
    private static final int INVOKESTATIC = 0xb8;

    /** The numbers among the constants. Those below 2^15 are in the code instead. */
    final List<String> numbers = new ArrayList<>();
    private final ByteBuffer file;
    private final String hooks;
    private final Map<Integer, String> texts = new HashMap<>();
    /** For each class among the constants, the constant that is its name. */
    private final Map<Integer, Integer> classNames = new HashMap<>();
    private final ByteArrayOutputStream newConstants = new ByteArrayOutputStream();
    private final int poolEnd;
    private int constantCount;

    /** `hooks` is a public class with the static methods `before` and `after` for each wrapped signature. */
    ClassPatch(byte[] original, Class<?> hooks) throws IOException {
        this.file = ByteBuffer.wrap(original.clone());
        this.hooks = hooks.getName().replace('.', '/');
        file.position(POOL);
        constantCount = next();
        for (int index = 1; index < constantCount; index++) {
            int tag = file.get();
            int at = file.position();
            int size = tag == UTF8 ? 2 + file.getChar(at) : SIZES[tag];
            if (tag == UTF8) {
                texts.put(index, new DataInputStream(new ByteArrayInputStream(original, at, size)).readUTF());
            } else if (tag == CLASS) {
                classNames.put(index, (int) file.getChar(at));
            } else if (tag == INTEGER) {
                numbers.add(String.valueOf(file.getInt(at)));
            } else if (tag == LONG || tag == DOUBLE) {
                numbers.add(tag == LONG ? "" + file.getLong(at) : "" + file.getDouble(at));
                // These constants take two places in the pool.
                index++;
            }
            skip(size);
        }
        poolEnd = file.position();
    }

    String superclass() {
        return texts.get(classNames.get((int) file.getChar(poolEnd + 4))).replace('/', '.');
    }

    /**
     * The class with these methods wrapped, each given as in {@code update([BII)V}. They are instance methods
     * that take bytes, ints and arrays of bytes, and return an int or nothing.
     */
    byte[] wrapping(Set<String> methods) throws IOException {
        // The flags, the class and its superclass come first, then the interfaces and the fields.
        file.position(poolEnd + 6);
        skip(2 * next());
        for (int fields = next(); fields > 0; fields--) {
            skipMember();
        }
        int countAt = file.position();
        ByteArrayOutputStream wrappers = new ByteArrayOutputStream();
        for (int left = next(); left > 0; left--) {
            int at = file.position();
            String name = texts.get((int) file.getChar(at + 2));
            String descriptor = texts.get((int) file.getChar(at + 4));
            if (methods.contains(name + descriptor) && !Modifier.isAbstract(file.getChar(at))) {
                // The wrapper takes over the method's flags, name and descriptor.
                wrappers.write(file.array(), at, 6);
                writeCode(new DataOutputStream(wrappers), "fairvec$" + name, descriptor);
                file.putChar(at, (char) Modifier.PRIVATE).putChar(at + 2, (char) text("fairvec$" + name));
                file.putChar(countAt, (char) (file.getChar(countAt) + 1));
            }
            skipMember();
        }
        file.putChar(POOL, (char) constantCount);
        ByteArrayOutputStream patched = new ByteArrayOutputStream();
        patched.write(file.array(), 0, poolEnd);
        newConstants.writeTo(patched);
        patched.write(file.array(), poolEnd, file.position() - poolEnd);
        wrappers.writeTo(patched);
        patched.write(file.array(), file.position(), file.remaining());
        return patched.toByteArray();
    }

    /** Writes a wrapper's attributes, of which the only one is its code. */
    private void writeCode(DataOutputStream out, String renamed, String descriptor) throws IOException {
        String parameters = descriptor.substring(1, descriptor.indexOf(')'));
        boolean isVoid = descriptor.endsWith("V");
        String shared = "Ljava/lang/Object;" + parameters + ")";
        // One letter for each local variable: L for `this` or an array, and B or I for a number.
        String locals = "L" + parameters.replace("[B", "L");
        int hookClass = constant(CLASS, text(hooks));

        ByteArrayOutputStream code = new ByteArrayOutputStream();
        call(code, locals, INVOKESTATIC, method(hookClass, "before", "(" + shared + "V"));
        call(code, locals, INVOKESPECIAL, method(file.getChar(poolEnd + 2), renamed, descriptor));
        String after = isVoid ? "(" + shared + "V" : "(I" + shared + "I";
        call(code, locals, INVOKESTATIC, method(hookClass, "after", after));
        code.write(isVoid ? RETURN : IRETURN);

        out.writeShort(1);
        out.writeShort(text("Code"));
        // The attribute's length counts the five numbers around the code.
        out.writeInt(12 + code.size());
        out.writeShort(locals.length() + 1);
        out.writeShort(locals.length());
        out.writeInt(code.size());
        code.writeTo(out);
        // The code has no exception handlers and no attributes.
        out.writeShort(0);
        out.writeShort(0);
    }

    private static void call(ByteArrayOutputStream code, String locals, int opcode, int method) {
        for (int slot = 0; slot < locals.length(); slot++) {
            code.write(locals.charAt(slot) == 'L' ? ALOAD : ILOAD);
            code.write(slot);
        }
        code.write(opcode);
        code.write(method >> Byte.SIZE);
        code.write(method);
    }

    private int method(int owner, String name, String descriptor) throws IOException {
        return constant(METHOD_REF, owner, constant(NAME_AND_TYPE, text(name), text(descriptor)));
    }

    private int text(String text) throws IOException {
        newConstants.write(UTF8);
        new DataOutputStream(newConstants).writeUTF(text);
        return constantCount++;
    }

    private int constant(int tag, int... references) throws IOException {
        newConstants.write(tag);
        for (int reference : references) {
            new DataOutputStream(newConstants).writeShort(reference);
        }
        return constantCount++;
    }

    /** Passes a field or a method: its flags, name and descriptor, and its named attributes. */
    private void skipMember() {
        skip(6);
        for (int attributes = next(); attributes > 0; attributes--) {
            skip(2);
            skip(file.getInt());
        }
    }

    private void skip(int bytes) {
        file.position(file.position() + bytes);
    }

    /** Reads an unsigned number of two bytes. */
    private int next() {
        return file.getChar();
    }
}
