//! `ordered-map` against `BTreeMap`.

mod keyed;

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

keyed::std_map_adapter! {
    spec = "ordered-map";
    setup {
        type Subject = std::collections::BTreeMap<K, V>;
    }
    bindings {
        cmp(a: &Subject, b: &Subject) => a.cmp(b);
        first_key_value(a: &Subject) => a.first_key_value();
        last_key_value(a: &Subject) => a.last_key_value();
        pop_first(a: &mut Subject) => a.pop_first();
        pop_last(a: &mut Subject) => a.pop_last();
        first_entry(a: &mut Subject, value: V) => a.first_entry().map(|mut entry| entry.insert(value));
        last_entry(a: &mut Subject, value: V) => a.last_entry().map(|mut entry| entry.insert(value));
        get_prev(a: &Subject, key: K) =>
            if fault("get_prev passes over the key") { a.range(..key) } else { a.range(..=key) }.next_back();
        get_next(a: &Subject, key: K) => a.range(key..).next();
        range(a: &Subject, range: Bounds<K>) => a.range(range);
        range_mut(a: &mut Subject, range: Bounds<K>) => a.range_mut(range);
        extract_if(a: &mut Subject, range: Bounds<K>, wanted: Pred<V>, most: usize) =>
            a.extract_if(range, |_, value| wanted(value)).take(most).collect::<Vec<_>>();
        split_off(a: &mut Subject, key: K) => a.split_off(&key);
        below(a: &Subject, key: K) => collect(a.clone().into_iter().filter(|entry| entry.0 < key));
        above(a: &Subject, key: K) => match fault("above includes the key") {
            true => a.clone().split_off(&key),
            false => collect(a.clone().into_iter().filter(|entry| entry.0 > key)),
        };
        take_first(a: &Subject, n: usize) => collect(a.clone().into_iter().take(n));
        skip_first(a: &Subject, n: usize) => collect(a.clone().into_iter().skip(n));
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
        "get_prev passes over the key",
        "above includes the key",
    ]);
}
