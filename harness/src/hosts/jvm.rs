//! Starts the JVM host, which calls a method of compiled Java or Kotlin.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::{host_launch, unpack};
use crate::process::{Event, Process};
use crate::temporary::make_private;
use crate::{Launch, StartError, private_dir};

const SOURCES: &[(&str, &str)] = host_files!("jvm":
    "Arguments.java", "Catalog.java", "Failures.java", "Forgery.java", "Function.java", "JsonReader.java",
    "JsonWriter.java", "KotlinMetadata.java", "Main.java", "Members.java", "Names.java", "Numbers.java",
    "Overloads.java", "Pipes.java", "Properties.java", "Proto.java", "Results.java", "Skip.java",
    "Suspension.java", "Target.java", "ValueClass.java",
    "DebugNames.java", "Signatures.java", "Watch.java", "BouncyCastle.java", "ClassPatch.java", "Endless.java",
);

/// No option here changes what the user's code computes. In particular, the default charset is left alone.
const JVM_OPTIONS: &[&str] = &[
    // For Pipes.java, which takes the standard descriptors away from the user's code.
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+DisplayVMOutputToStderr",
    // The JIT would drop the message of an often-thrown exception, and a refusal needs that message.
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:-UsePerfData",
];

/// How to start the host on the classpath `target`, which is relative to `dir`, for the methods `names`.
///
/// The first call for a JDK compiles the host, which takes a few seconds; the classes are then cached.
pub fn launch(target: &str, names: &[String], dir: &Path) -> Result<Launch, StartError> {
    let entries = user_classpath(target, dir)?;
    let java = find_java(env::var_os("JAVA_HOME"))?;
    let (classes, scratch) = host_classes(&java, cache_dir().as_deref())?;
    // Kotlin's standard library goes last, so that a copy on the user's classpath wins.
    let entries = [classes].into_iter().chain(entries).chain(kotlin_stdlib());
    let classpath = env::join_paths(entries)
        .map_err(|error| StartError(format!("cannot make a classpath of {target}: {error}")))?;

    let mut args: Vec<OsString> = JVM_OPTIONS.iter().map(Into::into).collect();
    args.extend(["-cp".into(), classpath, "fairvec.host.Main".into()]);
    Ok(Launch { scratch: scratch.map(Arc::new), ..host_launch(java, args, names, dir) })
}

/// Only one entry has to exist, since Gradle lists directories that it never made.
fn user_classpath(target: &str, dir: &Path) -> Result<Vec<PathBuf>, StartError> {
    let entries: Vec<_> = env::split_paths(target).filter(|entry| !entry.as_os_str().is_empty()).collect();
    for entry in &entries {
        let next_step = match entry.extension().and_then(|extension| extension.to_str()) {
            _ if dir.join(entry).is_dir() => continue,
            Some("java" | "kt" | "kts") => "compile it, and give the directory or jar of its classes",
            Some("class") => "give the directory that holds its top package",
            _ => continue,
        };
        return Err(StartError(format!("{} cannot be on a classpath: {next_step}", entry.display())));
    }
    let exists =
        |entry: &PathBuf| dir.join(entry.parent().filter(|_| entry.ends_with("*")).unwrap_or(entry)).exists();
    if !entries.iter().any(exists) {
        return Err(StartError(format!(
            "nothing on the classpath {target} exists: build the project, and give its classes directory or jar"
        )));
    }
    Ok(entries)
}

fn find_java(java_home: Option<OsString>) -> Result<PathBuf, StartError> {
    let found = match java_home.filter(|home| !home.is_empty()).map(PathBuf::from) {
        Some(home) => which::which(home.join("bin").join("java")).map_err(|_| {
            format!("JAVA_HOME is {}, which has no bin/java: point it at a JDK, or unset it", home.display())
        }),
        None => which::which("java")
            .map_err(|_| "java is not on PATH: install a JDK, 11 or later, or set JAVA_HOME".to_owned()),
    };
    found.map_err(StartError)
}

/// The standard library that comes with the `kotlinc` on `PATH`, as JetBrains, Homebrew or conda lay it out.
fn kotlin_stdlib() -> Option<PathBuf> {
    let kotlinc = which::which("kotlinc").ok()?;
    let kotlinc = fs::read_link(&kotlinc).and_then(|_| kotlinc.canonicalize()).unwrap_or(kotlinc);
    let home = kotlinc.parent()?.parent()?;
    ["lib", "libexec/lib", "libexec/kotlin/lib"]
        .iter()
        .map(|lib| home.join(lib).join("kotlin-stdlib.jar"))
        .find(|jar| jar.is_file())
}

