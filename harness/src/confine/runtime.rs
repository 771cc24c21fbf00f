//! Finds the one program that a confined host is allowed to start.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::process::Program;
use crate::{Launch, StartError};

/// What a host runs on.
#[derive(Clone, Copy, Debug)]
pub enum Runtime {
    /// Node.js.
    Node,
    /// A Python interpreter.
    Python,
    /// A JVM.
    Java,
}

impl Runtime {
    /// The runtime's own binary. A version manager's shim starts other programs on its way there, which
    /// confinement forbids, so a shim is run once beforehand, without the user's code, to name the binary.
    pub(super) fn real_program(self, launch: &Launch) -> Result<PathBuf, StartError> {
        let (name, question): (&str, &[&str]) = match self {
            Self::Node => ("node", &["-p", "'program = ' + process.execPath"]),
            Self::Python => ("python", &["-ISc", "import sys; print('program =', sys.executable)"]),
            Self::Java => ("java", &["-XshowSettings:properties", "-version"]),
        };
        let program = Program::find(launch)?;
        if is_binary_named(&program.path, name) {
            return Ok(program.path);
        }
        let mut command = program.command(&[]);
        let output = command.args(question).env_remove("NODE_OPTIONS").stdin(Stdio::null()).output();
        let output = output.map_err(|error| program.cannot_start(&error))?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let named = |line: &str| match line.trim().split_once(" = ")? {
            ("program", path) => Some(PathBuf::from(path)),
            ("java.home", home) => Some(Path::new(home).join("bin/java")),
            _ => None,
        };
        let failure = || StartError(format!("`{}` does not start: {}", program.path.display(), text.trim()));
        text.lines().find_map(named).ok_or_else(failure)
    }
}

fn is_binary_named(program: &Path, name: &str) -> bool {
    let Ok(program) = program.canonicalize() else { return false };
    let mut start = [0; 2];
    let is_read = File::open(&program).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read
        && start != *b"#!"
        && program.file_name().and_then(OsStr::to_str).is_some_and(|it| it.starts_with(name))
}
