//! Each way to install fairvec, tried outside the checkout, where it must catch a bug.
#![cfg(unix)]

mod action;
mod cargo;
mod examples;
mod npm;

use std::process::Command;

use crate::support::{Project, Ran};

/// The arguments of `fairvec run` for the verifier of [`with_verifiers`] that has a bug.
const WRONG: [&str; 4] = ["--op", "dice-sha512/roll", "--js", "wrong.cjs#roll"];
/// And for the one that has none.
const RIGHT: [&str; 4] = ["--op", "dice-sha512/roll", "--js", "right.cjs#roll"];

const ROLL: &str = r#"
const { createHmac } = require("node:crypto");
exports.roll = (serverSeed, clientSeed, nonce) => {
  const hex = createHmac("sha512", serverSeed).update(`${clientSeed}-${nonce}`).digest("hex");
  const word = hex.match(/.{5}/g).map((digits) => parseInt(digits, 16)).find((word) => word < 1e6);
  return word === undefined ? 9999 : word % 1e4;
};
"#;

/// A project with two verifiers, which disagree on about one round in a million.
fn with_verifiers() -> Project {
    let project = Project::new();
    project.write("right.cjs", ROLL).write("wrong.cjs", ROLL.replace("< 1e6", "<= 1e6"));
    project
}

/// Asserts that a way to start fairvec, in the folder of [`with_verifiers`], tells the two apart.
#[track_caller]
fn catches_the_bug(fairvec: impl Fn() -> Command) {
    Ran::of(fairvec().arg("run").args(RIGHT)).exits(0).says("conforms");
    Ran::of(fairvec().arg("run").args(WRONG)).exits(1).says("diverges");
}
