//! Keeps a command from writing over a file that it reads, or writing two things to one file.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};

use crate::files::is_stream;
use crate::verifier::Check;

/// The most links that are followed in one path, since they may form a ring.
const MAX_LINKS: usize = 40;

/// Refuses to go on if a file in `written` is also in `read`, or is in `written` twice.
pub fn spare_inputs(written: &[PathBuf], read: &[PathBuf]) -> Result<()> {
    let inputs: Vec<PathBuf> = read.iter().map(|path| resolved(path)).collect();
    let mut outputs: Vec<PathBuf> = Vec::new();
    for path in written.iter().filter(|path| !is_stream(path)) {
        let (file, name) = (resolved(path), path.display());
        if inputs.iter().any(|input| is_same(input, &file)) {
            bail!("{name} is an input of this command, and would be written over: give another path");
        }
        if outputs.iter().any(|earlier| is_same(earlier, &file)) {
            bail!("{name} would be written twice: give each output a path of its own");
        }
        outputs.push(file);
    }
    Ok(())
}

/// Whether two resolved paths are one file, or will be. A device or a pipe has no contents to lose.
fn is_same(a: &Path, b: &Path) -> bool {
    match a.is_file() && b.is_file() {
        true => same_file::is_same_file(a, b).unwrap_or(a == b),
        false => a == b && !a.exists(),
    }
}

/// Where a write to `path` would land. Unlike `canonicalize`, this takes a path that does not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let mut real = std::env::current_dir().unwrap_or_default();
    let (mut rest, mut links) = (path.to_owned(), 0);
    while let Some(part) = rest.components().next() {
        let mut after: PathBuf = rest.components().skip(1).collect();
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            name => real.push(name),
        }
        if let Some(target) = real.read_link().ok().filter(|_| links < MAX_LINKS) {
            real.pop();
            (after, links) = (target.join(after), links + 1);
        }
        rest = after;
    }
    real
}

/// The files that a check names: as a word, as an option's value, in a list of paths or in a shell script.
pub fn named_by(check: &Check) -> Vec<PathBuf> {
    let words =
        check.command().iter().map(String::as_str).chain(check.function().map(|found| found.place.as_str()));
    let is_separator = |c: char| c.is_whitespace() || "=:;,<>|&()'\"".contains(c);
    let names = words.flat_map(|word| word.split(is_separator).chain([word]));
    names.map(|name| check.dir.join(name)).chain(check.page_file()).filter(|path| path.is_file()).collect()
}
