//! Commands that take one vector's inputs and end.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Project, Ran, fixture, wild_classes};

const SEEDS: [&str; 3] = ["{server_seed}", "{client_seed}", "{nonce}"];

fn dice(options: &[&str], command: &[&str]) -> Ran {
    Project::new().run(&[&["--op", "stake/dice", "--random", "5"], options, &["--"], command].concat())
}

/// One of the commands in `cli.py`. `-S` only makes Python start sooner.
fn python(options: &[&str], words: &[&str]) -> Ran {
    dice(options, &[&["python3", "-BS", &fixture("python/wild/cli.py")], words].concat())
}

/// `init` finds the command's shape, and the config that it writes passes.
#[track_caller]
fn assert_found(command: &[&str], keys: &[&str]) {
    let project = Project::new();
    project.fairvec(&[&["init", "--timeout", "60", "--"], command].concat()).exits(0);
    let config = project.read("fairvec.toml");
    assert!(keys.iter().all(|key| config.contains(key)), "{config}");
    project.run(&["--random", "5"]).exits(0);
}

#[track_caller]
fn assert_python_found(name: &str, keys: &[&str]) {
    assert_found(&["python3", "-BS", &fixture("python/wild/cli.py"), name], keys);
}

#[test]
fn a_command_that_echoes_its_inputs_and_a_hash_is_read_by_a_pattern() {
    let command = [&["echo"], &SEEDS[..]].concat();
    python(&[], &command).exits(1).says(r"use --pattern 'Roll:\s*(\S+)' --unit 0.01");
    let ran = python(&["--pattern", r"Roll: (\S+)", "--unit", "0.01"], &command);
    ran.exits(0).says("forged digests cannot reach a command line");
    ran.says("cannot be sent as an argument").says("would be read as an option");
}

#[test]
fn init_finds_flags_and_json_among_other_output() {
    assert_python_found("flags", &[r#""--client", "{client_seed}""#, r#"field = "outcome.roll""#]);
}

#[test]
fn init_finds_prompts() {
    assert_python_found("prompts", &["stdin = ", "unit = 0.01"]);
}

#[test]
fn init_finds_a_salt_that_is_fixed_in_a_command() {
    assert_found(&["python3", "-BS", &fixture("python/wild/games.py")], &["stake/crash", "salt=0000"]);
}

#[test]
fn init_reads_a_list_that_node_spreads_over_lines() {
    assert_found(&["node", &fixture("js/wild/keno-cli.mjs")], &["stake/keno"]);
}

#[test]
fn placeholders_in_the_wrong_order_get_a_hint() {
    python(&[], &[&["swapped"], &SEEDS[..]].concat())
        .exits(1)
        .says("swapped '{client_seed}' '{server_seed}'");
}

#[test]
fn a_fault_in_a_command_is_named() {
    let code = "import hmac, sys\ns, c, n = sys.argv[1:]\n\
        digest = hmac.digest(s.encode(), f'{c}:{n}:0'.encode('latin-1', 'replace'), 'sha256')\n\
        print(int(digest[:4].hex(), 16) * 10001 >> 32)";
    let ran = dice(&[], &[&["python3", "-Sc", code], &SEEDS[..]].concat());
    assert_ne!(ran.exits(1).causes(), ["?"], "{}", ran.text);
}

#[test]
fn java_in_the_c_locale_is_not_blamed() {
    let classes = wild_classes();
    let java = ["env", "LC_ALL=C", "java", "-XX:TieredStopAtLevel=1", "-cp", &classes, "wild.Roll"];
    let project = Project::new();
    let args = [&["--op", "stake/dice", "--random", "0", "--unit", "0.01", "--"], &java[..], &SEEDS].concat();
    project.run(&args).exits(0).says("locale garbles");
}

/// A script that looks its arguments up among the vectors shows that each kind of input and result crosses.
#[test]
fn no_kind_of_input_or_result_needs_an_option() {
    let project = Project::new();
    let ops = "{dice-sha512/*,yeet/*,betkyo/u64,duel/mines,stake/{floats,diamonds,dragon-tower},housebets/{road,keno-*}}";
    project.fairvec(&["generate", "--op", ops, "--random", "2", "--out", "vectors"]).exits(0);
    let files = project.command("sh").args(["-c", "ls vectors/*/*.json"]).output().unwrap().stdout;
    let mut config = "format = 1\nrandom = 2\n".to_owned();
    for (nth, file) in str::from_utf8(&files).unwrap().lines().enumerate() {
        let op = file.trim_start_matches("vectors/").trim_end_matches(".json");
        let document: Value = serde_json::from_str(&project.read(file)).unwrap();
        let vectors = document["vectors"].as_array().unwrap();
        project.write(&format!("{nth}.sh"), look_up_script(vectors));
        let names = vectors[0]["input"].as_object().unwrap().keys().map(|name| format!("{{{name}}}"));
        let command: Vec<String> = ["sh".to_owned(), format!("{nth}.sh")].into_iter().chain(names).collect();
        config += &format!("[[check]]\nop = '{op}'\ncommand = {command:?}\n");
    }
    project.write("fairvec.toml", config).run(&[]).exits(0).says("duel/mines");
}

fn look_up_script(vectors: &[Value]) -> String {
    let word = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_number) => {
            value.to_string().trim_matches(['[', ']']).to_owned()
        }
        other => other.to_string(),
    };
    let mut cases = BTreeMap::new();
    for vector in vectors.iter().filter(|it| it.get("forged").is_none() && it.get("expected").is_some()) {
        let words: Vec<String> = vector["input"].as_object().unwrap().values().map(word).collect();
        cases.insert(words.join(" ").replace('\'', r"'\''"), word(&vector["expected"]));
    }
    cases.retain(|words, _| !words.contains('\0'));
    let cases: String =
        cases.iter().map(|(words, answer)| format!("'{words}') echo '{answer}';;\n")).collect();
    format!("case \"$*\" in\n{cases}*) exit 1;;\nesac\n")
}

