//! Starts the Python host on the user's own interpreter.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use super::{host_launch, source_file, unpack};
use crate::{Launch, StartError};

const FILES: &[(&str, &str)] = host_files!["python":
    "__main__.py",
    "fairvec_host/__init__.py",
    "fairvec_host/call.py",
    "fairvec_host/cryptodome.py",
    "fairvec_host/endless.py",
    "fairvec_host/forge.py",
    "fairvec_host/imports.py",
    "fairvec_host/load.py",
    "fairvec_host/serve.py",
    "fairvec_host/swaps.py",
    "fairvec_host/twins.py",
    "fairvec_host/values.py",
    "fairvec_host/watch.py",
];

/// How to serve the functions `names` of the file `target`, which is relative to `dir`.
///
/// Without an `interpreter` (a program, or a virtual environment's directory), Python is looked for in
/// `$VIRTUAL_ENV`, then in a `.venv` or `venv` beside or above the file, then on `PATH`.
pub fn launch(
    target: &str,
    names: &[String],
    dir: &Path,
    interpreter: Option<&Path>,
) -> Result<Launch, StartError> {
    let file = source_file(target, dir)?;
    let python = match interpreter {
        Some(given) => given_interpreter(given, dir)?,
        None => usual_interpreter(&file, env::var_os("VIRTUAL_ENV"))?,
    };
    let scratch = unpack(FILES)?;
    // -B keeps __pycache__ out of the user's project.
    let args = vec!["-B".into(), scratch.path().into(), file.into()];
    Ok(Launch { scratch: Some(scratch), ..host_launch(python, args, names, dir) })
}

fn given_interpreter(given: &Path, dir: &Path) -> Result<PathBuf, StartError> {
    path::absolute(dir)
        .ok()
        .and_then(|dir| {
            in_environment(&dir.join(given)).or_else(|| which::which_in(given, env::var_os("PATH"), dir).ok())
        })
        .ok_or_else(|| {
            StartError(format!(
                "cannot find the Python interpreter {}: give a program or a virtual environment",
                given.display()
            ))
        })
}

fn usual_interpreter(file: &Path, active: Option<OsString>) -> Result<PathBuf, StartError> {
    let active = active.and_then(|path| path::absolute(path).ok());
    let nearby = file.ancestors().skip(1).flat_map(|dir| [dir.join(".venv"), dir.join("venv")]);
    active
        .into_iter()
        .chain(nearby)
        .find_map(|environment| in_environment(&environment))
        .or_else(|| on_path(env::var_os("PATH")))
        .ok_or_else(|| {
            StartError("there is no `python3` or `python` on PATH: install Python 3.8 or later".into())
        })
}

/// Windows keeps a `python3` in `WindowsApps` that only opens its Store. A Python from the Store is there too,
/// so that folder comes last. The installer from python.org may put only `py` on `PATH`.
fn on_path(path: Option<OsString>) -> Option<PathBuf> {
    let names = ["python3", "python"].into_iter().chain(cfg!(windows).then_some("py"));
    let found = names.filter_map(|name| which::which_in_global(name, path.as_ref()).ok()).flatten();
    found.min_by_key(|program| program.parent().is_some_and(|folder| folder.ends_with("WindowsApps")))
}

/// The interpreter's symlink is not resolved, since Python finds its environment from the link's path.
fn in_environment(environment: &Path) -> Option<PathBuf> {
    let program = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    program.is_file().then_some(program)
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_stub_of_the_windows_store_is_the_last_choice() -> std::io::Result<()> {
        let root = tempfile::tempdir()?;
        let [stub, real] = ["WindowsApps/python3", "Python314/python"].map(|name| root.path().join(name));
        for program in [&stub, &real] {
            fs::create_dir_all(program.with_file_name(""))?;
            std::os::unix::fs::symlink(env::current_exe()?, program)?;
        }
        let chosen = |programs: &[&PathBuf]| {
            on_path(env::join_paths(programs.iter().filter_map(|program| program.parent())).ok())
        };
        assert_eq!(chosen(&[&stub, &real]), Some(real));
        assert_eq!(chosen(&[&stub]), Some(stub));
        Ok(())
    }

    #[test]
    fn the_active_environment_wins_and_then_the_nearest() -> std::io::Result<()> {
        let root = tempfile::tempdir()?;
        let python = |environment: &str| root.path().join(environment).join("bin/python");
        for environment in ["active", ".venv", "game/venv"] {
            fs::create_dir_all(root.path().join(environment).join("bin"))?;
            fs::write(python(environment), "")?;
        }
        let chosen = |file: &str, active: Option<&str>| {
            let active = active.map(|name| root.path().join(name).into());
            usual_interpreter(&root.path().join(file), active).ok()
        };
        assert_eq!(chosen("game/dice.py", Some("active")), Some(python("active")));
        assert_eq!(chosen("game/src/dice.py", None), Some(python("game/venv")));
        assert_eq!(chosen("dice.py", None), Some(python(".venv")));
        Ok(())
    }
}
