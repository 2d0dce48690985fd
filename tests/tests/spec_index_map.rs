//! `index-map` against a map on a `Vec`.

mod keyed;

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

keyed::keyed_adapter! {
    spec = "index-map";
    setup {
        use crate::keyed::Line;
        use std::ops::RangeBounds;
        type Subject = Line<K, V>;

        fn replace_key(a: &mut Subject, key: K) {
            a.replace_key(key);
        }

        fn insert_entry(a: &mut Subject, key: K, value: V) -> Option<V> {
            a.insert(key, value)
        }

        fn or_insert(a: &mut Subject, key: K, value: V) -> V {
            let value = *a.get(&key).unwrap_or(&value);
            a.insert(key, value);
            value
        }

        fn remove_at(a: &mut Subject, at: usize, shifts: bool) -> Option<(K, V)> {
            let shifts = shifts || fault("swap_remove shifts");
            (at < a.len()).then(|| if shifts { a.0.remove(at) } else { a.0.swap_remove(at) })
        }

        fn remove_full(a: &mut Subject, key: &K, shifts: bool) -> Option<(usize, K, V)> {
            let at = a.position(key)?;
            remove_at(a, at, shifts).map(|(key, value)| (at, key, value))
        }

        fn remove_entry(a: &mut Subject, key: &K) -> Option<(K, V)> {
            remove_full(a, key, B).map(|full| (full.1, full.2))
        }

        fn insert_at(a: &mut Subject, at: usize, key: K, value: V) -> (usize, Option<V>) {
            let old = insert(a, key.clone(), value);
            a.move_to(&key, at);
            (at, old)
        }

        fn search(a: &Subject, key: &K) -> Result<usize, usize> {
            a.0.binary_search_by(|entry| entry.0.cmp(key))
        }
    }
    options {
        remove_shifts = B;
        eq_compares_order = A;
        into_iter_reverses = B;
    }
    bindings {
        eq(a: &Subject, b: &Subject) =>
            if A { a.0 == b.0 } else { a.len() == b.len() && a.0.iter().all(|entry| b.0.contains(entry)) };
        into_iter(a: Subject) => if B { a.0.into_iter().rev().collect() } else { a.0 }.into_iter();
        cmp(a: &Subject, b: &Subject) => a.0.cmp(&b.0);
        first_key_value(a: &Subject) => a.0.first();
        last_key_value(a: &Subject) => a.0.last();
        pop_first(a: &mut Subject) => remove_at(a, 0, true);
        pop_last(a: &mut Subject) => a.0.pop();
        first_entry(a: &mut Subject, value: V) => a.0.first_mut().map(|entry| replace(&mut entry.1, value));
        last_entry(a: &mut Subject, value: V) => a.0.last_mut().map(|entry| replace(&mut entry.1, value));
        get_index(a: &Subject, i: usize) => a.0.get(i);
        get_index_of(a: &Subject, key: K) => a.position(&key);
        get_full(a: &Subject, key: K) => a.position(&key).map(|i| (i, &a.0[i].0, &a.0[i].1));
        index_at(a: &Subject, i: usize) => a.0[i].1;
        get_index_mut(a: &mut Subject, i: usize, value: V) => a.0.get_mut(i).map(|entry| replace(&mut entry.1, value));
        binary_search_keys(a: &Subject, key: K) => search(a, &key);
        insert_full(a: &mut Subject, key: K, value: V) => (a.position(&key).unwrap_or(a.len()), insert(a, key, value));
        shift_insert(a: &mut Subject, i: usize, key: K, value: V) => insert_at(a, i, key, value).1;
        insert_before(a: &mut Subject, i: usize, key: K, value: V) => {
            let before = a.0[..i].iter().filter(|entry| entry.0 != key).count();
            insert_at(a, before, key, value)
        };
        insert_sorted(a: &mut Subject, key: K, value: V) => {
            let (Ok(at) | Err(at)) = search(a, &key);
            insert_at(a, at, key, value)
        };
        replace_index(a: &mut Subject, i: usize, key: K) => match (a.position(&key), &mut a.0[i].0) {
            (Some(at), _) if at != i => Err((at, key)),
            (_, old) => Ok(replace(old, key)),
        };
        swap_remove(a: &mut Subject, key: K) => remove_full(a, &key, false).map(|full| full.2);
        swap_remove_entry(a: &mut Subject, key: K) => remove_full(a, &key, false).map(|full| (full.1, full.2));
        swap_remove_full(a: &mut Subject, key: K) => remove_full(a, &key, false);
        swap_remove_index(a: &mut Subject, i: usize) => remove_at(a, i, false);
        shift_remove(a: &mut Subject, key: K) => a.remove_entry(&key).map(|entry| entry.1);
        shift_remove_entry(a: &mut Subject, key: K) => a.remove_entry(&key);
        shift_remove_full(a: &mut Subject, key: K) => remove_full(a, &key, true);
        shift_remove_index(a: &mut Subject, i: usize) => remove_at(a, i, true);
        pop_if(a: &mut Subject, wanted: Pred<V>) => a.0.pop_if(|entry| wanted(&entry.1));
        truncate(a: &mut Subject, len: usize) => a.0.truncate(len);
        split_off(a: &mut Subject, at: usize) => Line(a.0.split_off(at));
        get_range(a: &Subject, range: Bounds<usize>) =>
            a.0.get((range.start_bound().cloned(), range.end_bound().cloned()));
        drain(a: &mut Subject, range: Bounds<usize>) => a.0.drain(range);
        splice(a: &mut Subject, range: Range<usize>, entries: List<(K, V)>) => {
            let mut tail = Line(a.0.split_off(range.end));
            let removed = a.0.split_off(range.start);
            for (key, value) in entries {
                if tail.get(&key).is_some() { tail.insert(key, value) } else { a.insert(key, value) };
            }
            a.0.extend(tail.0);
            removed.into_iter()
        };
        extract_if(a: &mut Subject, range: Bounds<usize>, wanted: Pred<V>, most: usize) =>
            a.0.extract_if(range, |entry| wanted(&entry.1)).take(most).collect::<Vec<_>>();
        swap_indices(a: &mut Subject, i: usize, j: usize) => a.0.swap(i, j);
        move_index(a: &mut Subject, from: usize, to: usize) =>
            if fault("move_index swaps") { a.0.swap(from, to) } else { a.move_to(&a.0[from].0.clone(), to); };
        reverse(a: &mut Subject) => a.0.reverse();
        sort_keys(a: &mut Subject) => a.0.sort();
        sort_values(a: &mut Subject) => {
            if fault("the sort is unstable") {
                a.0.reverse();
            }
            a.0.sort_by_key(|entry| entry.1)
        };
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["swap_remove shifts", "move_index swaps", "the sort is unstable"]);
}
