//! lru's `LruCache` against `lru-cache`.

adtfuzz_adapter::adapter! {
    spec = "lru-cache";
    setup {
        type K = u8;
        type V = u32;
        type Subject = lru::LruCache<K, V>;
    }
    options {
        insert_replaces_key = false;
        iter_starts_oldest = false;
    }
    bindings {
        new(capacity: usize) => Subject::new(capacity.try_into().unwrap());
        unbounded() => Subject::unbounded();
        len(a: &Subject) => a.len();
        capacity(a: &Subject) => a.cap().get();
        resize(a: &mut Subject, capacity: usize) => a.resize(capacity.try_into().unwrap());
        clear(a: &mut Subject) => a.clear();
        insert(a: &mut Subject, key: K, value: V) => a.put(key, value);
        get(a: &mut Subject, key: K) => a.get(&key);
        get_mut(a: &mut Subject, key: K, value: V) => a.get_mut(&key).map(|old| std::mem::replace(old, value));
        peek(a: &Subject, key: K) => a.peek(&key);
        contains_key(a: &Subject, key: K) => a.contains(&key);
        peek_lru(a: &Subject) => a.peek_lru();
        remove(a: &mut Subject, key: K) => a.pop(&key);
        pop_lru(a: &mut Subject) => a.pop_lru();
        iter(a: &Subject) => a.iter();
        push(a: &mut Subject, key: K, value: V) => a.push(key, value);
        get_or_insert(a: &mut Subject, key: K, value: V) => a.get_or_insert(key, || value);
        promote(a: &mut Subject, key: K) => a.promote(&key);
        demote(a: &mut Subject, key: K) => a.demote(&key);
        clone(a: &Subject) => a.clone();
    }
}
