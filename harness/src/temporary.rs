//! Temporary files and folders: private to the user, and removed even when a signal ends the process.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use tempfile::TempDir;

use crate::process::lock;

static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Has a temporary file or folder removed if a signal ends the process before its owner can do so.
pub fn remove_on_signal(path: &Path) {
    let mut paths = lock(&TEMPORARY);
    paths.retain(|path| path.exists());
    paths.push(path.to_owned());
}

/// Holds the lock until the exit, which blocks any thread that registers another path.
pub fn remove_all_and_exit(status: i32) -> ! {
    let paths = lock(&TEMPORARY);
    for path in paths.iter() {
        // The path's owner may have removed it already.
        let _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
    }
    std::process::exit(status)
}

/// A new folder in `parent` that only this user can enter.
pub fn private_dir(parent: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(owner_only());
    builder.prefix("fairvec-").tempdir_in(parent).inspect(|dir| remove_on_signal(dir.path()))
}

/// Makes a folder if need be, and closes it to other users. This fails on a folder of another user's.
pub fn make_private(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    #[cfg(unix)]
    fs::set_permissions(dir, owner_only())?;
    Ok(())
}

#[cfg(unix)]
fn owner_only() -> fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}
