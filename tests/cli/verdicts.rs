//! A run says no more than it knows: what earns `conforms`, `passes` and `untested`.

use serde_json::Value;

use crate::support::{FAIRVEC, Project, Ran};

const HMAC: &str = r#"import { createHmac } from "node:crypto";
const mac = (hash, key, message) => createHmac(hash, key).update(message).digest("hex");
const word = (s, c, n) => parseInt(mac("sha256", s, `${c}:${n}:0`).slice(0, 8), 16);
"#;
const SEEDS: [&str; 3] = ["{server_seed}", "{client_seed}", "{nonce}"];

/// A project with `f.mjs`, which has `mac`, `word` and this code, and `my.toml`, which has the op `my/game`.
fn project(code: &str, op: &str) -> Project {
    let project = Project::new();
    project.write("f.mjs", format!("{HMAC}{code}"));
    project.write("my.toml", format!("format = 1\nname = 'my'\n[ops.game]\n{op}"));
    project
}

fn own_game(code: &str, op: &str, options: &[&str]) -> Ran {
    project(code, op).run(&[&["--scheme", "my.toml", "--op", "my/game", "--js", "f.mjs#f"], options].concat())
}

/// Runs an adapter that answers `op` with `reply(input)`, and takes no forged digests.
fn adapter(op: &str, scheme: &str, reply: &str, options: &[&str]) -> Ran {
    let code = format!(
        "import {{ createInterface }} from 'node:readline';\nconst reply = {reply};\n\
         console.log(JSON.stringify({{ fairvec: 1, ops: ['{op}'] }}));\n\
         for await (const line of createInterface({{ input: process.stdin }})) {{\n\
         const {{ id, input }} = JSON.parse(line);\n\
         console.log(JSON.stringify({{ id, ...reply(...Object.values(input)) }}));\n}}"
    );
    project(&code, scheme).run(&[&["--scheme", "my.toml"], options, &["--", "node", "f.mjs"]].concat())
}

fn dice_adapter(skips: &str, options: &[&str]) -> Ran {
    let reply = format!(
        "(s, c, n) => {skips} ? {{ skip: 'no' }} : {{ result: Math.floor(word(s, c, n) / 2 ** 32 * 10001) }}"
    );
    adapter("stake/dice", "from = 'stake/dice'", &reply, options)
}

#[test]
fn what_is_skipped_decides_between_a_pass_and_none() {
    for (skips, verdict) in [
        ("c.includes('\\0')", "passes"),
        ("n > 2 ** 31", "passes"),
        ("n > 65535", "untested"),
        ("n === 0", "untested"),
        ("/[^ -~]/.test(c)", "untested"),
    ] {
        assert_eq!(dice_adapter(skips, &[]).json["verdict"], verdict, "{skips}");
    }
    let plain = dice_adapter("false", &[]);
    plain.exits(0).says("passes with").says("vectors unasked (reach: 1 round in");
    dice_adapter("false", &["--strict"]).exits(3);
}

#[test]
fn real_seeds_earn_a_pass_on_every_built_in_op() {
    let unforged = format!("'{FAIRVEC}' serve | sed -u '1s/\"forged\":true/\"forged\":false/'");
    let ran = Project::new().run(&["--random", "20", "--", "sh", "-c", &unforged]);
    assert_eq!(ran.json["verdict"], "passes", "{}", ran.text);
}

#[test]
fn real_seeds_show_a_users_op_every_fault_that_may_not_go_unasked() {
    let op =
        "from = 'stake/dice'\nderive = { hash = 'sha256', message = '{server_seed}|{client_seed}|{nonce}' }";
    let run = |formula: &str| {
        let reply = format!(
            "(s, c, n) => {{ const u = parseInt(process.getBuiltinModule('crypto').hash('sha256', \
             `${{s}}|${{c}}|${{n}}`).slice(0, 8), 16) / 2 ** 32; return {{ result: {formula} }}; }}"
        );
        adapter("my/game", op, &reply, &["--random", "0"])
    };
    assert_eq!(run("Math.floor(u * 10001)").json["verdict"], "passes");
    run("Math.floor(u * 10001 + 1e-6)").exits(1);
    run("Math.floor(Math.fround(u) * 10001)").exits(1);
}

