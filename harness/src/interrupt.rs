//! Ctrl-C and its kin.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::process;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C, SIGTERM and SIGHUP set [`interrupted`] and end every verifier.
/// A second one exits with status 130.
pub fn catch_interrupts() {
    // This fails only when a handler is in place already.
    let _ = ctrlc::set_handler(|| {
        // The flag goes first, so that no death below is taken for a crash.
        let again = INTERRUPTED.swap(true, Ordering::SeqCst);
        process::kill_all();
        if again {
            std::process::exit(130);
        }
    });
}

/// Whether the user has asked us to stop.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}
