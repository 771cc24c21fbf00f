//! Each host forges and shows every hash that a scheme can name, from any library.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use fairvec_harness::{Launch, Limits, Reply, Request, Session, hosts};
use serde_json::{Value, json};

const ALGORITHMS: [&str; 9] =
    ["md5", "sha1", "sha256", "sha384", "sha512", "sha512-256", "sha3-256", "sha3-512", "keccak256"];
const KEY: &str = "4a656665";
/// "abc".
const MESSAGE: &str = "616263";
/// The original Keccak-256 of "abc". Few builds of OpenSSL have that hash.
const KECCAK: &str = "4e03657aea45a94fc7d47ba826c8d667c0d1e6e33a64a036ec44f58fa12d6c45";

fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The hash or HMAC of the message, by Node, with no host around it.
fn real_digest(algorithm: &str, key: Option<&str>) -> String {
    if algorithm == "keccak256" {
        return KECCAK.to_owned();
    }
    let made = key.map_or(format!("createHash('{algorithm}')"), |key| {
        format!("createHmac('{algorithm}', Buffer.from('{key}', 'hex'))")
    });
    let script = format!("require('crypto').{made}.update('{MESSAGE}', 'hex').digest('hex')");
    let output = Command::new("node").args(["-p", &script]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Each algorithm as a plain hash and, but for Keccak, as an HMAC: its name, its key and its digest.
fn digests() -> Vec<(&'static str, Option<&'static str>, String)> {
    let uses = ALGORITHMS.into_iter().flat_map(|algorithm| [(algorithm, None), (algorithm, Some(KEY))]);
    uses.filter(|&(algorithm, key)| algorithm != "keccak256" || key.is_none())
        .map(|(algorithm, key)| (algorithm, key, real_digest(algorithm, key)))
        .collect()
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

fn start(launch: &Launch) -> Session {
    let patience = Duration::from_secs(120);
    Session::start(launch, Limits { timeout: patience, greeting_timeout: patience, jobs: 1 }).unwrap()
}

fn ask(session: &mut Session, request: Value) -> Value {
    let (text, mut result) = (request.to_string(), Value::Null);
    session.ask([Body(text[1..text.len() - 1].to_owned())].into_iter(), |_, reply| {
        let Reply::Result(json) = reply else { panic!("{text}: {reply:?}") };
        result = serde_json::from_str(json).unwrap();
    });
    result
}

/// `op` takes an algorithm, a key and a message.
fn assert_forges_and_shows(
    session: &mut Session,
    op: &str,
    (algorithm, key, real): &(&str, Option<&str>, String),
) {
    let bytes = |hex: &str| json!({"$bytes": hex});
    let (input, digest) = (json!([algorithm, key.map(bytes), bytes(MESSAGE)]), "5a".repeat(real.len() / 2));
    let forged = json!({"op": op, "input": input, "forged": [{"real": real, "digest": digest}]});
    assert_eq!(ask(session, forged), bytes(&digest), "{op} {input}");
    assert_eq!(ask(session, json!({"op": op, "input": input})), bytes(real), "{op} {input}");
    let shown = ask(session, json!({"op": op, "input": input, "show": ["hashes"]}));
    let expected = json!([{"algorithm": algorithm, "key": key, "message": MESSAGE, "digest": real}]);
    assert_eq!((&shown["result"], &shown["hashes"]), (&bytes(real), &expected), "{op} {input}");
}

fn javascript(file: &str) -> [Session; 2] {
    let usual = hosts::js::launch(file, &[], &repo("tests/fixtures/hashes")).unwrap();
    [start(&usual), start(&Launch { program: repo(".tools/node24/bin/node").into(), ..usual.clone() })]
}

#[test]
fn javascript_forges_and_shows_each_library() {
    let (digests, both) = (digests(), ["sha256", "sha512"]);
    let libraries: [(&str, &[&str]); 13] = [
        ("node", &ALGORITHMS[..8]),
        ("noble", &ALGORITHMS),
        ("cryptoJs", &ALGORITHMS[..5]),
        ("cryptoEs", &both),
        ("nodeForge", &ALGORITHMS[..5]),
        ("jsSha256", &["sha256"]),
        ("jsSha512", &["sha512"]),
        ("jsSha3", &["keccak256"]),
        ("fastSha256", &["sha256"]),
        ("stablelib", &["sha512"]),
        ("jsSha", &both),
        ("hashJs", &both),
        ("hashWasm", &both),
    ];
    for mut session in javascript("hashing.mjs") {
        for (op, algorithms) in libraries {
            for digest in digests.iter().filter(|digest| algorithms.contains(&digest.0)) {
                assert_forges_and_shows(&mut session, op, digest);
            }
        }
        let input = json!(["sha256", {"$bytes": KEY}, {"$bytes": MESSAGE}]);
        let shown = ask(&mut session, json!({"op": "inPieces", "input": input, "show": ["hashes"]}));
        let expected = [("sha512", None), ("sha256", Some(KEY))].map(|(algorithm, key)| {
            json!({"algorithm": algorithm, "key": key, "message": MESSAGE, "digest": real_digest(algorithm, key)})
        });
        assert_eq!(shown["hashes"], json!(expected));
    }
}

#[test]
fn javascript_forges_a_hash_written_out_and_runs_ordinary_requests_on_the_code_as_it_is() {
    let real = real_digest("sha256", None);
    for mut session in javascript("own-sha256.js") {
        for op in ["fromWords", "fromHex", "fromInteger"] {
            assert_forges_a_word(&mut session, op);
            let shown = ask(&mut session, json!({"op": op, "input": ["abc"], "show": ["hashes"]}));
            let expected = json!([{"algorithm": "sha256", "key": null, "message": MESSAGE, "digest": real}]);
            assert_eq!(shown["hashes"], expected, "{op}");
        }
        let forged = json!([{"real": real, "digest": "00".repeat(32)}]);
        let request = json!({"op": "isRewritten", "input": ["abc"], "forged": forged});
        assert_eq!(ask(&mut session, request), json!([0, true]));
        assert_eq!(ask(&mut session, json!({"op": "isRewritten", "input": ["abc"]}))[1], false);
    }
}

fn python(file: &str, interpreter: Option<&Path>) -> Session {
    let mut launch = hosts::python::launch(file, &[], &repo("tests/fixtures/hashes"), interpreter).unwrap();
    launch.env.push(("PYTHONPATH".into(), repo(".tools/site-packages").into()));
    start(&launch)
}

#[test]
fn python_forges_and_shows_hashlib_and_pycryptodome() {
    let digests = digests();
    for interpreter in [None, Some(repo(".tools/python314"))] {
        let mut session = python("hashing.py", interpreter.as_deref());
        for op in ["standard", "pycryptodome", "pycryptodomex"] {
            for digest in digests.iter().filter(|digest| op != "standard" || digest.0 != "keccak256") {
                assert_forges_and_shows(&mut session, op, digest);
            }
        }
    }
}

/// `op` gives the first word of a SHA-256. The forgery goes first, as it may in a host that was restarted.
fn assert_forges_a_word(session: &mut Session, op: &str) {
    let forged =
        json!([{"real": real_digest("sha256", None), "digest": format!("000004d2{}", "ab".repeat(28))}]);
    assert_eq!(ask(session, json!({"op": op, "input": ["abc"], "forged": forged})), 0x4d2, "{op}");
    assert_eq!(ask(session, json!({"op": op, "input": ["abc"]})), 0xba78_16bf_u32, "{op}");
}

#[test]
fn python_forges_a_hash_written_out_and_runs_ordinary_requests_on_the_code_as_it_is() {
    for interpreter in [None, Some(repo(".tools/python314"))] {
        let mut session = python("own_sha256.py", interpreter.as_deref());
        for op in ["from_integer", "from_bytes", "from_hex", "from_words", "from_base64", "Cached.word"] {
            assert_forges_a_word(&mut session, op);
        }
        let forged = json!([{"real": KECCAK, "digest": KECCAK}]);
        assert_eq!(ask(&mut session, json!({"op": "is_rewritten", "input": [], "forged": forged})), true);
        assert_eq!(ask(&mut session, json!({"op": "is_rewritten", "input": []})), false);
    }
}

#[test]
fn python_forges_a_hash_that_is_imported_during_the_call_even_from_native_code() {
    let mut session = python("late.py", Some(&repo(".tools/python314")));
    assert_forges_a_word(&mut session, "own");
    assert_forges_a_word(&mut session, "native");
}

#[test]
fn the_jvm_forges_and_shows_the_jdk_and_bouncy_castle() {
    let (classes, jar) = (tempfile::tempdir().unwrap(), repo(".tools/debian/usr/share/java/bcprov.jar"));
    let mut javac = Command::new("javac");
    javac
        .args(["-Xlint:all,-path", "-Werror", "--release", "11", "-cp"])
        .arg(&jar)
        .arg("-d")
        .arg(classes.path());
    assert!(javac.arg(repo("tests/fixtures/hashes/Hashing.java")).status().unwrap().success());

    let ops = ["jdk", "first", "named", "lightweight", "copied"].map(|method| format!("Hashing.{method}"));
    let usual = hosts::jvm::launch(&format!(".:{}", jar.display()), &ops, classes.path()).unwrap();
    let newer = Launch { program: repo(".tools/main/bin/java").into(), ..usual.clone() };
    let digests = digests();
    for launch in [usual, newer] {
        let mut session = start(&launch);
        for op in &ops[..4] {
            for digest in digests.iter().filter(|digest| op != "Hashing.jdk" || digest.0 != "keccak256") {
                assert_forges_and_shows(&mut session, op, digest);
            }
        }
        let copied = json!({"op": "Hashing.copied", "input": [{"$bytes": MESSAGE}], "show": ["hashes"]});
        let shown = ask(&mut session, copied);
        assert_eq!(shown["result"]["$bytes"], real_digest("sha256", None));
        assert_eq!(shown["hashes"], json!([]), "a hash whose message is not known is not shown");
    }
}
