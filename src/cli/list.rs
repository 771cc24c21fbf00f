//! `fairvec list`: the ops, the faults and the families of vectors.

use std::fmt::Write;

use anyhow::Result;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Exit, say};
use crate::config::Schemes;
use crate::faults::{self, Fault};
use crate::scheme::Op;
use crate::suite::RarityEstimator;
use crate::text::{counted, visible};
use crate::vector::{Reach, family};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  fairvec list\n  fairvec list faults --op dice-sha512/roll")]
pub struct Args {
    /// What to list [default: the ops, and the names of the faults]
    what: Option<Topic>,
    /// Only these ops, by name or pattern
    #[arg(long = "op", value_name = "GLOB")]
    ops: Vec<String>,
    #[command(flatten)]
    schemes: Schemes,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Topic {
    /// Each op and its inputs
    Ops,
    /// Each fault that can change a result: what it is, its clause, its fix and its reach on each op
    Faults,
    /// The families of vectors
    Families,
}

pub fn run(args: &Args) -> Result<Exit> {
    let library = args.schemes.library()?;
    let (ops, mut out) = (library.select(&args.ops)?, String::new());
    match args.what {
        Some(Topic::Faults) => list_faults(&ops, &mut out)?,
        Some(Topic::Families) => {
            family::ALL.iter().try_for_each(|family| {
                writeln!(out, "{:18} {} (clause {})", family.name, family.about, family.clause)
            })?;
        }
        Some(Topic::Ops) | None => {
            for op in &ops {
                writeln!(out, "{:28} {}", op.name, op.rule.input_names())?;
            }
        }
    }
    if args.what.is_none() {
        let names: indexmap::IndexSet<String> =
            ops.iter().flat_map(|op| faults::of(op)).map(|fault| fault.name).collect();
        writeln!(out, "\n{}, which `fairvec list faults` explains:", counted(names.len(), "fault"))?;
        let mut line = String::new();
        for name in names {
            if line.len() + name.len() > 100 {
                writeln!(out, "{}", std::mem::take(&mut line))?;
            }
            write!(line, "  {name}")?;
        }
        writeln!(out, "{line}")?;
    }
    say(&out);
    Ok(Exit::Success)
}

fn list_faults(ops: &[&Op], out: &mut String) -> std::fmt::Result {
    let measure = |op: &&Op| -> Vec<(Fault, String, Reach)> {
        let estimator = RarityEstimator::new(op);
        faults::of(op)
            .into_par_iter()
            .filter_map(|fault| estimator.reach(&fault).map(|reach| (fault, op.name.clone(), reach)))
            .collect()
    };
    let mut all: IndexMap<String, (Fault, IndexMap<String, Vec<String>>)> = IndexMap::new();
    for (fault, op, reach) in ops.par_iter().flat_map(measure).collect::<Vec<_>>() {
        all.entry(fault.name.clone())
            .or_insert((fault, IndexMap::new()))
            .1
            .entry(reach.to_string())
            .or_default()
            .push(op);
    }
    all.sort_by(|_, (a, _), _, (b, _)| a.clause.cmp(b.clause));
    for (name, (fault, reaches)) in all {
        writeln!(out, "{name} (clause {})\n  {}\n  Fix: {}", fault.clause, visible(&fault.says), fault.fix)?;
        reaches.iter().try_for_each(|(reach, ops)| writeln!(out, "  {reach}: {}", ops.join(", ")))?;
        writeln!(out)?;
    }
    Ok(())
}
