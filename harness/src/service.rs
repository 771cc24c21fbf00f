//! A program that runs beside fairvec and is reached some other way than by its pipes, as a browser is.

use crate::process::{Event, Process, Program};
use crate::{Launch, StartError};

/// A running program. Dropping it, or a signal to fairvec, ends it with all its descendants.
pub struct Service(Process);

impl Service {
    /// Whether a program is at this path, or has this name on `PATH`.
    pub fn exists(program: &str) -> bool {
        which::which(program).is_ok()
    }

    /// Starts a program.
    ///
    /// # Errors
    /// When it cannot be found or started.
    pub fn start(launch: &Launch) -> Result<Self, StartError> {
        let program = Program::find(launch)?;
        program.spawn(&launch.args).map(Self).map_err(|error| program.cannot_start(&error))
    }

    /// Waits a moment, and if the program has ended by then, says how.
    pub fn ending(&mut self) -> Option<String> {
        let Event::Exited(exit) = self.0.next() else { return None };
        Some(format!("{exit}{}", self.0.stderr()))
    }
}
