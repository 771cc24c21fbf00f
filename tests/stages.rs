//! The committed vectors as a test of the stages. This alone is what `tests/mutants` runs.

use std::path::Path;

use fairvec::scheme::Library;
use fairvec::vectors::StoredFile;

/// Reading a file checks each of its answers against the reference.
#[test]
fn the_reference_gives_each_committed_vector_its_answer() {
    let files = StoredFile::find(&Path::new(env!("CARGO_MANIFEST_DIR")).join("vectors")).unwrap();
    assert_eq!(files.len(), Library::built_in().ops().len());
    for file in files {
        let vectors = file.vectors(Library::built_in().need(&file.op).unwrap()).unwrap();
        assert!(vectors.map(Result::unwrap).count() > 100);
    }
}
