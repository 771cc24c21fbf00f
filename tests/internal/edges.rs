//! The edges that the vectors promise, checked with arithmetic that is written here and not in the engine.

use std::collections::BTreeSet;

use super::op;
use crate::engine::WordPosition;
use crate::faults;
use crate::scheme::Library;
use crate::suite::{RarityEstimator, Recipe};
use crate::value::Value;
use crate::vector::{Reach, Vector};

/// Each edge vector of an op, with the words that it reads.
fn rounds(name: &str) -> Vec<(Vector, Vec<i128>)> {
    let with_words = |vector: Vector| {
        let mut words = Vec::<(WordPosition, i128)>::new();
        drop(op(name).rule.run_with(&vector.input, &vector.forged, &mut [&mut words]));
        (vector, words.into_iter().map(|(_, word)| word).collect())
    };
    Recipe::default().edges(op(name)).vectors.into_iter().map(with_words).collect()
}

/// The words that an op reads on real seeds, where `wanted` holds of the inputs.
fn real_words(name: &str, wanted: impl Fn(&[Value]) -> bool) -> BTreeSet<i128> {
    let real =
        rounds(name).into_iter().filter(|(vector, _)| vector.forged.is_empty() && wanted(&vector.input));
    real.flat_map(|(_, words)| words).collect()
}

#[test]
fn dice_has_every_depth_and_the_extreme_windows() {
    let rounds = rounds("dice-sha512/roll");
    let depth = |words: &[i128]| words.iter().filter(|&&word| word >= 1_000_000).count();
    assert!(rounds.iter().map(|(_, words)| depth(words)).collect::<BTreeSet<_>>().into_iter().eq(0..=25));
    for (wanted, kept) in (0..25).flat_map(|depth| [0, 9999, 10_000, 999_999].map(|kept| (depth, kept))) {
        assert!(
            rounds.iter().any(|(_, words)| depth(words) == wanted && words.last() == Some(&kept)),
            "{wanted} {kept}"
        );
    }
    for rejected in [1_000_000, 0xfffff] {
        assert!(
            rounds
                .iter()
                .any(|(vector, words)| *words == [rejected; 25]
                    && vector.expected == Some(Value::from(9999)))
        );
    }
    assert!(rounds.iter().any(|(vector, words)| vector.forged.is_empty() && depth(words) >= 7));
    assert!(real_words("dice-sha512/roll", |_| true).is_superset(&[0, 999_999, 1_000_000].into()));
}

#[test]
#[expect(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    reason = "this is the faulty arithmetic"
)]
fn bust100_has_the_300_words_that_doubles_get_wrong_and_their_neighbours() {
    const E: i128 = 1 << 52;
    let words: BTreeSet<i128> = rounds("betkyo/bust100").into_iter().flat_map(|(_, words)| words).collect();
    let exact = |h: i128| ((100 * E - h) / (E - h)).min(1_000_000);
    let in_doubles = |h: i128| ((((100 * E) as f64 - h as f64) / (E - h) as f64) as i128).min(1_000_000);
    let wrong: Vec<i128> = words.iter().copied().filter(|&h| exact(h) != in_doubles(h)).collect();
    assert_eq!(wrong.len(), 300);
    assert!(wrong.contains(&0x1_5555_5555_5555));
    assert!(wrong.iter().all(|h| words.contains(&(h - 1)) && words.contains(&(h + 1))));
    assert!(words.contains(&0) && words.contains(&(E - 1)));
    assert!(words.iter().any(|&h| h > 0 && (100 * E - h) % (E - h) == 0));
    assert!(
        words.iter().any(|&h| exact(h) == 999_999 && words.contains(&(h + 1)) && exact(h + 1) == 1_000_000)
    );
}

#[test]
fn yeet_reads_every_size_at_every_offset() {
    let mut seen = BTreeSet::new();
    for (vector, _) in rounds("yeet/read").iter().filter(|(vector, _)| vector.expected.is_some()) {
        let Value::List(counts) = &vector.input[1] else { panic!("counts is a list") };
        counts.iter().filter_map(Value::integer).fold(0, |offset, count| {
            seen.insert((offset, count));
            if offset + count > 32 { count } else { offset + count }
        });
    }
    assert_eq!(seen.len(), 33 * 32);
}

