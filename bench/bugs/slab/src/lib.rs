//! `Slab` against `slab`.

adtfuzz_adapter::adapter! {
    spec = "slab";
    setup {
        type T = u32;
        type Subject = slab::Slab<T>;
    }
    bindings {
        new() => Subject::new();
        from_iter(entries: List<(usize, T)>) => Subject::from_iter(entries);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        clear(a: &mut Subject) => a.clear();
        reserve(a: &mut Subject, additional: usize) => a.reserve(additional);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        insert(a: &mut Subject, x: T) => a.insert(x);
        insert(a: &mut Subject, x: T) => { let entry = a.vacant_entry(); let key = entry.key(); entry.insert(x); key };
        remove(a: &mut Subject, key: usize) => a.remove(key);
        get(a: &Subject, key: usize) => a.get(key);
        contains(a: &Subject, key: usize) => a.contains(key);
        index_mut(a: &mut Subject, key: usize, x: T) => std::mem::replace(&mut a[key], x);
        get2_mut(a: &mut Subject, first: usize, second: usize) => a.get2_mut(first, second);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|_, x| keep(x));
        compact(a: &mut Subject, most: usize) => {
            let mut moves = Vec::new();
            a.compact(|_, from, to| moves.len() < most && { moves.push((from, to)); true });
            moves
        };
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        drain(a: &mut Subject) => a.drain();
    }
}
