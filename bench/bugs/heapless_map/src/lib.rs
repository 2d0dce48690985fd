//! heapless's `FnvIndexMap` against `index-map`.

adtfuzz_adapter::adapter! {
    spec = "index-map";
    setup {
        use heapless::index_map::{Entry, FnvIndexMap};
        type K = u8;
        type V = u32;
        type Subject = FnvIndexMap<K, V, 16>;
    }
    options {
        limit = 16;
        insert_replaces_key = false;
        remove_shifts = false;
        eq_compares_order = false;
    }
    bindings {
        new() => Subject::new();
        from_iter(entries: List<(K, V)>) => Subject::from_iter(entries);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        insert_within_capacity(a: &mut Subject, key: K, value: V) => a.insert(key, value);
        extend(a: &mut Subject, entries: List<(K, V)>) => a.extend(entries);
        get(a: &Subject, key: K) => a.get(&key);
        contains_key(a: &Subject, key: K) => a.contains_key(&key);
        get_mut(a: &mut Subject, key: K, value: V) => a.get_mut(&key).map(|old| std::mem::replace(old, value));
        or_insert_within_capacity(a: &mut Subject, key: K, value: V) => match a.entry(key) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry.insert(value),
        };
        insert_entry(a: &mut Subject, key: K, value: V) => match a.entry(key) {
            Entry::Occupied(entry) => Some(entry.insert(value)),
            Entry::Vacant(entry) => entry.insert(value).map(|_| None).unwrap(),
        };
        remove(a: &mut Subject, key: K) => a.remove(&key);
        remove(a: &mut Subject, key: K) => match a.entry(key) {
            Entry::Occupied(entry) => Some(entry.remove()),
            Entry::Vacant(_) => None,
        };
        swap_remove(a: &mut Subject, key: K) => a.swap_remove(&key);
        first_key_value(a: &Subject) => a.first();
        last_key_value(a: &Subject) => a.last();
        iter(a: &Subject) => a.iter();
        retain(a: &mut Subject, keep: Pred<V>) => a.retain(|_, value| keep(value));
        truncate(a: &mut Subject, len: usize) => a.truncate(len);
    }
}
