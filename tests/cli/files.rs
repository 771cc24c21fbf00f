//! No file is lost, no failed write goes unnoticed, and nothing temporary is open to others or left behind.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use crate::support::{FAIRVEC, Project, Ran, compiled, fixture};

const COMMIT: &str = "import { createHash } from 'node:crypto';
export const commit = (seed) => createHash('sha256').update(seed).digest('hex');\n";
const RUN: [&str; 5] = ["run", "--op", "stake/commit", "--js", "main.mjs#commit"];

fn project() -> Project {
    let project = Project::new();
    project.write("main.mjs", "export { commit } from './commit.mjs';\n").write("commit.mjs", COMMIT);
    project
}

fn run(project: &Project, more: &[&str]) -> Ran {
    project.fairvec(&[&RUN, more].concat())
}

fn shell(project: &Project, script: &str) -> Ran {
    Ran::of(project.command("bash").args(["-o", "pipefail", "-c", script, FAIRVEC]))
}

#[test]
fn a_report_never_replaces_an_input_under_any_name() {
    let project = project();
    symlink("main.mjs", project.path("soft")).unwrap();
    symlink(".", project.path("here")).unwrap();
    fs::hard_link(project.path("main.mjs"), project.path("hard")).unwrap();
    for name in ["main.mjs", "./main.mjs", "soft", "hard", "here/main.mjs", "unmade/../main.mjs"] {
        run(&project, &["--html", name]).exits(2).says("is an input");
    }
    run(&project, &["--baseline", "new.json", "--update-baseline", "--json", "here/new.json"]).exits(2);
    run(&project, &["--json", "out", "--junit", "here/out"]).exits(2).says("written twice");
    project.write("empty", "");
    project.fairvec(&["run", "--json", "empty", "--", "sh", "-c", "verify <empty"]).exits(2);

    project.write("table.json", "{\"verdict\": [1, 2]}");
    for unlisted in ["commit.mjs", "unmade/../commit.mjs", "table.json"] {
        run(&project, &["--json", unlisted]).exits(2).says("is not a report");
    }
    assert_eq!(project.read("commit.mjs"), COMMIT);
}

#[test]
fn generate_and_mine_spare_their_inputs() {
    let (project, scheme) = (Project::new(), fs::read_to_string(fixture("parts.toml")).unwrap());
    project.write("parts/tail.json", &scheme);
    let options = ["--scheme", "parts/tail.json", "--op", "parts/tail", "--out"];
    project.fairvec(&[&["generate"], &options[..], &["."]].concat()).exits(2).says("is an input");
    project.fairvec(&[&["mine"], &options[..], &["parts/tail.json"]].concat()).exits(2);
    assert_eq!(project.read("parts/tail.json"), scheme);
}

#[test]
fn a_report_replaces_a_report_or_an_empty_file_and_adds_to_a_log() {
    let project = project();
    let reports = ["json", "junit", "markdown", "html", "badge"].map(|kind| format!("--{kind}={kind}"));
    let reports = reports.each_ref().map(String::as_str);
    project.write("json", "");
    run(&project, &reports).exits(0);
    run(&project, &[&reports[..], &["--require", "stake/dice"]].concat()).exits(3);
    run(&project, &reports).exits(0);
    run(&project, &["--json", "/dev/null", "--junit", "/dev/null"]).exits(0);

    project.write("log", "earlier\n").write("summary", "earlier\n");
    let options = "--json /dev/stdout --markdown summary >>log";
    shell(&project, &format!("GITHUB_STEP_SUMMARY=summary $0 {} {options}", RUN.join(" "))).exits(0);
    for (name, added) in [("log", "\"verdict\""), ("summary", "| Op |")] {
        let text = project.read(name);
        assert!(text.starts_with("earlier\n") && text.contains(added), "{text}");
    }
}

#[test]
fn a_failed_write_is_an_error_but_a_reader_that_has_gone_is_not() {
    let (project, run) = (project(), RUN.join(" "));
    let generate = "generate --op stake/commit --out vectors";
    for command in [
        "list",
        "--help",
        "--version",
        "completions bash",
        "mine --dry-run --op stake/commit",
        generate,
        &run,
    ] {
        shell(&project, &format!("$0 {command} >/dev/full")).exits(2).says("cannot write to stdout");
        shell(&project, &format!("$0 {command} >/dev/full 2>&1")).exits(2);
        shell(&project, &format!("exec 3> >(true); wait $!; $0 {command} >&3")).exits(0);
    }
    shell(&project, &format!("$0 {run} --json /dev/full")).exits(2).says("cannot write /dev/full");
}

#[test]
fn temporary_folders_and_the_cache_are_private() {
    let project = project();
    let modes = "import { readdirSync, statSync, writeFileSync } from 'node:fs';
        const modes = readdirSync('tmp').map((name) => (statSync(`tmp/${name}`).mode & 0o777).toString(8));
        writeFileSync('modes', modes.join());";
    project.write("commit.mjs", format!("{COMMIT}{modes}"));
    shell(&project, &format!("umask 0; mkdir tmp; TMPDIR=$PWD/tmp $0 {}", RUN.join(" "))).exits(0);
    assert_eq!(project.read("modes"), "700");

    let method = format!("{}#Cashier.pay", compiled(&[fixture("stateful/Cashier.java")]));
    let run = format!("$0 run --op dice-sha512/payout --jvm '{method}'");
    shell(&project, &format!("umask 0; mkdir fairvec; XDG_CACHE_HOME=$PWD {run}")).exits(1);
    assert_eq!(project.path("fairvec").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn one_signal_ends_a_run_that_is_stuck_and_leaves_nothing_behind() {
    for signal in ["INT", "TERM", "HUP"] {
        let project = project();
        let hang =
            "import { writeFileSync } from 'node:fs'; writeFileSync('pid', `${process.pid}`); for (;;);";
        project.write("commit.mjs", format!("{COMMIT}{hang}"));
        // Opening a named pipe that nobody reads blocks for ever.
        shell(&project, "mkdir tmp; mkfifo pipe").exits(0);
        let mut command = project.command(FAIRVEC);
        command.args(RUN).args(["--json", "pipe"]).env("TMPDIR", project.path("tmp")).stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        project.wait_until(|| fs::read(project.path("pid")).is_ok_and(|pid| !pid.is_empty()));
        shell(&project, &format!("kill -{signal} {}", child.id())).exits(0);
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
        assert!(!fs::exists(format!("/proc/{}", project.read("pid"))).unwrap());
        assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 0);
    }
}
