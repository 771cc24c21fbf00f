//! The edges of tables, conditions and bonus rounds, found by playing rounds and watching the turns that they take.
//!
//! Ordinary rounds come first. Bisecting a word then finds each band, however narrow, and changing the words of the
//! rarest rounds so far finds the turns beyond them. The search takes no seed, so it is made once for each rule.

mod bands;
mod estimate;
mod play;
mod search;

use std::sync::{Arc, Mutex, OnceLock};

use play::Script;
pub use play::{Key, Played, Player};

use super::Maker;
use crate::engine::HashCall;
use crate::random::SeededRng;
use crate::rule::{Action, Digest, Forgery, Kind, Rule};
use crate::sync::lock;
use crate::value::Value;
use crate::vector::family::DIGEST_PATTERNS;
use crate::vector::{Edge, Reach, Vector};

/// A round that takes a turn.
pub struct Witness {
    pub edge: Arc<Edge>,
    pub key: Key,
    pub inputs: Vec<Value>,
    /// The words to plant, of which a real round has none. The first script that takes the turn is used.
    scripts: Vec<Script>,
    /// For the end of a band: the id of the step, and the word that it must draw, or that word's remainder.
    pub end: Option<(usize, u64)>,
}

/// What a search of a rule's turns found.
#[derive(Default)]
pub struct Turns {
    /// The rule that the keys of the turns belong to.
    rule: Option<Rule>,
    pub witnesses: Vec<Witness>,
    /// The turns that only undefined rounds take, each with the reason.
    pub undefined: Vec<(&'static str, String)>,
    /// Whether there were more turns than a suite holds.
    pub is_cut: bool,
}

impl Witness {
    /// Whether it is a turn that only forged words have taken so far.
    pub fn lacks_real_seeds(&self) -> bool {
        !self.scripts.is_empty()
    }
}

impl Turns {
    /// The turns of a rule, which are none unless it is composite.
    pub fn of(rule: &Rule) -> Arc<Self> {
        type Slot = Arc<OnceLock<Arc<Turns>>>;
        static KNOWN: Mutex<Vec<(Rule, Slot)>> = Mutex::new(Vec::new());
        if !rule.is_composite()
            || rule.streams.is_empty() && rule.tables().is_empty() && rule.offered.is_some()
        {
            return Arc::default();
        }
        let slot = {
            let mut known = lock(&KNOWN);
            let at = known.iter().position(|(other, _)| other == rule).unwrap_or_else(|| {
                known.push((rule.clone(), Slot::default()));
                known.len() - 1
            });
            known[at].1.clone()
        };
        slot.get_or_init(|| Arc::new(Self { rule: Some(rule.clone()), ..search::search(rule) })).clone()
    }

    /// Plays rounds whose turns have the keys of these witnesses.
    pub fn player(&self) -> Option<Player<'_>> {
        self.rule.as_ref().map(Player::new)
    }
}

/// Adds a vector for each witness. A forged one gets seeds of its own.
pub(super) fn add(maker: &mut Maker<'_>, turns: &Turns) {
    let (Some(player), rule) = (turns.player(), maker.rule) else { return };
    for (nth, Witness { edge, key, inputs, scripts, .. }) in turns.witnesses.iter().enumerate() {
        let mut rng = maker.rng(edge.family, &format!("turn {nth}"));
        let mut forge = |script: &Script| {
            let inputs = with_new_seeds(rule, inputs, &mut rng);
            let played = player.play(&inputs, script);
            played.takes(*key).then_some((inputs, played.forged))
        };
        let round = if scripts.is_empty() {
            Some((inputs.clone(), Vec::new()))
        } else {
            scripts.iter().find_map(&mut forge)
        };
        maker
            .vectors
            .extend(round.and_then(|(inputs, forged)| Vector::new(rule, inputs, forged, Some(edge.clone()))));
    }
    // Text that repeats itself gives the least and greatest numbers, and keys of a sort that are equal or nearly so.
    let patterns = ["0", "f", "a", "07", "c3", "01234567", "0123456789abcdef"].map(|pattern| (pattern, ""));
    for (pattern, end) in patterns.into_iter().chain([("0", "1"), ("f", "0")]) {
        let name = format!("{pattern} over and over{}{end}", if end.is_empty() { "" } else { ", then " });
        let edge = Edge::new(&DIGEST_PATTERNS, name, Reach::share(1e-77));
        let inputs = maker.inputs(&mut maker.rng(edge.family, &edge.name));
        let repeated = |real: &Digest| {
            let start = &pattern.repeat(128)[..real.bits() / 4 - end.len()];
            Digest::from_hex(&format!("{start}{end}")).unwrap_or(*real)
        };
        let forged = forge_named_digests(rule, &inputs, repeated);
        maker
            .vectors
            .extend((!forged.is_empty()).then(|| Vector::new(rule, inputs, forged, Some(edge))).flatten());
    }
}

/// Random seeds with exactly these game parameters.
pub fn with_new_seeds(rule: &Rule, inputs: &[Value], rng: &mut SeededRng) -> Vec<Value> {
    let mut new = rule.ordinary_inputs(rng);
    rule.inputs_where(Kind::is_game_parameter).into_iter().for_each(|at| new[at] = inputs[at].clone());
    new
}

/// Forges each digest that a formula uses as text, and not through a draw.
pub(super) fn forge_named_digests(
    rule: &Rule,
    inputs: &[Value],
    mut forge: impl FnMut(&Digest) -> Digest,
) -> Vec<Forgery> {
    let expressions = rule.expressions();
    let is_used = |name: &str| {
        expressions.iter().any(|expr| {
            expr.slot().is_none() && expr.has(&|part| part.slot().is_some() && part.to_string() == name)
        })
    };
    let steps = rule.body.all_steps().into_iter().filter(|step| is_used(&step.name));
    let mut forged = Vec::new();
    for stream in
        steps.filter_map(|step| if let Action::Digest(stream) = step.action { Some(stream) } else { None })
    {
        // A digest may go into the next hash, so each is found with the earlier ones already forged.
        let mut hashes: Vec<(usize, HashCall, Digest)> = Vec::new();
        drop(rule.run_with(inputs, &forged, &mut [&mut hashes]));
        let real = hashes.into_iter().find(|(own, ..)| *own == stream).map(|(.., real)| real);
        forged.extend(real.map(|real| Forgery { real, digest: forge(&real) }));
    }
    forged
}
