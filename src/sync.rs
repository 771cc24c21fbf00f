//! Sharing between threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex, even after a panic on another thread: that panic is reported by itself.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
