//! `--js`, `--py` and `--jvm` on functions that take an op's inputs in order and return its result.

use std::process::Command;

use serde_json::Value;

use crate::support::{FAIRVEC, Project, Ran, compiled, fixture, repo, wild_classes};

const ROLL: &str = "dice-sha512/roll";

fn run(op: &str, host: &str, target: &str) -> Ran {
    Project::new().run(&["--op", op, "--random", "20", host, target])
}

fn dice_classes() -> String {
    compiled(&[fixture("jvm/Dice.kt"), fixture("jvm/JavaDice.java")])
}

/// Runs a config with a dice check for each target.
fn run_all(project: &Project, key: &str, targets: impl Iterator<Item = String>) -> Ran {
    let checks: String = targets.map(|it| format!("[[check]]\nop = '{ROLL}'\n{key} = '{it}'\n")).collect();
    project.write("fairvec.toml", format!("format = 1\nrandom = 20\n{checks}")).run(&[])
}

/// Copies the fixtures of a language, with the shared rule's fallback changed to 0.
fn with_zero_fallback(language: &str, rules: &[&str]) -> Project {
    let project = Project::new();
    let copied = project.command("cp").args(["-R", &fixture(&format!("{language}/.")), "."]).status();
    assert!(copied.unwrap().success());
    std::os::unix::fs::symlink(repo("tests/node_modules"), project.path("node_modules")).unwrap();
    for rule in rules {
        project.write(rule, project.read(rule).replace("9999", "0"));
    }
    project
}

/// Each passes with nothing skipped, and fails on a forged digest once its rule has a fault.
/// Gives the project with the config of the right ones.
fn assert_right_and_faulty(key: &str, language: &str, rules: &[&str], targets: &[&str]) -> Project {
    let (project, path) = (Project::new(), |target| fixture(&format!("{language}/{target}")));
    run_all(&project, key, targets.iter().map(path)).exits(0).says(" 0 skipped");
    let faulty = run_all(&with_zero_fallback(language, rules), key, targets.iter().map(|it| it.to_string()));
    assert_eq!(faulty.exits(1).causes(), vec!["fallback-is-zero"; targets.len()], "{}", faulty.text);
    project
}

/// The same on the machine's Node, and the right ones on Node 24 too.
fn assert_js(targets: &[&str]) {
    let rules = ["rule.cjs", "windows.ts", "page-webcrypto.js", "page-crypto-js.js"];
    let project = assert_right_and_faulty("js", "js", &rules, targets);
    let path = format!("{}:{}", repo(".tools/node24/bin"), std::env::var("PATH").unwrap());
    Ran::of(project.command(FAIRVEC).env("PATH", path).arg("run")).exits(0).says(" 0 skipped");
}

#[test]
fn each_kind_of_javascript_module_is_checked() {
    assert_js(&[
        "module.mjs#roll",
        "commonjs.cjs#roll",
        "bundler-style.js#roll",
        "default-function.mjs#default",
        "default-function.cjs#roll",
        "default-object.mjs#roll",
        "default-object.mjs#default.roll",
        "classes.mjs#roll",
        "classes.mjs#Dice.verify",
        "classes.mjs#Dice.roll",
        "classes.mjs#Dice.bound",
        "classes.mjs#games.dice.roll",
    ]);
}

#[test]
fn scripts_with_no_exports_are_checked() {
    assert_js(&[
        "no-exports.js#roll",
        "typed/no-exports.js#roll",
        "typed/requires.js#roll",
        "page-webcrypto.js#Fair.roll",
        "page-webcrypto.js#window.Fair.roll",
        "page-crypto-js.js#roll",
    ]);
}

#[test]
fn each_javascript_hash_library_is_checked() {
    assert_js(&[
        "webcrypto.mjs#roll",
        "noble-1.cjs#roll",
        "noble-2.cjs#roll",
        "noble-2.mjs#roll",
        "crypto-js.mjs#roll",
        "crypto-js-submodule.cjs#roll",
        "lazy-import.mjs#roll",
        "node-forge.cjs#roll",
    ]);
}

#[test]
fn typescript_is_checked() {
    assert_js(&[
        "typescript.ts#roll",
        "typescript-no-exports.ts#roll",
        "typescript-no-exports.mts#roll",
        "typescript-requires.cts#roll",
        "typed/noble.ts#Dice.roll",
    ]);
}