#[test]
fn a_rare_result_is_asked_for_with_real_seeds() {
    for (formula, wins) in [
        ("floor(x / 2^32 * 20000 / 19999)", "word(s, c, n) / 2 ** 32 * 20000 >= 19999"),
        ("1 - min(1, abs(x % 5000 - 777))", "word(s, c, n) % 5000 === 777"),
    ] {
        let op = format!("from = 'stake/dice'\nmap = {{ exact = '{formula}' }}");
        let run =
            |wins: &str| adapter("my/game", &op, &format!("(s, c, n) => ({{ result: +({wins}) }})"), &[]);
        run("false").exits(1);
        run(wins).exits(0);
        // Nearly every round loses, whatever is hashed.
        let trims = format!("export const f = (s, c, n) => (c = c.trim(), +({wins}));");
        own_game(&trims, &op, &[]).exits(1);
        own_game(&format!("export const f = (s, c, n) => +({wins});"), &op, &["--strict"]).exits(0);
    }
}

#[test]
fn the_outermost_slots_of_a_sum_have_real_seeds() {
    let project = Project::new();
    project.fairvec(&["generate", "--op", "duel/plinko", "--random", "0", "--out", "."]).exits(0);
    let file: Value = serde_json::from_str(&project.read("duel/plinko.json")).unwrap();
    let real = || file["vectors"].as_array().unwrap().iter().filter(|vector| vector.get("forged").is_none());
    for slot in [0, 16] {
        assert!(real().any(|vector| vector["input"]["rows"] == 16 && vector["expected"] == slot), "{slot}");
    }
}

#[test]
fn a_parameter_that_fixes_the_result_hides_neither_forging_nor_the_seeds() {
    let op = "from = 'stake/dice'\ninputs = { n = { min = 1, max = 5000 } }\nmap = { exact = 'x % n' }";
    own_game("export const f = (s, c, nonce, n) => word(s, c, nonce) % n;", op, &["--strict"]).exits(0);
    own_game("export const f = (s, c, nonce, n) => word(s, c.trim(), nonce) % n;", op, &[]).exits(1);
}

#[test]
fn what_the_users_options_leave_out_is_a_pass_and_fails_a_strict_gate() {
    let code = "export const f = (hex) => Math.floor(parseInt(hex.slice(0, 8), 16) / 2 ** 32 * 37);";
    let project = project(code, "from = 'stake/dice'");
    project.fairvec(&["generate", "--op", "stake/commit", "--out", "."]).exits(0);
    let mut file: Value = serde_json::from_str(&project.read("stake/commit.json")).unwrap();
    let id = file["vectors"].as_array_mut().unwrap().remove(3)["id"].as_str().unwrap().to_owned();
    project.write("cut.json", file.to_string());
    let serve = |op| ["--", FAIRVEC, "serve", "--op", op];
    for (args, says) in [
        (vec!["--op", "stake/roulette", "--js", "f.mjs#f", "--args", "digest()"], "the hashing"),
        ([&["--sorted"], &serve("stake/keno")[..]].concat(), "the order"),
        ([&["--vector", &id], &serve("stake/commit")[..]].concat(), "--vector"),
        ([&["--vectors", "cut.json"], &serve("stake/commit")[..]].concat(), "cut from"),
        ([&["--op", "stake/c*"], &serve("stake/commit")[..]].concat(), "does not offer"),
    ] {
        assert_eq!(project.run(&args).says(says).json["verdict"], "passes");
        project.run(&[&["--strict"], &args[..]].concat()).exits(3);
    }
    project.run(&[&["--strict", "--vectors", "stake"], &serve("stake/commit")[..]].concat()).exits(0);
}

#[test]
fn undefined_rounds_are_listed_and_do_not_lower_the_verdict() {
    let ran = Project::new().played("stake/limbo-documented", &[], &["--strict"]);
    assert!(ran.exits(0).json["undefined"].to_string().contains("word 0"), "{}", ran.text);
}

#[test]
fn an_answer_that_depends_on_earlier_calls_is_named_and_repeated() {
    let cached = "const seen = new Map();\nexport const f = (s, c, n) => {\n\
        if (!seen.has(c + n)) seen.set(c + n, Math.floor(word(s, c, n) / 2 ** 32 * 10001));\n\
        return seen.get(c + n);\n};";
    let project = project(cached, "");
    let ran = project.run(&["--op", "stake/dice", "--js", "f.mjs#f"]);
    assert_eq!(ran.exits(1).causes(), ["depends-on-earlier-calls"]);
    let repeat =
        ran.json["findings"][0]["example"]["repeat"].as_str().unwrap().replacen("fairvec", FAIRVEC, 1);
    Ran::of(project.command("sh").args(["-c", &repeat])).exits(1);

    project.write("f.mjs", "export const f = () => Math.floor(Math.random() * 10001);");
    assert_eq!(project.run(&["--op", "stake/dice", "--js", "f.mjs#f"]).causes(), ["varies-between-calls"]);
}

