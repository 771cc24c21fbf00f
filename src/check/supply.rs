//! Where the vectors of a run come from, and which of them are asked.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, OnceLock};

use super::{Settings, lock};
use crate::faults;
use crate::mine::is_in_table;
use crate::vectors::{Recipe, Vector};
use crate::verifier::Subject;

/// A process for each vector is slow, so a command line gets about this many edge vectors of an op.
const SMALL_EDGES: usize = 130;
/// And this many ordinary ones, unless the user says how many.
const SMALL_RANDOM: u64 = 20;

/// The vectors of one op.
pub(super) struct Supply<'a> {
    subject: &'a Subject,
    settings: &'a Settings,
    recipe: Recipe,
    pub is_command_line: bool,
    is_small: bool,
    /// The edge vectors, and how many of them the small set leaves out.
    edges: OnceLock<(Vec<Vector>, usize)>,
    /// What was wrong with a stored file.
    pub error: Mutex<Option<anyhow::Error>>,
}

impl<'a> Supply<'a> {
    pub fn new(subject: &'a Subject, settings: &'a Settings, is_command_line: bool) -> Self {
        let is_small = is_command_line && !settings.all && settings.only.is_empty();
        let random =
            if is_small && !settings.is_random_given { SMALL_RANDOM } else { settings.recipe.random };
        let recipe = Recipe { random, ..settings.recipe.clone() };
        Self {
            subject,
            settings,
            recipe,
            is_command_line,
            is_small,
            edges: OnceLock::new(),
            error: Mutex::new(None),
        }
    }

    /// How many edge vectors with real seeds were left out to keep the set small.
    pub fn left_out(&self) -> Option<usize> {
        self.edges.get().filter(|_| self.is_small).map(|(_, left_out)| *left_out)
    }

    /// Whether only some vectors are asked, by their ids, to repeat a failure.
    pub fn is_repeat(&self) -> bool {
        !self.settings.only.is_empty()
    }

    /// The ids of its op that were asked for, but that no vector has.
    pub fn unknown_ids(&self) -> Vec<&str> {
        let op = &self.subject.op;
        let wanted = self.settings.only.iter().map(String::as_str);
        let mut wanted: Vec<&str> = wanted.filter(|id| Vector::op_of(id) == Some(&op.name)).collect();
        if !wanted.is_empty() {
            self.vectors().for_each(|vector| wanted.retain(|id| *id != vector.id(op)));
        }
        wanted
    }

    /// Whether stored vectors are left out because an input is fixed.
    pub fn is_filtered(&self) -> bool {
        self.settings.stored.is_some()
            && self.subject.op.rule.params.iter().any(|param| param.pinned.is_some())
    }

    /// The vectors, the same each time.
    pub fn vectors(&self) -> impl Iterator<Item = Vector> + Send + '_ {
        let (op, only) = (&self.subject.op, &self.settings.only);
        let all: Box<dyn Iterator<Item = Vector> + Send> = match &self.settings.stored {
            Some(files) => {
                let keep_error = |error| _ = lock(&self.error).get_or_insert(error);
                let files = files.iter().filter(|file| file.op == op.name);
                let read = files.filter_map(move |file| file.vectors(op).map_err(keep_error).ok()).flatten();
                Box::new(
                    read.map_while(move |vector| vector.map_err(keep_error).ok())
                        .filter(|v| op.rule.keeps_pins(&v.input)),
                )
            }
            None => Box::new(self.edges().into_iter().chain(self.recipe.ordinary(op))),
        };
        let chosen = all.filter(move |vector| only.is_empty() || only.contains(&vector.id(op)));
        chosen.take(if only.is_empty() { usize::MAX } else { only.len() }).map(|mut vector| {
            vector.expected.iter_mut().for_each(|expected| self.subject.reading.order(expected));
            vector
        })
    }

    /// Those of all the ops would take tens of megabytes, so they are kept only where they are slow to make.
    fn edges(&self) -> Vec<Vector> {
        match self.is_small || !is_in_table(&self.subject.op) {
            true => self.edges.get_or_init(|| self.make_edges()).0.clone(),
            false => self.make_edges().0,
        }
    }

    fn make_edges(&self) -> (Vec<Vector>, usize) {
        let edges = self.recipe.edges(&self.subject.op);
        if !self.is_small {
            return (edges, 0);
        }
        // Vectors that cannot be sent stay in, so that they are counted as skipped.
        let (sendable, mut kept): (Vec<_>, Vec<_>) = edges
            .into_iter()
            .partition(|vector| vector.forged.is_empty() && self.subject.body(vector).is_ok());
        let chosen = small_set(self.subject, &sendable);
        let left_out = sendable.len() - chosen.len();
        kept.splice(..0, chosen.into_iter().map(|at| sendable[at].clone()));
        (kept, left_out)
    }
}

/// The positions of a few vectors that cover every family, and catch every fault that all of them catch.
fn small_set(subject: &Subject, vectors: &[Vector]) -> BTreeSet<usize> {
    let (mut families, rule) = (HashSet::new(), &subject.op.rule);
    let mut chosen: BTreeSet<usize> =
        (0..vectors.len()).filter(|&at| families.insert(vectors[at].family())).collect();
    for fault in faults::of(&subject.op) {
        let faulty = fault.apply(rule);
        let catching =
            chosen.iter().copied().chain(0..vectors.len()).find(|&at| vectors[at].catches(&faulty));
        chosen.extend(catching);
    }
    // What room is left goes to each edge in turn, for the bugs that no catalogue has.
    let mut turns: HashMap<_, usize> = HashMap::new();
    let mut queue: Vec<usize> = (0..vectors.len()).collect();
    queue.sort_by_key(|at| !chosen.contains(at));
    queue.sort_by_cached_key(|&at| {
        let note = vectors[at].edge.as_ref().map(|edge| &edge.note);
        *turns.entry(note).and_modify(|turn| *turn += 1).or_default()
    });
    queue.retain(|at| !chosen.contains(at));
    chosen.extend(queue.into_iter().take(SMALL_EDGES.saturating_sub(chosen.len())));
    chosen
}
