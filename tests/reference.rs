//! The readable reference gives the expected answer to every vector of its three schemes.

use std::fs;
use std::path::Path;
use std::process::Command;

use fairvec::reference::dice_sha512::{self, Side};
use fairvec::reference::{Error, Seeds, betkyo, bytes, yeet};
use serde_json::{Value, json};

const SCHEMES: [&str; 3] = ["dice-sha512", "yeet", "betkyo"];
const SEED: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

struct Vector<'a>(&'a Value);

impl Vector<'_> {
    fn text(&self, name: &str) -> &str {
        self.0["input"][name].as_str().expect("the input is text")
    }

    fn integer(&self, name: &str) -> u32 {
        serde_json::from_value(self.0["input"][name].clone()).expect("the input is a small integer")
    }

    fn list(&self, name: &str) -> Vec<i64> {
        serde_json::from_value(self.0["input"][name].clone()).expect("the input is a list of integers")
    }

    fn seeds(&self) -> Result<Seeds<'_>, Error> {
        let nonce = self.0["input"]["nonce"].as_u64().expect("the nonce is an integer");
        Seeds::new(self.text("server_seed"), self.text("client_seed"), nonce)
    }

    fn side(&self) -> Side {
        match self.text("side") {
            "under" => Side::Under,
            "over" => Side::Over,
            other => panic!("{other} is not a side"),
        }
    }

    /// The digest to use in place of a real one, which is the real one unless the vector forges it (7.5).
    fn forge<const N: usize>(&self, mut digest: [u8; N]) -> [u8; N] {
        let real = hex::encode(digest);
        if let Some(entry) = self.0["forged"].as_array().into_iter().flatten().find(|e| e["real"] == real) {
            let forged = entry["digest"].as_str().expect("a forged digest is text");
            hex::decode_to_slice(forged, &mut digest).expect("a forged digest is as long as the real one");
        }
        digest
    }
}

/// Answers with the op's own function.
fn answer(op: &str, v: &Vector) -> Result<Value, Error> {
    Ok(match op {
        "dice-sha512/commit" => json!(dice_sha512::commit(v.text("server_seed"))?),
        "dice-sha512/roll" => json!(dice_sha512::roll(v.seeds()?)),
        "dice-sha512/win" => json!(dice_sha512::win(v.integer("roll"), v.integer("target"), v.side())?),
        "dice-sha512/payout" => {
            let amount = v.text("amount").parse().expect("the amount is decimal");
            json!(dice_sha512::payout(amount, v.integer("chance_units"))?.to_string())
        }
        "yeet/commit-bytes" => json!(yeet::commit_bytes(v.text("server_seed"))?),
        "yeet/commit-text" => json!(yeet::commit_text(v.text("server_seed"))?),
        "yeet/round-seed" => json!(yeet::round_seed(v.seeds()?)?),
        "yeet/read" => json!(yeet::read(v.text("round_seed"), &v.list("counts"))?),
        "yeet/uints" => json!(yeet::uints(v.text("round_seed"), &v.list("ranges"))?),
        "yeet/draw" => json!(yeet::draw(v.seeds()?, &v.list("ranges"))?),
        "betkyo/commit" => json!(betkyo::commit(v.text("server_seed"))?),
        "betkyo/u56" => json!(betkyo::u56(&bytes(v.text("digest"))?)),
        "betkyo/u64" => json!(betkyo::u64(&bytes(v.text("digest"))?)),
        "betkyo/h52" => json!(betkyo::h52(&bytes(v.text("digest"))?)),
        "betkyo/bust100" => json!(betkyo::bust100(&bytes(v.text("digest"))?)),
        "betkyo/scale" => json!(betkyo::scale(&bytes(v.text("digest"))?, v.integer("n"))?),
        "betkyo/uniform" => json!(betkyo::uniform(v.seeds()?, v.integer("cursor"))?),
        "betkyo/limbo" => json!(betkyo::limbo(v.seeds()?)),
        "betkyo/roulette" => json!(betkyo::roulette(v.seeds()?)),
        "betkyo/sicbo" => json!(betkyo::sicbo(v.seeds()?)),
        "betkyo/koban" => json!(betkyo::koban(v.seeds()?, v.integer("flips"))?),
        _ => panic!("the reference has no function for {op}"),
    })
}

/// Answers with the op's two halves, and swaps in the vector's forged digests between them.
fn answer_forged(op: &str, v: &Vector) -> Result<Value, Error> {
    let yeet_blocks = |round_seed: &str| yeet::blocks(round_seed).map(|blocks| blocks.map(|b| v.forge(b)));
    let betkyo_block = |k| v.forge(betkyo::block(v.seeds().expect("the seeds are valid"), k));
    Ok(match op {
        "dice-sha512/roll" => json!(dice_sha512::roll_from(&v.forge(dice_sha512::digest(v.seeds()?)))),
        "yeet/read" => json!(yeet::read_from(yeet_blocks(v.text("round_seed"))?, &v.list("counts"))?),
        "yeet/uints" => json!(yeet::uints_from(yeet_blocks(v.text("round_seed"))?, &v.list("ranges"))?),
        "yeet/draw" => {
            let round_seed = hex::encode(v.forge(bytes(&yeet::round_seed(v.seeds()?)?)?));
            json!(yeet::uints_from(yeet_blocks(&round_seed)?, &v.list("ranges"))?)
        }
        "betkyo/uniform" => json!(betkyo::u64(&betkyo_block(v.integer("cursor")))),
        "betkyo/limbo" => json!(betkyo::limbo_from(&betkyo_block(0))),
        "betkyo/roulette" => json!(betkyo::roulette_from(&betkyo_block(0))),
        "betkyo/sicbo" => json!(betkyo::sicbo_from([0, 1, 2].map(betkyo_block))),
        "betkyo/koban" => json!(betkyo::koban_from((0..v.integer("flips")).map(betkyo_block))),
        _ => panic!("the reference has no function that takes the digests of {op}"),
    })
}

