//! Finds a rule from its rounds.
//!
//! A quick search gives *leads*. Each becomes a *draft*: the keys of a scheme, with rival readings of each point that
//! ordinary rounds may not settle. The real engine then drops the readings that a round refutes, and the draft is
//! accepted if chance could not explain that some are left.

mod draft;
mod evidence;
mod forms;
mod function;
mod generators;
mod known;
mod lists;
mod numbers;
mod points;
mod rivals;
mod sample;
mod search;
mod seeds;
mod shape;
mod shown;
mod source;
mod templates;
mod word;
mod write;

pub use function::from_function;
pub use sample::Sample;
pub use write::{Written, is_own};

use std::iter::{once, once_with};

use draft::{Draft, Point};
use evidence::{Evidence, MARGIN};
use known::Known;
use search::{Found, Lead, MAX_RARITY, Search};
use shape::real;
use source::Source;

use crate::scheme::Op;
use crate::text::counted;

/// The most leads of one search that are given to the engine.
const MAX_LEADS: usize = 12;
/// The most bytes in an input. Each is hashed millions of times.
const MAX_INPUT_LEN: usize = 512;
/// The fewest rules that any search is taken to try, as a power of two.
const LEAST_COST: f64 = 12.0;
/// A built-in op is taken whole where its own rule, with its points open, would leave more rounds than this unasked.
const MAX_OPEN_SHARE: f64 = 0.3;

/// A rule that gives every round of its sample, beyond chance.
pub struct Fit {
    draft: Draft,
    /// The draft's op, with its open points.
    op: Op,
    sample: Sample,
    evidence: Evidence,
    /// A built-in op that gives the rounds too.
    known: Option<&'static Op>,
}

/// Why there is no rule, as a sentence.
pub struct Declined(pub String);

/// The rule behind some real rounds.
pub fn from_rounds(sample: &Sample) -> Result<Fit, Declined> {
    Inference::default().run(sample, &[])
}

#[derive(Default)]
struct Inference {
    /// Why the best rule so far was not accepted.
    doubt: Option<String>,
    /// Whether a rule has given every round, so that only more rounds can lift the doubt.
    needs_rounds: bool,
}

impl Inference {
    /// Tries the built-in ops, then the sources that a function was seen to use, and then all the others.
    fn run(mut self, sample: &Sample, shown: &[Source]) -> Result<Fit, Declined> {
        if sample.rounds.is_empty() {
            return Err(Declined("there is no round with a result and all of its seeds".into()));
        }
        if sample
            .rounds
            .iter()
            .flat_map(|round| &round.inputs)
            .any(|input| input.typed().len() > MAX_INPUT_LEN)
        {
            return Err(Declined(format!(
                "an input has over {MAX_INPUT_LEN} bytes, the most that is searched"
            )));
        }
        if let Some(fit) =
            known::all(sample).iter().take(MAX_LEADS).find_map(|known| self.of_known(known, sample))
        {
            return Ok(fit);
        }
        // Rounds that are too few for a built-in op are too few for a rule that takes a search.
        if std::mem::take(&mut self.needs_rounds) && sample.probes.is_empty() {
            return Err(Declined(self.doubt.unwrap_or_default()));
        }
        let (search, mut tried) = (Search::new(sample), 0);
        let of_shown = shown.iter().map(|source| search.of_source(source)).fold(Found::default(), Found::and);
        let mut passes = once(of_shown)
            .chain((0..MAX_RARITY).map(|rarity| search.of_rarity(rarity)))
            .chain(once_with(|| search.of_generators()))
            .chain(once_with(|| search.of_rarity(MAX_RARITY)));
        while !self.needs_rounds && search.most_bits() >= real(tried).log2().max(LEAST_COST) + MARGIN {
            let Some(Found { leads, tried: more }) = passes.next() else {
                let none =
                    format!("no rule that fairvec tries gives all {}", counted(sample.rounds.len(), "round"));
                return Err(Declined(self.doubt.unwrap_or(none)));
            };
            tried += more;
            // The extra bits are for stopping at whichever pass gives a rule.
            if let Some(fit) =
                self.of_leads(&leads, sample, |lead| real(tried).log2() + 2.0 + lead.cost(sample))
            {
                return Ok(fit);
            }
        }
        let few = format!(
            "the results of {} say too little to tell a rule from chance",
            counted(sample.rounds.len(), "round")
        );
        Err(Declined(self.doubt.unwrap_or(few + ": give more rounds")))
    }

