//! Which edges of a rule some bets have reached. The bets prove nothing on the others.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use indexmap::{IndexMap, IndexSet};

use crate::edges::{DigestPattern, DigestTarget, Key, Player, Turns, Words};
use crate::engine::{Hooks, WordPosition};
use crate::rule::{Digest, Kind, Rule};
use crate::text::grouped;
use crate::value::{NoResult, Outcome, Value};
use crate::vector::{Edge, Reach, family};

/// How many edges of a family are named.
const NAMED: usize = 2;

pub(super) struct Reached<'a> {
    rule: &'a Rule,
    targets: Vec<DigestTarget<'a>>,
    turns: &'a Turns,
    /// For each target, and then for each turn.
    is_reached: Vec<AtomicBool>,
    top_nonce: AtomicU64,
    has_odd_text: AtomicBool,
}

/// The words and the first block of a round.
#[derive(Default)]
pub(super) struct Trail {
    words: Vec<(WordPosition, i128)>,
    first: Option<Digest>,
}

impl Hooks for Trail {
    fn block(&mut self, _: usize, digest: &mut Digest) {
        self.first.get_or_insert(*digest);
    }

    fn word(&mut self, position: &WordPosition, word: i128) -> Result<i128, NoResult> {
        self.words.word(position, word)
    }
}

/// The id of a step, the index of its draw, and the number by which its words are reduced.
type Place = (usize, usize, Option<u64>);

/// The edges that were still unreached when it was made, arranged so that most rounds are passed over quickly.
pub(super) struct Lookout<'r, 'a> {
    reached: &'r Reached<'a>,
    /// For each place, the first words that could meet a target, in order and apart, and those targets.
    places: Vec<(Place, Vec<Words>, Vec<usize>)>,
    others: Vec<usize>,
    /// The witnesses of each turn.
    turns: HashMap<Key, Vec<usize>>,
    player: Option<Player<'a>>,
}

impl<'a> Reached<'a> {
    pub fn new(rule: &'a Rule, mut targets: Vec<DigestTarget<'a>>, turns: &'a Turns) -> Self {
        targets.retain(|target| target.edge.reach != Reach::Typed);
        let is_reached = (0..targets.len() + turns.witnesses.len()).map(|_| AtomicBool::new(false)).collect();
        Self { rule, targets, turns, is_reached, top_nonce: 0.into(), has_odd_text: false.into() }
    }

    pub fn lookout(&self) -> Lookout<'_, 'a> {
        let (mut places, mut others) = (IndexMap::<Place, (Vec<Words>, Vec<usize>)>::new(), Vec::new());
        let is_pending = |at: usize| !self.is_reached[at].load(Relaxed);
        for (at, target) in self.targets.iter().enumerate().filter(|(at, _)| is_pending(*at)) {
            let (DigestPattern::Reads { draw, before, last }, Some(step)) = (&target.pattern, target.step)
            else {
                others.push(at);
                continue;
            };
            let (first, period) =
                if before.is_empty() { (&last[..], target.period) } else { (&before[..1], None) };
            let (words, targets) = places.entry((step.id, *draw, period)).or_default();
            words.extend_from_slice(first);
            targets.push(at);
        }
        let merged = |(place, (mut words, targets)): (Place, (Vec<Words>, Vec<usize>))| {
            words.sort_by_key(|words| *words.start());
            words.dedup_by(|next, kept| {
                next.start() <= kept.end() && {
                    *kept = *kept.start()..=*kept.end().max(next.end());
                    true
                }
            });
            (place, words, targets)
        };
        let mut turns = HashMap::<Key, Vec<usize>>::new();
        for (nth, witness) in
            self.turns.witnesses.iter().enumerate().filter(|(nth, _)| is_pending(self.targets.len() + nth))
        {
            turns.entry(witness.key).or_default().push(nth);
        }
        let player = self.turns.player().filter(|_| !turns.is_empty());
        Lookout { reached: self, places: places.into_iter().map(merged).collect(), others, turns, player }
    }

