//! qp-trie's `Trie` against `map`, extended with prefixes.

adtfuzz_adapter::adapter! {
    spec = "trie.adt";
    setup {
        type V = u8;
        type Subject = qp_trie::Trie<Vec<u8>, V>;
    }
    bindings {
        new() => Subject::new();
        from_iter(entries: List<(List<u8>, V)>) => Subject::from_iter(entries);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.count();
        is_empty(a: &Subject) => a.is_empty();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        insert(a: &mut Subject, key: List<u8>, value: V) => a.insert(key, value);
        extend(a: &mut Subject, entries: List<(List<u8>, V)>) => a.extend(entries);
        remove(a: &mut Subject, key: List<u8>) => a.remove(&key);
        remove_entry(a: &mut Subject, key: List<u8>) => match a.entry(key) {
            qp_trie::Entry::Occupied(entry) => Some(entry.remove_entry()),
            qp_trie::Entry::Vacant(_) => None,
        };
        get(a: &Subject, key: List<u8>) => a.get(&key);
        contains_key(a: &Subject, key: List<u8>) => a.contains_key(&key);
        get_mut(a: &mut Subject, key: List<u8>, value: V) => a.get_mut(&key).map(|old| std::mem::replace(old, value));
        or_insert(a: &mut Subject, key: List<u8>, value: V) => a.entry(key).or_insert(value);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        iter_prefix(a: &Subject, prefix: List<u8>) => a.iter_prefix(&prefix);
        iter_prefix(a: &Subject, prefix: List<u8>) => a.subtrie(&prefix).into_iter();
        remove_prefix(a: &mut Subject, prefix: List<u8>) => a.remove_prefix(&prefix);
    }
}
