//! Handles Ctrl-C, SIGTERM and SIGHUP.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::{process, temporary};

/// How long a command has after a signal to report what it has, and end by itself.
const GRACE: Duration = Duration::from_secs(4);
/// The exit status that a shell gives for a process that Ctrl-C ended.
const STATUS: i32 = 130;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C, SIGTERM and SIGHUP set [`interrupted`] and end every verifier.
/// A few seconds later, or on a second signal, the process exits with status 130 whatever it is doing.
pub fn catch_interrupts() {
    // This fails only when a handler is in place already.
    let _ = ctrlc::set_handler(|| {
        // Set the flag first, so that the processes killed below are not reported as crashes.
        let again = INTERRUPTED.swap(true, Ordering::SeqCst);
        let deadline = || {
            thread::sleep(GRACE);
            exit_now();
        };
        if again || thread::Builder::new().spawn(deadline).is_err() {
            exit_now();
        }
        process::kill_all();
    });
}

/// Exiting runs no destructors, so this kills the verifiers and removes the temporary files itself.
fn exit_now() {
    process::kill_all();
    temporary::remove_all_and_exit(STATUS);
}

/// Whether the user has asked us to stop.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}
