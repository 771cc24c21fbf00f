//! Each generator against the real one. `source tools/setup` fetches PHP and the npm package.
//!
//! A real generator is a program that reads one seed a line, as `i` and an integer or `t` and UTF-8 in hex. Its
//! arguments are the draws to make: `w` for a word, `d` for a double's bits, or the `n` of a draw below `n`.

use std::process::Command;

use num_bigint::BigInt;

use super::{Algorithm, Generator, Output, Seed};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/generators");

/// Integers on both sides of each width that a seed may be cut to, and scattered ones of every size.
fn integers() -> Vec<BigInt> {
    let two = BigInt::from(2);
    let powers = [0, 1, 31, 32, 48, 53, 63, 64, 256, 1024, 32 * 624, 32 * 625].map(|bits| two.pow(bits));
    let edges =
        powers.into_iter().chain([BigInt::from(10).pow(21)]).flat_map(|edge| [&edge - 1, &edge + 1, edge]);
    let scattered = (1..100).map(|exponent| BigInt::from(3).pow(exponent));
    edges.chain(scattered).flat_map(|integer| [-&integer, integer]).collect()
}

fn integers_where(fits: impl Fn(&BigInt) -> bool) -> Vec<Seed<'static>> {
    integers().into_iter().filter(fits).map(Seed::Integer).collect()
}

fn fits_64_bits(seed: &BigInt) -> bool {
    i64::try_from(seed).is_ok() || u64::try_from(seed).is_ok()
}

fn texts() -> Vec<String> {
    let short =
        ["", "\0", "\0\0a", "0", "42", "hello.", " a\n", "é", "種子", "🎲", "\u{100}", "server:client:1"];
    let long = [255, 256, 257, 600, 3000].map(|length| "aé種z0".chars().cycle().take(length).collect());
    short.into_iter().map(String::from).chain(long).collect()
}

/// Every kind of draw that is offered, mixed, and enough of them to make a Mersenne Twister refill its state.
fn draws(algorithm: &Algorithm, ranges: &[u64]) -> Vec<String> {
    assert_eq!(algorithm.offers(Output::Below), !ranges.is_empty());
    let mut kinds = vec!["w".to_owned()];
    kinds.extend(algorithm.offers(Output::Double).then(|| "d".to_owned()));
    kinds.extend(ranges.iter().map(u64::to_string));
    kinds.into_iter().cycle().take(640).collect()
}

fn assert_agrees(algorithm: &Algorithm, real: &[&str], seeds: Vec<Seed>, ranges: &[u64]) {
    let draws = draws(algorithm, ranges);
    let names: Vec<String> = seeds
        .iter()
        .map(|seed| match seed {
            Seed::Integer(integer) => format!("i{integer}\n"),
            Seed::Text(text) => format!("t{}\n", hex::encode(text)),
        })
        .collect();
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, names.concat()).unwrap();
    let output = Command::new(real[0])
        .args(&real[1..])
        .args(&draws)
        .current_dir(FIXTURES)
        .stdin(input.reopen().unwrap())
        .output()
        .unwrap_or_else(|error| panic!("{} did not start ({error}): source tools/setup", real[0]));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.lines().count(), seeds.len());
    for ((seed, name), line) in seeds.into_iter().zip(&names).zip(printed.lines()) {
        let mut generator = Generator::new(algorithm, seed).unwrap();
        let ours = draws.iter().map(|draw| match draw.as_str() {
            "w" => generator.word(),
            "d" => generator.double().to_bits(),
            n => generator.below(n.parse().unwrap()).unwrap(),
        });
        let theirs: Vec<u64> = line.split(' ').map(|value| value.parse().unwrap()).collect();
        assert_eq!(ours.collect::<Vec<u64>>(), theirs, "{algorithm:?} seeded with {name}");
    }
}

/// Ranges with no rejection and with nearly half of all words rejected, up to `most`.
fn ranges(most: u64) -> Vec<u64> {
    let edges = [30, 31, 32, 63].into_iter().flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]);
    [1, 2, 3, 37, 52, 64, 10_001, u64::MAX].into_iter().chain(edges).filter(|&n| n <= most).collect()
}

fn any_seed(texts: &[String]) -> Vec<Seed<'_>> {
    texts.iter().map(|text| Seed::Text(text)).chain(integers_where(|_| true)).collect()
}

#[test]
fn seedrandom_agrees_with_the_npm_package() {
    assert_agrees(&Algorithm::Seedrandom, &["node", "arc4.mjs"], any_seed(&texts()), &[]);
}

#[test]
fn python_agrees_with_its_random_module() {
    assert_agrees(
        &Algorithm::Python,
        &["python3", "draw.py", "random"],
        any_seed(&texts()),
        &ranges(u64::MAX),
    );
}

