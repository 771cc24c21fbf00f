//! How to start a verifier.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use crate::Confinement;

/// A program and its arguments. No shell is involved.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// A path, or a name to find on `PATH`.
    pub program: OsString,
    /// The arguments after the program.
    pub args: Vec<OsString>,
    /// The working directory, if it is not ours.
    pub dir: Option<PathBuf>,
    /// Variables to set on top of ours.
    pub env: Vec<(OsString, OsString)>,
    /// Files that the program needs, deleted with the last clone.
    pub scratch: Option<Arc<TempDir>>,
    /// Restrictions on what the process may do, if any: see [`Launch::confined`].
    pub confinement: Option<Arc<Confinement>>,
}

/// Why a verifier could not be asked anything: the cause and the next step, for a person.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(pub String);