    /// A casino that has a built-in op's rule for ordinary rounds may differ from it on the edges. So the rule is
    /// spelt out with its points open, if the search has the parts for that.
    fn of_known(&mut self, known: &Known, sample: &Sample) -> Option<Fit> {
        let sample = &known.ordered(sample);
        let (search, first) = (Search::new(sample), known.first_digest());
        let is_its_source = |source: &Source| source.digest(&sample.rounds[0].inputs, 0) == first;
        let leads = search.of_sources_where(1, is_its_source).leads;
        let spelt =
            (known.sample.places == sample.places).then(|| self.of_leads(&leads, sample, |_| known.cost));
        let spelt = spelt.flatten().filter(|fit| seeds::open_share(&fit.op.rule) <= MAX_OPEN_SHARE);
        let fit = spelt
            .or_else(|| self.accept(settle(&known.draft(), &known.sample)?, &known.sample, known.cost))?;
        Some(Fit { known: Some(known.op), ..fit })
    }

    /// The first of some leads that gives every round. Any other that does, and yet is another rule, is its rival.
    fn of_leads(&mut self, leads: &[Lead], sample: &Sample, cost: impl Fn(&Lead) -> f64) -> Option<Fit> {
        let mut settled = leads
            .iter()
            .take(MAX_LEADS)
            .filter_map(|it| Some((settle(&points::draft(it, sample), sample)?, it)));
        let (first, lead) = settled.next()?;
        let mut fit = self.accept(first, sample, cost(lead))?;
        let readings = rivals::of(&fit, settled.map(|((draft, _), _)| draft));
        if readings.len() > 1 {
            let rival = readings[1].label.clone();
            fit.draft.points.push(Point { name: "the rule as a whole", readings });
            let Ok(op) = draft::load(&fit.draft.text(&[], &[])) else {
                self.needs_rounds = true;
                self.doubt = Some(format!(
                    "the rounds fit two rules that differ on nearly all others; the second has {rival}. \
                     Give rounds with other seeds and other nonces"
                ));
                return None;
            };
            fit.op = op;
        }
        Some(fit)
    }

    fn accept(&mut self, (draft, choosing): (Draft, f64), sample: &Sample, cost: f64) -> Option<Fit> {
        let Ok(op) = draft::load(&draft.text(&[], &[])) else {
            self.doubt.get_or_insert(
                "the rounds fit rules that differ on nearly all others: give more rounds".into(),
            );
            return None;
        };
        let evidence = Evidence::of(&op.rule, sample, cost + choosing);
        if evidence.spare() < MARGIN {
            self.needs_rounds = true;
            self.doubt = Some(format!(
                "a rule gives all the rounds, but chance could explain that: {} hold {:.0} bits, and it takes {:.0}. \
                 Give more rounds",
                counted(evidence.rounds, "independent round"),
                evidence.bits.floor(),
                (evidence.cost + MARGIN).ceil()
            ));
            return None;
        }
        Some(Fit { draft, op, sample: sample.clone(), evidence, known: None })
    }
}

/// Forged rounds should settle a point. Where no reading has a result for them all, it is enough that none is wrong.
fn settle(draft: &Draft, sample: &Sample) -> Option<(Draft, f64)> {
    draft
        .settled(sample, false)
        .or_else(|| (!sample.probes.is_empty()).then(|| draft.settled(sample, true))?)
}
