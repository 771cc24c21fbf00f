//! `replay`, on histories that these tests work out themselves from the published rules.

mod causes;
mod chains;
mod layouts;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{Project, Ran};

const DICE: &str = "stake/dice";

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn hmac(key: &str, message: &[u8]) -> [u8; 32] {
    Hmac::<Sha256>::new_from_slice(key.as_bytes())
        .unwrap()
        .chain_update(message)
        .finalize()
        .into_bytes()
        .into()
}

/// Stake's fraction for a bet.
fn fraction(server: &str, client: &str, nonce: u32) -> f64 {
    let digest = hmac(server, format!("{client}:{nonce}:0").as_bytes());
    f64::from(u32::from_be_bytes(digest[..4].try_into().unwrap())) / 2_f64.powi(32)
}

fn roll(server: &str, client: &str, nonce: u32) -> String {
    format!("{:.2}", (fraction(server, client, nonce) * 10001.0).floor() / 100.0)
}

#[derive(Clone)]
struct Bet {
    server: String,
    hash: String,
    client: String,
    nonce: u32,
    shown: String,
}

/// Dice bets, with a new seed pair after each 20.
fn bets(count: u32) -> Vec<Bet> {
    let bet = |nth: u32| {
        let (server, client, nonce) =
            (sha256(format!("seed {}", nth / 20)), format!("client{}", nth / 20), nth % 20 + 1);
        Bet { hash: sha256(&server), shown: roll(&server, &client, nonce), server, client, nonce }
    };
    (0..count).map(bet).collect()
}

fn lines(bets: &[Bet], line: impl Fn(&Bet) -> String) -> String {
    bets.iter().map(|bet| line(bet) + "\n").collect()
}

fn csv(bets: &[Bet]) -> String {
    let line = |it: &Bet| format!("{},{},{},{},{}", it.server, it.hash, it.client, it.nonce, it.shown);
    format!("server_seed,server_seed_hash,client_seed,nonce,result\n{}", lines(bets, line))
}

fn replay(file: impl AsRef<[u8]>, args: &[&str]) -> Ran {
    let op = if args.contains(&"--op") { &[][..] } else { &["--op", DICE] };
    Project::new().write("bets", file).reported("replay", &[&["bets"], op, args].concat())
}

/// The cause of each finding, with its bets.
fn found(ran: &Ran) -> Vec<(&str, Vec<u64>)> {
    let rows = |finding: &Value| serde_json::from_value(finding["rows"].clone()).unwrap();
    ran.causes().into_iter().zip(ran.json["findings"].as_array().unwrap().iter().map(rows)).collect()
}

#[track_caller]
fn assert_all_match(ran: &Ran, count: u64) {
    assert_eq!(
        (&ran.json["verdict"], &ran.json["counts"]["passed"]),
        (&"conforms".into(), &count.into()),
        "{}",
        ran.text
    );
}

#[test]
fn an_unrevealed_seed_is_unasked_and_all_unrevealed_is_untested() {
    let mut bets = bets(40);
    bets[20..].iter_mut().for_each(|bet| bet.server.clear());
    let ran = replay(csv(&bets), &[]);
    assert_eq!((&ran.json["verdict"], ran.count("passed"), ran.count("skipped")), (&"passes".into(), 20, 20));
    ran.says("not revealed");
    replay(csv(&bets[20..]), &[]).exits(3);
}

#[test]
fn a_broken_commitment_diverges_though_the_results_follow() {
    let mut bets = bets(40);
    bets[20..].iter_mut().for_each(|bet| bet.hash = sha256("another seed"));
    assert_eq!(found(replay(csv(&bets), &[]).exits(1)), [("commitment-broken", (21..=40).collect())]);
}

