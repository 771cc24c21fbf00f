//! Job objects.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};

use super::{Group, kill, lock};

pub trait Pipe: io::Read + Send + 'static {}
impl<T: io::Read + Send + 'static> Pipe for T {}

pub fn spawn(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(JobObject).spawn()
}

/// Ends the job along with its first process, which closes the pipes.
pub fn await_exit(group: &Group) {
    while lock(group).as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(None))) {
        std::thread::sleep(Duration::from_millis(2));
    }
    kill(group);
}

/// No process leaves a job, so a blocking read always ends.
pub fn readable(_pipe: &impl Pipe, _wait: Duration) -> bool {
    true
}

/// An unhandled exception ends a process with an NTSTATUS of error severity.
pub fn crashed(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| code.cast_unsigned() >> 28 == 0xC)
}
