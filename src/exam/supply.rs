//! Where the vectors of a run come from, and which of them are asked.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::edges::Edges;
use crate::faults;
use crate::implementation::{Implementation, Subject};
use crate::mining::is_in_table;
use crate::observation::Gap;
use crate::scheme::Op;
use crate::suite::{Recipe, StoredFile};
use crate::sync::lock;
use crate::vector::Vector;

/// How long a command line is asked an op's edge vectors beyond the small set.
const EDGE_TIME: Duration = Duration::from_secs(10);
/// How many ordinary vectors a command line gets, unless the user says how many.
const SMALL_RANDOM: u64 = 20;

const SLOW_EDGES: &str = "each call is slow, so some edges got fewer vectors; --all asks all";
const SLOW_ROUNDS: &str = "each call is slow, so these ordinary rounds, which aim at no edge, \
    were left out; --all asks all";
const PINNED: &str = "the stored vectors differ from the inputs that are fixed";

/// How much is asked of a slow implementation, such as a command that is started for each vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    /// The edge vectors for as long as they are quick, and a few ordinary ones.
    #[default]
    Quick,
    /// All the edge vectors, as a baseline needs the same ones on every machine, and a few ordinary ones.
    EveryEdge,
    Everything,
}

/// Which vectors are asked.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub recipe: Recipe,
    /// Whether the user chose the number of ordinary vectors.
    pub is_random_given: bool,
    /// Files to take the vectors from, in place of the recipe.
    pub stored: Option<Vec<StoredFile>>,
    /// The ids of the only vectors to ask, if not all.
    pub only: Vec<String>,
    pub extent: Extent,
}

impl Selection {
    pub fn has_vectors(&self, op: &Op) -> bool {
        self.stored.as_ref().is_none_or(|files| files.iter().any(|file| file.op == op.name))
    }
}

/// The vectors of one op.
pub(super) struct Supply<'a> {
    implementation: &'a dyn Implementation,
    /// The index of `subject` in the implementation.
    index: usize,
    subject: &'a Subject,
    selection: &'a Selection,
    /// The edge vectors, and how many of them, from the first, are asked however long that takes.
    edges: OnceLock<(Vec<Vector>, usize)>,
    undefined: OnceLock<Vec<String>>,
    /// What was wrong with a stored file.
    pub error: Mutex<Option<anyhow::Error>>,
}

impl<'a> Supply<'a> {
    pub fn new(implementation: &'a dyn Implementation, index: usize, selection: &'a Selection) -> Self {
        let (subject, (edges, undefined, error)) = (implementation.subjects()[index], Default::default());
        Self { implementation, index, subject, selection, edges, undefined, error }
    }

    /// Whether only some vectors are asked, by their ids, to repeat a failure.
    pub fn is_repeat(&self) -> bool {
        !self.selection.only.is_empty()
    }

