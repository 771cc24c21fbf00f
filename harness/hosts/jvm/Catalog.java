package fairvec.host;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Lists the classes on the user's classpath, by their binary names. */
final class Catalog {
    private static final int MAX_CLASSES = 2000;
    private static final int MAX_FILES = 100_000;
    private static final int MAX_DEPTH = 16;
    /** A jar with more classes than this is taken for a library, unless no earlier entry has classes. */
    private static final int SMALL_JAR = 100;
    /** Packages that fat jars often hold. */
    private static final Pattern LIBRARY = Pattern.compile("(kotlinx?|scala|javax?|jakarta|okhttp3|okio"
        + "|org\\.(jetbrains|intellij|apache|bouncycastle|slf4j|json|junit|springframework)"
        + "|com\\.(google|fasterxml)|io\\.(ktor|netty)|ch\\.qos)\\..*");

    private Catalog() {
    }

    /** The classes that look like the user's own. */
    static List<String> ownClasses() throws IOException {
        List<String> own = new ArrayList<>();
        for (File entry : entries()) {
            if (entry.getAbsolutePath().indexOf('\ufffd') >= 0) {
                throw new IOException("Java cannot spell the path " + entry.getAbsolutePath()
                    + " in this locale: set LC_ALL to a UTF-8 one, such as C.UTF-8");
            }
            List<String> classes = classes(entry, "", MAX_DEPTH);
            classes.removeIf(LIBRARY.asMatchPredicate());
            if (entry.isDirectory() || own.isEmpty() || classes.size() <= SMALL_JAR) {
                own.addAll(classes);
            }
        }
        return own.subList(0, Math.min(own.size(), MAX_CLASSES));
    }

    /** The classes directly in a package, without the nested ones. */
    static List<String> inPackage(String name) throws IOException {
        String prefix = name.isEmpty() ? "" : name + ".";
        List<String> found = new ArrayList<>();
        for (File entry : entries()) {
            for (String each : classes(entry, prefix.replace('.', '/'), 1)) {
                if (each.lastIndexOf('.') < prefix.length() && !each.contains("$") && !found.contains(each)) {
                    found.add(each);
                }
            }
        }
        return found;
    }

    /** The launcher has expanded the wildcards. The first entry is the host. */
    private static List<File> entries() {
        List<File> entries = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            entries.add(new File(entry));
        }
        return entries.subList(1, entries.size());
    }

    private static List<String> classes(File entry, String folder, int depth) throws IOException {
        if (entry.isFile()) {
            try (ZipFile jar = new ZipFile(entry)) {
                return names(jar.stream().map(ZipEntry::getName).filter(path -> path.startsWith(folder)));
            } catch (IOException unreadable) {
                throw new IOException(entry + " is not a jar that can be read: " + unreadable.getMessage());
            }
        }
        List<String> paths = new ArrayList<>();
        walk(entry, folder, depth, paths);
        return names(paths.stream());
    }

    /** Unlike Files.walk, this passes over a directory that is missing or cannot be read. */
    private static void walk(File root, String folder, int depth, List<String> paths) {
        String[] names = depth == 0 || paths.size() >= MAX_FILES ? null : new File(root, folder).list();
        for (String name : names == null ? new String[0] : names) {
            paths.add(folder + name);
            if (!name.contains(".")) {
                walk(root, folder + name + "/", depth - 1, paths);
            }
        }
    }

    /** A hyphen marks what is not a class: module-info, package-info and META-INF. */
    private static List<String> names(Stream<String> paths) {
        return paths.filter(path -> path.endsWith(".class") && !path.contains("-"))
            .map(path -> path.substring(0, path.length() - ".class".length()).replace('/', '.'))
            .sorted()
            .collect(Collectors.toCollection(ArrayList::new));
    }
}
