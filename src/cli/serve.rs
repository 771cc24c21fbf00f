//! `fairvec serve`: the reference, as a verifier on the line protocol.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::{Exit, Schemes};
use crate::document::suggest;
use crate::faults;
use crate::reference::{Answer, Forgery, Input, Rule, Stop};
use crate::vectors::{named_inputs, write_ascii};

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
    input: Vec<(&'a str, Input)>,
    #[serde(default)]
    forged: Vec<Forgery>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let library = args.schemes.library()?;
    let ops = library.select(&args.ops)?;
    let (mut rules, mut known) = (HashMap::new(), Vec::new());
    for op in &ops {
        let all = if args.faults.is_empty() { Vec::new() } else { faults::with_rivals(op, &library) };
        let played = all.iter().filter(|fault| args.faults.contains(&fault.name));
        rules.insert(
            op.name.as_str(),
            (&op.rule, played.fold(op.rule.clone(), |rule, fault| fault.apply(&rule))),
        );
        known.extend(all.into_iter().map(|fault| fault.name));
    }
    if let Some(unknown) = args.faults.iter().find(|name| !known.contains(name)) {
        bail!("none of these ops has the fault {unknown:?}; {}", suggest(unknown, &known));
    }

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

fn reply(rules: &HashMap<&str, (&Rule, Rule)>, line: &[u8], out: &mut Vec<u8>) {
    let skip = |why: String| ("skip", Answer::Text(why));
    let (id, (key, value)) = match serde_json::from_slice::<Request>(line) {
        Ok(request) => (
            Cow::Borrowed(request.id.get()),
            match rules.get(&*request.op) {
                None => skip("this op is not offered".to_owned()),
                Some((right, played)) => match right
                    .arrange(request.input)
                    .map(|input| (played.run(&input, &request.forged), input))
                {
                    Err(why) => skip(why),
                    Ok((Ok(answer), _)) => ("result", answer),
                    Ok((Err(Stop::Refused(why)), _)) => ("error", Answer::Text(why.to_owned())),
                    // Where only the fault leaves the outcome open, a real verifier would give NaN or the
                    // like.
                    Ok((Err(Stop::Undefined(why)), input)) => match right.run(&input, &request.forged) {
                        Err(Stop::Undefined(_)) => skip(format!("undefined: {why}")),
                        _ => ("result", Answer::Null),
                    },
                },
            },
        ),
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
