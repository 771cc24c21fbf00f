package fairvec.host;

import java.lang.annotation.Annotation;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads the kotlin.Metadata annotation, for what bytecode does not tell: that an int is a UInt, which
 * parameters have defaults, and names before mangling. Field numbers are those of metadata.proto and
 * jvm_metadata.proto in the Kotlin compiler.
 */
final class KotlinMetadata {
    private static final int CLASS = 1;
    private static final int FILE = 2;
    private static final int FACADE = 4;
    private static final int FACADE_PART = 5;
    private static final int JVM_SIGNATURE = 100;
    private static final int DECLARES_DEFAULT = 2;

    /** The descriptors of the first predefined names, which are numbers in the string table. */
    private static final String[] PREDEFINED = ("Ljava/lang/Object; Ljava/lang/Void; V Ljava/lang/Throwable; "
        + "Ljava/lang/Number; B D F I J S Z C Ljava/lang/CharSequence; Ljava/lang/String; "
        + "Ljava/lang/Comparable; Ljava/lang/Enum; Lkotlin/Array; [B [D [F [I [J [S [Z [C").split(" ");

    final List<Declaration> declarations = new ArrayList<>();
    /** Whether the class holds a file's top-level functions. */
    boolean isFile;
    /** The name of the field that holds the companion object, or null. */
    String companion;
    /** The type that a value class holds, or null. */
    String content;

    private String[] strings;

    /** A Java class has no declarations. */
    KotlinMetadata(Class<?> type) {
        for (Annotation annotation : type.getDeclaredAnnotations()) {
            if (annotation.annotationType().getName().equals("kotlin.Metadata")) {
                try {
                    read(annotation, type.getClassLoader());
                } catch (ReflectiveOperationException | RuntimeException unreadable) {
                    // Going on without the metadata could turn an unsigned result negative.
                    throw new LinkageError("cannot read the Kotlin metadata of " + type, unreadable);
                }
            }
        }
    }

    private void read(Annotation annotation, ClassLoader loader) throws ReflectiveOperationException {
        Class<?> schema = annotation.annotationType();
        int kind = (Integer) schema.getMethod("k").invoke(annotation);
        String[] data = (String[]) schema.getMethod("d1").invoke(annotation);
        strings = (String[]) schema.getMethod("d2").invoke(annotation);
        isFile = kind == FILE || kind == FACADE;
        if (kind == FACADE) {
            for (String part : data) {
                Class<?> type = Class.forName(part.replace('/', '.'), false, loader);
                declarations.addAll(new KotlinMetadata(type).declarations);
            }
        } else if (data.length > 0 && (kind == CLASS || kind == FILE || kind == FACADE_PART)) {
            // A leading NUL says that each character is a byte.
            String text = String.join("", data).substring(1);
            ByteBuffer bytes = ByteBuffer.wrap(text.getBytes(StandardCharsets.ISO_8859_1));
            fillPredefined(new Proto(Proto.delimited(bytes)));
            readMembers(new Proto(bytes), kind == CLASS);
        }
    }

    private void fillPredefined(Proto table) {
        int at = 0;
        for (Proto record : table.messages(1)) {
            int predefined = record.integer(2, -1);
            for (int left = record.integer(1, 1); left > 0; left--, at++) {
                if (predefined >= 0) {
                    strings[at] = predefined < PREDEFINED.length ? PREDEFINED[predefined] : null;
                }
            }
        }
    }

    private void readMembers(Proto owner, boolean isClass) {
        if (isClass) {
            companion = string(owner, 4);
            for (Proto constructor : owner.messages(8)) {
                declare(Function.CONSTRUCTOR, constructor.message(JVM_SIGNATURE), constructor.messages(2));
            }
        }
        for (Proto function : owner.messages(isClass ? 9 : 3)) {
            Declaration declared =
                declare(string(function, 2), function.message(JVM_SIGNATURE), function.messages(6));
            declared.result = className(function.message(3));
            if (function.has(5)) {
                declared.receiver = new Parameter("this", function.message(5), false);
            }
        }
        for (Proto property : owner.messages(isClass ? 10 : 4)) {
            readProperty(property);
            if (owner.integer(17, -1) == property.integer(2, 0)) {
                content = className(property.message(3));
            }
        }
    }

    private void readProperty(Proto property) {
        String name = string(property, 2);
        Parameter value = new Parameter(name, property.message(3), false);
        Proto signatures = property.message(JVM_SIGNATURE);
        if (signatures.has(3)) {
            Declaration getter = declare(Properties.accessor("get", name), signatures.message(3), List.of());
            getter.result = value.type;
            getter.isAccessor = true;
        }
        if (signatures.has(4)) {
            Declaration setter = declare(Properties.accessor("set", name), signatures.message(4), List.of());
            setter.parameters.add(value);
            setter.isAccessor = true;
        }
    }

    private Declaration declare(String name, Proto signature, List<Proto> parameters) {
        Declaration declared = new Declaration();
        declared.name = name;
        declared.jvmName = signature.has(1) ? string(signature, 1) : name;
        declared.descriptor = string(signature, 2);
        for (Proto parameter : parameters) {
            boolean optional = (parameter.integer(1, 0) & DECLARES_DEFAULT) != 0;
            declared.parameters.add(new Parameter(string(parameter, 2), parameter.message(3), optional));
        }
        declarations.add(declared);
        return declared;
    }

    private String className(Proto type) {
        return string(type, 6);
    }

    private String string(Proto message, int field) {
        return message.has(field) ? strings[message.integer(field, 0)] : null;
    }

    /** A function, constructor or accessor as the source has it. Types are descriptors, or null. */
    static final class Declaration {
        final List<Parameter> parameters = new ArrayList<>();
        String name;
        String jvmName;
        /** Null where the descriptor follows from the parameters' types. */
        String descriptor;
        Parameter receiver;
        String result;
        boolean isAccessor;
    }

    /** A parameter as the source has it. */
    final class Parameter {
        final String name;
        final String type;
        final boolean nullable;
        final boolean optional;

        Parameter(String name, Proto type, boolean optional) {
            this.name = name;
            this.type = className(type);
            this.nullable = type.integer(3, 0) != 0;
            this.optional = optional;
        }
    }
}
