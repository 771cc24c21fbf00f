package fairvec.host;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads the names of a Java method's parameters from its table of local variables, which Maven and Gradle
 * have javac write, and which reflection does not show. The layout is in chapter 4 of the JVM specification.
 */
final class DebugNames {
    private static final int UTF8 = 1;
    /** The size in bytes of each other kind of constant, by its tag. An 8-byte constant takes two slots. */
    private static final int[] CONSTANT_SIZES =
        {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final DataInputStream in;
    private final Map<Integer, String> texts = new TreeMap<>();
    private final Map<Integer, String> namesBySlot = new TreeMap<>();

    private DebugNames(byte[] classFile) {
        in = new DataInputStream(new ByteArrayInputStream(classFile));
    }

    /** The names in order, or none if the class file does not have them. */
    static List<String> of(Executable body) {
        Class<?> result = body instanceof Method ? ((Method) body).getReturnType() : void.class;
        String wanted = (body instanceof Method ? body.getName() : Function.CONSTRUCTOR)
            + MethodType.methodType(result, body.getParameterTypes()).toMethodDescriptorString();
        String path = body.getDeclaringClass().getName().replace('.', '/') + ".class";
        try (InputStream file = ClassLoader.getSystemResourceAsStream(path)) {
            List<String> names = file == null ? List.of() : new DebugNames(file.readAllBytes()).read(wanted);
            int first = Modifier.isStatic(body.getModifiers()) ? 0 : 1;
            boolean areAllNamed = names.size() >= first + body.getParameterCount();
            return areAllNamed ? names.subList(first, names.size()) : List.of();
        } catch (IOException | IndexOutOfBoundsException unreadable) {
            return List.of();
        }
    }

    /** The variables that are set when the method with this name and descriptor begins. */
    private List<String> read(String wanted) throws IOException {
        in.skipBytes(8); // The magic number and the version.
        for (int count = in.readUnsignedShort(), at = 1; at < count; at++) {
            int tag = in.readUnsignedByte();
            if (tag == UTF8) {
                texts.put(at, in.readUTF());
            } else if (in.skipBytes(CONSTANT_SIZES[tag]) == Long.BYTES) {
                at++;
            }
        }
        in.skipBytes(6); // The flags, the class and its superclass.
        in.skipBytes(2 * in.readUnsignedShort()); // The interfaces.
        readMembers(wanted); // The fields.
        readMembers(wanted); // The methods.
        return new ArrayList<>(namesBySlot.values());
    }

    private void readMembers(String wanted) throws IOException {
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            in.skipBytes(2); // The flags.
            readAttributes(wanted.equals(readText() + readText()));
        }
    }

    private void readAttributes(boolean isWanted) throws IOException {
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            String name = readText();
            int length = in.readInt();
            if (isWanted && name.equals("Code")) {
                in.skipBytes(4); // The sizes of the stack and the variables.
                in.skipBytes(in.readInt()); // The instructions.
                in.skipBytes(8 * in.readUnsignedShort()); // The exception handlers.
                readAttributes(true);
            } else if (isWanted && name.equals("LocalVariableTable")) {
                readVariables();
            } else {
                in.skipBytes(length);
            }
        }
    }

    private void readVariables() throws IOException {
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            int start = in.readUnsignedShort();
            in.skipBytes(2); // The length of its scope.
            String name = readText();
            in.skipBytes(2); // Its type.
            int slot = in.readUnsignedShort();
            if (start == 0) {
                namesBySlot.put(slot, name);
            }
        }
    }

    private String readText() throws IOException {
        return texts.getOrDefault(in.readUnsignedShort(), "");
    }
}