#[test]
fn packages_load_from_where_pnpm_and_yarn_keep_them() {
    for manager in ["pnpm", "yarn"] {
        let project = Project::new();
        let dice = std::fs::read_to_string(fixture("js/module.mjs")).unwrap().replace("./rule.cjs", "rule");
        project
            .write("package/package.json", r#"{"name": "rule", "version": "1.0.0"}"#)
            .write("package/index.js", std::fs::read(fixture("js/rule.cjs")).unwrap())
            .write("package.json", r#"{"dependencies": {"rule": "file:./package"}}"#)
            .write(".npmrc", "offline=true\nstore-dir=store\nupdate-notifier=false")
            .write(".yarnrc.yml", "enableNetwork: false\nenableTelemetry: false\nglobalFolder: store")
            .write("yarn.lock", "")
            .write("dice.ts", dice);
        Ran::of(project.command(manager).env("YARN_ENABLE_IMMUTABLE_INSTALLS", "0").arg("install")).exits(0);
        assert_eq!(project.path("node_modules/rule").exists(), manager == "pnpm");
        project.run(&["--op", ROLL, "--random", "5", "--js", "dice.ts#roll"]).exits(0).says(" 0 skipped");
    }
}

#[test]
fn each_python_shape_and_way_to_hash_is_checked() {
    let shapes =
        ["Dice.static", "Dice.of_class", "Dice.roll", "games.dice.roll", "later", "keywords", "cached"];
    let hashes = ["one_shot", "by_class", "copied", "from_sha512", "from_new", "from_blank"];
    let mut targets = vec!["plain.py#roll".to_owned()];
    targets.extend(shapes.map(|name| format!("shapes.py#{name}")));
    targets.extend(hashes.map(|name| format!("libraries.py#{name}")));
    let targets: Vec<&str> = targets.iter().map(String::as_str).collect();
    assert_right_and_faulty("py", "python", &["rule.py"], &targets);
}

#[test]
fn each_form_of_a_kotlin_or_java_function_is_checked() {
    let names = [
        "roll",
        "DiceKt.rollUnsigned",
        "rollWithDefault",
        "rollExtension",
        "rollLater",
        "rollTyped",
        "DiceObject.roll",
        "DiceCompanion.roll",
        "DiceInstance.roll",
        "JavaDice.roll",
        "JavaDice.rollLater",
    ];
    let classes = dice_classes();
    let ran = run_all(&Project::new(), "jvm", names.iter().map(|name| format!("{classes}#casino.{name}")));
    assert_eq!(ran.exits(0).count("skipped"), 0, "{}", ran.text);
}

#[test]
fn faults_that_no_real_seed_reaches_fail_by_default_in_each_host() {
    let classes = dice_classes();
    for (host, place, names) in [
        ("--js", fixture("js/faulty.mjs"), ["zeroFallback", "dropsLastWindow"]),
        ("--py", fixture("python/faulty.py"), ["zero_fallback", "drops_last_window"]),
        ("--jvm", classes, ["casino.rollZeroFallback", "casino.rollDropsLastWindow"]),
    ] {
        for (name, cause) in names.into_iter().zip(["fallback-is-zero", "last-word-dropped"]) {
            let ran = Project::new().run(&["--op", ROLL, host, &format!("{place}#{name}")]);
            assert_eq!(ran.exits(1).causes(), [cause], "{}", ran.text);
        }
    }
}

#[test]
fn a_hash_that_cannot_be_forged_gives_skips_and_says_so() {
    // CPython's own C module lies under the hooks, and code in a string has no source file to rewrite.
    let code = "import _hashlib\nfrom rule import pick\nroll = eval(\"lambda s, c, n: \
        pick(_hashlib.hmac_digest(s.encode(), f'{c}-{n}'.encode(), 'sha512').hex())\")\n";
    let project = Project::new();
    project.write("own.py", code).write("rule.py", std::fs::read(fixture("python/rule.py")).unwrap());
    let ran = project.run(&["--op", ROLL, "--py", "own.py#roll"]);
    ran.exits(0).says("forged digests do not take").says("went unasked on");
    assert!(ran.count("skipped") > 0);
}

#[test]
fn any_jvm_type_serves_for_an_integer_or_a_list() {
    let classes = wild_classes();
    let checks = [
        ("dice-sha512/win", "win"),
        ("dice-sha512/payout", "payout"),
        ("dice-sha512/payout", "payoutLong"),
        ("dice-sha512/payout", "payoutInt"),
        ("betkyo/u64", "u64"),
        ("betkyo/h52", "h52"),
        ("betkyo/scale", "scale"),
        ("stake/floats", "uniforms"),
        ("stake/mines", "mines"),
        ("yeet/uints", "uints"),
        ("yeet/uints", "uintsOfArray"),
        ("yeet/read", "read"),
    ];
    let checks =
        checks.map(|(op, name)| format!("[[check]]\nop = '{op}'\njvm = '{classes}#wild.Plain.{name}'\n"));
    let project = Project::new();
    project.write("fairvec.toml", format!("format = 1\nrandom = 20\n{}", checks.concat()));
    project.run(&[]).exits(0).says("does not fit the parameter's type, int");
    let overflows = run("dice-sha512/payout", "--jvm", &format!("{classes}#wild.Plain.payoutOverflows"));
    assert_eq!(overflows.exits(1).causes(), ["overflow-at-int64"]);
}

/// Functions that look their arguments up in the vector files show that each op's inputs and result cross.
#[test]
fn each_op_needs_no_option_in_javascript_and_python() {
    let project = Project::new();
    project.fairvec(&["generate", "--random", "5", "--out", "vectors"]).exits(0);
    let ops = project.command("sh").args(["-c", "cd vectors && ls */*.json"]).output().unwrap().stdout;
    let ops = str::from_utf8(&ops).unwrap().lines().map(|it| it.trim_end_matches(".json"));
    let ops: Vec<&str> = ops.collect();
    assert!(ops.contains(&"duel/mines"));
    let (mut js, mut py) = (String::new(), String::new());
    let mut config = "format = 1\nrandom = 5\n".to_owned();
    for (nth, op) in ops.iter().enumerate() {
        let file = Value::from(format!("vectors/{op}.json"));
        js += &format!("export const op{nth} = table({file});\n");
        py += &format!("op{nth} = table({file})\n");
        config += &format!("[[check]]\nop = '{op}'\njs = 'all.mjs#op{nth}'\n");
        config += &format!("[[check]]\nop = '{op}'\npy = 'all.py#op{nth}'\n");
    }
    project.write("all.mjs", format!("import {{ table }} from {:?};\n{js}", fixture("js/table.mjs")));
    project.write("all.py", std::fs::read_to_string(fixture("python/table.py")).unwrap() + &py);
    let ran = project.write("fairvec.toml", config).run(&[]);
    assert_eq!(ran.exits(0).json["ops"].as_array().unwrap().len(), 2 * ops.len());
}

#[test]
fn a_missing_name_is_untested_and_lists_the_names_that_exist() {
    run(ROLL, "--js", &fixture("js/faulty.mjs#rol"))
        .exits(3)
        .says("no function \"rol\"")
        .says("zeroFallback");
    run(ROLL, "--py", &fixture("python/faulty.py")).exits(3).says("after a #").says("zero_fallback");
    run(ROLL, "--jvm", &format!("{}#wild.Plain.rol", wild_classes())).exits(3).says("wild.Plain.payout");
}

#[test]
fn a_missing_file_or_code_that_fails_to_load_is_untested() {
    let project = Project::new();
    project.write("bad.mjs", "import 'left-out';").write("bad.py", "def roll(:");
    for (host, target, cause) in [
        ("--js", "absent.js#roll", "absent.js does not exist"),
        ("--py", "absent.py#roll", "absent.py does not exist"),
        ("--jvm", "absent#Dice.roll", "nothing on the classpath absent exists"),
        ("--js", "bad.mjs#roll", "left-out"),
        ("--py", "bad.py#roll", "SyntaxError"),
    ] {
        project.run(&["--op", ROLL, host, target]).exits(3).says(cause);
    }
}

#[test]
fn a_missing_runtime_is_untested() {
    for (host, place, cause) in [
        ("--js", "js/module.mjs", "install Node.js"),
        ("--py", "python/plain.py", "install Python"),
        ("--jvm", "jvm", "install a JDK"),
    ] {
        let mut command = Command::new(FAIRVEC);
        command.env_clear().args(["run", "--op", ROLL, host, &format!("{}#roll", fixture(place))]);
        Ran::of(&mut command).exits(3).says(cause);
    }
}
