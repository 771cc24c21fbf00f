//! Times each command through each interface, beside the alternatives, and prints a Markdown table.
//!
//! Run it with `source tools/setup && cargo bench --bench speed`; a word after `--` picks rows by name.
#![expect(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use std::io::{BufRead, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

/// Each row: what is timed, how many vectors that is (0 if it is no rate), its exit code and its command.
/// `$F` is fairvec, `$R` the project and `$B` this program. Files are made by the rows above them.
const ROWS: &[(&str, u32, i32, &str)] = &[
    ("default run, Node verifier, 21 ops", 0, 0, "$F run -- node $R/docs/examples/verifier.mjs"),
    ("default run, Kotlin verifier, 21 ops", 0, 0, "$F run -- java -cp $KOTLIN verifier.VerifierKt"),
    ("default run, `serve`, 90 ops", 0, 0, "$F run -- $F serve"),
    ("the same, one fault on most of them", 0, 1, "$F run -- $F serve --fault client-seed-trimmed"),
    ("the same, every answer wrong", 0, 1, "$F run -- $B nonsense"),
    ("`generate`, default set", 0, 0, "$F generate --out all"),
    ("`generate`, dice", 1_000_000, 0, "$F generate $DICE --random 1000000 --out 1m"),
    ("`generate`, dice", 10_000_000, 0, "$F generate $DICE --random 10000000 --out 10m"),
    ("`run`, `serve`, dice", 1_000_000, 0, "$F run $DICE --random 1000000 -- $F serve"),
    ("`run`, `serve`, dice", 10_000_000, 0, "$F run $DICE --random 10000000 -- $F serve"),
    (
        "the same, every answer wrong",
        1_000_000,
        1,
        "$F run $DICE --random 1000000 -- $F serve --fault first-word-skipped",
    ),
    ("the same, stored vectors", 1_000_000, 0, "$F run --vectors 1m -- $F serve"),
    ("the same, stored vectors", 10_000_000, 0, "$F run --vectors 10m -- $F serve"),
    ("`generate`, dice", 200_000, 0, "$F generate $DICE --random 200000 --out 200k"),
    ("`run --js`", 200_000, 0, "$F run $DICE --random 200000 --js $R/tests/fixtures/js/module.mjs#roll"),
    ("a bare Node loop", 200_000, 0, "node $RIVALS/loop.mjs 200k/$ROLL"),
    ("`run --py`", 200_000, 0, "$F run $DICE --random 200000 --py $R/tests/fixtures/python/plain.py#roll"),
    ("a bare Python loop", 200_000, 0, "VECTORS=200k/$ROLL exec python3 $RIVALS/each.py"),
    ("`run --jvm`", 200_000, 0, "$F run $DICE --random 200000 --jvm $FIXTURES#casino.roll"),
    ("`generate`, dice", 10_000, 0, "$F generate $DICE --random 10000 --out 10k"),
    ("`node --test`, a test a vector", 10_000, 0, "VECTORS=10k/$ROLL exec node --test $RIVALS/each.mjs"),
    (
        "pytest, a test a vector",
        10_000,
        0,
        "VECTORS=10k/$ROLL exec pytest -q -p no:cacheprovider $RIVALS/each.py",
    ),
    ("`generate`, Stake's dice", 20_000, 0, "$F generate --op stake/dice --random 20000 --out 20k"),
    (
        "`run --page`",
        20_000,
        0,
        "$F run --op stake/dice --random 20000 --page $R/tests/fixtures/pages/plain.html --unit 0.01 \
         --fill '#a={server_seed}' --fill '#b={client_seed}' --fill '#c={nonce}' --click button --read output",
    ),
    (
        "the page in Playwright, one `evaluate`",
        20_000,
        0,
        "node $RIVALS/playwright.mjs evaluate 20k/stake/dice.json 20000",
    ),
    (
        "the page in Playwright, fill and click",
        200,
        0,
        "node $RIVALS/playwright.mjs form 20k/stake/dice.json 200",
    ),
    ("default run, `--js`, one op", 0, 0, "$F run $DICE --js $R/tests/fixtures/js/module.mjs#roll"),
    (
        "default run, Node command line",
        0,
        0,
        "$F run $DICE -- node $RIVALS/command.mjs {server_seed} {client_seed} {nonce}",
    ),
    (
        "a user's curve of a million steps, doubles",
        0,
        0,
        "$F generate --scheme curves.toml --op my/double --out my",
    ),
    (
        "a user's curve of a million steps, exact",
        0,
        0,
        "$F generate --scheme curves.toml --op my/exact --out my",
    ),
    (
        "default run, `--js`, TypeScript and a package",
        0,
        0,
        "exec $F run --op dice-sha512/roll --js $R/tests/fixtures/js/typed/noble.ts#Dice.roll",
    ),
    (
        "`diff`, Kotlin and TypeScript, dice",
        0,
        0,
        "$F diff $PAIRS#pairs.Server.dice $R/tests/fixtures/pairs/port.ts#dice",
    ),
    (
        "`diff`, a crash curve",
        0,
        1,
        "$F diff $PAIRS#pairs.Server.crash $R/tests/fixtures/pairs/port.ts#crash",
    ),
    ("`replay`, dice", 1_000_000, 0, "$F replay dice-1m.csv --op stake/dice"),
    ("`replay`'s rival, a Node script", 1_000_000, 0, "node $RIVALS/history.mjs check dice dice-1m.csv"),
    ("`replay`, dice", 10_000_000, 0, "$F replay dice-10m.csv --op stake/dice"),
    ("`replay`, a chain", 1_000_000, 0, "$F replay chain-1m.csv $CHAIN --link 1000000=$LINK"),
    ("`replay`'s rival, on the chain", 1_000_000, 0, "node $RIVALS/history.mjs check chain chain-1m.csv"),
    ("`replay`, a chain", 10_000_000, 0, "$F replay chain-10m.csv $CHAIN --link 10000000=$LINK"),
    ("`init`, JavaScript", 0, 0, "rm -f fairvec.toml; exec $F init $R/tests/fixtures/js/classes.mjs"),
    ("`explain`", 0, 0, "$F explain stake/keno server client 1 --fault result-one-lower"),
    ("`list`", 0, 0, "$F list"),
    ("`list faults`", 0, 0, "$F list faults"),
];

