//! `SmallVec` against `vec`.

adtfuzz_adapter::adapter! {
    spec = "vec";
    setup {
        type T = u32;
        type Subject = smallvec::SmallVec<[T; 4]>;
    }
    options {
        truncate_past_end_panics = false;
        remove_swaps = false;
    }
    bindings {
        new() => Subject::new();
        from_iter(items: List<T>) => Subject::from_iter(items);
        from_iter(items: List<T>) => Subject::from_iter(items.into_iter().filter(|_| true));
        from_iter(items: List<T>) => Subject::from_vec(items);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        capacity(a: &Subject) => a.capacity();
        reserve(a: &mut Subject, n: usize) => a.reserve(n);
        reserve(a: &mut Subject, n: usize) => a.grow(a.len() + n);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        push(a: &mut Subject, x: T) => a.push(x);
        pop(a: &mut Subject) => a.pop();
        insert(a: &mut Subject, i: usize, x: T) => a.insert(i, x);
        remove(a: &mut Subject, i: usize) => a.remove(i);
        swap_remove(a: &mut Subject, i: usize) => a.swap_remove(i);
        insert_many(a: &mut Subject, i: usize, items: List<T>) => a.insert_many(i, items);
        insert_many(a: &mut Subject, i: usize, items: List<T>) => a.insert_many(i, items.into_iter().filter(|_| true));
        insert_many(a: &mut Subject, i: usize, items: List<T>) => a.insert_from_slice(i, &items);
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        extend(a: &mut Subject, items: List<T>) => a.extend(items.into_iter().filter(|_| true));
        drain(a: &mut Subject, range: Range<usize>) => a.drain(range);
        truncate(a: &mut Subject, len: usize) => a.truncate(len);
        resize(a: &mut Subject, len: usize, x: T) => a.resize(len, x);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
        dedup(a: &mut Subject) => a.dedup();
        as_slice(a: &Subject) => a.as_slice();
        into_iter(a: Subject) => a.into_iter();
    }
}