#[test]
fn a_signal_is_a_crash_and_a_missing_program_is_untested() {
    dice(&[], &[&["sh", "-c", "kill -KILL $$", "sh"], &SEEDS[..]].concat()).exits(1).says("crash");
    dice(&[], &[&["./absent"], &SEEDS[..]].concat()).exits(3).says("absent");
}

#[test]
fn braces_inside_an_argument_are_text() {
    dice(&[], &["sh", "-c", "echo {client_seed}", "{server_seed}", "--n={nonce}"])
        .exits(2)
        .says("`client_seed`");
}

#[test]
fn json_on_stdin_carries_any_seed() {
    let code = format!(
        "import json, sys\nsys.path.append({:?})\nimport games\n\
         print(games.stake_dice(*json.load(sys.stdin)))",
        fixture("python/wild")
    );
    let ran =
        dice(&["--stdin", "[{server_seed:json}, {client_seed:json}, {nonce}]"], &["python3", "-BSc", &code]);
    assert!(!ran.exits(0).text.contains("survive"), "{}", ran.text);
}

#[test]
fn a_script_that_is_missing_or_does_not_load_is_untested_and_one_that_refuses_all_diverges() {
    let project = Project::new();
    project
        .write("broken.py", "def roll(:")
        .write("needs.mjs", "import 'no-such-package';")
        .write("refuses.sh", "exit 1");
    for (command, code, cause) in [
        (["node", "missing.js"], 3, "Cannot find module"),
        (["node", "needs.mjs"], 3, "no-such-package"),
        (["python3", "broken.py"], 3, "SyntaxError"),
        (["sh", "refuses.sh"], 1, "refusal"),
    ] {
        let args =
            [&["--op", "stake/previous", "--random", "0", "--"], &command[..], &["{game_hash}"]].concat();
        project.run(&args).exits(code).says(cause);
    }
}
