//! Process groups.

use std::io;
use std::os::fd::AsFd;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap, ProcessGroup};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::{Group, lock};

pub trait Pipe: io::Read + AsFd + Send + 'static {}
impl<T: io::Read + AsFd + Send + 'static> Pipe for T {}

/// On Linux the child dies with the calling thread, so it ends even if fairvec gets SIGKILL.
pub fn spawn(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(target_os = "linux")]
    command.wrap(process_wrap::std::PropagateThreadDeath::new(rustix::process::Signal::KILL.as_raw())?);
    command.wrap(ProcessGroup::leader()).spawn()
}

/// Leaves the leader unreaped, so that the group's id is still ours when we signal it.
pub fn await_exit(group: &Group) {
    let id = lock(group).as_ref().map(|child| child.id());
    if let Some(pid) = id.and_then(|id| Pid::from_raw(id.cast_signed())) {
        let _ = retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
    }
}

/// Whether a read would return within `wait`.
pub fn readable(pipe: &impl Pipe, wait: Duration) -> bool {
    let wait = Timespec::try_from(wait).ok();
    retry_on_intr(|| poll(&mut [PollFd::new(pipe, PollFlags::IN)], wait.as_ref())) != Ok(0)
}

pub fn crashed(status: ExitStatus) -> bool {
    status.code().is_none()
}
