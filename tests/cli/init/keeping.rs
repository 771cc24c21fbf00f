//! A function that may be a verifier stays in the config, and a mere helper or wrapper does not.

use super::{DICE_JS, DICE_PY, Project, STAKE_JS, STAKE_PY, checks, init, tried};
use crate::support::{Ran, fixture};

#[test]
fn helpers_and_wrappers_leave_a_right_project_green() {
    let code = "def message(server_seed, client_seed, nonce): return f'{client_seed}:{nonce}'
def roulette(s, c, n): return int(fraction(s, message(s, c, n)) * 37)
def verify(server_seed, client_seed, nonce, claimed): return dice(server_seed, client_seed, nonce) == claimed
def report(server_seed, client_seed, nonce): print(dice(server_seed, client_seed, nonce))
def commit(server_seed): return hashlib.sha256(server_seed.encode()).hexdigest()
def is_sealed(seed, seal): return hashlib.sha256(seed.encode()).hexdigest() == seal
";
    let (project, _) = tried("a.py", &[STAKE_PY, DICE_PY, code], &[]);
    assert_eq!(checks(&project), ["commit stake/commit", "dice stake/dice", "roulette stake/roulette"]);
    project.run(&["--random", "5"]).exits(0);
}

#[test]
fn a_wrapper_may_test_the_commitment_first() {
    let code = "export const seal = (seed) => createHash('sha256').update(seed).digest('hex');
export const isSealed = (seed, hashed) => seal(seed) === hashed;
export const audit = (serverSeed, hashedSeed, clientSeed, nonce, claimed) =>
  ({ ok: isSealed(serverSeed, hashedSeed) && dice(serverSeed, clientSeed, nonce) === claimed });";
    let (project, _) = tried("a.mjs", &[STAKE_JS, DICE_JS, code], &[]);
    assert_eq!(checks(&project), ["dice stake/dice", "seal stake/commit"]);
}

#[test]
fn a_wrong_game_is_kept_whatever_it_shares_with_a_right_one() {
    let code = "const game = (size) => (s, c, n) => Math.floor(fraction(s, `${c}:${n}`) * size);
export const madeRight = game(37), madeWrong = game(7);
export const fromDice = (s, c, n) => dice(s, c, n) % 37;
export const agrees = (s, c, n, claimed) => Math.floor(fraction(s, `${c}:${n}`) * 36) === claimed;
export const sealed = (s, c, n) => ({ seal: createHash('sha256').update(s).digest('hex'), slot: mac(s, c)[n] });";
    let (project, _) = tried("a.mjs", &[STAKE_JS, DICE_JS, code], &[]);
    let kept: Vec<_> = checks(&project).into_iter().filter(|line| line.ends_with('?')).collect();
    assert_eq!(kept, ["agrees ?", "fromDice ?", "madeWrong ?", "sealed ?"]);
    project.run(&["--random", "5"]).exits(3);
}

#[test]
fn a_hash_that_the_host_cannot_see_shows_in_the_results() {
    let code =
        "import zlib\ndef toss(a, b, c): return zlib.crc32(f'{a}{b}{c}'.encode()) * 2654435761 >> 20 & 1\n";
    assert_eq!(checks(&tried("a.py", &[STAKE_PY, DICE_PY, code], &[]).0), ["dice stake/dice", "toss ?"]);
}

#[test]
fn a_commitment_alone_does_not_make_a_project_green() {
    let commit =
        "import hashlib, random\ndef commit(seed): return hashlib.sha256(seed.encode()).hexdigest()\n";
    let (project, _) = tried("a.py", &[commit, "def play(*given): return random.randrange(37)"], &[]);
    assert_eq!(checks(&project), ["commit dice-sha512/commit", "play ?"]);

    let handler = "const crypto = require('node:crypto');
exports.commit = (seed) => crypto.createHash('sha256').update(seed).digest('hex');
process.on('message', (bet) => process.send(crypto.createHmac('sha256', bet.seed).update(bet.text).digest()[0]));";
    let (project, _) = tried("a.cjs", &[handler], &[]);
    assert_eq!(checks(&project)[0], "a.cjs ?");
    project.run(&["--random", "5"]).exits(3);
}

#[test]
fn each_game_of_a_function_that_plays_several_is_accounted_for() {
    let code = "def play(game, server_seed, client_seed, nonce):
    size = {'DICE': 10001, 'ROULETTE': 37, 'HILO': 13}[game]
    return int(fraction(server_seed, f'{client_seed}:{nonce}') * size)
";
    let (project, ran) = tried("a.py", &[STAKE_PY, code], &[]);
    assert_eq!(checks(&project), ["play ?", "play stake/dice", "play stake/roulette"]);
    ran.says("HILO");
}

#[test]
fn java_is_judged_by_the_same_evidence() {
    let project = Project::new();
    // As in Maven and Gradle, the names of the parameters are only in the debugging tables.
    let source = fixture("jvm/init/Mixed.java");
    Ran::of(project.command("javac").args(["-g", "--release", "11", "-d", "classes", &source])).exits(0);
    init(project.write("ledger.txt", "kept"), &["classes"]).exits(0).says("it uses `serverSeed` as");
    assert_eq!(
        checks(&project),
        ["dice stake/dice", "roulette ?", "wheel ?"].map(|it| format!("casino.Mixed.{it}"))
    );
    assert_eq!(project.read("ledger.txt"), "kept");
}
