//! The Rust API, as a user's crate calls it.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use fairvec::reference::{Seeds, dice_sha512, yeet};
use fairvec::{Error, Round, Value};
use hmac::{Hmac, KeyInit, Mac};

fn seeds<'a>(round: &Round<'a>) -> Seeds<'a> {
    Seeds::new(round.text("server_seed"), round.text("client_seed"), round.int("nonce").unsigned_abs())
        .unwrap()
}

fn word(server: &str, message: &str) -> u64 {
    let hmac = Hmac::<sha2::Sha256>::new_from_slice(server.as_bytes()).unwrap().chain_update(message);
    u32::from_be_bytes(hmac.finalize().into_bytes()[..4].try_into().unwrap()).into()
}

fn stake_roll(server: &str, client: &str, nonce: i64) -> u64 {
    (word(server, &format!("{client}:{nonce}:0")) * 10_001) >> 32
}

fn causes(result: Result<u64, Error>) -> Vec<Option<String>> {
    let Err(Error::Diverges(problems)) = result else { panic!("{result:?}") };
    problems.into_iter().map(|problem| problem.cause).collect()
}

#[test]
fn a_right_function_conforms_though_it_cannot_take_forged_digests() {
    fairvec::op("stake/dice")
        .check(|r| stake_roll(r.text("server_seed"), r.text("client_seed"), r.int("nonce")))
        .assert_conforms();
}

#[test]
#[should_panic(expected = "client-seed-trimmed")]
fn a_wrong_function_fails_with_its_diagnosis() {
    fairvec::op("stake/dice")
        .check(|r| stake_roll(r.text("server_seed"), r.text("client_seed").trim(), r.int("nonce")))
        .assert_conforms();
}

#[test]
fn lists_refusals_and_wide_integers_are_taken_as_rust_gives_them() {
    fairvec::op("yeet/draw").check(|r| yeet::draw(seeds(r), &r.ints("ranges"))).assert_conforms();
    let payout = |r: &Round<'_>| {
        dice_sha512::payout(r.text("amount").parse().ok()?, r.int("chance_units").try_into().ok()?).ok()
    };
    fairvec::op("dice-sha512/payout").check(payout).assert_conforms();
}

#[test]
fn a_panic_is_a_refusal_and_no_pass() {
    let ascii_only = |r: &Round<'_>| {
        assert!(r.text("client_seed").is_ascii());
        dice_sha512::roll(seeds(r))
    };
    assert_eq!(causes(fairvec::op("dice-sha512/roll").check(ascii_only).result()).len(), 1);
    let refuses_all = fairvec::op("dice-sha512/roll").check(|_| None::<u32>).result();
    assert_eq!(causes(refuses_all), [Some("always-throws".into())]);
}

#[test]
fn a_scheme_of_ones_own_and_a_fixed_input() {
    let scheme = "format = 1\nname = 'my'\n[ops.coin]\nfrom = 'stake/dice'\nmap = { exact = 'x % 2' }";
    let suite = fairvec::op("my/coin").scheme(scheme).set("client_seed", "fixed").random(50).seed("other");
    let passed =
        suite.check(|r| word(r.text("server_seed"), &format!("fixed:{}:0", r.int("nonce"))) % 2).result();
    assert!(passed.unwrap() > 50);
}

#[test]
fn mistakes_are_typed_errors() {
    let roll = fairvec::op("dice-sha512/roll");
    let round = |nonce: Value| {
        roll.answer([("server_seed", "server".into()), ("client_seed", "client".into()), ("nonce", nonce)])
    };
    assert_eq!(round(1.into()), Ok(7111.into()));
    for wrong in [round("1".into()), round((-1).into()), round(0.5.into()), roll.answer([])] {
        assert!(matches!(wrong, Err(Error::BadInput(_))), "{wrong:?}");
    }
    assert!(matches!(roll.check(|r| r.int("server_seed")).result(), Err(Error::BadInput(_))));
    assert!(matches!(roll.clone().set("salt", "a").check(|_| 0).result(), Err(Error::BadInput(_))));
    assert!(matches!(roll.scheme("format = 7").answer([]), Err(Error::BadScheme(_))));
    assert!(matches!(fairvec::op("stake/dise").check(|_| 0).result(), Err(Error::UnknownOp(_))));
    let short_seed = [("round_seed", "ab".into()), ("ranges", vec![6].into())];
    assert!(matches!(fairvec::op("yeet/uints").answer(short_seed), Err(Error::Refused(_))));
}

#[test]
fn without_the_command_line_no_clap_allocator_or_report_code_is_built() {
    let tree = [
        "tree",
        "--offline",
        "--package=fairvec",
        "--no-default-features",
        "--edges=normal",
        "--prefix=none",
    ];
    let tree = std::process::Command::new(env!("CARGO")).args(tree).output().unwrap();
    let crates: Vec<&str> =
        str::from_utf8(&tree.stdout).unwrap().lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.contains(&"sha2"), "{}", String::from_utf8_lossy(&tree.stderr));
    for unwanted in ["clap", "mimalloc", "maud", "quick-junit", "fairvec-harness"] {
        assert!(!crates.contains(&unwanted), "{unwanted}");
    }
}
