//! im's `HashMap` against `map`.

adtfuzz_adapter::adapter! {
    spec = "map";
    setup {
        type K = u16;
        type V = u8;
        // A fixed hasher keeps failures reproducible.
        type Subject = im::HashMap<K, V, std::hash::BuildHasherDefault<std::hash::DefaultHasher>>;
    }
    options {
        union_prefers_other = false;
    }
    bindings {
        new() => Subject::default();
        unit(key: K, value: V) => Subject::from_iter(im::HashMap::unit(key, value));
        from_iter(entries: List<(K, V)>) => Subject::from_iter(entries);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        insert(a: &mut Subject, key: K, value: V) => a.insert(key, value);
        insert(a: &mut Subject, key: K, value: V) => *a = a.update(key, value);
        extend(a: &mut Subject, entries: List<(K, V)>) => a.extend(entries);
        remove(a: &mut Subject, key: K) => a.remove(&key);
        remove(a: &mut Subject, key: K) => *a = a.without(&key);
        get(a: &Subject, key: K) => a.get(&key);
        index(a: &Subject, key: K) => &a[&key];
        get_mut(a: &mut Subject, key: K, value: V) => a.get_mut(&key).map(|old| std::mem::replace(old, value));
        or_insert(a: &mut Subject, key: K, value: V) => a.entry(key).or_insert(value);
        retain(a: &mut Subject, keep: Pred<V>) => a.retain(|_, value| keep(value));
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        union(a: Subject, b: &Subject) => a.union(b.clone());
        intersection(a: Subject, b: &Subject) => a.intersection(b.clone());
        difference(a: Subject, b: &Subject) => a.relative_complement(b.clone());
        is_submap(a: &Subject, b: &Subject) => a.is_submap(b);
    }
}