const CURVES: &str = r#"format = 1
name = "my"
[ops.double]
derive = { hmac = "sha256", key = "{server_seed}", message = "{client_seed}|{nonce}" }
read = { bits = 52 }
map = { double = "floor(0.97 / (1 - x / 2^52) * 100)", clamp = [100, 1000100] }
[ops.exact]
from = "double"
map = { exact = "floor((100 * 2^52 - 3 * x) / (2^52 - x))" }
"#;

/// Each command is run this often, and the best time counts. One that takes long is run once.
const RUNS: usize = 5;
const LONG: Duration = Duration::from_secs(3);

fn main() {
    match std::env::args().nth(1).filter(|word| !word.starts_with('-')).as_deref() {
        Some("nonsense") => verifier(|id| println!("{}", json!({ "id": id, "result": 3 }))),
        Some("first-request") => verifier(|_| {
            std::fs::write("first", now().to_string()).unwrap();
            // It is started again to find out why it ended, and then must leave the time as it is.
            std::fs::rename("first", if Path::new("time").exists() { "later" } else { "time" }).unwrap();
            std::process::exit(0);
        }),
        filter => table(filter.unwrap_or("")),
    }
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64()
}

fn verifier(answer: impl Fn(&Value)) {
    let listed = Command::new(env!("CARGO_BIN_EXE_fairvec")).args(["list", "ops"]).output().unwrap().stdout;
    let ops: Vec<_> =
        str::from_utf8(&listed).unwrap().lines().filter_map(|line| line.split(' ').next()).collect();
    println!("{}", json!({ "fairvec": 1, "ops": ops }));
    for line in std::io::stdin().lock().lines() {
        answer(&serde_json::from_str::<Value>(&line.unwrap()).unwrap()["id"]);
    }
}