#[test]
fn real_seeds_put_words_on_and_beside_each_threshold() {
    for name in ["yeet/uints", "yeet/draw"] {
        for range in [37, 52, 10_000] {
            let limit = (1 << 32) / i128::from(range) * i128::from(range);
            let words = real_words(
                name,
                |input| matches!(input.last(), Some(Value::List(ranges)) if ranges.iter().all(|r| *r == range.into())),
            );
            assert!(words.is_superset(&[limit - 1, limit, limit + 1].into()), "{name} {range}");
        }
    }
    assert!(real_words("duel/dice", |_| true).last() >= Some(&(0xffff_ffff / 10_001 * 10_001)));
    let stake = real_words("stake/dice", |_| true);
    assert!(stake.is_superset(&[0, 0xffff_ffff].into()));
    let roll = |word: i128| (word * 10_001) >> 32;
    assert!(stake.iter().any(|&word| word > 0 && roll(word - 1) < roll(word)));
    assert!(stake.iter().any(|&word| word < 0xffff_ffff && roll(word) < roll(word + 1)));
}

#[test]
fn the_unit_interval_reaches_one() {
    for name in ["betkyo/u56", "betkyo/u64", "betkyo/uniform"] {
        assert!(rounds(name).iter().any(|(vector, _)| vector.expected == Some(Value::Number(1.0))), "{name}");
    }
}

#[test]
fn real_seeds_show_the_limbo_roundings() {
    let (limbo, real) = (op("betkyo/limbo"), rounds("betkyo/limbo"));
    for name in ["top-53-bits", "exact-for-doubles", "byte-loop"] {
        let faulty = faults::of(limbo).iter().find(|fault| fault.name == name).unwrap().apply(&limbo.rule);
        assert!(real.iter().any(|(vector, _)| vector.forged.is_empty() && vector.catches(&faulty)), "{name}");
    }
}

/// The figures are those of the spec, as powers of two.
#[test]
fn reach_agrees_with_the_counted_figures() {
    let rejected = (48_576.0 / 1_048_576_f64).log2();
    for (name, fault, power) in [
        ("dice-sha512/roll", "limit-inclusive", -20.0),
        ("dice-sha512/roll", "retries-only-1", 2.0 * rejected),
        ("dice-sha512/roll", "last-word-dropped", 24.0 * rejected),
        ("dice-sha512/roll", "fallback-is-zero", 25.0 * rejected),
        ("betkyo/bust100", "doubles-for-exact", -43.8),
        ("betkyo/limbo", "top-53-bits", -34.1),
        ("betkyo/limbo", "exact-for-doubles", -35.1),
        ("betkyo/limbo", "byte-loop", -37.1),
        ("betkyo/roulette", "byte-loop", 3570_f64.log2() - 64.0),
        ("betkyo/u64", "byte-loop", 0.094_f64.log2()),
        ("stake/limbo", "minimum-missing", 0.01_f64.log2()),
    ] {
        let fault = faults::of(op(name)).into_iter().find(|found| found.name == fault).unwrap();
        let Some(Reach::Share(share)) = RarityEstimator::new(op(name)).reach(&fault) else {
            panic!("{} has no share", fault.name)
        };
        assert!((share.log2() - power).abs() < 0.2, "{name} {}: 2^{}", fault.name, share.log2());
    }
}

#[test]
fn each_forged_vector_has_seeds_of_its_own() {
    for op in Library::built_in().ops() {
        let vectors = Recipe::default().edges(op).vectors;
        let reals: Vec<_> = vectors
            .iter()
            .flat_map(|vector| &vector.forged)
            .map(|forgery| forgery.real.to_string())
            .collect();
        assert_eq!(reals.iter().collect::<BTreeSet<_>>().len(), reals.len(), "{}", op.name);
        let is_hex = |leaf: &&Value| leaf.text().is_some() && op.rule.labels().is_empty();
        let gives_digest = |vector: &Vector| vector.expected.iter().any(|it| it.leaves().iter().any(is_hex));
        assert!(
            !vectors.iter().any(|vector| gives_digest(vector) && !vector.forged.is_empty()),
            "{}",
            op.name
        );
    }
}
