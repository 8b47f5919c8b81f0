//! The manifest, which `load` reads from a server that may be of any version.

use tickroom_server::{Manifest, Release};

use crate::fixture::build;
use crate::mutation::mutants;

#[test]
fn a_mutated_manifest_is_refused_or_read_as_something_that_can_be_written_again() {
    let release = Release::new(build(60, 0));
    let (_, valid) = release.public_files().find(|(path, _)| path == Manifest::PATH).unwrap();
    assert_eq!(Manifest::decode(&valid).unwrap().build, release.page_hash());

    let (mut read, mut refused) = (0, 0);
    for (seed, bytes) in mutants(&valid, 5000) {
        let Some(manifest) = Manifest::decode(&bytes) else {
            refused += 1;
            continue;
        };
        let written = [&manifest.build[..], &manifest.schema.to_bytes()].concat();
        assert!(written.len() <= bytes.len(), "seed {seed} made more than it held");
        assert!(Manifest::decode(&written).is_some(), "seed {seed}");
        read += 1;
    }
    assert!(read > 0 && refused > 0, "{read} read and {refused} refused");
}
