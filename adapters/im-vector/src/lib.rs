//! im's `Vector` against `vec`.

adtfuzz_adapter::adapter! {
    spec = "vec";
    setup {
        type T = u32;
        type Subject = im::Vector<T>;
    }
    bindings {
        new() => Subject::new();
        unit(x: T) => Subject::unit(x);
        from_iter(items: List<T>) => Subject::from_iter(items);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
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
        get_mut(a: &mut Subject, i: usize, x: T) => a.get_mut(i).map(|old| std::mem::replace(old, x));
        set(a: &mut Subject, i: usize, x: T) => a.set(i, x);
        swap(a: &mut Subject, i: usize, j: usize) => a.swap(i, j);
        insert(a: &mut Subject, i: usize, x: T) => a.insert(i, x);
        remove(a: &mut Subject, i: usize) => a.remove(i);
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        append(a: &mut Subject, b: Subject) => a.append(b);
        split_off(a: &mut Subject, i: usize) => a.split_off(i);
        truncate(a: &mut Subject, n: usize) => a.truncate(n);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        contains(a: &Subject, x: T) => a.contains(&x);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
    }
}
