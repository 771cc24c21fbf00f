//! Seeded property tests of formulas and scheme files. `PROPERTY_SEED=N` tries other cases.

mod arithmetic;
mod formulas;
mod loading;
mod schemes;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn config(cases: u32) -> Config {
    let seed = std::env::var("PROPERTY_SEED").map_or(1, |seed| seed.parse().unwrap());
    let rng_seed = RngSeed::Fixed(seed);
    Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 200, ..Config::default() }
}

/// Cases for a test that takes them all at once.
fn samples<S: Strategy>(strategy: &S, count: u32) -> Vec<S::Value> {
    let mut runner = TestRunner::new(config(count));
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}
