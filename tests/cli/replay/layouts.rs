//! Histories as they are really written.

use serde_json::{Value, json};

use super::{Bet, DICE, assert_all_match, bets, csv, found, lines, replay, sha256};
use crate::support::Project;

#[test]
fn a_spreadsheets_export_reads_like_a_clean_file() {
    let bets = bets(40);
    let european =
        |it: &Bet| format!("{};{};{};{};x", it.server, it.client, it.nonce, it.shown.replace('.', ","));
    let european = format!(
        "\u{feff}My bets;;;;\r\n\r\nServer Seed (unhashed);Client-Seed;NONCE;Roll (%);Note\r\n{}Total;;420;1999,5;\r\n",
        lines(&bets, european)
    );
    let padded =
        lines(&bets, |it| format!("{} \t {} \t {} \t {}x \t 2.00", it.server, it.client, it.nonce, it.shown));
    let padded = format!("serverSeed \t clientSeed \t nonce \t outcome \t multiplier\n{padded}");
    let utf16 = [0xfeff].into_iter().chain(csv(&bets).encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let whole_units = csv(&bets).replace('.', "");
    for file in [
        european.into_bytes(),
        padded.into_bytes(),
        utf16,
        whole_units.into_bytes(),
        (csv(&bets[..9]) + &csv(&bets[9..])).into_bytes(),
    ] {
        assert_all_match(&replay(file, &[]), 40);
    }
}

#[test]
fn json_is_read_nested_in_lines_and_with_its_seeds_apart() {
    let bets = bets(40);
    let nested = |it: &Bet| {
        json!({"bet": {"nonce": it.nonce, "state": {"result": it.shown.parse::<f64>().unwrap()},
            "serverSeed": {"seed": it.server, "seedHash": it.hash}, "clientSeed": {"seed": it.client}}})
    };
    let bare = |it: &Bet| json!({"serverSeedHashed": it.hash, "clientSeed": it.client, "nonce": it.nonce, "roll": it.shown});
    let under = |of_pair: &[Bet]| {
        let own = Value::from_iter(of_pair.iter().map(|it| json!({"nonce": it.nonce, "roll": it.shown})));
        json!({"bets": own, "server_seed": of_pair[0].server, "client_seed": of_pair[0].client})
    };
    // Each record of a rotation has the old seed beside the new seed's hash.
    let rotations = json!([
        {"serverSeed": bets[0].server, "serverSeedHashed": bets[20].hash},
        {"serverSeed": bets[20].server, "serverSeedHashed": sha256("the seed in use")},
    ]);
    let files = [
        json!({"data": {"list": Value::from_iter(bets.iter().map(nested))}}).to_string(),
        lines(&bets, |it| nested(it).to_string()),
        Value::from_iter(bets.chunks(20).map(under)).to_string(),
        json!({"bets": Value::from_iter(bets.iter().map(bare)), "seeds": rotations}).to_string(),
    ];
    files.iter().for_each(|file| assert_all_match(&replay(file, &[]), 40));
    assert_all_match(&replay(under(&bets[..20]).to_string(), &[]), 20);

    let project = Project::new();
    project.write("bets.jsonl", lines(&bets, |it| bare(it).to_string()));
    let with_seeds = |seeds: String| {
        project.write("seeds.csv", format!("server seed,hash\n{seeds}"));
        project.reported("replay", &["bets.jsonl", "seeds.csv", "--op", DICE])
    };
    let rotated = with_seeds(format!("{},{}", bets[0].server, bets[20].hash));
    assert_eq!((rotated.exits(0).count("passed"), rotated.count("skipped")), (20, 20));
    let false_seed =
        with_seeds(format!("{},{}\n{},{}", bets[0].server, bets[0].hash, sha256("false"), bets[20].hash));
    assert_eq!(found(&false_seed), [("commitment-broken", (21..=40).collect())]);
}

#[test]
fn options_or_the_config_name_what_cannot_be_found() {
    let bets = bets(20);
    let rows = lines(&bets, |it| format!("{},\"[{},99]\",{}", it.shown, it.nonce + 1, it.server));
    replay(&rows, &[]).exits(2).says("--column result=COLUMN");
    let columns = ["--column=result=1", "--column=nonce=2.0-1", "--column=server_seed=3"];
    replay(&rows, &columns).exits(2).says("--set client_seed=VALUE");
    assert_all_match(&replay(&rows, &[&columns[..], &["--set=client_seed=client0"]].concat()), 20);
    replay(csv(&bets), &["--column", "result=reslt"]).exits(2).says("did you mean `result`");

    let project = Project::new();
    project.write("fairvec.toml", "format = 1\n[history]\ncolumn = { result = 'Wurf', nonce = 'Nr.' }");
    for file in [csv(&bets).replace("nonce,result", "Nr.,Wurf"), csv(&bets)] {
        assert_all_match(&project.write("b.csv", file).reported("replay", &["b.csv", "--op", DICE]), 20);
    }
}

#[test]
fn two_readings_are_never_chosen_between() {
    let bets = bets(20);
    let file = |heading: &str, cell: &dyn Fn(&Bet) -> String| {
        let row = |it: &Bet| format!("{},{},{},{},{}", it.server, it.client, it.nonce, it.shown, cell(it));
        format!("server_seed,client_seed,nonce,roll,{heading}\n{}", lines(&bets, row))
    };
    replay(file("result", &|_| "50.00".into()), &[]).exits(2).says(r#""roll" or "result""#);
    replay(file("Server Seed", &|it| it.hash.clone()), &[]).exits(2).says("differ");
    assert_all_match(&replay(file("result", &|_| "win".into()), &[]), 20);

    let mixed =
        |name: &'static str| file("game", &move |it| if it.nonce > 5 { name } else { "plinko" }.into());
    assert_eq!(replay(mixed("Dice"), &[]).exits(0).count("skipped"), 5);
    replay(mixed("roller"), &[]).exits(2).says("--where");
    assert_eq!(replay(mixed("roller"), &["--where", "game=roller"]).exits(0).count("passed"), 15);
}

#[test]
fn a_file_that_cannot_be_read_gets_its_cause() {
    let bets = bets(5);
    let with = |change: fn(&mut Bet)| {
        let mut bets = bets.clone();
        change(&mut bets[2]);
        csv(&bets)
    };
    let files = [
        (String::new(), "it is empty"),
        ("PK\u{3}\u{4}\0\0".to_owned(), "save it as CSV"),
        ("[{\"nonce\": 1,]".to_owned(), "line 1 column"),
        (csv(&[]), "no bets"),
        (with(|it| it.shown = "7l.11".into()), "bet 3"),
        (with(|it| it.shown = "71,11".into()), "line 4 has 6 cells"),
        (with(|it| it.client = "1.23457E+19".into()), "a spreadsheet has rounded `client_seed`"),
    ];
    files.iter().for_each(|(file, cause)| _ = replay(file, &[]).exits(2).says(cause));
    let project = Project::new();
    project
        .write("fenced.json", "```json\n[]\n```")
        .fairvec(&["replay", "fenced.json", "--op", DICE])
        .exits(2)
        .says("JSON starts");
    std::fs::File::create(project.path("huge.csv")).unwrap().set_len(17 << 30).unwrap();
    project.fairvec(&["replay", "huge.csv", "--op", DICE]).exits(2).says("16 GiB");
}

/// What is under test is the reading, so the results are the engine's. The cards' numbers are those of the spec.
#[test]
fn lists_records_and_a_casinos_own_words_are_read() {
    let answer = |op: &str, more: Vec<(&'static str, fairvec::Value)>| {
        let seeds = [("server_seed", "server".into()), ("client_seed", "client".into()), ("nonce", 1.into())];
        serde_json::to_value(fairvec::op(op).answer(seeds.into_iter().chain(more)).unwrap()).unwrap()
    };
    let file = |headings: &str, cells: String| {
        format!("server_seed;client_seed;nonce;{headings}\nserver;client;1;{cells}")
    };
    let id = |card: &Value| {
        let (rank, suit) = card.as_str().unwrap().split_at(card.as_str().unwrap().len() - 1);
        let rank = "A 2 3 4 5 6 7 8 9 10 J Q K".split(' ').position(|it| it == rank).unwrap() + 1;
        (16 * (10 + "SHCD".find(suit).unwrap()) + rank).to_string()
    };
    let cards =
        Vec::from_iter(answer("bcgame/video-poker", vec![]).as_array().unwrap().iter().map(id)).join(", ");
    assert_all_match(&replay(file("result", cards), &["--op", "bcgame/video-poker"]), 1);

    let drop = answer("bcgame/plinko", vec![("rows", 12.into())]);
    let path =
        String::from_iter(drop["path"].as_array().unwrap().iter().map(|it| if *it == 0 { 'L' } else { 'R' }));
    let args = ["--op", "bcgame/plinko", "--rename=L=0", "--rename=R=1"];
    assert_all_match(&replay(file("rows;path;slot", format!("12;{path};{}", drop["slot"])), &args), 1);
    replay(file("rows;path", format!("12;{path}")), &args)
        .exits(0)
        .says("passes with a part unasked")
        .says("`slot`");

    let mut board: Vec<u8> = serde_json::from_value(answer("stake/keno", vec![])).unwrap();
    board.sort_unstable();
    replay(file("result", format!("{board:?}")), &["--op", "stake/keno"])
        .exits(0)
        .says("the order of the items");
}

#[test]
fn a_history_of_several_games_gets_one_verdict() {
    let row = |it: &Bet| {
        let fraction = super::fraction(&it.server, &it.client, it.nonce);
        let game = match it.nonce % 4 {
            0 => format!("Dice,,{}", it.shown),
            1 => format!("Wheel,risk=low;segments=30,{}", (fraction * 30.0).floor()),
            2 => format!("Colours,,{}", if fraction < 0.5 { "red" } else { "black" }),
            _ => "Poker,,folded".to_owned(),
        };
        format!("{},{},{},{game}", it.server, it.client, it.nonce)
    };
    let scheme =
        "format = 1\nname = 'my'\n[ops.colours]\nfrom = 'stake/dice'\nmap.double = 'floor(x / 2^32 * 38)'
        result = \"{pocket: drawn, colour: if drawn < 19 then 'red' else 'black'}\"";
    let project = Project::new();
    project.write(
        "b.csv",
        format!("Server Seed,Client Seed,Nonce,Game,Settings,Result\n{}", lines(&bets(40), row)),
    );
    let ran = project
        .write("my.toml", scheme)
        .reported("replay", &["b.csv", "--scheme=my.toml", "--op=stake", "--op=my"]);
    assert_eq!((ran.exits(0).count("passed"), ran.count("skipped")), (30, 10), "{}", ran.text);
    // Only the bets that no op takes leave gaps.
    ran.says("10 bets of Poker").says("no column for `pocket`").says("10 gaps");
}
