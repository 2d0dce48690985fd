//! `slab` against a `BTreeMap`, which picks keys in two ways.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "slab";
    setup {
        use std::mem::{replace, take};
        use adtfuzz_tests::fault;

        type T = u16;
        type Subject = std::collections::BTreeMap<usize, T>;

        fn lowest_vacant(a: &Subject, from: usize) -> usize {
            (from..).find(|key| !a.contains_key(key)).unwrap()
        }

        fn vacant_key(a: &Subject) -> usize {
            if fault("picks its length") {
                a.len()
            } else if LIMIT == usize::MAX {
                a.last_key_value().map_or(0, |(key, _)| key + 1)
            } else {
                lowest_vacant(a, 0)
            }
        }

        fn insert(a: &mut Subject, x: T) -> usize {
            let key = vacant_key(a);
            a.insert(key, x);
            key
        }

        fn pair(a: &Subject, first: usize, second: usize) -> Option<(&T, &T)> {
            a.get(&first).zip(a.get(&second)).filter(|_| first != second)
        }

        fn compact(a: &mut Subject, most: usize) -> Vec<(usize, usize)> {
            let (mut moves, mut to) = (Vec::new(), 0);
            let slack = usize::from(fault("compact leaves a hole"));
            while moves.len() < most && a.last_key_value().is_some_and(|(&key, _)| key >= a.len() + slack) {
                to = lowest_vacant(a, to);
                let (from, x) = a.pop_last().unwrap();
                a.insert(to, x);
                moves.push(if fault("compact reports backwards") { (to, from) } else { (from, to) });
            }
            moves
        }
    }
    instances {
        { const LIMIT: usize = usize::MAX; }
        { const LIMIT: usize = 6; }
    }
    options {
        limit = LIMIT;
    }
    bindings {
        new() => Subject::new();
        with_capacity(n: usize) => Subject::new();
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        is_full(a: &Subject) => a.len() == LIMIT;
        clear(a: &mut Subject) => a.clear();
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        capacity(a: &Subject) => LIMIT;
        reserve(a: &mut Subject, n: usize) => ();
        shrink_to_fit(a: &mut Subject) => ();
        shrink_to(a: &mut Subject, n: usize) => ();
        rebuild(a: &mut Subject) => ();
        check_invariants(a: &Subject) => assert!(a.len() <= LIMIT);

        insert(a: &mut Subject, x: T) => insert(a, x);
        vacant_key(a: &Subject) => vacant_key(a);
        insert_announced(a: &mut Subject, x: T) =>
            (if fault("announces another key") { lowest_vacant(a, 0) } else { vacant_key(a) }, insert(a, x));

        remove(a: &mut Subject, key: usize) => a.remove(&key).unwrap();
        try_remove(a: &mut Subject, key: usize) => a.remove(&key);
        get(a: &Subject, key: usize) => a.get(&key);
        contains(a: &Subject, key: usize) => a.contains_key(&key);
        index(a: &Subject, key: usize) => a[&key];
        get_mut(a: &mut Subject, key: usize, x: T) => a.get_mut(&key).map(|old| replace(old, x));
        index_mut(a: &mut Subject, key: usize, x: T) => replace(a.get_mut(&key).unwrap(), x);
        key_of_value(a: &Subject, key: usize) => a.get_key_value(&key).map(|entry| entry.0);
        get_disjoint_mut(a: &mut Subject, first: usize, second: usize) => pair(a, first, second);
        get2_mut(a: &mut Subject, first: usize, second: usize) => { assert_ne!(first, second); pair(a, first, second) };

        from_iter(entries: List<(usize, T)>) => Subject::from_iter(entries);
        iter(a: &Subject) => a.iter();
        iter_mut(a: &mut Subject) => a.iter_mut();
        into_iter(a: Subject) => a.into_iter();
        drain(a: &mut Subject) => take(a).into_values();
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|_, x| keep(x));
        compact(a: &mut Subject, most: usize) => compact(a, most);
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&[
        "picks its length",
        "announces another key",
        "compact leaves a hole",
        "compact reports backwards",
    ]);
}
