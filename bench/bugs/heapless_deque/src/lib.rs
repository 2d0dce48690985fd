//! heapless's `Deque` against `deque`.

adtfuzz_adapter::adapter! {
    spec = "deque";
    setup {
        const N: usize = 8;
        type T = u32;
        type Subject = heapless::Deque<T, N>;

        fn extended(items: Vec<T>) -> Subject {
            let mut a = Subject::new();
            a.extend(items);
            a
        }

        /// Goes through an array if there are `LEN` items.
        fn from_array<const LEN: usize>(items: Vec<T>) -> Subject {
            <[T; LEN]>::try_from(items).map_or_else(extended, |array| array.try_into().unwrap())
        }
    }
    options {
        limit = N;
        truncate_past_end_panics = false;
    }
    bindings {
        new() => Subject::new();
        from_iter(items: List<T>) => from_array::<3>(items);
        from_iter(items: List<T>) => from_array::<N>(items);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        is_full(a: &Subject) => a.is_full();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        try_push_back(a: &mut Subject, x: T) => a.push_back(x);
        try_push_front(a: &mut Subject, x: T) => a.push_front(x);
        pop_back(a: &mut Subject) => a.pop_back();
        pop_front(a: &mut Subject) => a.pop_front();
        front(a: &Subject) => a.front();
        back(a: &Subject) => a.back();
        get(a: &Subject, i: usize) => a.get(i);
        get_mut(a: &mut Subject, i: usize, x: T) => a.get_mut(i).map(|old| std::mem::replace(old, x));
        swap(a: &mut Subject, i: usize, j: usize) => a.swap(i, j);
        swap_remove_front(a: &mut Subject, i: usize) => a.swap_remove_front(i);
        swap_remove_back(a: &mut Subject, i: usize) => a.swap_remove_back(i);
        // Two bugs hide each other here, so each case can be skipped alone.
        rebuild(a: &mut Subject) => if a.is_full() { a.make_contiguous(); };
        rebuild(a: &mut Subject) => if !a.is_full() { a.make_contiguous(); };
        as_slices(a: &Subject) => a.as_slices();
        truncate(a: &mut Subject, len: usize) => a.truncate(len);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
    }
}
