//! The operations and element types of `../peer`.

adtfuzz_adapter::adapter! {
    spec = "ordered-map";
    setup {
        type K = u8;
        type V = u16;
        type Subject = imbl::OrdMap<K, V>;
    }
    bindings {
        new() => Subject::new();
        insert(a: &mut Subject, key: K, value: V) => a.insert(key, value);
        remove(a: &mut Subject, key: K) => a.remove(&key);
        get(a: &Subject, key: K) => a.get(&key);
        contains_key(a: &Subject, key: K) => a.contains_key(&key);
        get_mut(a: &mut Subject, key: K, value: V) => a.get_mut(&key).map(|old| std::mem::replace(old, value));
        first_key_value(a: &Subject) => a.get_min();
        last_key_value(a: &Subject) => a.get_max();
        len(a: &Subject) => a.len();
        iter(a: &Subject) => a.iter();
    }
}
