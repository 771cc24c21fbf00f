//! Starts the JavaScript and TypeScript host on Node.

use std::path::Path;

use super::{host_launch, source_file, unpack};
use crate::{Launch, StartError};

/// The first file is the entry point.
const FILES: &[(&str, &str)] = host_files!["js":
    "fairvec-host.cjs",
    "browser.cjs",
    "call.cjs",
    "discover.cjs",
    "forge.cjs",
    "hooks.cjs",
    "inspect.cjs",
    "load.cjs",
    "stdio.cjs",
    "values.cjs",
    "watch.cjs",
];

/// How to serve the functions `names` of the file `target`, which is relative to `dir`.
pub fn launch(target: &str, names: &[String], dir: &Path) -> Result<Launch, StartError> {
    let file = source_file(target, dir)?;
    let node = which::which("node")
        .map_err(|_| StartError("there is no `node` on PATH: install Node.js 20 or later".into()))?;
    let scratch = unpack(FILES)?;
    let args = vec![scratch.path().join(FILES[0].0).into(), file.into()];
    Ok(Launch { scratch: Some(scratch), ..host_launch(node, args, names, dir) })
}
