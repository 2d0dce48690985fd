//! `set` against `HashSet`.

mod keyed;

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

keyed::std_set_adapter! {
    spec = "set";
    setup {
        type Subject = std::collections::HashSet<K>;
    }
    bindings {
        drain(a: &mut Subject) => a.drain();
        extract_if(a: &mut Subject, wanted: Pred<K>, most: usize) =>
            a.extract_if(|x| wanted(x) || fault("extracts the unwanted")).take(most).collect::<Vec<_>>();
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["insert replaces", "sub is symmetric", "extracts the unwanted"]);
}