/// Numbers are compared as doubles, bit for bit, however they are spelled (6.1).
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64().map(f64::to_bits) == b.as_f64().map(f64::to_bits),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        _ => a == b,
    }
}

fn check_file(path: &Path) {
    let file: Value = serde_json::from_slice(&fs::read(path).expect("the file reads")).expect("it is JSON");
    let op = file["op"].as_str().expect("the file names its op");
    let vectors = file["vectors"].as_array().expect("the file lists vectors");
    assert!(!vectors.is_empty(), "{} has no vectors", path.display());
    for vector in vectors {
        let answer = if vector.get("forged").is_some() { answer_forged } else { answer };
        let got = answer(op, &Vector(vector));
        let right = match &got {
            Ok(value) => vector.get("expected").is_some_and(|expected| same(value, expected)),
            Err(Error::Refused) => vector["refuse"] == true,
            Err(Error::Undefined) => false,
        };
        assert!(right, "got {got:?} for {vector}");
    }
    println!("{op}: {} vectors", vectors.len());
}

fn check_folder(folder: &Path) {
    let mut files = 0;
    for scheme in SCHEMES {
        for entry in fs::read_dir(folder.join(scheme)).expect("each scheme has a folder") {
            check_file(&entry.expect("the folder lists").path());
            files += 1;
        }
    }
    assert_eq!(files, 21, "each op of the three schemes has a file in {}", folder.display());
}

#[test]
fn every_stored_vector_gets_its_answer() {
    check_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("vectors"));
}

#[test]
fn every_vector_of_a_fresh_set_gets_its_answer() {
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_fairvec"))
        .arg("generate")
        .args(SCHEMES.iter().flat_map(|scheme| ["--op".to_owned(), format!("{scheme}/*")]))
        .args(["--seed", "other", "--random", "2000", "--out"])
        .arg(folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    check_folder(folder.path());
}

#[test]
fn hostile_hex_gives_errors() {
    let short = &SEED[1..];
    for text in ["0x", "zz", short, &format!("+{short}"), &format!("{SEED}0"), &"é".repeat(32)] {
        assert_eq!(bytes(text), Err(Error::Undefined));
        assert_eq!(yeet::commit_bytes(text), Err(Error::Undefined));
        assert_eq!(yeet::commit_text(text), Err(Error::Undefined));
        assert_eq!(yeet::read(text, &[1]), Err(Error::Undefined));
        assert_eq!(yeet::draw(Seeds::new(text, "", 0).unwrap(), &[6]), Err(Error::Refused));
    }
    assert_eq!(bytes(&SEED.to_uppercase()), Err(Error::Undefined));
    assert_eq!(bytes(""), Err(Error::Undefined));
    assert_eq!(yeet::uints("", &[6]), Err(Error::Refused));
}

#[test]
fn hostile_lists_give_errors() {
    for count in [i64::MIN, -1, 0, 33, i64::MAX] {
        assert_eq!(yeet::read(SEED, &[1, count]), Err(Error::Refused));
    }
    for range in [i64::MIN, -1, 0] {
        assert_eq!(yeet::uints(SEED, &[6, range]), Err(Error::Refused));
    }
    for range in [(1 << 32) + 1, i64::MAX] {
        assert_eq!(yeet::uints(SEED, &[range]), Err(Error::Undefined));
    }
    for list in [&[][..], &[2; 4097]] {
        assert_eq!(yeet::read(SEED, list), Err(Error::Undefined));
        assert_eq!(yeet::uints(SEED, list), Err(Error::Undefined));
    }
    let one_block = || std::iter::once([0xff; 32]);
    assert_eq!(yeet::read_from(one_block(), &[32, 1]), Err(Error::Undefined));
    assert_eq!(yeet::uints_from(one_block(), &[37]), Err(Error::Undefined));
}

#[test]
fn hostile_seeds_and_numbers_give_errors() {
    let seeds = Seeds::new(SEED, "", (1 << 53) - 1).unwrap();
    let errors = [
        Seeds::new("", "", 0).err(),
        Seeds::new(SEED, "", 1 << 53).err(),
        dice_sha512::commit("").err(),
        dice_sha512::win(10_000, 1, Side::Under).err(),
        dice_sha512::win(0, 0, Side::Under).err(),
        dice_sha512::win(0, 9999, Side::Over).err(),
        dice_sha512::payout(u128::MAX, 1).err(),
        dice_sha512::payout(1, 0).err(),
        dice_sha512::payout(1, u32::MAX).err(),
        betkyo::commit("").err(),
        betkyo::scale(&[0; 32], 0).err(),
        betkyo::scale(&[0; 32], u32::MAX).err(),
        betkyo::scale(&[0xff; 32], 37).err(),
        betkyo::uniform(seeds, u32::MAX).err(),
        betkyo::koban(seeds, 0).err(),
        betkyo::koban(seeds, u32::MAX).err(),
    ];
    assert_eq!(errors, errors.map(|_| Some(Error::Undefined)));
}
