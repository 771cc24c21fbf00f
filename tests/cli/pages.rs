//! Verifiers that are web pages, in a real browser.

use std::process::Stdio;

use crate::support::{FAIRVEC, Project, Ran, fixture};

const DICE: [&str; 6] = ["--op", "stake/dice", "--random", "30", "--read", "output"];
const FORM: [&str; 10] = [
    "--fill=#a={server_seed}",
    "--fill=#b={client_seed}",
    "--fill=#c={nonce}",
    "--click",
    "button",
    "--unit",
    "0.01",
    "--timeout",
    "4",
    "--page",
];

/// The arguments that check the plain page with these habits, which its source lists.
fn plain_args(habits: &str) -> Vec<String> {
    let page = fixture(&format!("pages/plain.html?{habits}"));
    DICE.into_iter().chain(FORM).map(str::to_owned).chain([page]).collect()
}

fn plain(habits: &str) -> Ran {
    Project::new().run(&plain_args(habits).iter().map(String::as_str).collect::<Vec<_>>())
}

/// A project with a fixture bundled and minified, as a build leaves it.
fn built(source: &str) -> Project {
    let project = Project::new();
    let mut esbuild = project.command(&fixture("pages/node_modules/.bin/esbuild"));
    esbuild.arg(fixture(source)).args([
        "--bundle",
        "--minify",
        "--format=esm",
        "--outfile=dist/assets/main.js",
    ]);
    Ran::of(&mut esbuild).exits(0);
    let html = r#"<!doctype html><div id="app"></div><script type="module" src="/assets/main.js"></script>"#;
    project.write("dist/index.html", html);
    project
}

#[track_caller]
fn assert_forging_took(ran: &Ran) {
    let unasked = ran.json["unasked"].to_string();
    assert!(ran.count("passed") > 100 && !unasked.contains("forg"), "{}", ran.text);
}

#[test]
fn a_right_page_passes_on_all_that_its_fields_can_hold() {
    assert_forging_took(plain("").exits(0).says("#b has no room"));
}

#[test]
fn bugs_of_parsing_of_display_and_of_one_word_are_caught() {
    assert_eq!(plain("trims").exits(1).causes(), ["client-seed-trimmed"]);
    plain("one-decimal").exits(1);
    assert!(plain("top-word").exits(1).count("diverged") < 5);
}

#[test]
fn a_slow_page_gets_a_small_set_and_is_not_read_half_way() {
    plain("late").exits(0).says("each call is slow");
}

#[test]
fn the_last_rounds_result_is_not_taken_for_an_answer() {
    plain("silent").exits(1).says("the page shows no result");
}

#[test]
fn a_page_that_alerts_or_leaves_diverges() {
    plain("alerts").exits(1).says("Enter a client seed");
    plain("leaves").exits(1).says("tried to leave for http://elsewhere.localhost/");
}

#[test]
fn a_page_that_freezes_diverges() {
    assert!(plain("freezes").exits(1).says("the page froze").count("passed") > 0);
}

#[cfg(unix)]
#[test]
fn a_page_that_crashes_its_tab_diverges() {
    let project = Project::new();
    let browser =
        r#"${FAIRVEC_BROWSER:-$(command -v chromium || command -v google-chrome || echo microsoft-edge)}"#;
    project
        .write("small", format!("#!/bin/sh\nexec \"{browser}\" --js-flags=--max-old-space-size=32 \"$@\"\n"));
    Ran::of(project.command("chmod").args(["+x", "small"])).exits(0);
    let args = [plain_args("crashes"), vec!["--browser=./small".to_owned()]].concat();
    project.run(&args.iter().map(String::as_str).collect::<Vec<_>>()).exits(1).says("crashed its tab");
}

#[test]
fn a_page_that_cannot_be_used_is_untested() {
    plain("offline").exits(3).says("could not reach its server");
    let with = |from: &str, to: &str| {
        let args: Vec<String> = plain_args("").iter().map(|arg| arg.replace(from, to)).collect();
        Project::new().run(&args.iter().map(String::as_str).collect::<Vec<_>>())
    };
    with("#b=", "#typo=").exits(3).says("nothing on the page matches #typo");
    with("plain.html", "absent.html").exits(3).says("cannot read");
    with("--click", "--browser").exits(3).says("`button` was not found");
}

