//! Turns a [`Launch`] into a command, and explains why a program cannot be found or started.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Process;
use crate::{Launch, StartError};

/// A launch whose program has been found.
pub struct Program {
    pub launch: Launch,
    pub path: PathBuf,
}

impl Program {
    pub fn find(launch: &Launch) -> Result<Self, StartError> {
        let name = launch.program.display();
        let dir = launch.dir.as_deref().unwrap_or(Path::new("."));
        let dir = std::path::absolute(dir.join(".")).ok().filter(|dir| dir.is_dir()).ok_or_else(|| {
            StartError(format!("cannot run `{name}` in {}: there is no such directory", dir.display()))
        })?;
        let path = which::which_in(&launch.program, env_var(launch, "PATH"), &dir).map_err(|_| {
            let local = dir.join(&launch.program);
            StartError(if which::which(&local).is_ok() {
                format!("`{name}` was not found on PATH; for the file in this directory, write `./{name}`")
            } else if local.exists() {
                format!(
                    "`{name}` is not executable; put its interpreter in front (such as `node` or `python3`), \
                     or use `chmod +x`"
                )
            } else {
                format!("`{name}` was not found; check the spelling, and that it is installed and on PATH")
            })
        })?;
        Ok(Self { launch: launch.clone(), path })
    }

    pub fn command(&self, args: &[OsString]) -> Command {
        let mut command = Command::new(&self.path);
        command.args(args).envs(self.launch.env.iter().cloned());
        if let Some(dir) = &self.launch.dir {
            command.current_dir(dir);
        }
        command
    }

    pub fn spawn(&self, args: &[OsString]) -> io::Result<Process> {
        Process::spawn(self.command(args), self.launch.confinement.clone())
    }

    pub fn cannot_start(&self, error: &io::Error) -> StartError {
        let name = self.launch.program.display();
        StartError(match error.kind() {
            io::ErrorKind::NotFound => format!(
                "`{name}` exists, but its interpreter was not found; check its `#!` line, which must not end in CRLF"
            ),
            _ => format!("`{name}` could not be started: {error}"),
        })
    }
}

/// A variable as the child will see it. An empty one counts as unset.
pub fn env_var(launch: &Launch, name: &str) -> Option<OsString> {
    let own = launch.env.iter().rev().find(|(key, _)| key == name).map(|(_, value)| value.clone());
    own.or_else(|| std::env::var_os(name)).filter(|value| !value.is_empty())
}