    /// The ids of those vectors.
    pub fn only(&self) -> &'a [String] {
        &self.selection.only
    }

    fn extent(&self) -> Extent {
        let is_small = self.implementation.is_slow() && !self.is_repeat() && self.selection.stored.is_none();
        if is_small { self.selection.extent } else { Extent::Everything }
    }

    /// The ids of its op that were asked for, but that no vector has.
    pub fn unknown_ids(&self) -> Vec<&str> {
        let op = &self.subject.op;
        let wanted = self.selection.only.iter().map(String::as_str);
        let is_sought =
            |id: &&str| Vector::op_of(id) == Some(&op.name) && Vector::from_spelt_id(op, id).is_none();
        let mut wanted: Vec<&str> = wanted.filter(is_sought).collect();
        if !wanted.is_empty() {
            self.vectors().for_each(|vector| wanted.retain(|id| *id != vector.id(op)));
        }
        wanted
    }

    /// The stored files of its op.
    pub fn files(&self) -> impl Iterator<Item = &'a StoredFile> + Send + use<'a> {
        let name = &self.subject.op.name;
        self.selection.stored.iter().flatten().filter(move |file| file.op == *name)
    }

    /// The edges on which the rule gives no result, and which so have no vector.
    pub fn undefined(&self) -> &[String] {
        if self.undefined.get().is_none() {
            self.make_edges();
        }
        self.undefined.get().map_or(&[], Vec::as_slice)
    }

    /// The vectors, the same each time.
    pub fn vectors(&self) -> impl Iterator<Item = Vector> + Send + '_ {
        let (op, only) = (&self.subject.op, &self.selection.only);
        let all: Box<dyn Iterator<Item = Vector> + Send> = if self.selection.stored.is_some() {
            let keep_error = |error| _ = lock(&self.error).get_or_insert(error);
            let read = self.files().filter_map(move |file| file.vectors(op).map_err(keep_error).ok());
            Box::new(read.flatten().map_while(move |vector| vector.map_err(keep_error).ok()))
        } else {
            Box::new(self.edges().into_iter().chain(self.selection.recipe.ordinary(op)))
        };
        let spelt = only.iter().filter_map(|id| Vector::from_spelt_id(op, id));
        let chosen = spelt.chain(all.filter(move |vector| only.is_empty() || only.contains(&vector.id(op))));
        chosen.take(if only.is_empty() { usize::MAX } else { only.len() }).map(|mut vector| {
            vector.expected.iter_mut().for_each(|expected| self.subject.order(expected));
            vector
        })
    }

    /// A function that is given each of [`Supply::vectors`] in turn, and says why one is not to be asked.
    pub fn sieve(&self) -> impl FnMut(&Vector) -> Option<(Gap, &'static str)> + Send + '_ {
        let (extent, mut started, mut edges, mut ordinary) = (self.extent(), None, 0, 0);
        move |vector| {
            if !self.subject.op.rule.keeps_pins(&vector.input) {
                return Some((Gap::Chosen, PINNED));
            }
            if vector.edge.is_none() {
                ordinary += 1;
                let is_few = extent != Extent::Everything && !self.selection.is_random_given;
                return (is_few && ordinary > SMALL_RANDOM).then_some((Gap::LeftOut, SLOW_ROUNDS));
            }
            edges += 1;
            let is_late = extent == Extent::Quick
                // Forged vectors are asked later, so the clock cannot tell whether there is time for them.
                && (started.get_or_insert_with(Instant::now).elapsed() > EDGE_TIME || !vector.forged.is_empty())
                && self.edges.get().is_some_and(|(_, small)| edges > *small);
            is_late.then_some((Gap::LeftOut, SLOW_EDGES))
        }
    }

    /// The edge vectors. They are cached only when they are slow to make, to save memory.
    fn edges(&self) -> Vec<Vector> {
        match self.extent() == Extent::Quick || !is_in_table(&self.subject.op) {
            true => self.edges.get_or_init(|| self.make_edges()).0.clone(),
            false => self.make_edges().0,
        }
    }

    fn make_edges(&self) -> (Vec<Vector>, usize) {
        let Edges { vectors, undefined } = self.selection.recipe.edges(&self.subject.op);
        self.undefined.get_or_init(|| undefined);
        if self.extent() != Extent::Quick {
            return (vectors, usize::MAX);
        }
        // Vectors that cannot be sent cost no time, and must be skipped for their true reason.
        let may_forge = self.implementation.why_unforgeable().is_none();
        let (mut sendable, mut ordered): (Vec<_>, Vec<_>) = vectors.into_iter().partition(|vector| {
            (may_forge || vector.forged.is_empty()) && self.implementation.can_carry(self.index, vector)
        });
        // Forging may turn out not to take, so the real seeds must make a small set by themselves.
        sendable.sort_by_key(|vector| !vector.forged.is_empty());
        let real = sendable.partition_point(|vector| vector.forged.is_empty());
        let mut small = small_set(self.subject, &sendable[..real]);
        if may_forge {
            small.extend(small_set(self.subject, &sendable));
        }
        let always = ordered.len() + small.len();
        let rest = (0..sendable.len()).filter(|at| !small.contains(at));
        ordered.extend(small.iter().copied().chain(rest).map(|at| sendable[at].clone()));
        (ordered, always)
    }
}

/// The positions of a few vectors that cover every edge, and catch every fault that all of them catch.
fn small_set(subject: &Subject, vectors: &[Vector]) -> BTreeSet<usize> {
    let (mut edges, rule) = (HashSet::new(), &subject.op.rule);
    let mut chosen: BTreeSet<usize> =
        (0..vectors.len()).filter(|&at| edges.insert(vectors[at].edge_key())).collect();
    for fault in faults::of(&subject.op) {
        let faulty = fault.apply(rule);
        let catching =
            chosen.iter().copied().chain(0..vectors.len()).find(|&at| vectors[at].catches(&faulty));
        chosen.extend(catching);
    }
    chosen
}
