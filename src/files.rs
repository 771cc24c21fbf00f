//! Writes files so that a failure or a signal leaves the old contents whole.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

/// Whether a path is a log that others write to as well, so that it is added to and never replaced.
pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|stream| path.starts_with(stream))
        || std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|summary| path == summary)
}

/// Writes a file whole or not at all, making its folder if need be.
pub fn replace_file<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let attempt = || {
        if is_stream(path) {
            return write(&mut File::options().create(true).append(true).open(path)?);
        }
        // A pipe or a link is written through, and stays what it is.
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return write(&mut File::create(path)?);
        }
        let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(dir)?;
        let mut draft =
            tempfile::Builder::new().prefix(".fairvec").make_in(dir, |path| File::create_new(path))?;
        fairvec_harness::remove_on_signal(draft.path());
        let value = write(draft.as_file_mut())?;
        draft.persist(path)?;
        Ok(value)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
