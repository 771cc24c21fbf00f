//! Finding classes and methods, and listing those that exist.

use std::process::Command;

use fairvec_harness::Greeting;
use tempfile::TempDir;

use crate::host::{CLASSPATH, case, check_on, classes, launch, root, start};

fn greeting(names: &[&str]) -> Greeting {
    start(&launch(&CLASSPATH, names, root()).unwrap()).unwrap().greeting().clone()
}

#[test]
fn with_no_names_the_users_methods_are_listed_and_no_librarys() {
    let Greeting { ops, params, forged, .. } = greeting(&[]);
    assert!(forged);
    assert_eq!(params["casino.JavaDice.roll"], ["String", "String", "long"]);
    assert_eq!(params["casino.DiceCompanion.roll"], ["serverSeed", "clientSeed", "nonce"]);
    assert_eq!(params["casino.DiceKt.rollUnsigned"], ["serverSeed", "clientSeed", "nonce"]);
    assert!(ops.iter().all(|op| op.starts_with("casino.") || op.starts_with("types.")), "{ops:?}");
    assert!(!ops.iter().any(|op| op.contains(['$', '-']) || op.ends_with(".copy")), "{ops:?}");
}

#[test]
fn a_class_or_a_misspelt_method_lists_that_class() {
    let methods = ["casino.DiceObject.hidden", "casino.DiceObject.inModule", "casino.DiceObject.roll"];
    assert_eq!(greeting(&["casino.DiceObject"]).ops, methods);
    assert_eq!(greeting(&["casino.DiceObject.rol"]).ops, methods);
    assert_eq!(greeting(&["casino.DiceCompanion"]).ops, ["casino.DiceCompanion.roll"]);
}

#[test]
fn a_misspelt_class_lists_every_class() {
    let ops = greeting(&["casino.Dize.roll"]).ops;
    assert!(ops.contains(&"casino.DiceKt.roll".to_owned()) && !ops.contains(&"casino.Dize.roll".to_owned()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_that_the_locale_cannot_spell_is_named() {
    let dir = TempDir::with_prefix("é").unwrap();
    let mut launch = launch(".", &["casino.roll"], dir.path()).unwrap();
    launch.env.push(("LC_ALL".into(), "C".into()));
    let error = start(&launch).err().unwrap();
    assert!(error.0.contains("set LC_ALL"), "{error}");
}

#[test]
fn a_broken_neighbour_does_not_hide_a_top_level_function() {
    let dir = TempDir::new().unwrap();
    std::fs::create_dir(dir.path().join("casino")).unwrap();
    std::fs::write(dir.path().join("casino/Broken.class"), "not a class").unwrap();
    let roll = case("casino.roll", r#"["server","client",1]"#).gives("7111");
    check_on(&format!(".:{}", *CLASSPATH), dir.path(), &[roll]);
}

#[test]
fn a_wildcard_finds_jars_and_kotlinc_lends_its_standard_library() {
    let dir = TempDir::with_prefix("with space ").unwrap();
    std::fs::create_dir(dir.path().join("libs")).unwrap();
    let mut jar = Command::new("jar");
    jar.args(["cf", "libs/dice.jar", "-C"]).arg(classes()).arg(".").current_dir(&dir);
    assert!(jar.status().unwrap().success());
    let roll = case("casino.roll", r#"["server","client",1]"#).gives("7111");
    check_on("build/resources/main:libs/*", dir.path(), &[roll]);
}
