//! Small programs that speak the protocol and call a function of the user's.

/// Embeds files of `hosts/HOST`, as `unpack` takes them.
macro_rules! host_files {
    ($host:literal: $($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../hosts/", $host, "/", $name)))),*]
    };
}

pub mod js;
pub mod jvm;
pub mod python;

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use tempfile::TempDir;

use crate::{Launch, StartError, private_dir};

/// Every host takes the `names` of the functions to serve as its last arguments.
fn host_launch(program: PathBuf, mut args: Vec<OsString>, names: &[String], dir: &Path) -> Launch {
    args.extend(names.iter().map(OsString::from));
    Launch { program: program.into(), args, dir: Some(dir.into()), ..Launch::default() }
}

/// The absolute path of the source file that the user wrote as `target`.
fn source_file(target: &str, dir: &Path) -> Result<PathBuf, StartError> {
    let file = path::absolute(dir.join(target))
        .map_err(|error| StartError(format!("cannot find {target:?}: {error}")))?;
    if file.is_file() {
        return Ok(file);
    }
    let cause = if file.is_dir() { "is a directory" } else { "does not exist" };
    Err(StartError(format!("{} {cause}: give the path of the verifier's source file", file.display())))
}

/// Writes a host's files, each a relative path and its text, into a new temporary directory.
fn unpack(files: &[(&str, &str)]) -> Result<Arc<TempDir>, StartError> {
    let write = || -> io::Result<TempDir> {
        let scratch = private_dir(&env::temp_dir())?;
        for (name, text) in files {
            let path = scratch.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(scratch.path()))?;
            fs::write(path, text)?;
        }
        Ok(scratch)
    };
    write().map(Arc::new).map_err(|error| {
        StartError(format!("cannot write a temporary file ({error}): set TMPDIR to a writable directory"))
    })
}
