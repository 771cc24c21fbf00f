//! Only a throw by the user's code is a refusal, and nothing that it does damages the protocol.

use std::fs;

use tempfile::TempDir;

use crate::host::{CLASSPATH, case, check, check_on, classes, launch, root, start};

#[test]
fn a_throw_is_a_refusal() {
    check(&[
        case("casino.rollTyped", r#"["","client",1]"#).ends("refusal", "the seed is empty"),
        case("casino.refuseLater", "[]").ends("refusal", "IllegalStateException: too late"),
        case("casino.JavaDice.rollLater", r#"["","client",1]"#).ends("refusal", "Empty key"),
        case("types.parse", r#"["x"]"#).ends("refusal", "NumberFormatException"),
        case("types.parse", r#"["12"]"#).gives("12"),
    ]);
}

#[test]
fn printing_reading_and_lingering_threads_do_no_harm() {
    check(&[(); 3].map(|()| case("types.Unruly.noisy", "[]").gives("-1")));
}

#[test]
fn running_out_of_stack_is_a_crash() {
    check(&[
        case("types.int", "[1]").gives("1"),
        case("types.Unruly.recurse", "[0]").ends("crash", "StackOverflowError at types.Unruly.recurse"),
        case("types.int", "[2]").gives("2"),
    ]);
}

#[test]
fn a_class_missing_from_the_classpath_is_a_skip_even_when_rethrown() {
    let dir = TempDir::new().unwrap();
    fs::create_dir(dir.path().join("types")).unwrap();
    fs::copy(classes().join("types/Unruly.class"), dir.path().join("types/Unruly.class")).unwrap();
    let names = ["types.Unruly.needsLibrary", "types.Unruly.wrapsLinkageError"];
    let cause = "types.Unruly$Library is not on the classpath";
    check_on(".", dir.path(), &names.map(|name| case(name, "[]").ends("skip", cause)));
}

#[test]
fn a_failing_initializer_stops_the_start() {
    let launch = launch(&CLASSPATH, &["types.Unruly.Unconfigured.edge"], root()).unwrap();
    let error = start(&launch).err().unwrap();
    assert!(error.0.contains("static initializer") && error.0.contains("no edge is set"), "{error}");
}

#[test]
fn kotlin_with_no_standard_library_stops_the_start() {
    let mut launch = launch(classes().to_str().unwrap(), &["casino.roll"], root()).unwrap();
    for arg in &mut launch.args {
        *arg = arg.to_str().unwrap().replace("kotlin-stdlib.jar", "absent.jar").into();
    }
    let error = start(&launch).err().unwrap();
    assert!(error.0.contains("add kotlin-stdlib.jar"), "{error}");
}

#[test]
fn a_classpath_that_is_not_one_gets_the_next_step() {
    let error = |classpath: &str, name| {
        launch(classpath, &[name], root()).and_then(|launch| start(&launch)).err().unwrap().0
    };
    let too_deep = classes().join("casino");
    for (message, next_step) in [
        (error("absent:absent/*", "casino.roll"), "build the project"),
        (error("tests/fixtures/jvm/Dice.kt", "casino.roll"), "compile it"),
        (error("Cargo.toml", "casino.roll"), "not a jar"),
        (error(too_deep.to_str().unwrap(), "JavaDice.roll"), "the directory that holds the top package"),
    ] {
        assert!(message.contains(next_step), "{message}");
    }
}