#[test]
fn an_accepted_bug_in_the_hashing_hides_no_later_one() {
    let project = Project::new();
    let (op, gate) = ("dice-sha512/roll", ["--baseline", "known.json"]);
    for first in ["separator-colon", "nonce-one-higher", "key-and-message-swapped"] {
        project.played(op, &[first], &[&gate[..], &["--update-baseline"]].concat()).exits(0);
        assert_eq!(project.played(op, &[first], &gate).json["verdict"], "passes");
        let ran = project.played(op, &[first, "fallback-is-zero"], &gate);
        assert!(ran.exits(1).causes().contains(&"fallback-is-zero"), "{}", ran.text);
    }

    let known = r#"{"format":1,"accepted":[{"op":"dice-sha512/roll","cause":"separator-colon"}]}"#;
    let known = project.write("known.json", known).path("known.json").display().to_string();
    for (test, code) in [("<", 0), ("<=", 1)] {
        let reply = format!(
            "(s, c, n) => ({{ result: mac('sha512', s, `${{c}}:${{n}}`).match(/.{{5}}/g)\
             .map((digits) => parseInt(digits, 16)).find((word) => word {test} 1e6) % 1e4 }})"
        );
        adapter(op, "from = 'stake/dice'", &reply, &["--baseline", &known]).exits(code);
    }
}

#[test]
fn nothing_that_the_user_wrote_goes_unused_in_silence() {
    let project = Project::new();
    project.played("stake/*", &[], &["--set", "slat=00"]).exits(2).says("did you mean `salt`");
    project.played("stake/dice", &[], &["--set", "salt=00"]).exits(2);
    project.played("stake/crash", &[], &["--set", "salt=00", "--set", "salt=01"]).exits(2).says("twice");
    project.fairvec(&["explain", "stake/commit", "seed", "--set", "salt=00"]).exits(2);
    let config = format!(
        "format = 1\n[[check]]\nop = ['stake/commit', 'stake/dcie']\ncommand = ['{FAIRVEC}', 'serve']"
    );
    project.write("fairvec.toml", config).run(&["--op", "stake/commit"]).exits(3).says("stake/dcie");
    project.write("fairvec.toml", "format = 1\n[[check]]\njs = 'f.mjs#f'").run(&[]).exits(3).says("no `op`");
}

#[test]
fn a_bet_that_nobody_offers_ends_the_run() {
    let op = "win = true\ninputs = { roll = { min = 0, max = 9 }, target = { values = [9] }, side = 'side' }";
    own_game("export const f = () => false;", op, &["--set", "side=over"]).exits(3);
}

#[test]
fn a_right_verifier_is_not_blamed_for_how_it_writes_a_number() {
    let die = "from = 'stake/dice'\nmap = { exact = '6 - x % 6' }";
    own_game("export const f = (s, c, n) => 6 - word(s, c, n) % 6;", die, &["--base", "1"]).exits(0);
    own_game("export const f = (s, c, n) => 5 - word(s, c, n) % 6;", die, &["--base", "0"]).exits(0);
    own_game("export const f = (s, c, n) => 5 - word(s, c, n) % 6;", die, &["--base", "1"]).exits(1);

    let signed = "from = 'stake/dice'\nmap = { double = 'ceil(x % 8 / 4 - 1)' }";
    own_game("export const f = (s, c, n) => Math.ceil(word(s, c, n) % 8 / 4 - 1);", signed, &[]).exits(0);
    adapter("my/game", signed, "(s, c, n) => ({ result: Math.ceil(word(s, c, n) % 8 / 4 - 1) })", &[])
        .exits(0);

    let huge = "from = 'stake/dice'\nmap = { exact = 'x * 123456789 + 1' }";
    let cents = |plus: u32| {
        format!(
            "export const f = (s, c, n) => String(BigInt(word(s, c, n)) * 123456789n + {plus}n).padStart(3, '0').replace(/..$/, '.$&');"
        )
    };
    own_game(&cents(1), huge, &["--unit", "0.01"]).exits(0);
    own_game(&cents(2), huge, &["--unit", "0.01"]).exits(1);
}

