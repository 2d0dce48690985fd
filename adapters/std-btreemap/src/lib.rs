//! `BTreeMap` against `ordered-map`.

adtfuzz_adapter::adapter! {
    spec = "ordered-map";
    setup {
        type Subject = std::collections::BTreeMap<K, V>;
    }
    instances {
        { type K = i32; type V = u8; }
        { type K = String; type V = Watched; }
        { type K = Tagged; type V = u64; }
    }
    options {
        insert_replaces_key = false;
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
        remove_entry(a: &mut Subject, key: K) => a.remove_entry(&key);
        retain(a: &mut Subject, keep: Pred<V>) => a.retain(|_, value| keep(value));
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        keys(a: &Subject) => a.keys();
        values(a: &Subject) => a.values();
        first_key_value(a: &Subject) => a.first_key_value();
        last_key_value(a: &Subject) => a.last_key_value();
        pop_first(a: &mut Subject) => a.pop_first();
        pop_last(a: &mut Subject) => a.pop_last();
        get_prev(a: &Subject, key: K) => a.range(..=key).next_back();
        get_next(a: &Subject, key: K) => a.range(key..).next();
        range(a: &Subject, range: Bounds<K>) => a.range::<K, _>(range);
        split_off(a: &mut Subject, key: K) => a.split_off(&key);
    }
}