#[test]
fn repeated_nonces_and_gaps_are_reported() {
    let mut bets = bets(20);
    bets.drain(4..7);
    assert_all_match(
        replay(csv(&bets), &[]).says("1 gap in the nonces of a seed pair, with 3 left out (5 to 7)"),
        17,
    );
    bets.push(bets[0].clone());
    let ran = replay(csv(&bets), &[]);
    assert_eq!(ran.exits(0).says("passes with 1 repeated nonce").json["repeats"], serde_json::json!([18]));
}

/// Of the rounds of `server` and `client`, nonce 1195 rejects two windows, and nonces 1 to 3 none.
#[test]
fn the_edges_that_no_bet_reached_are_listed() {
    let unreached = |nonces: &[u64]| {
        let seeds = |nonce| fairvec::reference::Seeds::new("server", "client", nonce).unwrap();
        let rows = nonces
            .iter()
            .map(|&it| format!("server,client,{it},{}\n", fairvec::reference::dice_sha512::roll(seeds(it))));
        let file = format!("server_seed,client_seed,nonce,roll\n{}", String::from_iter(rows));
        let ran = replay(file, &["--op", "dice-sha512/roll"]);
        let all = ran.exits(0).json["unreached"].as_array().unwrap().iter().filter_map(Value::as_str);
        String::from_iter(
            all.filter(|line| line.starts_with("rejected-windows") || line.starts_with("nonces")),
        )
    };
    let (few, more) = (unreached(&[1, 2, 3]), unreached(&[1, 2, 3, 1195]));
    assert!(few.contains("2 rejected") && few.contains("nonces above 3"), "{few}");
    assert!(!more.contains("2 rejected") && more.contains("nonces above 1,195"), "{more}");
}

#[test]
fn bets_are_checked_against_a_verifier_with_or_without_an_op() {
    let code = "import { createHmac } from 'node:crypto';
        const f = (s, c, n) => createHmac('sha256', s).update(`${c}:${n}:0`).digest().readUInt32BE(0) / 2 ** 32;
        export const roll = (s, c, n) => Math.floor(f(s, c, n) * 10001) / 100;
        export const text = (s, c, n) => roll(s, c, n).toFixed(2);
        export const odd = (s, c, n) => { if (n === 7) throw new Error('no'); return n === 3 ? 1 : roll(s, c, n); };";
    let project = Project::new();
    project.write("fair.mjs", code).write("bets.csv", csv(&bets(20)));
    let replay = |args: &[&str]| project.reported("replay", &[&["bets.csv", "--js"], args].concat());
    assert_all_match(&replay(&["fair.mjs#roll"]), 20);
    assert_all_match(&replay(&["fair.mjs#text"]), 20);
    let ran = replay(&["fair.mjs#odd", "--op", DICE, "--unit", "0.01"]);
    assert_eq!(found(&ran), [("verifier-differs", vec![3]), ("verifier-fails", vec![7])]);
    replay(&["fair.mjs#missing"]).exits(3);
}

#[test]
fn text_from_a_file_stays_text_in_every_report() {
    let mut bets = bets(20);
    bets[0].client = "<script>\u{1b}[2J]]>`@all".to_owned();
    let project = Project::new();
    let reports = ["--html", "r.html", "--junit", "r.xml", "--markdown", "r.md"];
    let ran = project
        .write("b.csv", csv(&bets))
        .reported("replay", &[&["b.csv", "--op", DICE], &reports[..]].concat());
    assert!(!ran.exits(1).text.contains('\u{1b}') && !project.read("r.md").contains('\u{1b}'));
    assert!(
        project.read("r.html").contains("&lt;script&gt;") && !project.read("r.html").contains("<script>")
    );
    roxmltree::Document::parse(&project.read("r.xml")).unwrap();
    let schema = serde_json::from_slice(
        &std::fs::read(crate::support::repo("spec/schemas/report.schema.json")).unwrap(),
    );
    jsonschema::validate(&schema.unwrap(), &ran.json).unwrap();
    project
        .fairvec(&["replay", "b.csv", "--op", DICE, "--json", "b.csv"])
        .exits(2)
        .says("would be written over");
}
