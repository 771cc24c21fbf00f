//! Chains of games, by bustabit's second rule.

use super::{assert_all_match, found, hmac, replay, sha256};
use crate::support::Ran;

const SALT: &str = "0000abc";

/// The hash of each game, from game 0.
fn chain(len: usize) -> Vec<String> {
    let links =
        std::iter::successors(Some(sha256("secret")), |hash| Some(sha256(hex::decode(hash).unwrap())));
    let mut hashes = Vec::from_iter(links.take(len + 1));
    hashes.reverse();
    hashes
}

fn bust(hash: &str) -> String {
    let digest = hex::encode(hmac(SALT, &hex::decode(hash).unwrap()));
    let [high, low] =
        [&digest[..5], &digest[5..13]].map(|it| f64::from(u32::from_str_radix(it, 16).unwrap()));
    format!("{}x", (99.0 / (1.0 - (high * 2_f64.powi(32) + low) / 2_f64.powi(52))).floor().max(100.0) / 100.0)
}

fn walk(file: String, links: &[(usize, &str)]) -> Ran {
    let links = Vec::from_iter(links.iter().map(|(game, hash)| format!("--link={game}={hash}")));
    let args = ["--op", "bustabit-v2/crash", "--chain", "bustabit-v2/previous", "--set", "salt=0000abc"];
    replay(file, &Vec::from_iter(args.into_iter().chain(links.iter().map(String::as_str))))
}

fn with_hashes(hashes: &[String], games: impl Iterator<Item = usize>) -> String {
    games.fold("id,hash,bust\n".to_owned(), |file, it| {
        file + &format!("{it},{},{}\n", hashes[it], bust(&hashes[it]))
    })
}

#[test]
fn games_with_no_hashes_are_walked_back_from_a_later_link() {
    let hashes = chain(3000);
    let rows = String::from_iter((100..2500).rev().map(|game| format!("{game},{}\n", bust(&hashes[game]))));
    let file = format!("game,bust\n{rows}");
    assert_all_match(walk(file.clone(), &[(3000, &hashes[3000])]).says("No published end"), 2400);
    assert_all_match(&walk(file.clone(), &[(3000, &hashes[3000]), (0, &hashes[0])]), 2400);
    let ran = walk(file.clone(), &[(3000, &hashes[3000]), (0, &hashes[1])]);
    assert_eq!(found(ran.exits(1).says("game 0 (from --link)")), [("chain-broken", vec![])]);
    assert_eq!(walk(file.clone(), &[(2000, &hashes[2000])]).exits(0).count("skipped"), 499);
    walk(file.clone(), &[]).exits(2).says("--link");
    walk(file, &[(900_000_000_000, &hashes[0])]).exits(2).says("is the limit");
}

#[test]
fn the_first_broken_link_is_found_in_any_order() {
    let mut hashes = chain(2500);
    let shuffled = (1..=2500).map(|nth| nth * 7 % 2500 + 1);
    assert_all_match(&walk(with_hashes(&hashes, shuffled), &[(0, &hashes[0])]), 2500);
    hashes[1500] = sha256("stray");
    let ran = walk(with_hashes(&hashes, 1..=2500), &[(0, &hashes[0])]);
    assert_eq!((found(&ran), ran.count("diverged")), (vec![("chain-broken", vec![1500])], 1));
    hashes.splice(..=1500, chain(1500));
    let ran = walk(with_hashes(&hashes, (1..=2500).rev()), &[]);
    ran.exits(1).says("game 1501 (bet 1,000) does not lead to that of game 1500");
}

#[test]
fn a_link_may_be_the_hash_of_hex_or_any_op_of_a_scheme() {
    let scheme =
        "format = 1\nname = 'my'\n[ops.previous]\nderive = { hash = 'sha256', message = 'v2:{game_hash}' }";
    for (op, prefix) in [("bustabit-v2/previous-text", ""), ("my/previous", "v2:")] {
        let hashes =
            std::iter::successors(Some(sha256("secret")), |hash| Some(sha256(format!("{prefix}{hash}"))));
        let rows = String::from_iter(
            hashes.zip((1..=30).rev()).map(|(hash, game)| format!("{game},{}\n", bust(&hash))),
        );
        let (project, link) = (crate::support::Project::new(), format!("--link=30={}", sha256("secret")));
        project.write("my.toml", scheme).write("games.csv", format!("game,bust\n{rows}"));
        let args = [
            "games.csv",
            "--scheme=my.toml",
            "--op=bustabit-v2/crash",
            "--set=salt=0000abc",
            "--chain",
            op,
            &link,
        ];
        assert_all_match(&project.reported("replay", &args), 30);
    }
}
