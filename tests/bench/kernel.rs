//! The speed of the HMAC search beside the `hmac` crate and hashcat, as a Markdown table.
//!
//! Run it on an idle machine. hashcat needs an OpenCL runtime for the CPU, such as Intel's, which it finds
//! through `OCL_ICD_VENDORS`.

#[allow(
    dead_code,
    unused_imports,
    reason = "the kernel is private, so its source is built in, with parts that go unused"
)]
#[path = "../../src/mining/kernel/mod.rs"]
mod kernel;

use std::hint::black_box;
use std::io::ErrorKind;
use std::ops::Range;
use std::process::Command;
use std::thread;
use std::time::Instant;

use hmac::{Hmac, KeyInit, Mac};
use kernel::{Job, Level, SLOT_LEN, Sha, Sieve, Slot, best_offset, search};
use sha2::{Sha256, Sha512};

/// The candidates of one thread in one run.
const CANDIDATES: u32 = 1 << 22;
const RUNS: usize = 5;
const RANGES: u32 = 40;

/// HMACs a second, or why there is no figure.
type Rate = Result<f64, String>;

fn main() {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let mut sieve = Sieve::new(1);
    for i in 0..RANGES {
        let start = i * (u32::MAX / RANGES);
        sieve.admit(start..=start + 15);
    }
    let kernel = |level, threads, job: Job| {
        Ok(rate(threads, |range| search(level, &job, &sieve, range, &mut |hit, _| _ = black_box(hit))))
    };

    println!("| Millions of HMACs, or hashes, a second | Threads | SHA-256 | SHA-512 |\n|---|--:|--:|--:|");
    row("`hmac` crate, keyed state cloned", 1, |sha| {
        Ok(match sha {
            Sha::Sha256 => hmac_crate::<Hmac<Sha256>>(&job(sha)),
            Sha::Sha512 => hmac_crate::<Hmac<Sha512>>(&job(sha)),
        })
    });
    for level in Level::available().into_iter().rev() {
        row(&format!("fairvec, {level}"), 1, |sha| kernel(level, 1, job(sha)));
    }
    row(&format!("fairvec, {}", Level::best()), threads, |sha| kernel(Level::best(), threads, job(sha)));
    row("`hashcat -b -D 1 --force`, modes 1460 and 1760", threads, |sha| hashcat(["1460", "1760"], sha));
    let plain = |sha| Job { slot: Slot::Plain(best_offset(sha)), ..job(sha) };
    row(&format!("fairvec, {}, plain hashes", Level::best()), threads, |sha| {
        kernel(Level::best(), threads, plain(sha))
    });
    row("hashcat, plain hashes: modes 1400 and 1700", threads, |sha| hashcat(["1400", "1700"], sha));
    println!(
        "\nThe median of {RUNS} runs, but for hashcat. fairvec also sifts each digest by {RANGES} ranges."
    );
}

fn row(name: &str, threads: usize, rate: impl Fn(Sha) -> Rate) {
    let cell = |sha| rate(sha).map_or_else(|reason| reason, |rate| format!("{:.1}", rate / 1e6));
    println!("| {name} | {threads} | {} | {} |", cell(Sha::Sha256), cell(Sha::Sha512));
}

/// A server seed of 64 characters, and `<client seed>:7:0`.
fn job(sha: Sha) -> Job {
    let offset = best_offset(sha);
    let message = format!("{}:7:0", "c".repeat(offset + SLOT_LEN)).into_bytes();
    Job { sha, key: vec![b'5'; 64], message, slot: Slot::Message(offset), then: None }
}

/// The median rate when each of `threads` threads does `work` on candidates of its own.
fn rate(threads: usize, work: impl Fn(Range<u64>) + Sync) -> f64 {
    let (work, count) = (&work, u64::from(CANDIDATES));
    let threads = u32::try_from(threads).expect("a machine has few threads");
    let mut rates = [(); RUNS].map(|()| {
        let start = Instant::now();
        thread::scope(|scope| {
            for index in 0..u64::from(threads) {
                scope.spawn(move || work(index * count..(index + 1) * count));
            }
        });
        f64::from(threads) * f64::from(CANDIDATES) / start.elapsed().as_secs_f64()
    });
    rates.sort_by(f64::total_cmp);
    rates[RUNS / 2]
}

fn hmac_crate<M: Mac + KeyInit + Clone + Sync>(job: &Job) -> f64 {
    let keyed = M::new_from_slice(&job.key).expect("HMAC takes a key of any length");
    rate(1, |candidates| {
        for _ in candidates {
            black_box(keyed.clone().chain_update(black_box(&job.message)).finalize());
        }
    })
}

/// `modes` are those for SHA-256 and for SHA-512.
fn hashcat(modes: [&str; 2], sha: Sha) -> Rate {
    let mode = modes[usize::from(sha == Sha::Sha512)];
    let args = ["-b", "-m", mode, "-D", "1", "--force", "--machine-readable", "--quiet"];
    let output = Command::new("hashcat").args(args).output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => "not on PATH".to_owned(),
        _ => format!("did not start: {error}"),
    })?;
    // A line for each device: device:mode:core clock:memory clock:milliseconds:hashes a second.
    let rate = |line: &str| match line.split(':').collect::<Vec<_>>()[..] {
        [_, found, _, _, _, rate] if found == mode => rate.parse().ok(),
        _ => None,
    };
    let fastest = String::from_utf8_lossy(&output.stdout).lines().filter_map(rate).reduce(f64::max);
    fastest.ok_or_else(|| {
        format!("no figure: run `hashcat -I` to see if it has a CPU device ({})", output.status)
    })
}
