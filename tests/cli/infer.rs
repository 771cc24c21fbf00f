//! `fairvec infer`. Each expected value comes from the casinos in the fixtures, which share no code with it.

use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Project, Ran, fixture};

const SCHEME: [&str; 4] = ["--scheme", "rule.toml", "--op", "inferred/game"];

/// The history of a casino whose rule is drawn at random from its number.
fn drawn(number: usize, rounds: usize, seed: &str) -> String {
    let args = [fixture("casino.py"), number.to_string(), rounds.to_string(), seed.to_owned()];
    Ran::of(Command::new("python3").args(args)).exits(0).text.clone()
}

fn function(name: &str) -> String {
    format!("{}#{name}", fixture("js/casinos.mjs"))
}

/// What a function of `casinos.mjs` gives for some seeds, as JSON Lines.
fn played(name: &str, rounds: impl IntoIterator<Item = Value>) -> String {
    let script = "const [file, name, rounds] = process.argv.slice(1);
        import(require('url').pathToFileURL(file)).then((all) => JSON.parse(rounds).forEach((it) => {
            console.log(JSON.stringify({ ...it, result: all[name](it.server_seed, it.client_seed, it.nonce) }));
        }));";
    let args = ["-e", script, &fixture("js/casinos.mjs"), name, &Value::from_iter(rounds).to_string()];
    Ran::of(Command::new("node").args(args)).exits(0).text.clone()
}

fn seeds(client_seed: &str, count: usize) -> impl Iterator<Item = Value> {
    let round =
        move |nonce| json!({ "server_seed": "5e".repeat(32), "client_seed": client_seed, "nonce": nonce });
    (1..=count).map(round)
}

impl Project {
    fn infer(&self, history: &str) -> Ran {
        self.write("bets.jsonl", history).fairvec(&["infer", "bets.jsonl", "--out", "rule.toml"])
    }

    /// How many of some bets the scheme gives. It must miss none.
    #[track_caller]
    fn replayed(&self, history: &str) -> u64 {
        let args = [&["replay", "fresh.jsonl", "--json", "fresh.json"][..], &SCHEME].concat();
        let ran = self.write("fresh.jsonl", history).fairvec(&args);
        let counts = serde_json::from_str::<Value>(&self.read("fresh.json")).unwrap()["counts"].take();
        assert_eq!(counts["diverged"], 0, "{}\n{}", ran.text, self.read("rule.toml"));
        counts["passed"].as_u64().unwrap()
    }

    fn run_function(&self, name: &str) -> Ran {
        self.run(&[&["--js", &function(name), "--random", "100"][..], &SCHEME].concat())
    }
}

