//! `VecDeque` against `vec`.

adtfuzz_adapter::adapter! {
    spec = "vec";
    setup {
        type T = u32;
        type Subject = std::collections::VecDeque<T>;
    }
    bindings {
        new() => Subject::new();
        with_capacity(n: usize) => Subject::with_capacity(n);
        from_iter(items: List<T>) => Subject::from_iter(items);
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        capacity(a: &Subject) => a.capacity();
        reserve(a: &mut Subject, n: usize) => a.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        shrink_to(a: &mut Subject, n: usize) => a.shrink_to(n);
        rebuild(a: &mut Subject) => _ = a.make_contiguous();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        push(a: &mut Subject, x: T) => a.push_back(x);
        push_front(a: &mut Subject, x: T) => a.push_front(x);
        pop(a: &mut Subject) => a.pop_back();
        pop_front(a: &mut Subject) => a.pop_front();
        first(a: &Subject) => a.front();
        last(a: &Subject) => a.back();
        get(a: &Subject, i: usize) => a.get(i);
        index(a: &Subject, i: usize) => &a[i];
        get_mut(a: &mut Subject, i: usize, x: T) => a.get_mut(i).map(|old| std::mem::replace(old, x));
        swap(a: &mut Subject, i: usize, j: usize) => a.swap(i, j);
        insert(a: &mut Subject, i: usize, x: T) => a.insert(i, x);
        try_remove(a: &mut Subject, i: usize) => a.remove(i);
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        split_off(a: &mut Subject, i: usize) => a.split_off(i);
        truncate(a: &mut Subject, n: usize) => a.truncate(n);
        resize(a: &mut Subject, n: usize, x: T) => a.resize(n, x);
        range(a: &Subject, range: Bounds<usize>) => a.range(range);
        drain(a: &mut Subject, range: Bounds<usize>) => a.drain(range);
        iter(a: &Subject) => a.iter();
        iter_mut(a: &mut Subject) => a.iter_mut();
        into_iter(a: Subject) => a.into_iter();
        contains(a: &Subject, x: T) => a.contains(&x);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
    }
}
