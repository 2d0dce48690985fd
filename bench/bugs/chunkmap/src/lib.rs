//! immutable-chunkmap's `MapM` against `ordered-map`.

adtfuzz_adapter::adapter! {
    spec = "ordered-map";
    setup {
        type K = u16;
        type V = u8;
        type Subject = immutable_chunkmap::map::MapM<K, V>;
    }
    bindings {
        new() => Subject::new();
        from_iter(entries: List<(K, V)>) => Subject::from_iter(entries);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        insert(a: &mut Subject, key: K, value: V) => a.insert_cow(key, value);
        insert(a: &mut Subject, key: K, value: V) => { let (new, old) = a.insert(key, value); *a = new; old };
        extend(a: &mut Subject, entries: List<(K, V)>) => *a = a.insert_many(entries);
        remove(a: &mut Subject, key: K) => a.remove_cow(&key);
        remove(a: &mut Subject, key: K) => { let (new, old) = a.remove(&key); *a = new; old };
        remove_many(a: &mut Subject, keys: List<K>) => *a = a.remove_many(keys);
        alter(a: &mut Subject, key: K, value: Option<V>) => a.update_cow(key, value, |k, v, _| Some((k, v?)));
        alter(a: &mut Subject, key: K, value: Option<V>) => {
            let (new, old) = a.update(key, value, |k, v, _| Some((k, v?)));
            *a = new;
            old
        };
        get(a: &Subject, key: K) => a.get(&key);
        get_mut(a: &mut Subject, key: K, value: V) => a.get_mut_cow(&key).map(|old| std::mem::replace(old, value));
        or_insert(a: &mut Subject, key: K, value: V) => a.get_or_insert_cow(key, || value);
        iter(a: &Subject) => a.into_iter();
        range(a: &Subject, range: Bounds<K>) => a.range::<K, _>(range);
        union_with(a: &Subject, b: &Subject) => a.union(b, |_, x, y| Some(*x.max(y)));
        intersection_with(a: &Subject, b: &Subject) => a.intersect(b, |_, x, y| Some(*x.max(y)));
        difference(a: &Subject, b: &Subject) => a.diff(b, |_, _, _| None);
    }
}