#[test]
fn a_refusal_may_be_a_value_only_where_a_refusal_is_right() {
    let run = |refused: &str, refusal: &str, options: &[&str]| {
        let code = format!(
            "export const f = (s, c, n) => {refused} ? {refusal} : {{ roll: Math.floor(word(s, c, n) / 2 ** 32 * 10001) }};"
        );
        own_game(&code, "from = 'stake/dice'", &[&["--field", "roll"], options].concat())
    };
    for refusal in
        ["null", "undefined", "false", "{ ok: false }", "{ error: 'bad', roll: 0 }", "{ roll: null }"]
    {
        run("s.length !== 64", refusal, &[]).exits(0).says("as it may");
        run("c === ''", refusal, &[]).exits(1);
    }
    run("s.length !== 64", "{ roll: 0 }", &[]).exits(1);
    let always = own_game("export const f = () => { throw Error('no'); };", "from = 'stake/dice'", &[]);
    assert!(!always.exits(1).text.contains("as it may"), "{}", always.text);
}

#[test]
fn order_is_free_only_where_the_op_says_so() {
    let project = Project::new();
    assert_eq!(project.played("duel/keno", &["list-unsorted"], &["--strict"]).json["verdict"], "conforms");
    project.played("stake/keno", &["list-sorted"], &[]).exits(1);
    project.write("known.json", r#"{"format":1,"accepted":[{"op":"duel/keno","cause":"list-unsorted"}]}"#);
    project.played("duel/keno", &["list-unsorted"], &["--baseline", "known.json"]).exits(0);
}

#[test]
fn a_server_that_is_down_is_untested() {
    // The port of a listener that has been closed takes no connection.
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let code = format!("export const f = async () => (await fetch('http://127.0.0.1:{port}/')).json();");
    own_game(&code, "from = 'stake/dice'", &["--random", "0"]).exits(3).says("could not reach its server");
    let script = format!("import socket; socket.create_connection(('127.0.0.1', {port}))");
    Project::new().run(&["--op", "stake/previous", "--", "python3", "-Sc", &script, "{game_hash}"]).exits(3);
}

#[test]
fn a_command_is_not_blamed_for_being_run_beside_itself() {
    let script = "mkdir lock || exit 1; sleep 0.02; printf %s \"$0\" | sha256sum | cut -c1-64; rmdir lock";
    let args = ["--op", "stake/previous", "--jobs", "4", "--", "sh", "-c", script, "{game_hash}"];
    Project::new().run(&args).exits(0).says("one at a time");
}

#[test]
fn a_charset_in_the_code_is_not_the_locales_fault() {
    let code = "import hmac, sys\ns, c, n = sys.argv[1:]\n\
        text = f'{c}:{n}:0'.encode().decode('ascii', 'replace')\n\
        print(int(hmac.digest(s.encode(), text.encode(), 'sha256')[:4].hex(), 16) * 10001 >> 32)";
    let ran =
        Project::new().run(&[&["--op", "stake/dice", "--", "python3", "-Sc", code], &SEEDS[..]].concat());
    assert!(!ran.exits(1).text.contains("locale garbles"), "{}", ran.text);
}

/// bustabit's verifier has its salt in its code, and works in doubles.
#[test]
fn a_real_game_hash_under_bustabits_salt_tells_doubles_from_exact_arithmetic() {
    let salt = "0000000000000000004d6ec16dafe9d8370958664c1dc422f452892264c59526";
    let run = |formula: &str| {
        let reply = format!(
            "(game) => {{ const h = BigInt('0x' + mac('sha256', '{salt}', Buffer.from(game, 'hex')).slice(0, 13)); \
             return {{ result: Math.max(100, {formula}) }}; }}"
        );
        adapter("bustabit-v2/crash", "from = 'stake/dice'", &reply, &["--set", &format!("salt={salt}")])
    };
    run("Math.floor(99 / (1 - Number(h) / 2 ** 52))").exits(0);
    let exact = run("Number(99n * 2n ** 52n / (2n ** 52n - h))");
    let example = &exact.exits(1).json["findings"][0]["example"];
    assert_eq!((&example["expected"], &example["got"]["answer"]), (&57268.into(), &57267.into()));
}
