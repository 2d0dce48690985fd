//! im's `OrdMap` against `ordered-map`.

adtfuzz_adapter::adapter! {
    spec = "ordered-map";
    setup {
        type K = u32;
        type V = u32;
        type Subject = im::OrdMap<K, V>;
    }
    bindings {
        new() => Subject::new();
        from_iter(entries: List<(K, V)>) => Subject::from_iter(entries);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        insert(a: &mut Subject, key: K, value: V) => a.insert(key, value);
        extend(a: &mut Subject, entries: List<(K, V)>) => a.extend(entries);
        get(a: &Subject, key: K) => a.get(&key);
        get_key_value(a: &Subject, key: K) => a.get_key_value(&key);
        contains_key(a: &Subject, key: K) => a.contains_key(&key);
        get_mut(a: &mut Subject, key: K, value: V) => a.get_mut(&key).map(|old| std::mem::replace(old, value));
        or_insert(a: &mut Subject, key: K, value: V) => a.entry(key).or_insert(value);
        remove(a: &mut Subject, key: K) => a.remove(&key);
        remove_entry(a: &mut Subject, key: K) => a.remove_with_key(&key);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        keys(a: &Subject) => a.keys();
        values(a: &Subject) => a.values();
        first_key_value(a: &Subject) => a.get_min();
        last_key_value(a: &Subject) => a.get_max();
        get_prev(a: &Subject, key: K) => a.get_prev(&key);
        get_next(a: &Subject, key: K) => a.get_next(&key);
        range(a: &Subject, range: Bounds<K>) => a.range::<_, K>(range);
    }
}
