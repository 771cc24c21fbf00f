//! A system on which fairvec cannot confine a process.

use std::io;
use std::path::{Path, PathBuf};

pub fn restrict_thread(_programs: &[PathBuf], _writable: &[&Path]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
