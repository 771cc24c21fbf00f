//! Starts a host so that the code in it can change no file, start no program and send nothing.
//!
//! This guards against code that does its ordinary job at the wrong time. It is no defence against an attack.

#[cfg_attr(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")), path = "linux.rs")]
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "unsupported.rs"
)]
mod os;
mod runtime;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::{io, thread};

use tempfile::TempDir;

pub use self::runtime::Runtime;
use crate::{Launch, StartError, private_dir};

/// What a confined process may still do, besides reading.
#[derive(Debug)]
pub struct Confinement {
    /// The one program that the process may start, which is its own runtime.
    program: PathBuf,
    /// The one folder that the process may write in, which is its `TMPDIR`.
    temporary: TempDir,
}

impl Confinement {
    /// Whether this system can confine a process.
    pub fn is_available() -> bool {
        static IS_AVAILABLE: LazyLock<bool> = LazyLock::new(|| {
            thread::spawn(|| os::restrict_thread(&[], &[])).join().is_ok_and(|outcome| outcome.is_ok())
        });
        *IS_AVAILABLE
    }

    /// Restricts the calling thread for good, and with it every process that the thread starts.
    pub(crate) fn enter(&self) -> io::Result<()> {
        os::restrict_thread(std::slice::from_ref(&self.program), &[self.temporary.path()])
    }
}

impl Launch {
    /// Confines the host that this launch starts. On a system without confinement, the host fails to start.
    pub fn confined(mut self, runtime: Runtime) -> Result<Self, StartError> {
        let program = runtime.real_program(&self)?;
        let temporary = private_dir(&std::env::temp_dir())
            .map_err(|error| StartError(format!("cannot make a temporary folder: {error}")))?;
        self.env.push(("TMPDIR".into(), temporary.path().into()));
        if let Runtime::Java = runtime {
            self.args.insert(0, format!("-Djava.io.tmpdir={}", temporary.path().display()).into());
        }
        let confinement = Some(Arc::new(Confinement { program: program.clone(), temporary }));
        Ok(Self { program: program.into(), confinement, ..self })
    }
}
