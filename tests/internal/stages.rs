//! The committed vectors as a test of the engine. This alone is what `tools/mutants` runs.

use crate::scheme::Library;
use crate::suite::StoredFile;

/// Reading a file checks each of its answers against the engine.
#[test]
fn the_engine_gives_each_committed_vector_its_answer() {
    let files = StoredFile::find(&super::repo("vectors")).unwrap();
    assert_eq!(files.len(), Library::built_in().ops().len());
    for file in files {
        let vectors = file.vectors(Library::built_in().need(&file.op).unwrap()).unwrap();
        assert!(vectors.map(Result::unwrap).count() > 50);
    }
}