#[test]
fn php_agrees_with_mt_rand() {
    let seeds = integers_where(|seed| i64::try_from(seed).is_ok());
    assert_agrees(&Algorithm::Php, &["php", "draw.php", "mt_rand"], seeds, &ranges(1 << 32));
}

#[test]
fn mt19937_agrees_with_the_raw_engine_of_php() {
    let seeds = integers_where(|seed| i64::try_from(seed).is_ok());
    assert_agrees(&Algorithm::Mt19937, &["php", "draw.php", "engine"], seeds, &[]);
}

#[test]
fn java_agrees_with_java_util_random() {
    assert_agrees(
        &Algorithm::Java,
        &["java", "Draw.java"],
        integers_where(fits_64_bits),
        &ranges((1 << 31) - 1),
    );
}

#[test]
fn an_lcg_agrees_with_unbounded_integers() {
    let constants =
        [(1_103_515_245, 12_345, 1 << 31), (9301, 49_297, 233_280), (u64::MAX, u64::MAX, 1 << 64)];
    for (multiplier, increment, modulus) in constants {
        let real = ["python3", "draw.py", &format!("lcg,{multiplier},{increment},{modulus}")];
        let seeds = integers_where(|seed| *seed >= BigInt::ZERO);
        assert_agrees(&Algorithm::Lcg { multiplier, increment, modulus }, &real, seeds, &[]);
    }
}

#[test]
fn a_xorshift_agrees_with_unbounded_integers() {
    for (bits, shifts @ [a, b, c]) in [(32, [13, 17, 5]), (64, [13, 7, 17]), (64, [63, 1, 63])] {
        let real = ["python3", "draw.py", &format!("xorshift,{bits},{a},{b},{c}")];
        let seeds = integers_where(|seed| (1..bits.into()).contains(&seed.bits()));
        assert_agrees(&Algorithm::Xorshift { bits, shifts }, &real, seeds, &[]);
    }
}

/// The C++ standard requires these 10,000th words of `mt19937`, `minstd_rand0` and `minstd_rand`.
#[test]
fn words_are_those_of_the_cpp_standard() {
    let minstd = |multiplier| Algorithm::Lcg { multiplier, increment: 0, modulus: (1 << 31) - 1 };
    let cases = [
        (Algorithm::Mt19937, 5489, 4_123_659_995),
        (minstd(16_807), 1, 1_043_618_065),
        (minstd(48_271), 1, 399_268_537),
    ];
    for (algorithm, seed, expected) in cases {
        let mut generator = Generator::new(&algorithm, Seed::Integer(seed.into())).unwrap();
        assert_eq!(std::iter::repeat_with(|| generator.word()).nth(9_999), Some(expected));
    }
}

#[test]
fn seeds_and_constants_without_meaning_are_refused() {
    let lcg = |modulus| Algorithm::Lcg { multiplier: 5, increment: 1, modulus };
    let xorshift = |bits, shift| Algorithm::Xorshift { bits, shifts: [13, shift, 5] };
    let integer = |value: i128| Seed::Integer(value.into());
    let cases = [
        (Algorithm::Java, Seed::Text("1"), "not with text"),
        (Algorithm::Java, integer(1 << 64), "64 bits"),
        (Algorithm::Java, integer(-(1 << 63) - 1), "64 bits"),
        (Algorithm::Php, integer(1 << 63), "signed"),
        (Algorithm::Mt19937, integer(1 << 64), "64 bits"),
        (lcg(0), integer(1), "modulus"),
        (lcg((1 << 64) + 1), integer(1), "modulus"),
        (lcg(16), integer(-16), "negative"),
        (xorshift(0, 17), integer(1), "32 or 64"),
        (xorshift(32, 32), integer(1), "each shift"),
        (xorshift(32, 0), integer(1), "each shift"),
        (xorshift(32, 17), integer(1 << 32), "more bits"),
        (xorshift(32, 17), integer(0), "0 for ever"),
    ];
    for (algorithm, seed, reason) in cases {
        let error = Generator::new(&algorithm, seed).err().unwrap();
        assert!(error.contains(reason), "{algorithm:?}: {error}");
    }
}

#[test]
fn a_range_that_is_not_offered_draws_nothing() {
    let cases = [
        (Algorithm::Python, 0),
        (Algorithm::Php, 0),
        (Algorithm::Php, (1 << 32) + 1),
        (Algorithm::Java, 0),
        (Algorithm::Java, 1 << 31),
        (Algorithm::Seedrandom, 6),
    ];
    for (algorithm, n) in cases {
        let mut generator = Generator::new(&algorithm, Seed::Integer(7.into())).unwrap();
        let mut untouched = generator.clone();
        assert_eq!(generator.below(n), None);
        assert_eq!(generator.word(), untouched.word());
    }
}