    /// A sentence for each family of edges that has some unreached.
    pub fn unreached(&self) -> Vec<String> {
        let edges =
            self.targets.iter().map(|it| &it.edge).chain(self.turns.witnesses.iter().map(|it| &it.edge));
        let all: Vec<(&Arc<Edge>, bool)> =
            edges.zip(&self.is_reached).map(|(edge, is)| (edge, is.load(Relaxed))).collect();
        let sentence = |family: &&family::Family| {
            let own = Vec::from_iter(
                all.iter().filter(|(edge, _)| edge.family == *family && edge.reach != Reach::Typed),
            );
            let mut missed =
                Vec::from_iter(own.iter().filter(|(_, is_reached)| !is_reached).map(|(edge, _)| edge));
            missed.sort_by(|a, b| b.reach.weight().total_cmp(&a.reach.weight()));
            let named = IndexSet::<&str>::from_iter(missed.iter().map(|edge| edge.note()));
            let named = Vec::from_iter(named.into_iter().take(NAMED)).join("; ");
            let (widest, more) = (missed.first()?.reach, if missed.len() > NAMED { "; …" } else { "" });
            Some(format!(
                "{}, {} of {}: {named}{more} (the commonest: {widest})",
                family.name,
                missed.len(),
                own.len()
            ))
        };
        let has = |kind: Kind| self.rule.params.iter().any(|param| param.kind == kind);
        let nonces =
            has(Kind::Nonce).then(|| format!("nonces above {}", grouped(self.top_nonce.load(Relaxed))));
        let text = (has(Kind::Text) && !self.has_odd_text.load(Relaxed))
            .then(|| "client seeds that are not ASCII".to_owned());
        family::ALL.iter().filter_map(sentence).chain(nonces).chain(text).collect()
    }
}

impl Lookout<'_, '_> {
    /// Runs a round, and leaves its way in `trail`.
    pub fn run(&self, inputs: &[Value], trail: &mut Trail) -> Outcome {
        trail.words.clear();
        trail.first = None;
        let rule = self.reached.rule;
        rule.unless_open(rule.run_with(inputs, &[], &mut [trail]), inputs, &[])
    }

    /// Marks the edges of a round whose result was right.
    pub fn mark(&self, inputs: &[Value], trail: &Trail) {
        let Reached { rule, targets, turns, is_reached, top_nonce, has_odd_text } = self.reached;
        let near = self.places.iter().filter(|((step, draw, period), words, _)| {
            let first = trail.words.iter().find(|(at, _)| (at.step, at.draw) == (*step, *draw));
            let Some(word) = first.and_then(|(_, word)| u64::try_from(*word).ok()) else { return false };
            let word = period.map_or(word, |period| word % period);
            words.get(words.partition_point(|it| *it.end() < word)).is_some_and(|it| it.contains(&word))
        });
        for &at in near.flat_map(|(.., targets)| targets).chain(&self.others) {
            if !is_reached[at].load(Relaxed) && meets(rule, &targets[at], inputs, trail) {
                is_reached[at].store(true, Relaxed);
            }
        }
        if let Some(player) = &self.player {
            let played = player.play(inputs, &[]);
            for &nth in played.turns.iter().filter_map(|turn| self.turns.get(&turn.key)).flatten() {
                if turns.witnesses[nth].end.is_none_or(|end| player.drawn(&played).any(|word| word == end)) {
                    is_reached[targets.len() + nth].store(true, Relaxed);
                }
            }
        }
        for (param, input) in rule.params.iter().zip(inputs) {
            let nonce = input.integer().filter(|_| param.kind == Kind::Nonce).map_or(0, i64::unsigned_abs);
            if nonce > top_nonce.load(Relaxed) {
                top_nonce.fetch_max(nonce, Relaxed);
            }
            if param.kind == Kind::Text && input.text().is_some_and(|text| !text.is_ascii()) {
                has_odd_text.store(true, Relaxed);
            }
        }
    }
}

fn meets(rule: &Rule, target: &DigestTarget<'_>, inputs: &[Value], trail: &Trail) -> bool {
    let is_met = match (&target.pattern, &trail.first) {
        (&DigestPattern::Zeros(bits), Some(first)) => {
            first.word(0, bits.clamp(1, 64), crate::rule::Endian::Big) == 0
        }
        (DigestPattern::Filled(byte), Some(first)) => first.bytes().iter().all(|own| own == byte),
        (DigestPattern::Multiple(multiple), Some(first)) => multiple.remainder(first) == 0,
        _ => !trail.words.is_empty() && target.is_met_by(&trail.words),
    };
    // The words of an edge are those of its own game parameters, if the formula or the limit has any.
    let is_used = |slot: &usize| {
        target
            .step
            .is_some_and(|step| step.read.below.iter().chain([&step.map.expr]).any(|it| it.uses_slot(*slot)))
    };
    let is_alike = |own: &Vec<Value>| {
        rule.inputs_where(Kind::is_game_parameter)
            .into_iter()
            .filter(is_used)
            .all(|slot| own[slot] == inputs[slot])
    };
    is_met && target.params.as_ref().is_none_or(is_alike)
}
