//! The GitHub Action, whose steps are run here as a runner would run them.

use std::process::Command;

use serde_json::Value;

use super::cargo::Builds;
use super::{RIGHT, WRONG, with_verifiers};
use crate::support::{FAIRVEC, Project, Ran, repo};

/// The one step of the action in the folder `action`, with these inputs.
fn step(project: &Project, action: &str, inputs: &[(&str, &str)]) -> Command {
    let text = std::fs::read_to_string(format!("{action}/action.yml")).unwrap();
    let file: Value = serde_norway::from_str(&text).unwrap();
    let [step] = &file["runs"]["steps"].as_array().unwrap()[..] else { panic!("one step is expected") };
    let evaluate = |expression: &Value| {
        let name = expression.as_str().unwrap().strip_prefix("${{ inputs.").unwrap().trim_end_matches(" }}");
        let default = file["inputs"][name]["default"].as_str().unwrap();
        inputs.iter().find(|input| input.0 == name).map_or(default, |input| input.1).to_owned()
    };
    let script = step["run"].as_str().unwrap();
    assert!(!script.contains("${{"), "an expression would put an input into the script");

    project.write("runner/summary", "earlier\n").write("runner/output", "");
    let mut command = project.command(step["shell"].as_str().unwrap());
    command.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]);
    command.current_dir(project.path(&evaluate(&step["working-directory"])));
    command.envs(step["env"].as_object().unwrap().iter().map(|(name, value)| (name, evaluate(value))));
    command.env("GITHUB_ACTION_PATH", action).env("RUNNER_TEMP", project.path("runner"));
    command.env("GITHUB_STEP_SUMMARY", project.path("runner/summary"));
    command.env("GITHUB_OUTPUT", project.path("runner/output"));
    command
}

fn with_binary(project: &Project, args: &str) -> Ran {
    Ran::of(&mut step(project, &repo(""), &[("binary", FAIRVEC), ("args", args)]))
}

/// Asserts the output `verdict`, and that the job summary has gained this text.
#[track_caller]
fn reported(project: &Project, verdict: &str, text: &str) {
    assert_eq!(project.read("runner/output"), format!("verdict={verdict}\n"));
    let summary = project.read("runner/summary");
    assert!(summary.starts_with("earlier\n") && summary.to_lowercase().contains(text), "{summary}");
}

#[test]
fn it_builds_fairvec_from_its_own_checkout() {
    let (builds, project) = (Builds::wait(), with_verifiers());
    Ran::of(project.command("git").args(["clone", &builds.snapshot(), "the action"])).exits(0);
    let action = project.path("the action").display().to_string();
    Ran::of(builds.apply(&mut step(&project, &action, &[("args", &WRONG.join(" "))]))).exits(1);
    reported(&project, "diverges", "dice-sha512/roll");
}

/// A small crate stands in for the source, and the project around it pins a toolchain that does not exist.
#[test]
fn the_toolchain_of_the_project_around_it_is_not_used() {
    let project = Project::new();
    for file in ["action.yml", "packaging/action.sh"] {
        project.write(&format!("checkout/action/{file}"), std::fs::read(repo(file)).unwrap());
    }
    project
        .write("checkout/rust-toolchain.toml", format!("[toolchain]\npath = {:?}", project.path("absent")))
        .write("checkout/action/Cargo.toml", "[package]\nname = 'fairvec'\nedition = '2024'")
        .write("checkout/action/src/main.rs", r#"fn main() { println!("built and started") }"#);
    let action = project.path("checkout/action").display().to_string();
    let mut step = step(&project, &action, &[("working-directory", "checkout")]);
    Ran::of(step.env_remove("RUSTUP_TOOLCHAIN").env_remove("CARGO_TARGET_DIR")).says("built and started");
}

#[test]
fn the_step_the_output_and_the_summary_show_one_verdict() {
    let project = with_verifiers();
    let cases = [(RIGHT.join("\n"), 0, "conforms"), (WRONG.join(" "), 1, "diverges")];
    for (args, code, verdict) in cases.into_iter().chain([("-- false".to_owned(), 3, "untested")]) {
        with_binary(&project, &args).exits(code);
        reported(&project, verdict, verdict);
    }
}

#[test]
fn with_no_arguments_it_reads_the_config_of_the_working_directory() {
    let project = Project::new();
    project.write("a game/wrong.cjs", with_verifiers().read("wrong.cjs"));
    let mut init = project.command(FAIRVEC);
    Ran::of(init.current_dir(project.path("a game")).arg("init").args(WRONG)).exits(0);
    let inputs = [("binary", FAIRVEC), ("working-directory", "a game")];
    Ran::of(&mut step(&project, &repo(""), &inputs)).exits(1);
    reported(&project, "diverges", "dice-sha512/roll");
}

#[test]
fn arguments_are_split_into_words_and_never_expanded() {
    let project = with_verifiers();
    let args = format!(r#"{} --seed "$(touch made) `touch made`; * $HOME" --json out.json"#, RIGHT.join(" "));
    with_binary(&project, &args).exits(0);
    assert!(project.read("out.json").contains(r#""$(touch made) `touch made`; * $HOME""#));
    assert!(!project.path("made").exists());
}

#[test]
fn a_verifier_s_text_is_logged_while_workflow_commands_are_off() {
    let ran = with_binary(&Project::new(), "-- sh -c 'echo ::warning::text >&2'");
    let (token, log) = ran.text.strip_prefix("::stop-commands::").unwrap().split_once('\n').unwrap();
    assert_eq!(token.len(), 32);
    assert!(log.contains("::warning::text") && log.ends_with(&format!("\n::{token}::\n")), "{log}");
}

#[test]
fn a_run_that_gives_no_report_fails_and_the_summary_says_so() {
    let project = Project::new();
    for args in ["--help", "--no-such-option", "--seed 'open"] {
        with_binary(&project, args).exits(2).says("::error title=fairvec::");
        reported(&project, "error", "no report");
    }
    Ran::of(&mut step(&project, &repo(""), &[("binary", "./missing")])).exits(2).says("./missing");
    reported(&project, "error", "no report");
}