fn classpath(sources: &str) -> String {
    let build = format!("cd {} && tools/kotlin-build target/tmp {sources}", env!("CARGO_MANIFEST_DIR"));
    String::from_utf8(Command::new("bash").args(["-c", &build]).output().unwrap().stdout)
        .unwrap()
        .trim()
        .to_owned()
}

/// The time of a command, and the peak memory of its own process in MiB, where Linux tells.
fn measure(command: &mut Command, code: i32) -> (Duration, Option<u64>) {
    // Writing back the files of one row would slow the next.
    assert!(Command::new("sync").status().unwrap().success());
    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    let status = format!("/proc/{}/status", child.id());
    let peak = || {
        let status = std::fs::read_to_string(&status).ok()?;
        std::thread::sleep(Duration::from_millis(10));
        Some(status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<u64>().ok()?.div_ceil(1024))
    };
    std::thread::scope(|scope| {
        let memory = scope.spawn(|| std::iter::from_fn(peak).max());
        assert_eq!(child.wait().unwrap().code(), Some(code), "{command:?}");
        (start.elapsed(), memory.join().unwrap())
    })
}

fn table(filter: &str) {
    let (dir, root) =
        (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), env!("CARGO_MANIFEST_DIR"));
    std::fs::write(dir.path().join("curves.toml"), CURVES).unwrap();
    let names = [
        ("F", env!("CARGO_BIN_EXE_fairvec").to_owned()),
        ("R", root.to_owned()),
        ("B", std::env::current_exe().unwrap().display().to_string()),
        ("DICE", "--op dice-sha512/roll".to_owned()),
        ("ROLL", "dice-sha512/roll.json".to_owned()),
        ("RIVALS", format!("{root}/tests/bench/rivals")),
        ("PYTHONPATH", format!("{root}/tests/fixtures/python")),
        ("KOTLIN", classpath("docs/examples/Verifier.kt")),
        ("CHAIN", "--op bustabit-v2/crash --set salt=salt --chain bustabit-v2/previous".to_owned()),
        ("LINK", "ab".repeat(32)),
        ("PAIRS", classpath("tests/fixtures/pairs/Server.kt")),
        ("FIXTURES", classpath("tests/fixtures/jvm/*.{kt,java}")),
    ];
    let shell = |line: &str| {
        let mut command = Command::new("bash");
        command.args(["-c", line]).envs(names.clone()).current_dir(&dir).stdout(Stdio::null());
        command
    };

    if ROWS.iter().any(|(what, ..)| what.contains("replay") && what.contains(filter)) {
        let write = "for kind in dice chain; do for n in 1 10; do node $RIVALS/history.mjs write $kind $kind-${n}m.csv ${n}e6; done; done";
        measure(&mut shell(write), 0);
    }
    println!("| What | Vectors | Seconds | Vectors a second | Peak MiB |\n|---|--:|--:|--:|--:|");
    for &(what, vectors, code, line) in ROWS
        .iter()
        .filter(|(what, ..)| what.contains(filter) || what.contains("generate") && filter.contains("run"))
    {
        let mut runs = vec![measure(&mut shell(line), code)];
        while runs.len() < RUNS && runs[0].0 < LONG {
            runs.push(measure(&mut shell(line), code));
        }
        let seconds = runs.iter().map(|(time, _)| time.as_secs_f64()).fold(f64::MAX, f64::min);
        let memory = runs
            .iter()
            .filter_map(|(_, memory)| *memory)
            .max()
            .map_or(String::new(), |peak| peak.to_string());
        let rate = format!("{:.1e}", f64::from(vectors) / seconds).parse::<f64>().unwrap();
        let [count, rate] = [f64::from(vectors), rate]
            .map(|figure| if vectors > 0 { figure.to_string() } else { String::new() });
        println!("| {what} | {count} | {seconds:.2} | {rate} | {memory} |");
        std::io::stdout().flush().unwrap();
    }
    let start = now();
    measure(&mut shell("$F run -- $B first-request"), 1);
    let first: f64 = std::fs::read_to_string(dir.path().join("time")).unwrap().parse().unwrap();
    println!("| first request of a default run | | {:.3} | | |", first - start);
}
