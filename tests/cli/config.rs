//! `fairvec.toml`.

use crate::support::{Project, fixture};

const CRASH: &str = r#"format = 1
random = 7

[[check]]
op = "stake/crash"
py = "games.py#crash"
set = { salt = "0000000000000000001b34dc6a1e86083f95500b096231436e9b25cbdd0075c4" }
unit = 0.01

[[check]]
op = ["dice-sha512/win"]
py = "games.py#wins"
"#;

fn project(dir: &str, config: &str) -> Project {
    let project = Project::new();
    project.write(&format!("{dir}/games.py"), std::fs::read(fixture("python/wild/games.py")).unwrap());
    project.write(&format!("{dir}/fairvec.toml"), config);
    project
}

#[test]
fn a_bare_run_checks_all_that_it_lists_and_op_narrows_it() {
    let project = project(".", CRASH);
    project.run(&[]).exits(0).says("on 2 ops");
    project.run(&["--op", "stake/*"]).exits(0).says("on 1 op)");
    project.run(&["--op", "duel/*"]).exits(3);
}

#[test]
fn the_command_line_wins_over_it() {
    let project = project(".", CRASH);
    let passed = |args| project.run(args).exits(0).count("passed");
    assert_eq!(passed(&["--random", "17"]), passed(&[]) + 2 * 10);
}

#[test]
fn its_paths_are_relative_to_it() {
    project("deep/er", CRASH).run(&["--config", "deep/er/fairvec.toml"]).exits(0);
}

#[test]
fn a_bom_and_crlf_do_no_harm() {
    project(".", &format!("\u{feff}{CRASH}").replace('\n', "\r\n")).run(&[]).exits(0);
}

#[test]
fn one_check_that_cannot_start_leaves_the_run_untested() {
    let config = format!("{CRASH}[[check]]\nop = 'stake/dice'\njs = 'absent.js#dice'\n");
    project(".", &config).run(&[]).exits(3).says("absent.js does not exist").says("stake/crash");
}

#[test]
fn a_mistake_is_shown_at_its_line() {
    for (right, wrong, line, cause) in [
        ("unit = 0.01", "units = 0.01", 8, "unit"),
        ("unit = 0.01", "unit = 0.5", 4, "power of ten"),
        ("random = 7", "random = -1", 2, "0"),
        ("random = 7", "timeout = 0", 2, "seconds"),
        ("format = 1", "format = 2", 1, "format"),
        ("py = \"games.py#crash\"", "command = \"python3 games.py\"", 6, "list of words"),
        ("salt =", "pepper =", 4, "no input \"pepper\""),
    ] {
        let ran = project(".", &CRASH.replace(right, wrong)).run(&[]);
        ran.exits(2).says(&format!("fairvec.toml:{line}:")).says(cause);
    }
}

#[test]
fn with_no_verifier_and_no_config_the_next_step_is_given() {
    Project::new().run(&[]).exits(2).says("fairvec init");
    project(".", "format = 1").run(&[]).exits(2).says("no [[check]]");
}
