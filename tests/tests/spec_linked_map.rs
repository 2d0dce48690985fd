//! `linked-map` against a map on a `Vec`.

mod keyed;

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

keyed::keyed_adapter! {
    spec = "linked-map";
    setup {
        type Subject = crate::keyed::Line<K, V>;

        fn replace_key(a: &mut Subject, key: K) {
            a.replace_key(key);
        }

        fn insert_entry(a: &mut Subject, key: K, value: V) -> Option<V> {
            if !B && !(fault("insert moves only in short maps") && a.len() > 8) {
                a.move_to_back(&key);
            }
            a.insert(key, value)
        }

        fn or_insert(a: &mut Subject, key: K, value: V) -> V {
            if A {
                a.move_to_back(&key);
            }
            let value = *a.get(&key).unwrap_or(&value);
            a.insert(key, value);
            value
        }

        fn remove_entry(a: &mut Subject, key: &K) -> Option<(K, V)> {
            a.remove_entry(key)
        }
    }
    options {
        insert_keeps_place = B;
        or_insert_moves = A;
        eq_ignores_order = B;
    }
    bindings {
        eq(a: &Subject, b: &Subject) =>
            if B { a.len() == b.len() && a.0.iter().all(|entry| b.0.contains(entry)) } else { a.0 == b.0 };
        into_iter(a: Subject) => a.into_iter();
        cmp(a: &Subject, b: &Subject) => a.0.cmp(&b.0);
        front(a: &Subject) => a.0.first();
        back(a: &Subject) => a.0.last();
        pop_front(a: &mut Subject) => (a.len() > 0).then(|| a.0.remove(0));
        pop_back(a: &mut Subject) => a.0.pop();
        first_entry(a: &mut Subject, value: V) => a.0.first_mut().map(|entry| replace(&mut entry.1, value));
        last_entry(a: &mut Subject, value: V) => a.0.last_mut().map(|entry| replace(&mut entry.1, value));
        to_front(a: &mut Subject, key: K) => {
            if let Some(at) = a.position(&key).filter(|_| fault("to_front swaps")) {
                a.0.swap(0, at);
            }
            a.move_to(&key, 0)
        };
        to_back(a: &mut Subject, key: K) => a.move_to_back(&key);
        insert_front(a: &mut Subject, key: K, value: V) => {
            let old = insert(a, key.clone(), value);
            a.move_to(&key, 0);
            old
        };
        replace(a: &mut Subject, key: K, value: V) =>
            if fault("replace moves") { insert_entry(a, key, value) } else { a.insert(key, value) };
        drain(a: &mut Subject) => a.0.drain(..);
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["replace moves", "to_front swaps", "insert moves only in short maps"]);
}
