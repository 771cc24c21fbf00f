//! `fairvec list`: the ops, the faults and the families of vectors.

use std::fmt::Write;

use anyhow::Result;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Exit, say};
use crate::config::Schemes;
use crate::faults::{self, Fault};
use crate::scheme::Op;
use crate::suite::reaches;
use crate::text::{counted, visible};
use crate::vector::family;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  fairvec list\n  fairvec list faults --op dice-sha512/roll")]
pub struct Args {
    /// What to list [default: the ops of each scheme, or for one op, the names of its faults too]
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
        Some(Topic::Ops) => ops.iter().try_for_each(|op| list_op(op, &mut out))?,
        None => overview(&ops, &mut out)?,
    }
    say(&out);
    Ok(Exit::Success)
}

fn list_faults(ops: &[&Op], out: &mut String) -> std::fmt::Result {
    let measure = |op: &&Op| {
        Vec::from_iter(reaches(op).into_iter().map(|(fault, reach)| (fault, op.name.clone(), reach)))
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

fn list_op(op: &Op, out: &mut String) -> std::fmt::Result {
    writeln!(out, "{:31} {}", op.name, op.rule.input_names())
}

/// The ops, a paragraph for each scheme. The faults of many ops are too many to name.
fn overview(ops: &[&Op], out: &mut String) -> std::fmt::Result {
    for scheme in ops.chunk_by(|a, b| a.scheme_name() == b.scheme_name()) {
        scheme.iter().try_for_each(|op| list_op(op, out))?;
        writeln!(out)?;
    }
    let [op] = ops else {
        return writeln!(
            out,
            "{}. `fairvec list --op OP` names the faults of one.",
            counted(ops.len(), "op")
        );
    };
    let (faults, mut line) = (faults::of(op), String::new());
    writeln!(out, "{}, which `fairvec list faults` explains:", counted(faults.len(), "fault"))?;
    for Fault { name, .. } in faults {
        if line.len() + name.len() > 100 {
            writeln!(out, "{}", std::mem::take(&mut line))?;
        }
        write!(line, "  {name}")?;
    }
    writeln!(out, "{line}")
}
