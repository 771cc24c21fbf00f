//! `fairvec mine`: search for real seeds.
#![expect(clippy::cast_precision_loss, reason = "times are estimates")]

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use indicatif::HumanDuration;

use super::{Exit, Schemes, progress_bar, say};
use crate::edges;
use crate::mine::{self, Effort, Find, Finds, Journal, Pass, SPACE, Target};
use crate::output::counted;
use crate::vectors::Reach;

/// A target that has had this many times the candidates that it should need cannot be hit.
const GIVE_UP_AFTER: f64 = 30.0;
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
    /// The file of finds, which is added to; a search goes on from where the file ends
    #[arg(long, value_name = "FILE", default_value = "fairvec-finds.jsonl")]
    out: PathBuf,
    /// The rarest edges to search for, as a share of rounds
    #[arg(long, value_name = "SHARE", default_value = mine::TABLE_REACH)]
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

fn name(target: &Target<'_>) -> String {
    format!("{}: {}", target.op.name, target.edge.note)
}

pub fn run(args: &Args) -> Result<Exit> {
    let library = args.schemes.library()?;
    let ops = library.select(&args.ops)?;
    let earlier = if args.out.exists() {
        Finds::read(std::slice::from_ref(&args.out), &library)?
    } else {
        Finds::default()
    };
    let mut passes = Pass::group(ops.iter().flat_map(|op| {
        let found: Vec<_> = Finds::built_in().of(op).chain(earlier.of(op)).collect();
        mine::targets(
            op,
            &edges::plans(op),
            &found,
            Effort { least: args.reach.weight(), walks_curves: true },
        )
    }));
    if passes.is_empty() {
        say(&format!(
            "Nothing to search for: each edge down to {} has real seeds or needs none.\n",
            args.reach
        ));
        return Ok(Exit::Success);
    }

    let rates: Vec<f64> = passes.iter().map(Pass::rate).collect();
    for (pass, rate) in passes.iter().zip(&rates) {
        say(&format!("One pass, at {:.1} million candidates a second, should find:\n", rate / 1e6));
        for target in &pass.targets {
            say(&format!("  in {:>11}  {}\n", time(1.0 / target.chance / rate).to_string(), name(target)));
        }
    }
    if args.dry_run {
        return Ok(Exit::Success);
    }

    fairvec_harness::catch_interrupts();
    let (mut journal, mut count) = (Journal::open(&args.out)?, 0);
    let (part, parts) = args.shard;
    for (pass, rate) in passes.iter_mut().zip(rates) {
        let key = format!("{} {part}/{parts}", pass.name());
        pass.searched = earlier.searched(&key);
        let (bar, start, mut noted) = (progress_bar(0), pass.searched, std::time::Instant::now());
        while let Some(rarest) = pass.targets.iter().map(|target| target.chance).reduce(f64::min) {
            bar.set_message(format!(
                "{} left, the rarest due in {}",
                counted(pass.targets.len(), "target"),
                time(1.0 / rarest / rate)
            ));
            for (target, input) in pass.advance(SPACE / parts * (part - 1)) {
                bar.suspend(|| say(&format!("found {}\n", name(&target))));
                journal.found(Find::new(target.op, &target.edge, input))?;
                count += 1;
            }
            let tried = (pass.searched - start) as f64;
            for lost in pass.targets.extract_if(.., |target| tried * target.chance > GIVE_UP_AFTER) {
                bar.suspend(|| say(&format!("gave up on {}\n", name(&lost))));
            }
            bar.set_position(pass.searched);
            if fairvec_harness::interrupted() || noted.elapsed() > CHECKPOINT {
                journal.searched(&key, pass.searched)?;
                noted = std::time::Instant::now();
            }
            if fairvec_harness::interrupted() {
                bar.finish_and_clear();
                say(&format!(
                    "Interrupted, with {} kept. The same command goes on from here.\n",
                    counted(count, "new find")
                ));
                return Ok(Exit::Interrupted);
            }
        }
        bar.finish_and_clear();
    }
    say(&format!(
        "Kept {} in {}. Give it to `run` or `generate` with --finds.\n",
        counted(count, "new find"),
        args.out.display()
    ));
    Ok(Exit::Success)
}
