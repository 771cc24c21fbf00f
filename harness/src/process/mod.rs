//! A child process and its descendants. Threads serve the pipes, so that the caller never blocks on one.

mod command;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::io::{self, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use process_wrap::std::ChildWrapper;

pub use command::{Program, env_var};

use crate::Confinement;
use crate::text::Tail;

/// The longest that a wait goes without a look at the clock and the interrupt flag.
pub const TICK: Duration = Duration::from_millis(25);
const CHUNK_BYTES: usize = 64 << 10;
const QUEUED_CHUNKS: usize = 16;
/// Enough reads to empty the largest pipe. Later output is from a descendant that outlived the process.
const READS_AFTER_EXIT: u32 = 64;
const STDERR_BYTES: usize = 2000;

/// A process group, or `None` before its leader is started and after its leader is reaped.
type Group = Mutex<Option<Box<dyn ChildWrapper>>>;

static GROUPS: Mutex<Vec<Weak<Group>>> = Mutex::new(Vec::new());

/// Locks in spite of a panic elsewhere, because processes must still be ended.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes an empty group that [`kill_all`] can reach.
fn register_group() -> Arc<Group> {
    let (group, mut groups) = (Arc::default(), lock(&GROUPS));
    groups.retain(|group| group.strong_count() > 0);
    groups.push(Arc::downgrade(&group));
    group
}

pub fn kill_all() {
    lock(&GROUPS).iter().filter_map(Weak::upgrade).for_each(|group| kill(&group));
}

fn kill(group: &Group) {
    if let Some(child) = lock(group).as_mut() {
        // This fails when nothing is left to kill.
        let _ = child.start_kill();
    }
}

pub enum Event {
    Stdout(Vec<u8>),
    Quiet,
    /// The process is gone, and all its output has been handed over.
    Exited(Exit),
}

/// How a process ended, or `None` if its status could not be read.
#[derive(Clone, Copy)]
pub struct Exit(Option<ExitStatus>);

impl Exit {
    pub fn success(self) -> bool {
        self.0.is_some_and(|status| status.success())
    }

    pub fn crashed(self) -> bool {
        self.0.is_none_or(os::crashed)
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0.map(|status| (status, status.code())) {
            Some((_, Some(code))) if !self.crashed() => write!(out, "exited with status {code}"),
            Some((status, _)) => write!(out, "was killed ({status})"),
            None => write!(out, "ended"),
        }
    }
}

/// A running child. Dropping a `Process` kills the child's whole group.
pub struct Process {
    group: Arc<Group>,
    stdin: Option<Sender<Vec<u8>>>,
    /// Ends with an empty chunk, and disconnects when the process has exited and both its streams are read.
    stdout: Receiver<Vec<u8>>,
    stdout_ended: bool,
    stderr: Arc<Mutex<Tail>>,
    exit: Option<Exit>,
}

impl Process {
    pub fn spawn(mut command: Command, confinement: Option<Arc<Confinement>>) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (to_stdin, input) = mpsc::channel();
        let (output, stdout) = mpsc::sync_channel(QUEUED_CHUNKS);
        let stderr = Arc::new(Mutex::new(Tail::new(STDERR_BYTES)));
        let (group, tail) = (register_group(), Arc::clone(&stderr));
        let process = Self { group, stdin: Some(to_stdin), stdout, stdout_ended: false, stderr, exit: None };
        let group = Arc::clone(&process.group);
        let (report, started) = mpsc::channel();
        // On Linux a child dies with the thread that started it, so this thread waits for the child's exit.
        background(move || {
            let exited = Arc::new(AtomicBool::new(false));
            // The child inherits this thread's confinement, which leaves fairvec's other threads free.
            let entered = confinement.map_or(Ok(()), |confinement| confinement.enter());
            let _ = report.send(entered.and_then(|()| start(command, &group, input, &output, tail, &exited)));
            os::await_exit(&group);
            exited.store(true, Ordering::SeqCst);
        })?;
        started.recv().map_err(io::Error::other)??;
        Ok(process)
    }

    /// Queues bytes for stdin. The queue has no limit, so the caller must bound what it sends.
    pub fn send(&self, bytes: Vec<u8>) {
        if let Some(stdin) = &self.stdin {
            // This fails if the process has closed its stdin, which is noticed later as a silence or an exit.
            let _ = stdin.send(bytes);
        }
    }

    /// Closes stdin after what is queued.
    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn stdin_is_open(&self) -> bool {
        self.stdin.is_some()
    }

    pub fn lives_without_stdout(&self) -> bool {
        self.stdout_ended && self.exit.is_none()
    }

    /// Waits for a [`TICK`] at most.
    pub fn next(&mut self) -> Event {
        match self.stdout.recv_timeout(TICK) {
            Ok(bytes) => {
                self.stdout_ended = bytes.is_empty();
                Event::Stdout(bytes)
            }
            Err(RecvTimeoutError::Timeout) => Event::Quiet,
            Err(RecvTimeoutError::Disconnected) => Event::Exited(self.end()),
        }
    }

    /// A clause to end a message with: the tail of stderr, if there is any.
    pub fn stderr(&self) -> String {
        let tail = lock(&self.stderr).text();
        match tail.trim() {
            "" => String::new(),
            text if tail.len() >= STDERR_BYTES => format!("; its stderr ends:\n…{text}"),
            text => format!("; its stderr ends:\n{text}"),
        }
    }

    fn end(&mut self) -> Exit {
        *self.exit.get_or_insert_with(|| {
            kill(&self.group);
            let child = lock(&self.group).take();
            Exit(child.and_then(|mut child| child.wait().ok()))
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn background(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().spawn(work).map(drop)
}

fn start(
    command: Command,
    group: &Group,
    input: Receiver<Vec<u8>>,
    output: &SyncSender<Vec<u8>>,
    tail: Arc<Mutex<Tail>>,
    exited: &Arc<AtomicBool>,
) -> io::Result<()> {
    let mut group = lock(group);
    let child = group.insert(os::spawn(command)?);
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (child.stdin().take(), child.stdout().take(), child.stderr().take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    background(move || drop(input.iter().try_for_each(|bytes| stdin.write_all(&bytes))))?;
    let (sender, flag) = (output.clone(), Arc::clone(exited));
    background(move || {
        read(stdout, &flag, |bytes| sender.send(bytes.to_vec()).is_ok());
        let _ = sender.send(Vec::new());
    })?;
    let (sender, flag) = (output.clone(), Arc::clone(exited));
    background(move || {
        read(stderr, &flag, |bytes| {
            lock(&tail).push(bytes);
            true
        });
        // Holding a sender until now delays `Event::Exited` until stderr has been read.
        drop(sender);
    })
}

/// Reads to the end, or until the pipe is empty after the exit, since a descendant may hold the pipe open.
fn read(mut pipe: impl os::Pipe, exited: &AtomicBool, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; CHUNK_BYTES];
    let mut reads_left = READS_AFTER_EXIT;
    while reads_left > 0 {
        let exited = exited.load(Ordering::SeqCst);
        reads_left -= u32::from(exited);
        if os::readable(&pipe, TICK) {
            match pipe.read(&mut buffer) {
                Ok(count) if count > 0 && take(&buffer[..count]) => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        } else if exited {
            return;
        }
    }
}