fn cache_dir() -> Option<PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let mut choices = named.chain(env::home_dir().map(|home| home.join(".cache")));
    choices.find(|dir| dir.is_absolute()).map(|dir| dir.join("fairvec"))
}

/// The directory of the compiled host, and the `TempDir` that holds it if it could not be cached.
fn host_classes(java: &Path, cache: Option<&Path>) -> Result<(PathBuf, Option<TempDir>), StartError> {
    // Classes that another user could replace would run with our rights.
    let cache = cache.filter(|cache| make_private(cache).is_ok());
    let mut digest = DefaultHasher::new();
    (SOURCES, java.canonicalize().ok()).hash(&mut digest);
    let cached = cache.map(|cache| cache.join(format!("jvm-host-{:016x}", digest.finish())));
    let complete = |classes: &&PathBuf| classes.join("fairvec/host/Main.class").is_file();
    if let Some(cached) = cached.as_ref().filter(complete) {
        return Ok((cached.clone(), None));
    }

    let cannot = |error| StartError(format!("cannot compile the JVM host with {}: {error}", java.display()));
    let staging = cache
        .and_then(|cache| private_dir(cache).ok())
        .map_or_else(|| private_dir(&env::temp_dir()), Ok)
        .map_err(cannot)?;
    let classes = staging.path().join("classes");
    make_private(&classes).map_err(cannot)?;
    compile(java, unpack(SOURCES)?.path(), &classes).map_err(cannot)?;
    // A rename is atomic. It fails if another run got there first, and then this run uses its own copy.
    Ok(match cached.filter(|cached| fs::rename(&classes, cached).is_ok()) {
        Some(cached) => (cached, None),
        None => (classes, Some(staging)),
    })
}

/// Runs the compiler as a module of `java`, so that both come from one JDK and no `javac` program is needed.
fn compile(java: &Path, sources: &Path, classes: &Path) -> io::Result<()> {
    let mut command = Command::new(java);
    command
        .args(["-XX:+IgnoreUnrecognizedVMOptions", "-XX:TieredStopAtLevel=1"])
        .args(["-m", "jdk.compiler/com.sun.tools.javac.Main", "-source", "11", "-target", "11"])
        // Joining strings by invokedynamic would slow each start.
        .args(["-XDstringConcat=inline", "-proc:none", "-cp", ".", "-d"])
        .arg(classes)
        .args(SOURCES.iter().map(|(name, _)| name))
        .current_dir(sources);
    // Running the compiler as a `Process` lets Ctrl-C kill it along with the verifiers.
    let (mut compiler, mut stdout) = (Process::spawn(command, None)?, Vec::new());
    compiler.close_stdin();
    let exit = loop {
        match compiler.next() {
            Event::Exited(exit) if exit.success() => return Ok(()),
            _ if crate::interrupted() => return Err(io::ErrorKind::Interrupted.into()),
            Event::Exited(exit) => break exit,
            Event::Stdout(bytes) => stdout.extend(bytes),
            Event::Quiet => {}
        }
    };
    Err(io::Error::other(format!(
        "it takes a JDK, 11 or later, and a JRE has no compiler. Install one, or point JAVA_HOME at one. \
         Java {exit}{}\n{}",
        compiler.stderr(),
        String::from_utf8_lossy(&stdout).trim_end()
    )))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_java_home_without_java_is_named() {
        let empty = TempDir::new().unwrap();
        let error = find_java(Some(empty.path().into())).unwrap_err();
        assert!(error.0.contains("JAVA_HOME") && error.0.contains("no bin/java"), "{error}");
    }

    #[test]
    fn a_java_that_cannot_compile_is_told_to_be_a_jdk() {
        let dir = TempDir::new().unwrap();
        let java = dir.path().join("java");
        symlink(which::which("false").unwrap(), &java).unwrap();
        let error = host_classes(&java, None).unwrap_err();
        assert!(error.0.contains("a JRE has no compiler"), "{error}");
    }

    #[test]
    fn racing_runs_leave_one_whole_copy_in_the_cache() {
        let (java, cache) = (find_java(None).unwrap(), TempDir::new().unwrap());
        let build = || {
            let (classes, scratch) = host_classes(&java, Some(cache.path())).unwrap();
            assert!(classes.join("fairvec/host/Main.class").is_file());
            scratch.is_none()
        };
        std::thread::scope(|scope| {
            scope.spawn(build);
            build();
        });
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 1);
        assert!(build(), "a later run uses the cache");
    }

    #[test]
    fn a_cache_that_cannot_be_made_gives_way_to_a_scratch_directory() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (classes, scratch) = host_classes(&find_java(None).unwrap(), Some(file.path())).unwrap();
        assert!(classes.starts_with(scratch.unwrap().path()));
    }
}
