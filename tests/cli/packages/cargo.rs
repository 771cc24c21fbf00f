//! `cargo install`, from a git URL and from the packaged crates.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{catches_the_bug, with_verifiers};
use crate::support::{Project, Ran, repo};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A turn at the build folder that the install tests share, so that the dependencies are compiled once.
pub struct Builds {
    folder: PathBuf,
    _turn: File,
}

impl Builds {
    pub fn wait() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");
        let turn = File::create(folder.with_extension("lock")).unwrap();
        turn.lock().unwrap();
        Self { folder, _turn: turn }
    }

    /// Points cargo at the folder, without the optimisation that takes most of a build's time.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("CARGO_TARGET_DIR", &self.folder)
            .envs([("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"), ("CARGO_PROFILE_RELEASE_LTO", "off")])
    }

    fn cargo(&self, project: &Project, args: &[&str]) {
        Ran::of(self.apply(&mut project.command("cargo")).args(args)).exits(0);
    }

    /// The URL of a git repository that holds the working tree, uncommitted changes and all.
    pub fn snapshot(&self) -> String {
        let folder = self.folder.with_extension("git");
        let git = |args: &[&str]| {
            let mut git = Command::new("git");
            git.current_dir(repo("")).env("GIT_DIR", &folder).env("GIT_WORK_TREE", repo(""));
            Ran::of(git.env_remove("GIT_INDEX_FILE").env("GIT_CONFIG_GLOBAL", "/dev/null").args(args))
        };
        git(&["init"]).exits(0);
        git(&["add", "--all"]).exits(0);
        // With no new commit, cargo has nothing to build again.
        if git(&["diff", "--cached", "--quiet"]).code != Some(0) {
            git(&["-c", "user.name=fairvec", "-c", "user.email=", "commit", "--message=Snapshot"]).exits(0);
        }
        format!("file://{}", folder.display())
    }
}

#[test]
fn cargo_installs_it_from_a_git_url() {
    let (builds, project) = (Builds::wait(), with_verifiers());
    builds.cargo(&project, &["install", "--locked", "--root", ".", "--git", &builds.snapshot(), "fairvec"]);
    catches_the_bug(|| project.command("bin/fairvec"));
}

#[test]
fn cargo_installs_it_from_the_packaged_crates() {
    let (builds, project) = (Builds::wait(), with_verifiers());
    // The install below is the verification.
    let package = ["package", "--workspace", "--locked", "--allow-dirty", "--no-verify"];
    builds.cargo(&project, &[&package[..], &["--manifest-path", &repo("Cargo.toml")]].concat());
    let [main, harness] = ["fairvec", "fairvec-harness"].map(|name| format!("{name}-{VERSION}"));
    for name in [&main, &harness] {
        let packaged = builds.folder.join(format!("package/{name}.crate"));
        assert!(packaged.metadata().unwrap().len() < 10_000_000, "the registry's limit");
        Ran::of(project.command("tar").arg("-xzf").arg(packaged)).exits(0);
        assert!(project.read(&format!("{name}/LICENSE-MIT")).contains("Permission is hereby granted"));
        assert!(project.read(&format!("{name}/LICENSE-APACHE")).contains("Version 2.0, January 2004"));
    }

    let patch = format!("patch.crates-io.fairvec-harness.path='{harness}'");
    let manifest = format!("{main}/Cargo.toml");
    builds.cargo(&project, &["update", "--workspace", "--manifest-path", &manifest, "--config", &patch]);
    builds.cargo(&project, &["install", "--locked", "--root", ".", "--path", &main, "--config", &patch]);
    catches_the_bug(|| project.command("bin/fairvec"));
}
