//! The families of vectors. A family's name is the first flag of each of its vectors.

use crate::document::suggest;
use crate::rule::Kind;

/// Vectors that aim at one kind of edge.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Family {
    /// The flag that marks its vectors in a file.
    pub name: &'static str,
    /// The clause that it tests.
    pub clause: &'static str,
    /// Whether its digests are chosen for what one formula makes of them.
    pub is_of_formula: bool,
    /// The input that it aims at, if its digests are left to chance.
    pub input: Option<Input>,
    /// What its vectors have in common.
    pub about: &'static str,
}

/// The inputs that a family can aim at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    ClientSeed,
    ServerSeed,
    Nonce,
    Other,
}

impl Input {
    pub fn of(kind: &Kind) -> Self {
        match kind {
            Kind::Text => Self::ClientSeed,
            Kind::Nonce => Self::Nonce,
            _ if kind.is_seed() => Self::ServerSeed,
            _ => Self::Other,
        }
    }
}

const fn family(name: &'static str, clause: &'static str, about: &'static str) -> Family {
    Family { name, clause, is_of_formula: false, input: None, about }
}

const fn of_input(input: Input, name: &'static str, clause: &'static str, about: &'static str) -> Family {
    Family { input: Some(input), ..family(name, clause, about) }
}

const fn of_formula(name: &'static str, clause: &'static str, about: &'static str) -> Family {
    Family { is_of_formula: true, ..family(name, clause, about) }
}

pub const ORDINARY: Family = family("ordinary", "2.2", "Random rounds, as honest play gives them");
pub const CLIENT_SEEDS: Family =
    of_input(Input::ClientSeed, "client-seeds", "1.2", "Client seeds as players type them");
pub const SERVER_SEEDS: Family = of_input(
    Input::ServerSeed,
    "server-seeds",
    "1.1",
    "Seeds of 64 hex digits that look like something else",
);
pub const ODD_SEEDS: Family =
    of_input(Input::ServerSeed, "odd-seeds", "1.1", "Short, long or mixed-case server seeds and salts");
pub const PASTED_HEX: Family =
    of_input(Input::ServerSeed, "pasted-hex", "1.6", "Hex seeds with spaces, a prefix or capitals");
pub const NONCES: Family =
    of_input(Input::Nonce, "nonces", "1.3", "Nonces at 0 and around powers of ten and of two");
pub const LENGTHS: Family = of_input(
    Input::ClientSeed,
    "lengths",
    "2.1",
    "Keys and messages around the hash's block and padding lengths",
);
pub const SHARED_SEEDS: Family = of_input(
    Input::Other,
    "shared-seeds",
    "2.2",
    "Rounds that share seeds, which a cache or kept state confuses",
);
pub const PARAMETERS: Family =
    of_input(Input::Other, "parameters", "1.7", "Game parameters across their range");
pub const REFUSALS: Family =
    of_input(Input::Other, "refusals", "6.3", "Inputs that the publisher's code refuses");
pub const AMOUNTS: Family =
    of_input(Input::Other, "amounts", "6.2", "Amounts around the limits of integers and doubles");
pub const BETS: Family = of_formula("bets", "4.7", "Targets on and beside the roll");
pub const BLOCK_BOUNDARIES: Family =
    family("block-boundaries", "3.5", "Reads that fit, fill or cross the end of a block");
pub const LONG_STREAMS: Family = family("long-streams", "2.4", "Block counters past 256");
pub const REJECTED_WINDOWS: Family =
    family("rejected-windows", "3.3", "Runs of rejected words before the one that is kept");
pub const THRESHOLDS: Family = family("thresholds", "3.2", "Words on and beside the rejection limit");
pub const EXHAUSTED: Family = family("exhausted", "3.4", "Digests in which every word is rejected");
pub const EXTREME_WORDS: Family = family("extreme-words", "3.1", "The lowest, highest and middle words");
pub const DIGEST_PATTERNS: Family =
    family("digest-patterns", "2.6", "Digests with leading zeros, or of one repeated byte");
pub const ROUNDING_TIES: Family =
    of_formula("rounding-ties", "4.1", "Words on and beside a tie between two doubles");
pub const FLOOR_EDGES: Family =
    of_formula("floor-edges", "4.4", "The last word of one result and the first of the next");
pub const EXACT_QUOTIENTS: Family =
    of_formula("exact-quotients", "4.4", "Words whose exact value is a whole number");
pub const ARITHMETIC_TRAPS: Family =
    of_formula("arithmetic-traps", "4.2", "Rounds that other arithmetic or another order gets wrong");
pub const CLAMPS: Family =
    of_formula("clamps", "4.5", "Both sides of a minimum or a cap, and very large results");
pub const INSTANT: Family = of_formula("instant", "4.6", "Digests that give the instant result");
pub const RARE_RESULTS: Family =
    of_formula("rare-results", "4.4", "Results that ordinary rounds seldom give, such as a jackpot");
pub const TABLE_CELLS: Family = of_formula("table-cells", "4.8", "Each cell of each table, and each label");
pub const BAND_EDGES: Family =
    of_formula("band-edges", "4.9", "The last word of one band or branch and the first of the next");
pub const CONDITIONS: Family =
    of_formula("conditions", "4.8", "Each side of each condition, their combinations, and ties in a sort");
pub const BONUS_ROUNDS: Family =
    of_formula("bonus-rounds", "5.7", "Rounds that go on for longer, up to their cap");
pub const GENERATOR_STATES: Family =
    of_formula("generator-states", "2.7", "States whose products lie on each side of 2^31, 2^32 and 2^53");

/// Every family, in the order of reports.
pub const ALL: [&Family; 31] = [
    &ORDINARY,
    &CLIENT_SEEDS,
    &SERVER_SEEDS,
    &ODD_SEEDS,
    &PASTED_HEX,
    &NONCES,
    &LENGTHS,
    &SHARED_SEEDS,
    &PARAMETERS,
    &REFUSALS,
    &AMOUNTS,
    &BETS,
    &BLOCK_BOUNDARIES,
    &LONG_STREAMS,
    &REJECTED_WINDOWS,
    &THRESHOLDS,
    &EXHAUSTED,
    &EXTREME_WORDS,
    &DIGEST_PATTERNS,
    &ROUNDING_TIES,
    &FLOOR_EDGES,
    &EXACT_QUOTIENTS,
    &ARITHMETIC_TRAPS,
    &CLAMPS,
    &INSTANT,
    &RARE_RESULTS,
    &TABLE_CELLS,
    &BAND_EDGES,
    &CONDITIONS,
    &BONUS_ROUNDS,
    &GENERATOR_STATES,
];

/// The family whose flag this is.
pub fn named(flag: &str) -> Result<&'static Family, String> {
    let unknown =
        || format!("the flag {flag:?} is unknown to this fairvec; {}", suggest(flag, ALL.map(|it| it.name)));
    ALL.into_iter().find(|family| family.name == flag).ok_or_else(unknown)
}
