//! `map` against `HashMap`.

mod keyed;

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

keyed::std_map_adapter! {
    spec = "map";
    setup {
        type Subject = std::collections::HashMap<K, V>;
    }
    bindings {
        drain(a: &mut Subject) => {
            let mut all = Vec::from_iter(a.drain());
            if fault("drain repeats an entry") && all.len() > 2 {
                all[0] = all[1].clone();
            }
            all.into_iter()
        };
        extract_if(a: &mut Subject, wanted: Pred<V>, most: usize) => {
            let most = if fault("extracts too few") { most.min(2) } else { most };
            a.extract_if(|_, value| wanted(value)).take(most).collect::<Vec<_>>()
        };
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&[
        "an entry replaces its key",
        "the larger wins a union",
        "drain repeats an entry",
        "extracts too few",
    ]);
}
