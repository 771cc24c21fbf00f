//! Functions in other shapes: the options that say so, and the hint that `run` gives without them.

use crate::support::{Project, Ran, fixture, wild_classes};

const SALT: &str = "salt=0000000000000000004d6ec16dafe9d8370958664c1dc422f452892264c59526";
const CAMEL_CASE: &str = "{serverSeed: server_seed, clientSeed: client_seed, nonce}";

/// Without options the run does not pass, and it prints options under which it does.
#[track_caller]
fn assert_hints(op: &str, verifier: [&str; 2], options: &[&str]) {
    let (project, args) = (Project::new(), [&["--op", op, "--random", "20"], &verifier[..]].concat());
    let bare = project.run(&args);
    assert_ne!(bare.code, Some(0), "{}", bare.text);
    let hint = bare.text.split_once("another shape: use ").and_then(|(_, rest)| rest.lines().next());
    assert_eq!(shlex::split(hint.expect(&bare.text)).unwrap(), options);
    project.run(&[&args, options].concat()).exits(0);
}

#[track_caller]
fn assert_js_hints(op: &str, name: &str, options: &[&str]) {
    assert_hints(op, ["--js", &fixture(&format!("js/wild/games.mjs#{name}"))], options);
}

/// Runs a function of Stake's dice, in which `x` is the roll before its floor.
fn dice(body: &str, options: &[&str]) -> Ran {
    let code = format!(
        "import {{ floats }} from {:?};\nexport function dice(serverSeed, clientSeed, nonce) {{\n\
         const x = floats({{ serverSeed, clientSeed, nonce, count: 1 }})[0] * 10001;\nreturn {body};\n}}",
        fixture("js/wild/games.mjs")
    );
    let args = [&["--op", "stake/dice", "--js", "dice.mjs#dice"], options].concat();
    Project::new().write("dice.mjs", code).run(&args)
}

#[test]
fn arguments_can_have_another_order_or_form() {
    let roll = "dice-sha512/roll";
    assert_js_hints(roll, "clientFirst", &["--args", "client_seed, server_seed, nonce", "--unit", "0.01"]);
    let commitment_first = "sha256(server_seed), server_seed, client_seed, nonce";
    assert_js_hints(roll, "commitmentFirst", &["--args", commitment_first, "--unit", "0.01"]);
    assert_js_hints(roll, "fromDigest", &["--args", "digest()"]);
    assert_js_hints("yeet/round-seed", "roundSeed", &["--args", "bytes(server_seed), client_seed, nonce"]);
    assert_js_hints("betkyo/u56", "u56", &["--args", "bytes(digest)"]);
    assert_js_hints("dice-sha512/payout", "payout", &["--args", "amount, big(chance_units)"]);
    assert_js_hints("stake/limbo-1e8", "limbo", &["--args", CAMEL_CASE, "--unit", "0.01"]);
    assert_js_hints("bustabit-v2/crash", "crash", &["--set", SALT, "--unit", "0.01"]);
}

#[test]
fn a_constructor_or_setters_can_come_first() {
    let built = "new(server_seed, client_seed), nonce";
    assert_js_hints("stake/roulette", "Roulette.spin", &["--args", built, "--field", "pocket"]);
    let set = ".setServerSeed(server_seed), .setClientSeed(client_seed), nonce";
    assert_js_hints("duel/limbo", "Duel.limbo", &["--args", set, "--unit", "0.000001"]);
}

#[test]
fn a_list_can_have_another_base_or_order_or_be_spread_over_objects() {
    assert_js_hints("stake/keno", "keno", &["--base", "0"]);
    assert_js_hints("stake/mines", "mines", &["--sorted"]);
    assert_js_hints("stake/cards", "cards", &["--field", "cards.*.index"]);
}

#[test]
fn typescript_python_and_kotlin_get_hints_too() {
    let sic_bo = fixture("js/wild/typed.ts#sicBo");
    assert_hints("betkyo/sicbo", ["--js", &sic_bo], &["--args", CAMEL_CASE, "--field", "faces"]);
    let options = ["--args", "nonce, client_seed, server_seed", "--field", "roll", "--unit", "0.01"];
    assert_hints("stake/dice", ["--py", &fixture("python/wild/games.py#play")], &options);
    let keno = format!("{}#wild.Shaped.keno", wild_classes());
    assert_hints(
        "stake/keno",
        ["--jvm", &keno],
        &["--args", "client_seed, server_seed, nonce", "--base", "0"],
    );
}

