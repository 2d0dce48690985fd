//! `lru-cache` against a cache on a `Vec`.

mod keyed;

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "lru-cache";
    setup {
        use crate::keyed::Line;
        use adtfuzz_tests::fault;
        use std::mem::{replace, take};
        type V = u8;

        // The most recently used entry is first.
        #[derive(Clone)]
        pub struct Subject {
            capacity: usize,
            line: Line<K, V>,
        }

        impl Subject {
            fn touch(&mut self, key: &K) -> Option<&mut V> {
                if fault("a hit is not a use") { self.line.get_mut(key) } else { self.line.move_to(key, 0) }
            }

            fn push(&mut self, key: K, value: V) -> Option<(K, V)> {
                if let Some(old) = self.touch(&key).map(|old| replace(old, value)) {
                    return Some((if A { self.line.replace_key(key)? } else { key }, old));
                }
                let victim = if fault("evicts the newest") { 0 } else { self.capacity - 1 };
                let evicted = (self.line.len() == self.capacity).then(|| self.line.0.remove(victim));
                self.line.0.insert(0, (key, value));
                evicted
            }

            fn get_or_push(&mut self, key: K, value: V) -> (V, Option<(K, V)>) {
                self.touch(&key).map(|old| (*old, None)).unwrap_or_else(|| (value, self.push(key, value)))
            }
        }

        fn listing(mut entries: Vec<(K, V)>, starts_oldest: bool) -> std::vec::IntoIter<(K, V)> {
            if starts_oldest {
                entries.reverse();
            }
            entries.into_iter()
        }
    }
    instances {
        { type K = u8; const LIMIT: usize = usize::MAX; const A: bool = false; const B: bool = false; }
        { type K = Tagged; const LIMIT: usize = 12; const A: bool = true; const B: bool = false; }
        { type K = Tagged; const LIMIT: usize = 20; const A: bool = false; const B: bool = true; }
    }
    options {
        limit = LIMIT;
        insert_replaces_key = A;
        iter_starts_oldest = A;
        drain_starts_oldest = B;
    }
    bindings {
        new(capacity: usize) => Subject { capacity, line: Line::new() };
        unbounded() => Subject { capacity: LIMIT, line: Line::new() };
        len(a: &Subject) => a.line.len();
        is_empty(a: &Subject) => a.line.len() == 0;
        is_full(a: &Subject) => a.line.len() == a.capacity;
        clear(a: &mut Subject) => a.line.clear();
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        reserve(a: &mut Subject, n: usize) => a.line.0.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.line.0.shrink_to_fit();
        shrink_to(a: &mut Subject, n: usize) => a.line.0.shrink_to(n);
        rebuild(a: &mut Subject) => *a = a.clone();
        check_invariants(a: &Subject) => assert!(a.capacity > 0);
        capacity(a: &Subject) => a.capacity;
        resize(a: &mut Subject, capacity: usize) => {
            let least = if fault("resize evicts only one") { a.line.len().saturating_sub(1) } else { 0 };
            a.line.0.truncate(capacity.max(least));
            a.capacity = capacity
        };
        insert(a: &mut Subject, key: K, value: V) => a.push(key.clone(), value).filter(|old| old.0 == key).map(|old| old.1);
        push(a: &mut Subject, key: K, value: V) => a.push(key, value);
        extend(a: &mut Subject, entries: List<(K, V)>) => entries.into_iter().for_each(|(key, value)| _ = a.push(key, value));
        get(a: &mut Subject, key: K) => a.touch(&key);
        get_key_value(a: &mut Subject, key: K) => a.touch(&key).is_some().then(|| a.line.0[0].clone());
        get_mut(a: &mut Subject, key: K, value: V) => a.touch(&key).map(|old| replace(old, value));
        get_or_insert(a: &mut Subject, key: K, value: V) => a.get_or_push(key, value).0;
        get_or_push(a: &mut Subject, key: K, value: V) => a.get_or_push(key, value);
        try_get_or_insert(a: &mut Subject, key: K, value: Option<V>) =>
            a.touch(&key).copied().or_else(|| Some(a.get_or_push(key, value?).0));
        promote(a: &mut Subject, key: K) => a.touch(&key).is_some();
        find_and_promote(a: &mut Subject, wanted: Pred<V>) =>
            a.line.0.iter().find(|entry| wanted(&entry.1)).cloned().inspect(|entry| _ = a.touch(&entry.0));
        demote(a: &mut Subject, key: K) => a.line.move_to_back(&key).is_some();
        peek(a: &Subject, key: K) => a.line.get(&key);
        contains_key(a: &Subject, key: K) => a.line.get(&key).is_some();
        peek_mut(a: &mut Subject, key: K, value: V) => a.line.get_mut(&key).map(|old| replace(old, value));
        peek_lru(a: &Subject) => a.line.0.last();
        peek_mru(a: &Subject) => a.line.0.first();
        iter(a: &Subject) => listing(a.line.0.clone(), A);
        iter_mut(a: &mut Subject) => listing(a.line.0.clone(), A);
        remove(a: &mut Subject, key: K) => a.line.remove_entry(&key).map(|entry| entry.1);
        remove_entry(a: &mut Subject, key: K) => a.line.remove_entry(&key);
        pop_lru(a: &mut Subject) => a.line.0.pop();
        pop_mru(a: &mut Subject) => (a.line.len() > 0).then(|| a.line.0.remove(0));
        retain(a: &mut Subject, keep: Pred<V>) => a.line.retain(|_, value| keep(value));
        into_iter(a: Subject) => listing(a.line.0, B);
        drain(a: &mut Subject) => listing(take(&mut a.line.0), B);
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["a hit is not a use", "evicts the newest", "resize evicts only one"]);
}
