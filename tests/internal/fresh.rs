//! Generated files that are committed must be what the code generates today.

use super::repo;
use crate::scheme::Library;
use crate::suite::{Recipe, write_dir};

/// How many ordinary vectors each op has in `vectors/`.
const COMMITTED_RANDOM: u64 = 50;

/// Checks that a file of this project has these contents, or with `FAIRVEC_REFRESH` set, makes it so.
pub fn assert_fresh(name: &str, contents: &[u8]) {
    let path = repo(name);
    if std::env::var_os("FAIRVEC_REFRESH").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
    }
    let is_fresh = std::fs::read(&path).is_ok_and(|found| found == contents);
    assert!(is_fresh, "{name} is stale. Run this until it passes: FAIRVEC_REFRESH=1 cargo test --lib fresh");
}

#[test]
fn the_table_of_scans_is_fresh() {
    assert_fresh("data/scans.json", crate::edges::scan_table().as_bytes());
}

#[test]
fn the_committed_vectors_are_fresh_and_under_twenty_megabytes() {
    let (dir, ops) = (tempfile::tempdir().unwrap(), Library::built_in().select(&[]).unwrap());
    write_dir(&ops, &Recipe { random: COMMITTED_RANDOM, ..Recipe::default() }, dir.path(), &|_| {}).unwrap();
    let mut size = 0;
    for name in ops.iter().map(|op| format!("{}.json", op.name)).chain(["SHA256SUMS".to_owned()]) {
        let contents = std::fs::read(dir.path().join(&name)).unwrap();
        assert_fresh(&format!("vectors/{name}"), &contents);
        size += contents.len();
    }
    assert!(size < 20_000_000, "the vectors take {size} bytes");
}
