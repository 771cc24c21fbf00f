//! Runs the binary in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const FAIRVEC: &str = env!("CARGO_BIN_EXE_fairvec");

/// The absolute path of a file of this project.
pub fn repo(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).display().to_string()
}

/// The classpath of some Kotlin and Java sources, really compiled, and cached between runs.
pub fn compiled(sources: &[String]) -> String {
    let built = Command::new(repo("tools/kotlin-build"))
        .arg(env!("CARGO_TARGET_TMPDIR"))
        .args(sources)
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    String::from_utf8(built.stdout).unwrap().trim().to_owned()
}

/// An empty folder to work in.
pub struct Project(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    /// Its stdout, then its stderr.
    pub text: String,
    /// The JSON report of [`Project::run`], or null.
    pub json: Value,
}

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A program, to be started in this folder.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("PYTHONUNBUFFERED");
        command
    }

    /// Runs `fairvec ARGS`.
    pub fn fairvec(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(FAIRVEC).args(args))
    }

    /// Runs `fairvec run ARGS`, and reads its JSON report, whose verdict must be that of the exit code.
    pub fn run(&self, args: &[&str]) -> Ran {
        self.reported("run", args)
    }

    /// The same for another command that has a report.
    pub fn reported(&self, command: &str, args: &[&str]) -> Ran {
        let report = TempDir::new().unwrap();
        let report = report.path().join("report.json");
        let mut ran = Ran::of(self.command(FAIRVEC).args([command, "--json"]).arg(&report).args(args));
        if ran.code != Some(2) {
            ran.json = serde_json::from_slice(&std::fs::read(report).expect(&ran.text)).unwrap();
            let verdicts = [("conforms", 0), ("passes", 0), ("diverges", 1), ("untested", 3)];
            assert!(
                verdicts
                    .iter()
                    .any(|&(verdict, code)| ran.json["verdict"] == verdict && ran.code == Some(code)),
                "{}",
                ran.text
            );
        }
        ran
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Self { code: output.status.code(), text, json: Value::Null }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.text.contains(text), "{text:?} is not in:\n{}", self.text);
        self
    }

    /// `passed`, `diverged` or `skipped`.
    pub fn count(&self, which: &str) -> u64 {
        self.json["counts"][which].as_u64().unwrap()
    }

    /// The cause of each finding, the widest reach first, with `?` for none.
    pub fn causes(&self) -> Vec<&str> {
        self.json["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["cause"].as_str().unwrap_or("?"))
            .collect()
    }
}

impl Project {
    /// Runs `fairvec run ARGS` on a dice verifier with these habits, which its source lists.
    pub fn moody(&self, habits: &str, args: &[&str]) -> Ran {
        let verifier = repo("tests/fixtures/verifiers/moody.mjs");
        self.write("habits", habits).run(&[args, &["--", "node", &verifier]].concat())
    }

    /// Runs `fairvec run ARGS` on the reference, which offers `ops` and plays these faults.
    pub fn played(&self, ops: &str, faults: &[&str], args: &[&str]) -> Ran {
        let faults: Vec<_> = faults.iter().flat_map(|fault| ["--fault", fault]).collect();
        self.run(&[args, &["--", FAIRVEC, "serve", "--op", ops], &faults].concat())
    }
}

impl Project {
    /// Waits for something that another process does.
    #[track_caller]
    pub fn wait_until(&self, is_done: impl Fn() -> bool) {
        let start = Instant::now();
        while !is_done() {
            assert!(start.elapsed() < Duration::from_secs(300), "it never happened");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Does what Ctrl-C does.
    pub fn interrupt(&self, child: &std::process::Child) {
        Ran::of(self.command("bash").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    }
}

/// The absolute paths of the files with this extension in a folder of this project. There must be some.
pub fn files_in(folder: &str, extension: &str) -> Vec<String> {
    let paths = std::fs::read_dir(repo(folder)).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|end| end == extension));
    let mut paths: Vec<_> = paths.map(|path| path.display().to_string()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{folder} has no .{extension} file");
    paths
}

/// The absolute path of a file in `tests/fixtures`.
pub fn fixture(path: &str) -> String {
    repo(&format!("tests/fixtures/{path}"))
}

/// The classpath of the JVM verifiers that come in many shapes.
pub fn wild_classes() -> String {
    compiled(&[fixture("jvm/wild/Games.kt"), fixture("jvm/wild/Roll.java")])
}
