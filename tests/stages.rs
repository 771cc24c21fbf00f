//! The committed vectors as a test of the stages. This alone is what `tests/mutants` runs.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::Path;

use fairvec::reference::Stop;
use fairvec::scheme::Library;
use fairvec::vectors::StoredFile;

#[test]
fn the_reference_gives_each_committed_vector_its_answer() {
    let files = StoredFile::find(&Path::new(env!("CARGO_MANIFEST_DIR")).join("vectors")).unwrap();
    assert_eq!(files.len(), Library::built_in().ops().len());
    for file in files {
        let op = Library::built_in().need(&file.op).unwrap();
        for vector in file.vectors(op).unwrap().map(Result::unwrap) {
            match (op.rule.run(&vector.input, &vector.forged), &vector.expected) {
                (Err(Stop::Refused(_)), None) => {}
                (outcome, expected) => {
                    assert_eq!(Some(&outcome.unwrap()), expected.as_ref(), "{}", vector.id(op))
                }
            }
        }
    }
}
