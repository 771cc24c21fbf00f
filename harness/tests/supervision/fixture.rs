//! Drives `verifier.py`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use fairvec_harness::{Launch, Limits, Remarks, Reply, Request, Session};

/// For tests in which no timeout should pass.
pub const PATIENT: Limits =
    Limits { timeout: Duration::from_secs(60), greeting_timeout: Duration::from_secs(60), jobs: 1 };
/// For tests that wait for a timeout.
pub const BRISK: Limits = Limits { timeout: Duration::from_secs(2), ..PATIENT };

pub struct Question {
    pub n: usize,
    op: usize,
    body: String,
}

impl Request for Question {
    fn op(&self) -> usize {
        self.op
    }

    fn body(&self) -> &[u8] {
        self.body.as_bytes()
    }
}

pub fn question(n: usize, op: usize, deed: &str) -> Question {
    let deed = serde_json::Value::from(deed).to_string().replace('\u{ff}', "\\u00ff");
    Question { n, op, body: format!(r#""op":"a","input":{{"n":{n},"do":{deed}}}"#) }
}

/// `count` questions of op 0, with deeds at some of them.
pub fn questions(count: usize, deeds: &[(usize, &str)]) -> Vec<Question> {
    let deed = |n| deeds.iter().find(|(at, _)| *at == n).map_or("", |(_, deed)| deed);
    (0..count).map(|n| question(n, 0, deed(n))).collect()
}

/// A program in a directory of its own.
pub fn program(name: &str, args: &[&str]) -> Launch {
    let scratch = tempfile::tempdir().expect("a scratch directory");
    Launch {
        program: name.into(),
        args: args.iter().map(Into::into).collect(),
        dir: Some(scratch.path().to_owned()),
        scratch: Some(Arc::new(scratch)),
        ..Launch::default()
    }
}

pub fn verifier(habits: &[&str]) -> Launch {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/supervision/verifier.py");
    program("python3", &[&["-S", script], habits].concat())
}

pub fn dir(launch: &Launch) -> &Path {
    launch.dir.as_deref().expect("a directory")
}

/// The processes that have been started in `dir`.
pub fn pids(dir: &Path) -> Vec<String> {
    std::fs::read_to_string(dir.join("pids")).unwrap_or_default().lines().map(Into::into).collect()
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let held = (0..1500).any(|_| {
        holds() || {
            std::thread::sleep(Duration::from_millis(20));
            false
        }
    });
    assert!(held, "never came true: {what}");
}

pub fn assert_none_left(dir: &Path) {
    eventually("every process has ended", || {
        let ps = Command::new("ps").args(["-o", "stat=", "-p", &pids(dir).join(",")]).output().expect("ps");
        String::from_utf8_lossy(&ps.stdout).lines().all(|state| state.trim().starts_with('Z'))
    });
}

#[derive(Debug)]
pub struct Run {
    /// Each reply that is not the right result, as it is debug-printed.
    pub odd: BTreeMap<usize, String>,
    pub remarks: Remarks,
    pub processes: usize,
}

/// Also checks that each question is settled once, and that no process is left.
pub fn run(habits: &[&str], limits: Limits, questions: Vec<Question>) -> Run {
    let launch = verifier(habits);
    let mut session = Session::start(&launch, limits).expect("a greeting");
    let (mut odd, mut settled) = (BTreeMap::new(), vec![0; questions.len()]);
    session.ask(questions.into_iter(), |question, reply| {
        settled[question.n] += 1;
        if reply != Reply::Result(&(2 * question.n).to_string()) {
            odd.insert(question.n, format!("{reply:?}"));
        }
    });
    let remarks = session.finish();
    assert!(settled.iter().all(|times| *times == 1), "{habits:?}: not settled exactly once");
    assert_none_left(dir(&launch));
    Run { odd, remarks, processes: pids(dir(&launch)).len() }
}

impl Run {
    /// The questions whose reply is of this variant.
    pub fn all(&self, variant: &str) -> Vec<usize> {
        self.odd.iter().filter(|(_, reply)| reply.starts_with(variant)).map(|(n, _)| *n).collect()
    }

    #[track_caller]
    pub fn assert_only(&self, variant: &str, culprits: &[usize]) {
        assert_eq!(self.all(variant), culprits, "{self:?}");
        assert_eq!(self.odd.len(), culprits.len(), "{self:?}");
        assert_eq!(self.remarks.breaches, []);
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        self.assert_only("", &[]);
    }

    #[track_caller]
    pub fn assert_note(&self, words: &str) {
        assert!(matches!(&self.remarks.notes[..], [note] if note.contains(words)), "{:?}", self.remarks);
    }

    #[track_caller]
    pub fn assert_breach(&self, words: &str) {
        let breaches = &self.remarks.breaches[..];
        assert!(matches!(breaches, [breach] if breach.what.contains(words)), "{:?}", self.remarks);
    }
}
