//! `fairvec serve`: the reference, as a verifier on the line protocol.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::Exit;
use crate::config::Schemes;
use crate::faults::{self, Mutant};
use crate::rule::{Forgery, Rule};
use crate::value::{NoResult, Value};
use crate::vector::json::{named_inputs, write_ascii};

/// The most bytes in a request.
const MAX_REQUEST_LEN: u64 = 16 << 20;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fairvec run -- fairvec serve --op 'dice-sha512/*' --fault limit-inclusive"
)]
pub struct Args {
    /// The ops to offer, by name or pattern [default: all]
    #[arg(long = "op", value_name = "GLOB")]
    ops: Vec<String>,
    #[command(flatten)]
    schemes: Schemes,
    /// Play a fault from `fairvec list faults`, on each op that has it
    #[arg(long = "fault", value_name = "NAME")]
    faults: Vec<String>,
}

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    #[serde(borrow)]
    op: Cow<'a, str>,
    #[serde(borrow, deserialize_with = "named_inputs")]
    input: Vec<(&'a str, Value)>,
    #[serde(default)]
    forged: Vec<Forgery>,
}

/// Under each op's name: its rule, and the faulty rule to play if there is one.
type Rules<'a> = HashMap<&'a str, (&'a Rule, Option<Mutant>)>;

pub fn run(args: &Args) -> Result<Exit> {
    let library = args.schemes.library()?;
    let ops = library.select(&args.ops)?;
    let played = ops.iter().zip(faults::named(&ops, &library, &args.faults)?);
    let played = played
        .map(|(op, faults)| (&op.rule, (!faults.is_empty()).then(|| faults::combined(&op.rule, &faults))));
    let rules: Rules = ops.iter().map(|op| op.name.as_str()).zip(played).collect();

    let (mut stdin, mut stdout) =
        (BufReader::with_capacity(1 << 18, std::io::stdin()), std::io::stdout().lock());
    let names: Vec<_> = ops.iter().map(|op| &op.name).collect();
    let (mut out, mut line) =
        (format!("{}\n", json!({ "fairvec": 1, "ops": names, "forged": true })).into_bytes(), Vec::new());
    loop {
        if !stdin.buffer().contains(&b'\n') {
            stdout.write_all(&out).and_then(|()| stdout.flush())?;
            out.clear();
        }
        line.clear();
        match stdin.by_ref().take(MAX_REQUEST_LEN).read_until(b'\n', &mut line)? {
            0 => return Ok(Exit::Success),
            len => ensure!((len as u64) < MAX_REQUEST_LEN, "a request is larger than 16 MiB, the limit"),
        }
        if !line.trim_ascii().is_empty() {
            reply(&rules, &line, &mut out);
        }
    }
}

/// The key and the value of the reply to a request.
fn respond(rules: &Rules<'_>, request: Request<'_>) -> Result<(&'static str, Value), String> {
    let (right, faulty) = rules.get(&*request.op).ok_or("this op is not offered")?;
    let input = right.arrange(request.input)?;
    let by_rule = || right.run(&input, &request.forged);
    match faulty.as_ref().map_or_else(by_rule, |faulty| faulty.run(&input, &request.forged)) {
        Ok(answer) => Ok(("result", answer)),
        Err(NoResult::Refused(why)) => Ok(("error", why.into())),
        Err(_) if let Err(undefined @ NoResult::Undefined(_)) = by_rule() => Err(undefined.to_string()),
        // Where only the fault leaves the outcome open, a real verifier would give NaN or the like.
        Err(_) => Ok(("result", Value::Null)),
    }
}

fn reply(rules: &Rules<'_>, line: &[u8], out: &mut Vec<u8>) {
    let skip = |why: String| ("skip", Value::Text(why));
    let (id, (key, value)) = match serde_json::from_slice::<Request>(line) {
        Ok(request) => (Cow::Borrowed(request.id.get()), respond(rules, request).unwrap_or_else(skip)),
        Err(error) => {
            let id = serde_json::from_slice::<serde_json::Value>(line)
                .ok()
                .and_then(|request| request.get("id").cloned());
            (id.unwrap_or_default().to_string().into(), skip(format!("not a request: {error}")))
        }
    };
    for piece in ["{\"id\":", &id, ",\"", key, "\":"] {
        out.extend_from_slice(piece.as_bytes());
    }
    write_ascii(out, &value);
    out.extend_from_slice(b"}\n");
}