#[test]
fn a_shape_that_the_function_cannot_be_called_in_gets_a_hint() {
    let dice = format!("{}#wild.Shaped.dice", wild_classes());
    assert_hints(
        "stake/dice",
        ["--jvm", &dice],
        &["--args", CAMEL_CASE, "--field", "roll", "--unit", "0.01"],
    );
    let built = "new(bytes(server_seed), client_seed, nonce), rows";
    assert_hints("duel/plinko", ["--py", &fixture("python/wild/games.py#Plinko.slot")], &["--args", built]);
}

#[test]
fn a_hint_keeps_the_options_that_are_right_and_drops_the_others() {
    let args = "server_seed, client_seed, nonce, 'unused'";
    dice("Math.floor(x) / 100", &["--args", args]).exits(1).says("another shape: use --unit 0.01\n");
    dice("Math.floor(x)", &["--unit", "0.01"]).exits(1).says("another shape: drop --unit\n");
}

#[test]
fn each_right_spelling_of_a_unit_passes() {
    for body in ["Math.floor(x) / 100", "Math.floor(x) * 0.01", "(Math.floor(x) / 100).toFixed(2) + '%'"] {
        dice(body, &["--unit", "0.01"]).exits(0);
    }
}

#[test]
fn a_unit_hides_no_wrong_floor() {
    for body in [
        "x / 100",
        "(x / 100).toFixed(2)",
        "Math.round(x) / 100",
        "Math.floor(x) / 100 + 1e-12",
        "Math.floor(Math.floor(x) / 100 * 100) / 100",
    ] {
        let ran = dice(body, &["--unit", "0.01"]);
        assert!(!ran.exits(1).text.contains("another shape"), "{body}: {}", ran.text);
    }
}

#[test]
fn a_fault_is_named_through_a_shape() {
    let project = Project::new();
    let rule = std::fs::read_to_string(fixture("js/rule.cjs")).unwrap();
    project.write("rule.cjs", rule.replace("return 9999", "return 0"));
    let ran = project.run(&["--op", "dice-sha512/roll", "--js", "rule.cjs#pick", "--args", "digest()"]);
    assert_eq!(ran.exits(1).says("the hashing, since").causes(), ["fallback-is-zero"]);
}

#[test]
fn a_payout_is_compared_digit_for_digit() {
    let project = Project::new();
    project.write(
        "pay.py",
        "def padded(amount, chance): return f'{amount * 9900 // chance}.00'\n\
         def nearly(amount, chance): return f'{amount * 9900 // chance}.00000000000000000001'\n\
         def doubled(amount, chance): return float(amount * 9900 // chance)\n",
    );
    for (name, code) in [("padded", 0), ("nearly", 1), ("doubled", 1)] {
        project.run(&["--op", "dice-sha512/payout", "--py", &format!("pay.py#{name}")]).exits(code);
    }
}

#[test]
fn options_that_make_no_sense_are_wrong_usage() {
    for (options, cause) in [
        (["--args", "server_seed, nonce"], "`client_seed` is not passed"),
        (["--args", "server_sed"], "server_seed"),
        (["--args", "server_seed nonce"], "expected `,`"),
        (["--args", "{server_seed"], "`}` is missing"),
        (["--args", "byte(server_seed)"], "unknown form"),
        (["--args", "bytes(1)"], "takes one input"),
        (["--unit", "0.02"], "power of ten"),
        (["--set", "salt=00"], "no input \"salt\""),
        (["--set", "nonce"], "NAME=VALUE"),
        (["--pattern", "x"], "goes with a command"),
        (["--py", "a.py#f"], "one verifier"),
    ] {
        dice("x", &options).exits(2).says(cause);
    }
    let commit = ["--op", "stake/commit", "--js", "a.js#f", "--unit", "0.01"];
    Project::new().run(&commit).exits(2).says("gives numbers");
}
