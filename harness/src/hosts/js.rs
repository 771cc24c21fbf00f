//! Starts the JavaScript and TypeScript host on Node.
//!
//! The user's file and all that it imports are compiled here first, as a bundler would compile them. So the code
//! loads alike on every version of Node, and the host needs no compiler of its own.

mod aliases;
mod compile;
mod component;
mod edits;
mod entry;
mod graph;
mod link;
mod lower;
mod resolve;
mod signatures;
mod taps;
mod usage;

use std::path::Path;
use std::thread;

use super::{host_launch, source_file, unpack};
use crate::{Launch, StartError};

/// The first file is the entry point.
const FILES: &[(&str, &str)] = host_files!["js":
    "fairvec-host.cjs",
    "browser.cjs",
    "call.cjs",
    "constants.cjs",
    "copies.cjs",
    "digests.cjs",
    "discover.cjs",
    "endless.cjs",
    "explain.cjs",
    "forge.cjs",
    "helpers.cjs",
    "inspect.cjs",
    "keccak.cjs",
    "load.cjs",
    "meta.cjs",
    "modules.cjs",
    "recognise.cjs",
    "signatures.cjs",
    "startup.cjs",
    "stdio.cjs",
    "taps.cjs",
    "values.cjs",
    "vue.cjs",
    "watch.cjs",
];

/// The compiler recurses once for each level of a syntax tree, and generated code can nest very deeply.
const COMPILER_STACK_BYTES: usize = 256 << 20;

/// How to serve the functions `names` of the file `target`, which is relative to `dir`.
pub fn launch(target: &str, names: &[String], dir: &Path) -> Result<Launch, StartError> {
    let file = source_file(target, dir)?;
    let node = which::which("node")
        .map_err(|_| StartError("there is no `node` on PATH: install Node.js 20 or later".into()))?;
    let entry = file.clone();
    let compiler =
        thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn(move || graph::build(&entry));
    let graph = compiler.ok().and_then(|compiler| compiler.join().ok());
    let graph = graph.ok_or_else(|| StartError(format!("fairvec failed to compile {}", file.display())))?;
    let compiled = [("modules.json", graph.modules.as_str()), ("tapped.json", graph.tapped.as_str())];
    let scratch = unpack(&[FILES, &compiled].concat())?;
    let args = vec![scratch.path().join(FILES[0].0).into(), file.into()];
    Ok(Launch { scratch: Some(scratch), ..host_launch(node, args, names, dir) })
}
