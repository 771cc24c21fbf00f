//! What the tests of the JavaScript and Python hosts share.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fairvec_harness::{Launch, Limits, Reply, Request, Session, StartError};
use serde_json::{Value, json};
use tempfile::TempDir;

/// `printf client-1 | openssl dgst -sha512 -hmac server`
const MAC: &str = "7e3f7f52124f7cf7403e559a0ebf53e2eaee0434926cb669e72184183cb72fbe\
                   cba0d4ad4def7874437ecda181bb52b760fc5883272738715ff1f4bc0f7a35d3";
/// `printf server | sha256sum`
const HASH: &str = "b3eacd33433b31b5252351032c9b3e7a2e7aa7738d5decdf0dd6c62680853c06";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A temporary directory with these files, outside of any package.
pub fn project(files: &[(&str, &str)]) -> TempDir {
    let dir = tempfile::tempdir().expect("a temporary directory");
    for (name, text) in files {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a directory");
        fs::write(path, text).expect("a file");
    }
    dir
}

struct Body(String);

impl Request for Body {
    fn op(&self) -> usize {
        0
    }

    fn body(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// A running host, with a label for failed assertions.
pub struct Host(pub Session, String);

impl Host {
    pub fn start(launch: &Launch) -> Result<Self, StartError> {
        let patience = Duration::from_secs(120);
        let session =
            Session::start(launch, Limits { timeout: patience, greeting_timeout: patience, jobs: 1 })?;
        Ok(Self(session, format!("{:?} {:?}", launch.program, launch.args)))
    }

    /// The JSON text of the result, or else the reply as `Debug` shows it.
    pub fn ask(&mut self, op: &str, input: Value, more: Value) -> String {
        let more: String = more
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| format!(r#","{key}":{value}"#))
            .collect();
        let body = Body(format!(r#""op":"{op}","input":{input}{more}"#));
        let mut answer = String::new();
        self.0.ask([body].into_iter(), |_, reply| {
            answer = if let Reply::Result(text) = reply { text.into() } else { format!("{reply:?}") };
        });
        answer
    }

    pub fn call(&mut self, op: &str, input: Value) -> String {
        self.ask(op, input, Value::Null)
    }

    /// The function rolls dice-sha512, on forged digests too, and a forgery does not outlast its request.
    pub fn assert_rolls(&mut self, op: &str) {
        let label = format!("{op} of {}", self.1);
        let seeds = || json!(["server", "client", 1]);
        let forged = |real: &str, digest: String| json!({"forged": [{"real": real, "digest": digest}]});
        // 0x004d2 is 1234, in the 25th window. It goes first: a restarted host may begin with a forgery.
        let last_window = forged(MAC, format!("{}004d2fff", "f".repeat(120)));
        assert_eq!(self.ask(op, seeds(), last_window), "1234", "{label}");
        assert_eq!(self.ask(op, seeds(), forged(&"0".repeat(128), "f".repeat(128))), "7111", "{label}");
        assert_eq!(self.call(op, seeds()), "7111", "{label}");
        // From dice_test.go of tyler-smith/provablyfair-dice.
        let seed = "293d5d2ddd365f54759283a8097ab2640cbe6f8864adc2b1b31e65c14c999f04";
        assert_eq!(self.call(op, json!([seed, "ClientSeedForDiceSites.com", 0])), "7969", "{label}");
    }

    /// The function gives a SHA-256 in hex, which can be forged.
    pub fn assert_hashes(&mut self, op: &str) {
        let digest = "0f".repeat(32);
        let forged = json!({"forged": [{"real": HASH, "digest": digest}]});
        assert_eq!(self.ask(op, json!(["server"]), forged), format!("{digest:?}"), "{op} of {}", self.1);
        assert_eq!(self.call(op, json!(["server"])), format!("{HASH:?}"), "{op} of {}", self.1);
    }

    /// The host's `echo` is cut at the shared limits, and an overlong error from `fail` is still text.
    pub fn assert_keeps_to_the_result_limits(&mut self) {
        for (nth, (value, expected)) in crate::result_limits::cases().into_iter().enumerate() {
            let (got, expected) = (self.call("echo", json!([value])), expected.to_string());
            assert!(got == expected, "case {nth} of {} gave {got:.100}", self.1);
        }
        let refusal = self.call("fail", json!(["x".repeat(2 << 20)]));
        assert!(refusal.starts_with("Refusal") && refusal.contains("xxx"), "{refusal}");
    }

    pub fn ops(&self) -> Vec<String> {
        let mut ops = self.0.greeting().ops.clone();
        ops.sort();
        ops
    }

    /// The host ends by itself at the end of input, and nothing but replies reached its stdout.
    pub fn assert_ends_cleanly(self) {
        let remarks = self.0.finish();
        assert!(remarks.notes.is_empty() && remarks.breaches.is_empty(), "{remarks:?}");
    }
}

/// Starting fails with a message that holds `cause`.
pub fn assert_fails(launch: Result<Launch, StartError>, cause: &str) {
    let message = launch.and_then(|launch| Host::start(&launch)).err().expect(cause).0;
    assert!(message.contains(cause), "{cause:?} is not in: {message}");
}
