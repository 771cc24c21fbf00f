//! Each host shows the same hashes for the same work. The HMAC is test case 2 of RFC 4231.
#![expect(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use fairvec_harness::{Launch, Limits, Reply, Request, Session, Shown, ShownHash, StartError, hosts};

const JS: &str = "const { createHmac } = require('node:crypto');
const sign = (key, text) => createHmac('sha256', key).update(text).update('?').digest('base64');
exports.run = (key, text) => sign(key, text).length;";
const PYTHON: &str = "import hmac
def sign(key, text):
    mac = hmac.new(key.encode(), text.encode(), 'sha256')
    mac.update(b'?')
    return mac.hexdigest()
def run(key, text): return len(sign(key, text))";
const JAVA: &str = r#"class A {
    static byte[] sign(String key, String text) throws Exception {
        var mac = javax.crypto.Mac.getInstance("HmacSHA256");
        mac.init(new javax.crypto.spec.SecretKeySpec(key.getBytes(), "HmacSHA256"));
        mac.update(text.getBytes());
        return mac.doFinal("?".getBytes());
    }
    static int run(String key, String text) throws Exception { return sign(key, text).length; }
}"#;

struct Body(String);

impl Request for Body {
    fn op(&self) -> usize {
        0
    }

    fn body(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// `launch` is given a folder that has the source. `prefix` is what the names of its functions start with.
fn assert_shows(
    file: &str,
    source: &str,
    prefix: &str,
    launch: impl Fn(&Path) -> Result<Launch, StartError>,
) {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join(file), source).unwrap();
    let patience = Duration::from_secs(120);
    let limits = Limits { timeout: patience, greeting_timeout: patience, jobs: 1 };
    let mut session = Session::start(&launch(dir.path()).unwrap(), limits).unwrap();
    let body = format!(
        r#""op":"{prefix}run","input":["Jefe","what do ya want for nothing"],"show":["hashes","calls"]"#
    );
    let mut shown = Shown::default();
    session.ask([Body(body)].into_iter(), |_, reply| {
        let Reply::Result(json) = reply else { panic!("{reply:?}") };
        shown = serde_json::from_str(json).unwrap();
    });
    let hmac = ShownHash {
        algorithm: "sha256".into(),
        key: Some("4a656665".into()),
        message: "7768617420646f2079612077616e7420666f72206e6f7468696e673f".into(),
        digest: "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843".into(),
    };
    assert_eq!(shown.hashes, [hmac]);
    assert!(shown.calls.contains(&session.greeting().origins[&format!("{prefix}sign")]), "{shown:?}");
}

#[test]
fn node_shows_an_hmac_and_who_made_it() {
    assert_shows("a.cjs", JS, "", |dir| hosts::js::launch("a.cjs", &[], dir));
}

#[test]
fn python_shows_an_hmac_and_who_made_it() {
    assert_shows("a.py", PYTHON, "", |dir| hosts::python::launch("a.py", &[], dir, None));
}

#[test]
fn the_jvm_shows_an_hmac_and_who_made_it() {
    assert_shows("A.java", JAVA, "A.", |dir| {
        assert!(
            Command::new("javac")
                .args(["--release", "11", "A.java"])
                .current_dir(dir)
                .status()
                .unwrap()
                .success()
        );
        hosts::jvm::launch(".", &[], dir)
    });
}
