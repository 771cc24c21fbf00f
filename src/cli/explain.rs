//! `fairvec explain`: each step of one round.

use std::fmt::Write;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Exit, say};
use crate::config::Vectors;
use crate::engine::Trace;
use crate::faults;
use crate::replay::{self, FileShape};
use crate::rule::Forgery;
use crate::scheme::{Library, Op, Pins};
use crate::suite::StoredFile;
use crate::text::{counted, shortened, visible, visible_lines};
use crate::value::Value;
use crate::vector::Vector;
use crate::verifier::Shape;

/// The width of each side, where two are shown.
const COLUMN: usize = 44;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  fairvec explain dice-sha512/roll server client 1195
  fairvec explain stake/dice server client 7 --saw 71.11
  fairvec explain stake/limbo server_seed=server client_seed=client nonce=37 --fault minimum-missing")]
pub struct Args {
    /// The id of a vector, or an op
    #[arg(value_name = "ID|OP")]
    what: String,
    /// The op's inputs, in order or as NAME=VALUE; put -- before one that starts with a dash
    #[arg(value_name = "INPUT")]
    inputs: Vec<String>,
    /// Shows the steps with this fault beside the right ones
    #[arg(long = "fault", value_name = "NAME")]
    faults: Vec<String>,
    #[command(flatten)]
    vectors: Vectors,
    /// Looks for the id in a file or folder that `generate` wrote
    #[arg(long = "vectors", value_name = "PATH")]
    stored: Option<PathBuf>,
    /// An input that was fixed in the run that the id is from
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// The result that a player saw, such as 71.11, to find out why it differs
    #[arg(long, value_name = "RESULT", allow_hyphen_values = true, conflicts_with = "faults")]
    saw: Option<String>,
    /// What 1 of the op's result is in that one, where its decimals do not show it
    #[arg(long, value_name = "POWER-OF-TEN", requires = "saw")]
    unit: Option<f64>,
}

fn typed_inputs(op: &Op, words: &[String]) -> Result<Vec<Value>> {
    let params = &op.rule.params;
    let named = |word: &'_ String| {
        word.split_once('=').and_then(|(name, value)| {
            Some((params.iter().find(|param| param.name == name)?, value.to_owned()))
        })
    };
    let pairs = match words.iter().map(named).collect::<Option<Vec<_>>>() {
        Some(pairs) => pairs,
        None => params.iter().zip(words.iter().cloned()).collect(),
    };
    ensure!(
        words.len() == params.len(),
        "{} takes {}: {}",
        op.name,
        counted(params.len(), "input"),
        op.rule.input_names()
    );
    let parsed = pairs.into_iter().map(|(param, text)| {
        Ok((
            &param.name,
            param.kind.parse(&text).map_err(|right| anyhow!("`{}` must be {right}", param.name))?,
        ))
    });
    op.rule.arrange(parsed.collect::<Result<_>>()?).map_err(|why| anyhow!(why))
}

