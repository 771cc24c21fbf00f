//! Why a bet misses.

use super::{Bet, DICE, bets, csv, found, fraction, replay, roll};
use crate::support::Project;

/// The findings for 60 bets, of which those at `rows` are changed.
fn causes(rows: &[u64], change: impl Fn(&mut Bet)) -> Vec<(String, Vec<u64>)> {
    let mut bets = bets(60);
    (1..).zip(&mut bets).filter(|(row, _)| rows.contains(row)).for_each(|(_, bet)| change(bet));
    let ran = replay(csv(&bets), &[]);
    assert!(!ran.exits(1).text.contains("cheat"));
    found(&ran).into_iter().map(|(cause, rows)| (cause.to_owned(), rows)).collect()
}

#[test]
fn a_slip_in_the_history_is_named_with_its_bets() {
    let first = bets(1).remove(0);
    type Slip<'a> = &'a dyn Fn(&mut Bet);
    let slips: [(&str, &[u64], Slip<'_>); 5] = [
        ("next-nonce", &[7], &|it| it.shown = roll(&it.server, &it.client, it.nonce + 1)),
        ("previous-nonce", &[7, 30], &|it| it.shown = roll(&it.server, &it.client, it.nonce - 1)),
        ("hash-for-seed", &[21, 22], &|it| it.server.clone_from(&it.hash)),
        ("other-seed-pair", &[41, 42], &|it| it.shown = roll(&first.server, &first.client, it.nonce)),
        ("?", &[33], &|it| it.shown = "12.34".to_owned()),
    ];
    for (cause, rows, slip) in slips {
        assert_eq!(causes(rows, slip), [(cause.to_owned(), rows.to_vec())]);
    }
}

#[test]
fn a_shown_rounding_is_named_and_can_be_allowed() {
    let mut bets = bets(40);
    bets.iter_mut().for_each(|bet| bet.shown.truncate(bet.shown.len() - 1));
    assert_eq!(replay(csv(&bets), &[]).exits(1).causes(), ["shown-rounded"]);
    assert_eq!(replay(csv(&bets), &["--rounded"]).json["verdict"], "passes");
    bets[4].shown = "0.1".to_owned();
    assert_eq!(found(&replay(csv(&bets), &["--rounded"])), [("?", vec![5])]);
}

#[test]
fn a_fault_is_named_only_where_no_bet_refutes_it() {
    let rounded = |it: &mut Bet| {
        it.shown = format!("{:.2}", (fraction(&it.server, &it.client, it.nonce) * 10001.0).round() / 100.0)
    };
    assert_eq!(causes(&Vec::from_iter(1..=60), rounded)[0].0, "rounded-to-nearest");
    let one_higher = |it: &mut Bet| it.shown = format!("{:.2}", it.shown.parse::<f64>().unwrap() + 0.01);
    assert_eq!(causes(&[30], one_higher), [("?".to_owned(), vec![30])]);
}

#[test]
fn a_rule_that_changes_is_told_from_one_wrong_seed() {
    let from_31 = Vec::from_iter(31..=60);
    let unknown = |it: &mut Bet| it.shown = roll(&it.server, &format!("v2 {}", it.client), it.nonce);
    assert_eq!(causes(&from_31, unknown), [("rule-changed".to_owned(), from_31)]);
    assert_eq!(causes(&Vec::from_iter(41..=60), unknown)[0].0, "?");
}

/// A roulette bet would fit one of the guesses by chance about as often as not.
#[test]
fn chance_names_no_cause() {
    let mut bets = bets(200);
    for (nth, bet) in bets.iter_mut().enumerate() {
        let client = if nth % 5 == 2 { "stray" } else { &bet.client };
        bet.shown = (fraction(&bet.server, client, bet.nonce) * 37.0).floor().to_string();
    }
    assert_eq!(replay(csv(&bets), &["--op", "stake/roulette"]).causes(), ["?"]);
}

#[test]
fn more_misses_than_are_kept_are_all_listed() {
    let mut bets = bets(6000);
    bets[1000..].iter_mut().for_each(|it| it.shown = roll(&it.server, &it.client, it.nonce + 1));
    let ran = replay(csv(&bets), &[]);
    let [(cause, rows)] = &found(&ran)[..] else { panic!("{}", ran.text) };
    let misses = (1..).zip(&bets).filter(|(_, it)| it.shown != roll(&it.server, &it.client, it.nonce));
    assert_eq!((*cause, rows), ("next-nonce", &misses.map(|(row, _)| row).collect()));
}

#[test]
fn explain_and_a_schemes_own_round_get_the_same_causes() {
    let project = Project::new();
    let explain = |saw: &str| project.fairvec(&["explain", DICE, "server", "client", "7", "--saw", saw]);
    explain(&roll("server", "client", 7)).exits(0).says("is the rule's");
    explain(&roll("server", "client", 8)).exits(1).says("next-nonce");
    explain("12.34").exits(1).says("No known cause");
    let next = roll("server", "client", 8).replace('.', "").parse::<u32>().unwrap();
    let round = format!("{{ server_seed = 'server', client_seed = 'client', nonce = 7, expected = {next} }}");
    project.write(
        "my.toml",
        format!("format = 1\nname = 'my'\n[ops.dice]\nfrom = '{DICE}'\nrounds = [{round}]"),
    );
    project.fairvec(&["list", "--scheme", "my.toml"]).exits(2).says("next-nonce");
}
