//! Tests that need the crate's private parts. They are built as its unit tests.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod catalogue;
mod edges;
mod fresh;
mod layers;
mod pairs;
mod properties;
mod rules;
mod schemas;
mod spec;
mod stages;
mod table;

use std::path::{Path, PathBuf};

use crate::scheme::{Library, Op};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn op(name: &str) -> &'static Op {
    Library::built_in().need(name).unwrap()
}

/// The absolute path of a file of this project.
fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files with this extension in a folder of this project and below it, in order. There must be some.
fn files_in(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![repo("").join(folder)]);
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() { &mut folders } else { &mut files }.push(path);
        }
    }
    files.retain(|path| path.extension().is_some_and(|end| end == extension));
    files.sort();
    assert!(!files.is_empty(), "there is no .{extension} file");
    files
}