/// The first seed that is given for an open point.
fn seed_for(point: &str, text: &str) -> Value {
    let pattern =
        format!(r#"Open: {point}.*\n  Try server_seed = "(.*)", client_seed = "(.*)", nonce = (\d+)"#);
    let found = Regex::new(&pattern).unwrap().captures(text).expect(text);
    json!({ "server_seed": found[1], "client_seed": found[2], "nonce": found[3].parse::<u64>().unwrap() })
}

#[test]
fn a_dozen_rounds_of_each_kind_of_game_give_a_rule_that_holds_on_fresh_rounds() {
    for number in 0..9 {
        let project = Project::new();
        project.infer(&drawn(number, 12, "history")).exits(0).says("bits beyond chance");
        // A dozen rounds of the crash game leave many instant busts possible.
        let least = if number == 4 { 120 } else { 170 };
        assert!(project.replayed(&drawn(number, 200, "fresh")) >= least, "casino {number}");
    }
}

#[test]
fn results_that_do_not_follow_from_the_seeds_are_declined() {
    let lines = |seed| drawn(2, 12, seed).lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>();
    let (mut bets, project) = (lines("history"), Project::new());
    bets.iter_mut().zip(lines("others")).for_each(|(bet, other)| bet["result"] = other["result"].clone());
    let history = String::from_iter(bets.iter().map(|bet| format!("{bet}\n")));
    project.infer(&history).exits(3).says("no rule that fairvec tries gives all 12 rounds");
    assert!(!project.path("rule.toml").exists());
}

#[test]
fn a_fit_that_chance_could_explain_is_declined_however_often_its_rounds_are_repeated() {
    let project = Project::new();
    project.infer(&played("roulette", seeds("few", 4)).repeat(10)).exits(3).says("chance could explain that");
    assert!(!project.path("rule.toml").exists());
    project
        .infer(&played("roulette", seeds("few", 8)))
        .exits(0)
        .says("The built-in op stake/roulette fits too");
}

#[test]
fn a_right_verifier_of_any_reading_is_not_blamed_and_a_wrong_one_is() {
    let project = Project::new();
    let history = played("limbo", seeds("open", 12));
    project.infer(&history).exits(0).says("whole numbers of 0.01").says("Open: the width of the word");
    for name in ["limbo", "limboOf32Bits", "limboInAnotherOrder", "limboWithNoBounds"] {
        assert_eq!(played(name, seeds("open", 12)), history);
        let ran = project.run(&[&["--js", &function(name), "--unit", "0.01"][..], &SCHEME].concat());
        ran.exits(0).says("readings of an open point differ: the least and greatest result");
    }
    project
        .run(&[&["--js", &function("limboOfAnAsciiSeed"), "--unit", "0.01"][..], &SCHEME].concat())
        .exits(1);
}

#[test]
fn the_round_of_a_suggested_seed_settles_its_point_in_the_history_or_in_the_scheme() {
    const POINT: &str = "which words are rejected";
    for (casino, rival) in [("dice", "diceWithNoLimit"), ("diceWithNoLimit", "dice")] {
        let (project, history) = (Project::new(), played(casino, seeds("point", 12)));
        let seed = seed_for(POINT, &project.infer(&history).exits(0).text);
        project.run_function(casino).exits(0);
        project.run_function(rival).exits(0);

        let round = played(casino, [seed.clone()]);
        let result = &round.parse::<Value>().unwrap()["result"];
        let line = format!(
            "rounds = [\n  {{ server_seed = {}, client_seed = {}, nonce = {}, expected = {result} }},",
            seed["server_seed"], seed["client_seed"], seed["nonce"]
        );
        project.write("rule.toml", project.read("rule.toml").replace("rounds = [", &line));
        project.run_function(casino).exits(0);
        project.run_function(rival).exits(1);

        let project = Project::new();
        assert!(!project.infer(&(history + &round)).exits(0).text.contains(POINT));
        project.run_function(rival).exits(1);
    }
}

#[test]
fn rounds_that_fit_two_unlike_rules_are_not_enough() {
    let round = |nth: u8| json!({ "server_seed": format!("{nth:064}"), "client_seed": "1", "nonce": 1 });
    Project::new().infer(&played("dice", (0..12).map(round))).exits(3).says("other seeds and other nonces");
}

#[test]
fn a_built_in_game_is_found_with_no_column_for_a_parameter_that_changes() {
    let (project, history) = (Project::new(), played("moles", seeds("moles", 8)));
    project.infer(&history).exits(0).says(r#"from = "stake/moles""#);
}

#[test]
fn a_seeded_generator_is_found() {
    let project = Project::new();
    project.infer(&played("generated", seeds("lcg", 12))).exits(0).says(r#"generator = "lcg""#);
    assert_eq!(project.replayed(&played("generated", seeds("fresh", 100))), 100);
}

#[test]
fn seeds_stay_text_in_the_scheme() {
    let project = Project::new();
    project.infer(&played("dice", seeds("a\"b\\ }\n# \u{1b}[2J\u{202e}", 12))).exits(0);
    assert!(!project.read("rule.toml").contains(['\u{1b}', '\u{202e}']));
    project.fairvec(&[&["list", "ops"][..], &SCHEME].concat()).exits(0);
}

#[test]
fn only_an_unedited_scheme_of_its_own_is_replaced() {
    let (project, history) = (Project::new(), played("dice", seeds("files", 12)));
    project.infer(&history).exits(0);
    project.infer(&history).exits(0);
    let edited = project.read("rule.toml") + "# mine\n";
    project.write("rule.toml", &edited).infer(&history).exits(2).says("would be written over");
    project.fairvec(&["infer", "bets.jsonl", "--out", "bets.jsonl"]).exits(2);
    assert_eq!((project.read("rule.toml"), project.read("bets.jsonl")), (edited, history));
}

#[test]
fn forged_digests_settle_the_points_of_a_function_which_its_scheme_cannot_vouch_for() {
    let project = Project::new();
    let ran = project.fairvec(&["infer", "--js", &function("limbo"), "--out", "rule.toml"]);
    ran.exits(0).says("bits = 52").says("clamp = [100, 2500000]").says("{client_seed}|{nonce}");
    let run = |name: &str| project.run(&[&["--js", &function(name), "--unit", "0.01"][..], &SCHEME].concat());
    run("limbo").exits(3).says("itself, so their agreeing shows nothing");
    run("limboPort").exits(0);
    run("limboOf32Bits").exits(1);
}

#[test]
fn the_template_of_a_function_is_read_off_its_hashes_and_its_fallback_is_found() {
    let project = Project::new();
    let ran = project.fairvec(&["infer", "--js", &function("labelled"), "--out", "rule.toml"]);
    ran.exits(0).says("dice:{nonce}@{client_seed}").says("exhausted = 4242");
    assert_eq!(project.replayed(&played("labelled", seeds("fresh", 100))), 100);
}

#[test]
fn readings_must_make_a_rule_of_the_same_inputs_and_leave_some_rounds() {
    let refusal = |reading: &str| {
        let scheme =
            format!("format = 1\nname = 'own'\n[ops.dice]\nfrom = 'stake/dice'\nopen.point = [{reading}]");
        Project::new().write("own.toml", scheme).fairvec(&["list", "ops", "--scheme", "own.toml"])
    };
    refusal("{ read.bits = 300, read.start = 8 }").exits(2).says("a word past 64 bits");
    refusal("{ derive.message = '{client_seed}' }").exits(2).says("a reading must take the op's own inputs");
    refusal("{ derive.hmac = 'sha512' }").exits(2).says("differ on nearly every round");
}
