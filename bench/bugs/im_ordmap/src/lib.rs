//! im's `OrdMap` against `ordered-map`.

adtfuzz_adapter::adapter! {
    spec = "ordered-map";
    setup {
        type K = u16;
        type V = u8;
        type Subject = im::OrdMap<K, V>;
    }
    options {
        union_prefers_other = false;
    }
    bindings {
        new() => Subject::new();
        from_iter(entries: List<(K, V)>) => Subject::from_iter(entries);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        insert(a: &mut Subject, key: K, value: V) => a.insert(key, value);
        extend(a: &mut Subject, entries: List<(K, V)>) => a.extend(entries);
        remove(a: &mut Subject, key: K) => a.remove(&key);
        remove(a: &mut Subject, key: K) => *a = a.without(&key);
        get(a: &Subject, key: K) => a.get(&key);
        get_mut(a: &mut Subject, key: K, value: V) => a.get_mut(&key).map(|old| std::mem::replace(old, value));
        get_prev(a: &Subject, key: K) => a.get_prev(&key);
        get_next(a: &Subject, key: K) => a.get_next(&key);
        or_insert(a: &mut Subject, key: K, value: V) => a.entry(key).or_insert(value);
        first_key_value(a: &Subject) => a.get_min();
        last_key_value(a: &Subject) => a.get_max();
        pop_first(a: &mut Subject) => { let (entry, rest) = a.without_min_with_key(); *a = rest; entry };
        pop_last(a: &mut Subject) => { let (entry, rest) = a.without_max_with_key(); *a = rest; entry };
        iter(a: &Subject) => a.iter();
        range(a: &Subject, range: Bounds<K>) => a.range::<_, K>(range);
        range(a: &Subject, range: Range<K>) => a.range(range.start..).take_while(move |(key, _)| **key < range.end);
        below(a: &Subject, key: K) => a.split(&key).0;
        above(a: &Subject, key: K) => a.split(&key).1;
        union(a: Subject, b: &Subject) => a.union(b.clone());
        intersection(a: Subject, b: &Subject) => a.intersection(b.clone());
        difference(a: Subject, b: &Subject) => a.relative_complement(b.clone());
    }
}
