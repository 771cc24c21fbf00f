//! The npm packages, from their packed tarballs, and the archives of a release.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

use super::{catches_the_bug, with_verifiers};
use crate::support::{FAIRVEC, Project, Ran, repo};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LAUNCHER: &str = "node_modules/.bin/fairvec";

/// `npm` or `npx`, with no registry and an empty cache.
fn offline(project: &Project, program: &str) -> Command {
    let mut command = project.command(program);
    command.env("npm_config_offline", "true").env("npm_config_cache", project.path("cache"));
    command
}

/// Packs a binary, and gives the tarballs: the platform's, then fairvec's.
fn pack(project: &Project, binary: &str) -> Vec<String> {
    let packed = Ran::of(project.command("node").args([&repo("packaging/npm/pack.mjs"), "dist", binary]));
    packed.exits(0).text.lines().filter(|line| line.ends_with(".tgz")).map(str::to_owned).collect()
}

fn install(project: &Project, tarballs: &[String]) {
    project.write("package.json", "{}");
    Ran::of(offline(project, "npm").args(["install", "--save-dev", "--ignore-scripts"]).args(tarballs))
        .exits(0);
}

/// A project in which a shell script stands in for the binary.
fn with_script(script: &str) -> Project {
    let project = Project::new();
    project.write("script", format!("#!/bin/sh\n{script}\n"));
    install(&project, &pack(&project, "script"));
    project
}

