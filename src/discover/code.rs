//! The text of a verifier's files, as evidence of what its author meant.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::verifier::{Check, Language};

const MAX_FILE_LEN: u64 = 1 << 20;
/// The lines above a function that belong to it, by how they start.
const COMMENTS_AND_DECORATORS: [&str; 5] = ["//", "/*", "*", "#", "@"];
/// How many lines of a function are read at most, if no blank line ends it sooner.
const MAX_LINES: usize = 12;

pub(super) struct Code(pub String);

impl Code {
    pub fn read(check: &Check, functions: &[String]) -> Self {
        let is_small =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_LEN);
        let contents: Vec<_> =
            files(check, functions).into_iter().filter(is_small).flat_map(std::fs::read).collect();
        Self(String::from_utf8_lossy(&contents.join(&b'\n')).into_owned())
    }

    /// The first lines of a function, with the comment above them. For a command, which has no name, all.
    pub fn around(&self, function: &str) -> String {
        let name = regex::escape(function.rsplit('.').next().unwrap_or_default());
        let keywords =
            r"(?:(?:export|default|async|static|public|private|function\*?|def|const|let|var)\s+)*";
        let start = regex::Regex::new(&format!(r"^\s*{keywords}(?:[\w.]+\.)?{name}\s*[(=:<]"));
        let (Ok(start), false) = (start, function.is_empty()) else { return self.0.clone() };
        let lines: Vec<&str> = self.0.lines().collect();
        let is_above =
            |line: &&&str| COMMENTS_AND_DECORATORS.iter().any(|mark| line.trim_start().starts_with(mark));
        let mut kept = Vec::new();
        for at in (0..lines.len()).filter(|&at| start.is_match(lines[at])) {
            let above = lines[..at].iter().rev().take_while(is_above).count();
            let below = lines[at..].iter().take(MAX_LINES).take_while(|line| !line.trim().is_empty()).count();
            kept.extend_from_slice(&lines[at - above..at + below]);
        }
        kept.join("\n")
    }
}

/// A function's source file, the class files of its package, or the files that a command names.
fn files(check: &Check, functions: &[String]) -> Vec<PathBuf> {
    match check.function() {
        None => check.command().iter().map(|word| check.dir.join(word)).chain(check.page_file()).collect(),
        Some(function) if function.language != Language::Jvm => vec![check.dir.join(&function.place)],
        Some(function) => {
            let paths: Vec<String> = functions.iter().map(|name| name.replace('.', "/")).collect();
            let folders: IndexSet<&Path> =
                paths.iter().flat_map(|path| Path::new(path).ancestors()).collect();
            let roots = std::env::split_paths(&function.place).map(|root| check.dir.join(root));
            let folders = roots.flat_map(|root| folders.iter().map(move |folder| root.join(folder)));
            let files = folders.flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
            let mut classes: Vec<_> =
                files.filter(|file| file.extension() == Some("class".as_ref())).collect();
            classes.sort();
            classes
        }
    }
}