#[test]
fn a_script_from_another_host_is_mapped_and_a_form_may_load_its_result() {
    let map = format!("http://127.0.0.1:1/js-sha256/={}", fixture("pages/node_modules/js-sha256/build"));
    let (page, project) = (fixture("pages/get.html"), Project::new());
    let call = ["--op=stake/dice", "--page", &page, "--call", "dice(server_seed, client_seed, nonce)"];
    project.run(&call).exits(3).says("could not load http://127.0.0.1:1/js-sha256/sha256.js");
    assert_forging_took(project.run(&[&call[..], &["--map", &map]].concat()).exits(0));

    // Each round loads the page twice, so only one is asked.
    let generated = project.fairvec(&["generate", "--op=stake/dice", "--random=1", "--out=vectors"]);
    generated.exits(0);
    let file: serde_json::Value = serde_json::from_str(&project.read("vectors/stake/dice.json")).unwrap();
    let id = file["vectors"].as_array().unwrap().last().unwrap()["id"].as_str().unwrap();
    let fields = ["--fill=[name=server]={server_seed}", "--fill=[name=client]={client_seed}"];
    let rest = ["--fill=[name=nonce]={nonce}", "--click=button", "--read=output", "--map", &map];
    let ran = project.run(&[&["--vector", id, "--page", &page][..], &fields, &rest].concat());
    assert_eq!(ran.exits(0).count("passed"), 1);
}

#[test]
fn init_finds_each_game_of_a_react_page_and_keeps_the_one_that_fits_nothing() {
    let project = built("pages/react.js");
    let init = project.fairvec(&["init", "dist/index.html"]);
    init.exits(0).says("=dice) is stake/dice").says("=keno) is stake/keno");
    init.says("=slots) takes the seeds, and its answers fit no op");
    assert_forging_took(project.run(&["--op=stake/dice", "--random=30"]).exits(0));
}

#[test]
fn init_finds_the_fields_and_the_result_of_a_vue_page_with_no_button() {
    let project = built("pages/vue.js");
    project.fairvec(&["init", "dist/index.html"]).exits(0).says("is stake/dice");
    assert_forging_took(project.run(&["--random=30"]).exits(0));
}

#[cfg(target_os = "linux")]
#[test]
fn no_browser_or_profile_outlives_an_interrupted_run() {
    let project = Project::new();
    let temporary = project.write("tmp/keep", "").path("tmp");
    // Each process of the browser has its profile on its command line.
    let browsers = || {
        let lines = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|it| std::fs::read(it.path().join("cmdline")));
        lines.filter(|line| String::from_utf8_lossy(line).contains(temporary.to_str().unwrap())).count()
    };
    let mut command = project.command(FAIRVEC);
    command.arg("run").args(plain_args("freezes")).env("TMPDIR", &temporary).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    project.wait_until(|| browsers() > 4);
    project.interrupt(&child);
    assert!(!child.wait().unwrap().success());
    project.wait_until(|| browsers() == 0);
    assert_eq!(std::fs::read_dir(&temporary).unwrap().count(), 1);
}

#[test]
fn a_page_built_for_a_base_path_is_forged_where_it_prints_a_hash_object() {
    let script = "import { sha256 } from 'js-sha256';
        window.dice = (s, c, n) =>
            Math.floor((parseInt(`${sha256.hmac.update(s, `${c}:${n}:0`)}`.slice(0, 8), 16) / 2 ** 32) * 10001);";
    let project = Project::new();
    std::os::unix::fs::symlink(crate::support::repo("tests/node_modules"), project.path("node_modules"))
        .unwrap();
    project.write("src/main.js", script).write("dist/index.html", r#"<script src="/fair/main.js"></script>"#);
    let mut esbuild = project.command(&fixture("pages/node_modules/.bin/esbuild"));
    Ran::of(esbuild.args(["src/main.js", "--bundle", "--minify", "--outdir=dist"])).exits(0);
    let page = ["--page", "dist/index.html", "--call", "dice(server_seed, client_seed, nonce)"];
    assert_forging_took(project.run(&[&DICE[..4], &page].concat()).exits(0));
}
