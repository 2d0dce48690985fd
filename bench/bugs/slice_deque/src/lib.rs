//! `SliceDeque` against `deque`, with items whose size does not divide a page.

adtfuzz_adapter::adapter! {
    spec = "deque";
    setup {
        type T = [u32; 3];
        type Subject = slice_deque::SliceDeque<T>;
    }
    options {
        truncate_past_end_panics = false;
        remove_swaps = false;
    }
    bindings {
        new() => Subject::new();
        from_iter(items: List<T>) => Subject::from_iter(items);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        reserve(a: &mut Subject, n: usize) => a.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        push_back(a: &mut Subject, x: T) => a.push_back(x);
        push_front(a: &mut Subject, x: T) => a.push_front(x);
        pop_back(a: &mut Subject) => a.pop_back();
        pop_front(a: &mut Subject) => a.pop_front();
        front(a: &Subject) => a.front();
        back(a: &Subject) => a.back();
        get(a: &Subject, i: usize) => a.get(i);
        insert(a: &mut Subject, i: usize, x: T) => a.insert(i, x);
        remove_at(a: &mut Subject, i: usize) => a.remove(i);
        // Past the end, these two panic where `VecDeque`'s give `None`.
        swap_remove_front(a: &mut Subject, i: usize) => if i < a.len() { a.swap_remove_front(i) } else { None };
        swap_remove_back(a: &mut Subject, i: usize) => if i < a.len() { a.swap_remove_back(i) } else { None };
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        truncate(a: &mut Subject, len: usize) => a.truncate(len);
        truncate_front(a: &mut Subject, len: usize) => a.truncate_front(len);
        resize(a: &mut Subject, len: usize, x: T) => a.resize(len, x);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
        split_off(a: &mut Subject, at: usize) => a.split_off(at);
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
    }
}