fn vector_by_id(args: &Args, op: &Op, stored: Option<Vec<StoredFile>>, library: &Library) -> Result<Vector> {
    let is_it = |vector: &Vector| vector.id(op) == args.what;
    let found = match stored {
        _ if let Some(spelt) = Vector::from_spelt_id(op, &args.what) => Some(spelt),
        Some(files) => {
            let files = files
                .iter()
                .filter(|file| file.op == op.name)
                .map(|file| file.vectors(op))
                .collect::<Result<Vec<_>>>()?;
            files.into_iter().flatten().find(|vector| vector.as_ref().map_or(true, is_it)).transpose()?
        }
        None => args.vectors.recipe(library)?.vectors(op).find(is_it),
    };
    found.with_context(|| {
        format!(
            "{} has no vector with this id; give the --seed and --random of the run that it is from",
            op.name
        )
    })
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut library = args.vectors.own.library()?;
    let stored = args.stored.as_deref().map(|path| super::stored_files(path, &mut library)).transpose()?;
    let id_of = Vector::op_of(&args.what);
    let (op, pins) = (library.need(id_of.unwrap_or(&args.what))?, Pins::parse(&args.set)?);
    pins.require_used([op])?;
    let op = pins.apply(op)?;
    let (inputs, forged): (_, Vec<Forgery>) = match id_of {
        Some(_) if !args.inputs.is_empty() => bail!("an id stands for its inputs, so give no others"),
        Some(_) => vector_by_id(args, &op, stored, &library).map(|vector| (vector.input, vector.forged))?,
        None => (typed_inputs(&op, &args.inputs)?, Vec::new()),
    };
    let played = faults::named(&[&op], &library, &args.faults)?.concat();

    let mut out = format!("{}\n", op.name);
    for (param, input) in op.rule.params.iter().zip(&inputs) {
        writeln!(out, "  {:20} {}", param.name, visible(&shortened(&input.json(), 300)))?;
    }
    writeln!(out)?;
    let right = Trace::of(&op.rule, &inputs, &forged).lines();
    if played.is_empty() {
        right.iter().try_for_each(|(label, text)| writeln!(out, "  {label:20} {text}"))?;
    } else {
        side_by_side(&mut out, &right, &faults::combined(&op.rule, &played).trace(&inputs, &forged).lines())?;
        played.iter().try_for_each(|fault| {
            writeln!(out, "\n{}: {} (clause {}) {}", fault.name, fault.says, fault.clause, fault.fix)
        })?;
    }
    let mut is_right = true;
    if let Some(saw) = &args.saw {
        ensure!(forged.is_empty(), "no player saw a round whose digest is forged");
        let shape = FileShape { shape: &Shape { unit: args.unit, ..Shape::default() }, is_rounded: false };
        let said;
        (is_right, said) = replay::compare(&op, &library, &inputs, saw, &shape)?;
        writeln!(out, "\n{}", visible_lines(&said))?;
    }
    say(&out);
    Ok(if is_right { Exit::Success } else { Exit::Diverges })
}

/// The steps that both share once, and from where they part, the two in columns.
fn side_by_side(
    out: &mut String,
    right: &[(String, String)],
    faulty: &[(String, String)],
) -> std::fmt::Result {
    const MARK: Style = AnsiColor::Red.on_default().bold();
    let shared = right.iter().zip(faulty).take_while(|(right, faulty)| right == faulty).count();
    right[..shared].iter().try_for_each(|(label, text)| writeln!(out, "  {label:20} {text}"))?;
    if shared == right.len() {
        return writeln!(out, "\nThe fault changes nothing in this round.");
    }
    writeln!(out, "\n{MARK}> here they part{MARK:#}\n  {:COLUMN$} | with the fault", "by the rule")?;
    let column = |lines: &[(String, String)]| -> Vec<Vec<String>> {
        let wrap = |(label, text): &(String, String)| {
            format!("{label}: {text}")
                .chars()
                .collect::<Vec<_>>()
                .chunks(COLUMN)
                .map(|chunk| chunk.iter().collect())
                .collect()
        };
        lines[shared..].iter().map(wrap).collect()
    };
    let (mut left, mut other) = (column(right), column(faulty));
    // The results end up on one row.
    let rows = left.len().max(other.len());
    for side in [&mut left, &mut other] {
        let last = side.len().saturating_sub(1);
        side.splice(last..last, vec![Vec::new(); rows - side.len()]);
    }
    for (left, other) in left.iter().zip(&other) {
        let mark = if left == other { ' ' } else { '>' };
        for row in 0..left.len().max(other.len()) {
            let [left, other] = [left, other].map(|side| side.get(row).map_or("", String::as_str));
            writeln!(out, "{}", format!("{MARK}{mark}{MARK:#} {left:COLUMN$} | {other}").trim_end())?;
        }
    }
    Ok(())
}
