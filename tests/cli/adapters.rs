//! The adapters for Go, PHP and C#. The docs' own commands show that each conforms; here each must catch a bug.

use crate::support::{Project, Ran, repo};

/// A copy of an example whose verifier is wrong only when all 25 windows are rejected, which takes a forgery.
fn with_wrong_fallback(language: &str, verifier: &str) -> Project {
    let project = Project::new();
    Ran::of(project.command("cp").args(["-R", &repo(&format!("docs/examples/{language}/.")), "."])).exits(0);
    let source = project.read(verifier);
    assert_eq!(source.matches("return 9999").count(), 1);
    project.write(verifier, source.replace("return 9999", "return 0"));
    project
}

fn assert_caught(project: &Project, command: &[&str]) {
    let ran = project.run(&[&["--"], command].concat());
    assert_eq!(ran.exits(1).count("skipped"), 0, "{}", ran.text);
    assert_eq!(ran.causes().len(), 1, "{}", ran.text);
    assert!(ran.causes()[0].contains("fallback"), "{}", ran.text);
}

#[test]
fn the_go_adapter_forges() {
    let project = with_wrong_fallback("go", "fair.go");
    Ran::of(project.command("go").args(["build", "-o", "adapter", "adapter.go", "fair.go"])).exits(0);
    assert_caught(&project, &["./adapter"]);
}

#[test]
fn the_php_adapter_forges_and_owns_up_when_it_cannot() {
    let project = with_wrong_fallback("php", "fair.php");
    assert_caught(&project, &["php", "-d", "disable_functions=hash,hash_hmac", "adapter.php"]);
    let unforged = project.run(&["--", "php", "adapter.php"]);
    assert_eq!(unforged.json["verdict"], "passes", "{}", unforged.text);
}

#[test]
fn the_csharp_adapter_forges() {
    let project = with_wrong_fallback("csharp", "Fair.cs");
    Ran::of(project.command("dotnet").args(["build", "--output", "out"])).exits(0);
    assert_caught(&project, &["dotnet", "out/Adapter.dll"]);
}

#[test]
fn init_names_the_file_to_follow_for_a_language_with_no_host() {
    for (file, example) in [
        ("fair.go", "docs/examples/go/adapter.go"),
        ("fair.php", "docs/examples/php/adapter.php"),
        ("Fair.cs", "docs/examples/csharp/Adapter.cs"),
        ("fair.rs", "docs/rust.md"),
    ] {
        Project::new().write(file, "").fairvec(&["init", file]).exits(2).says(example);
        assert!(std::fs::exists(repo(example)).unwrap());
    }
}
