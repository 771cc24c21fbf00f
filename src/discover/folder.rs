//! The source files below a folder that may hold a verifier.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::verifier::Language;

/// Folders of other people's code, of built copies, and of tests.
const SKIPPED_FOLDERS: [&str; 16] = [
    "node_modules",
    "bower_components",
    "site-packages",
    "vendor",
    "__pycache__",
    "build",
    "dist",
    "out",
    "target",
    "coverage",
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "spec",
    "e2e",
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

/// Whether a file's text names a hash or the seed of a round.
pub fn looks_like_it_hashes(file: &Path) -> bool {
    static HASH: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)hmac|sha-?(1|3|256|512)|createHash|hashlib|(server|client|game)_?seed")
    });
    HASH.is_match(&text_of(file))
}

/// Whether a file's text has a call that makes an HMAC.
pub fn makes_hmac(file: &Path) -> bool {
    static HMAC: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"createHmac\(|hmac\.(new|digest|HMAC)\(|HmacSHA\d+\(|subtle\.sign\("));
    HMAC.is_match(&text_of(file))
}

/// Whether a file's text defines a function or a class of this name.
pub fn declares(file: &Path, name: &str) -> bool {
    let name = regex::escape(name);
    pattern(&format!(r"\b(function\*?|class|def|const|let|var)\s+{name}\b|exports\.{name}\s*="))
        .is_match(&text_of(file))
}

/// The files worth loading, in a fixed order, or `None` if the folder is a classpath. A file is worth
/// loading if it speaks of seeds or hashes, or imports one that does.
pub fn sources(folder: &Path) -> io::Result<Option<Vec<PathBuf>>> {
    static TOPIC: LazyLock<Regex> =
        LazyLock::new(|| pattern("(?i)seed|hash|hmac|sha-?[1-5]|nonce|digest|payout"));
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r".*\b(import|from|require)\b.*"));
    let mut files = Vec::new();
    walk(folder, &mut files)?;
    let has_classes = files.iter().any(|file| file.extension().is_some_and(|end| end == "class"));
    files.retain(|file| is_source(file));
    // Classes may have scripts among their resources.
    if has_classes && !files.iter().any(|file| looks_like_it_hashes(file)) {
        return Ok(None);
    }
    files.sort();
    let (mut chosen, mut rest): (Vec<_>, Vec<_>) =
        files.into_iter().map(|file| (text_of(&file), file)).partition(|(text, _)| TOPIC.is_match(text));
    let mut next = 0;
    while let Some((_, file)) = chosen.get(next) {
        let name = imported_as(file);
        let imports_it =
            |(text, _): &mut (String, PathBuf)| IMPORT.find_iter(text).any(|it| it.as_str().contains(&name));
        chosen.extend(rest.extract_if(.., imports_it).collect::<Vec<_>>());
        next += 1;
    }
    Ok(Some(chosen.into_iter().map(|(_, file)| file).collect()))
}

/// The word by which other files import this one.
fn imported_as(file: &Path) -> String {
    let stem = file.file_stem().filter(|stem| *stem != "index" && *stem != "__init__");
    stem.or_else(|| file.parent()?.file_name()).unwrap_or("index".as_ref()).to_string_lossy().into_owned()
}

fn is_source(file: &Path) -> bool {
    static NO_VERIFIER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\.(d|min|test|spec|config|stories)\.\w+$|^test_|_test\.py$|^(conftest|setup|spec|tests?)\.\w+$",
        )
    });
    static HASH_LIBRARY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^((js-?)?sha-?\d+(-?utils?)?|crypto-?js)\."));
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    Language::of_file(file).is_some() && !HASH_LIBRARY.is_match(&name) && !NO_VERIFIER.is_match(&name)
}

/// Links to folders are not followed, since they can lead in a circle or out of the project.
fn walk(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with('.') {
            continue;
        }
        if !entry.file_type()?.is_dir() {
            files.extend(path.is_file().then_some(path));
        } else if !SKIPPED_FOLDERS.contains(&&*name.to_lowercase()) && !path.join("pyvenv.cfg").exists() {
            walk(&path, files)?;
        }
    }
    Ok(())
}
