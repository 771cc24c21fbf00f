//! Starts the host on the fixtures, and checks tables of cases against it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use fairvec_harness::{Launch, Limits, Reply, Request, Session, StartError, hosts};
use serde_json::Value;

/// The fixtures' classes, then the Kotlin standard library.
pub static CLASSPATH: LazyLock<String> = LazyLock::new(|| {
    let fixtures = fs::read_dir(root().join("tests/fixtures/jvm")).unwrap();
    let mut sources: Vec<_> = fixtures.map(|entry| entry.unwrap().path()).collect();
    sources.retain(|path| path.is_file());
    sources.sort();
    let mut build = Command::new(root().join("tools/kotlin-build"));
    let output = build.arg(env!("CARGO_TARGET_TMPDIR")).args(sources).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
});

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn classes() -> PathBuf {
    CLASSPATH.split(':').next().unwrap().into()
}

pub fn launch(classpath: &str, names: &[&str], dir: &Path) -> Result<Launch, StartError> {
    hosts::jvm::launch(classpath, &names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>(), dir)
}

pub fn start(launch: &Launch) -> Result<Session, StartError> {
    let patience = Duration::from_secs(120);
    Session::start(launch, Limits { timeout: patience, greeting_timeout: patience, jobs: 1 })
}

/// A request, and what must become of it.
pub struct Case {
    name: &'static str,
    body: String,
    kind: &'static str,
    text: String,
}

pub fn case(name: &'static str, input: &str) -> Case {
    Case { name, body: format!(r#""op":"{name}","input":{input}"#), kind: "", text: String::new() }
}

impl Case {
    pub fn with(self, field: &str, value: &Value) -> Self {
        Self { body: format!(r#"{},"{field}":{value}"#, self.body), ..self }
    }

    /// The result is exactly this JSON text.
    pub fn gives(self, json: &str) -> Self {
        self.ends("result", json)
    }

    /// The reply is a "refusal", "skip" or "crash" whose reason contains the text.
    pub fn ends(self, kind: &'static str, text: &str) -> Self {
        Self { kind, text: text.to_owned(), ..self }
    }

    fn is_met_by(&self, reply: &Reply<'_>) -> bool {
        match (self.kind, reply) {
            ("result", Reply::Result(json)) => *json == self.text,
            ("refusal", Reply::Refusal(why)) | ("skip", Reply::Skip(why)) | ("crash", Reply::Crash(why)) => {
                why.contains(&self.text)
            }
            _ => false,
        }
    }
}

impl Request for &Case {
    fn op(&self) -> usize {
        0
    }

    fn body(&self) -> &[u8] {
        self.body.as_bytes()
    }
}

pub fn check(cases: &[Case]) {
    check_on(&CLASSPATH, root(), cases);
}

/// Runs in the C locale, where Java 17's default charset is ASCII.
pub fn check_on(classpath: &str, dir: &Path, cases: &[Case]) {
    let names: Vec<_> = cases.iter().map(|case| case.name).collect();
    let mut usual = launch(classpath, &names, dir).unwrap();
    usual.env.push(("LC_ALL".into(), "C".into()));
    let newer = Launch { program: root().join(".tools/main/bin/java").into(), ..usual.clone() };
    for launch in [usual, newer] {
        let mut session = start(&launch).unwrap();
        let (mut replies, mut unmet) = (0, Vec::new());
        session.ask(cases.iter(), |case, reply| {
            replies += 1;
            if !case.is_met_by(&reply) {
                unmet.push(format!("{}\n  wanted {} {}\n  got {reply:?}", case.body, case.kind, case.text));
            }
        });
        assert!(unmet.is_empty(), "under {:?}:\n{}", launch.program, unmet.join("\n"));
        assert_eq!(replies, cases.len());
        let remarks = session.finish();
        assert!(remarks.breaches.is_empty() && remarks.notes.is_empty(), "{remarks:?}");
    }
}
