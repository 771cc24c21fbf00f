//! `fairvec mine`: search for real seeds.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use fairvec_harness::interrupted;
use indicatif::HumanDuration;

use super::{Exit, progress_bar, say};
use crate::config::Schemes;
use crate::edges;
use crate::mining::{self, Effort, Find, Finds, Goal, Journal, Pass, SPACE};
use crate::scheme::Pins;
use crate::text::{counted, visible};
use crate::vector::Reach;

/// How far a pass has got is noted this often.
const CHECKPOINT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fairvec mine --scheme my-casino.toml --op 'my-casino/*' --out finds.jsonl"
)]
pub struct Args {
    /// The ops to search for, by name or pattern [default: all]
    #[arg(long = "op", value_name = "GLOB")]
    ops: Vec<String>,
    #[command(flatten)]
    schemes: Schemes,
    /// An input that a verifier has fixed in its code, such as salt=0000…
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// The file of finds, which is added to; a search goes on from where the file ends
    #[arg(long, value_name = "FILE", default_value = "fairvec-finds.jsonl")]
    out: PathBuf,
    /// The rarest edges to search for, as a share of rounds
    #[arg(long, value_name = "SHARE", default_value = mining::TABLE_REACH)]
    reach: Reach,
    /// Search part I of N; join the files of the parts with `cat`
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: (u64, u64),
    /// Say how long each target should take, and stop
    #[arg(long)]
    dry_run: bool,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    match text.split_once('/').map(|(part, parts)| (part.parse(), parts.parse())) {
        Some((Ok(part), Ok(parts @ ..=1024))) if (1..=parts).contains(&part) => Ok((part, parts)),
        _ => Err("expected a part from 1 to N of up to 1024 parts, such as 2/4"),
    }
}

fn time(seconds: f64) -> HumanDuration {
    HumanDuration(Duration::try_from_secs_f64(seconds.ceil()).unwrap_or(Duration::MAX))
}

fn name(target: &Goal<'_>) -> String {
    format!("{}: {}", target.op.name, target.edge.note())
}

pub fn run(args: &Args) -> Result<Exit> {
    let library = args.schemes.library()?;
    let (ops, pins) = (library.select(&args.ops)?, Pins::parse(&args.set)?);
    pins.require_used(ops.iter().copied())?;
    let ops = ops.iter().map(|op| pins.apply(op)).collect::<Result<Vec<_>>>()?;
    let earlier = if args.out.exists() {
        Finds::read(std::slice::from_ref(&args.out), &library)?
    } else {
        Finds::default()
    };
    let mut passes = Pass::group(ops.iter().flat_map(|op| {
        let found: Vec<_> = Finds::built_in().of(op).chain(earlier.of(op)).collect();
        mining::goals(op, None, &edges::targets(op), &found, Effort::down_to(args.reach.weight()))
    }));
    say(&match passes.is_empty() && !ops.iter().any(|op| op.rule.is_composite()) {
        true => {
            format!("Nothing to search for: each edge down to {} has real seeds or needs none.\n", args.reach)
        }
        false => "A target for a fault is dropped as soon as any find shows that fault.\n".to_owned(),
    });
    let rates: Vec<f64> = passes.iter().map(Pass::rate).collect();
    for (pass, rate) in passes.iter().zip(&rates) {
        say(&format!("One pass, at {:.1} million candidates a second, should find:\n", rate / 1e6));
        for target in &pass.goals {
            say(&format!("  in {:>11}  {}\n", time(1.0 / target.chance / rate).to_string(), name(target)));
        }
    }
    if args.dry_run {
        return Ok(Exit::Success);
    }

    fairvec_harness::catch_interrupts();
    let (mut journal, mut count) = (Journal::open(&args.out)?, 0);
    for (pass, rate) in passes.iter_mut().zip(rates).take_while(|_| !interrupted()) {
        count += search(pass, rate, args.shard, &earlier, &mut journal)?;
    }
    // Cells and conditions are searched for in whole rounds, which no shard divides.
    for op in ops.iter().filter(|_| args.shard.0 == 1) {
        let known: Vec<_> = Finds::built_in().of(op).chain(earlier.of(op)).collect();
        let mut written = Ok(());
        mining::turns::search(op, args.reach.weight(), &known, &mut |finds, _| {
            count += finds.len();
            finds.iter().for_each(|(edge, _)| say(&format!("found {}: {}\n", op.name, visible(edge.note()))));
            written =
                finds.into_iter().try_for_each(|(edge, input)| journal.found(Find::new(op, &edge, input)));
            written.is_ok() && !interrupted()
        });
        written?;
    }
    let kept = format!("Kept {} in {}.", counted(count, "new find"), args.out.display());
    if interrupted() {
        say(&format!("Interrupted. {kept} The same command goes on from here.\n"));
        return Ok(Exit::Interrupted);
    }
    say(&format!("{kept} Give it to `run` or `generate` with --finds.\n"));
    Ok(Exit::Success)
}

/// Runs a pass to its end or an interrupt, and returns how many finds it made.
fn search(
    pass: &mut Pass<'_>,
    rate: f64,
    (part, parts): (u64, u64),
    earlier: &Finds,
    journal: &mut Journal,
) -> Result<usize> {
    let key = format!("{} {part}/{parts}", pass.name());
    pass.searched = earlier.searched(&key);
    let (bar, mut noted, mut count) = (progress_bar(0), Instant::now(), 0);
    while let Some(rarest) = pass.goals.iter().map(|target| target.chance).reduce(f64::min) {
        let left = counted(pass.goals.len(), "target");
        bar.set_message(format!("tried; {left} left, the rarest due in {}", time(1.0 / rarest / rate)));
        for (target, input) in pass.advance(SPACE / parts * (part - 1)) {
            journal.found(Find::new(target.op, &target.edge, input))?;
            bar.suspend(|| say(&format!("found {}\n", name(&target))));
            count += 1;
        }
        for lost in pass.give_up() {
            bar.suspend(|| say(&format!("gave up on {}\n", name(&lost))));
        }
        bar.set_position(pass.searched);
        if interrupted() || noted.elapsed() > CHECKPOINT {
            journal.searched(&key, pass.searched)?;
            noted = Instant::now();
        }
        if interrupted() {
            break;
        }
    }
    bar.finish_and_clear();
    Ok(count)
}