/// Starts the launcher as a shell starts a job, and signals it or its whole group after its first line.
/// Gives its exit code and the rest of its output, which ends only when all that hold the pipe have ended.
fn signalled(project: &Project, signal: &str, group: bool) -> (Option<i32>, String) {
    let mut command = project.command(LAUNCHER);
    let mut job = command.process_group(0).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(job.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "ready");
    let target = format!("{}{}", if group { "-" } else { "" }, job.id());
    Ran::of(project.command("bash").args(["-c", r#"kill -s "$0" -- "$1""#, signal, &target])).exits(0);
    let rest = lines.collect::<Vec<_>>().join("\n");
    (job.wait().unwrap().code(), rest)
}

#[test]
fn npx_runs_the_binary_from_the_tarballs() {
    let project = with_verifiers();
    install(&project, &pack(&project, FAIRVEC));
    Ran::of(offline(&project, "npm").args(["ci", "--ignore-scripts"])).exits(0);
    catches_the_bug(|| {
        let mut npx = offline(&project, "npx");
        npx.arg("fairvec");
        npx
    });
    Ran::of(offline(&project, "npx").args(["fairvec", "--version"])).exits(0).says(VERSION);
    // The line protocol goes through the launcher's stdin and stdout.
    project.run(&["--op", "dice-sha512/roll", "--", LAUNCHER, "serve"]).exits(0);
}

/// Installs the tarballs with another package manager, whose registry is a socket that must get no visit.
fn assert_installs_with_no_registry(manager: &str) {
    let project = Project::new();
    project.write("script", "#!/bin/sh\necho packed here\n");
    let tarballs = pack(&project, "script");
    let registry = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", registry.local_addr().unwrap());
    let npmrc = format!(
        "registry={url}\nstore-dir=store\nfetch-retries=0\nfetch-timeout=2000\nupdate-notifier=false"
    );
    let yarnrc = format!(
        "npmRegistryServer: '{url}'\nunsafeHttpWhitelist: [127.0.0.1]\nhttpRetry: 0\nhttpTimeout: 2000\n\
         enableTelemetry: false\nglobalFolder: store"
    );
    project
        .write("package.json", "{}")
        .write("yarn.lock", "")
        .write(".npmrc", npmrc)
        .write(".yarnrc.yml", yarnrc);
    let run = |args: &[&str]| {
        let mut command = project.command(manager);
        command.env("npm_config_registry", &url).env("NPM_CONFIG_REGISTRY", &url);
        Ran::of(command.env("YARN_NPM_REGISTRY_SERVER", &url).args(args))
    };
    let [platform, launcher] =
        [0, 1].map(|nth| format!("./dist/{}", tarballs[nth].rsplit('/').next().unwrap()));
    run(&["add", "-D", &launcher, &platform]).exits(0);
    run(&["exec", "fairvec"]).exits(0).says("packed here");
    registry.set_nonblocking(true).unwrap();
    assert!(registry.accept().is_err(), "{manager} asked the registry");
}

#[test]
fn pnpm_takes_the_binary_from_the_tarball() {
    assert_installs_with_no_registry("pnpm");
}

#[test]
fn yarn_takes_the_binary_from_the_tarball() {
    assert_installs_with_no_registry("yarn");
}

#[test]
fn ctrl_c_leaves_no_verifier_running() {
    const VERIFIER: &str = "exec 3>pipe; sleep 300; echo survived >&3";
    let project = Project::new();
    install(&project, &pack(&project, FAIRVEC));
    // The pipe opens when the verifier has started, and ends when it is gone.
    Ran::of(project.command("mkfifo").arg("pipe")).exits(0);
    let mut command = offline(&project, "npx");
    command.args(["fairvec", "run", "--timeout", "600", "--", "sh", "-c", VERIFIER]);
    let job = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (path, (sender, opened)) = (project.path("pipe"), mpsc::channel());
    std::thread::spawn(move || sender.send(File::open(path).unwrap()));
    let pipe = opened.recv_timeout(Duration::from_secs(300)).expect("the verifier never started");
    Ran::of(project.command("bash").args(["-c", r#"kill -s INT -- "-$0""#, &job.id().to_string()])).exits(0);
    assert_eq!(std::io::read_to_string(pipe).unwrap(), "");
    let ended = job.wait_with_output().unwrap();
    assert!(!ended.status.success());
    let said = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).to_lowercase();
    assert!(said.contains("interrupted"), "{said}");
}

#[test]
fn the_launcher_passes_on_arguments_and_how_the_binary_ends() {
    let project = with_script(r#"printf '[%s]' "$@"; echo log >&2; [ "$1" = die ] && kill -TERM $$; exit 3"#);
    let ran = Ran::of(project.command(LAUNCHER).args(["a b", "", "$HOME", "--", "{nonce}", "é"]));
    assert_eq!(ran.exits(3).text, "[a b][][$HOME][--][{nonce}][é]log\n");
    assert_eq!(project.command(LAUNCHER).arg("die").output().unwrap().status.signal(), Some(15));
}

#[test]
fn a_signal_reaches_the_binary_whether_it_went_to_the_group_or_the_launcher() {
    let project =
        with_script("trap 'echo stopped; exit 9' INT TERM HUP; echo ready; while :; do sleep 0.1; done");
    for (signal, group) in [("INT", true), ("INT", false), ("TERM", false), ("HUP", false)] {
        let (code, rest) = signalled(&project, signal, group);
        assert_eq!((code, rest.lines().next()), (Some(9), Some("stopped")), "{signal}");
    }
}

#[test]
fn a_missing_platform_package_is_named_and_is_no_verdict() {
    let project = Project::new();
    project.write("binary", "");
    let tarballs = pack(&project, "binary");
    install(&project, &tarballs[1..]);
    let name = tarballs[0].rsplit('/').next().unwrap().replace(&format!("-{VERSION}.tgz"), "");
    Ran::of(&mut project.command(LAUNCHER)).exits(2).says(&format!("the package {name}, which holds"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_binary_that_needs_a_newer_glibc_says_so_and_is_no_verdict() {
    let project = with_script("exit 1\n\0GLIBC_2.9\0GLIBC_2.999\0GLIBC_PRIVATE\0");
    Ran::of(&mut project.command(LAUNCHER)).exits(2).says("needs glibc 2.999 or later");
}

#[test]
#[cfg(target_os = "linux")]
fn a_release_has_an_archive_and_a_tarball_for_each_platform() {
    let project = with_verifiers();
    // A workflow's artifacts are not executable.
    project.write("in/linux-x64/fairvec", std::fs::read(FAIRVEC).unwrap());
    project.write("in/win32-x64/fairvec.exe", "MZ");
    Ran::of(project.command(&repo("packaging/release.sh")).args(["in", "dist"])).exits(0);

    Ran::of(project.command("sha256sum").current_dir(project.path("dist")).args(["-c", "SHA256SUMS"]))
        .exits(0)
        .says(&format!("fairvec-win32-x64-{VERSION}.tgz: OK"));
    Ran::of(project.command("python3").args(["-m", "zipfile", "-l", "dist/fairvec-win32-x64.zip"]))
        .says("fairvec-win32-x64/fairvec.exe");
    for archive in ["dist/fairvec-linux-x64.tar.gz", &format!("dist/fairvec-{VERSION}.tgz")] {
        Ran::of(project.command("tar").args(["-xzf", archive])).exits(0);
    }
    catches_the_bug(|| project.command("fairvec-linux-x64/fairvec"));
    let manifest: Value = serde_json::from_str(&project.read("package/package.json")).unwrap();
    let platforms = serde_json::json!({ "fairvec-linux-x64": VERSION, "fairvec-win32-x64": VERSION });
    assert_eq!((&manifest["peerDependencies"], &manifest["scripts"]), (&platforms, &Value::Null));
}
