//! The suite of the Rewrite Engines Competition, which others wrote and another engine evaluated.

use std::path::Path;

use adtfuzz_reference::{Budget, Evaluator};
use itertools::Itertools;
use sha2::{Digest, Sha256};

#[test]
#[ignore = "needs the suite in ../shared/rec"]
fn every_benchmark_gives_its_expected_hash() {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/rec");
    let table = std::fs::read_to_string(suite.join("expected.tsv")).expect("the suite is there");
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect_vec()).collect_vec();
    assert_eq!(rows.len(), 85);
    let wrong = rows.iter().filter_map(|row| {
        let (name, mut hash) = (row[0], Sha256::new());
        let mut spec = adtfuzz_spec::load_from(&format!("{name}.rec"), &suite.join("specs")).unwrap();
        let goals = std::mem::take(&mut spec.goals);
        match Evaluator::new(spec, Budget::default()).goals(goals, &mut hash) {
            Ok(()) => (format!("{:x}", hash.finalize()) != row[4]).then(|| format!("{name}: another hash")),
            Err(error) => Some(format!("{name}: {error:#}")),
        }
    });
    assert_eq!(wrong.collect_vec(), [""; 0]);
}
