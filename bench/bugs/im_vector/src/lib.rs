//! im's `Vector` against `deque`.

adtfuzz_adapter::adapter! {
    spec = "deque";
    setup {
        type T = u32;
        type Subject = im::Vector<T>;
    }
    options {
        remove_swaps = false;
    }
    bindings {
        new() => Subject::new();
        from_iter(items: List<T>) => Subject::from_iter(items);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        push_back(a: &mut Subject, x: T) => a.push_back(x);
        push_front(a: &mut Subject, x: T) => a.push_front(x);
        pop_back(a: &mut Subject) => a.pop_back();
        pop_front(a: &mut Subject) => a.pop_front();
        front(a: &Subject) => a.front();
        back(a: &Subject) => a.back();
        get(a: &Subject, i: usize) => a.get(i);
        set(a: &mut Subject, i: usize, x: T) => a.set(i, x);
        insert(a: &mut Subject, i: usize, x: T) => a.insert(i, x);
        remove_at(a: &mut Subject, i: usize) => a.remove(i);
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        extend(a: &mut Subject, items: List<T>) => a.append(Subject::from(&items));
        prepend(a: &mut Subject, items: List<T>) => *a = Subject::from(&items) + std::mem::take(a);
        extend_from(a: &mut Subject, b: &Subject) => a.append(b.clone());
        split_off(a: &mut Subject, at: usize) => a.split_off(at);
        split_range(a: &mut Subject, range: Range<usize>) => a.slice(range);
        truncate(a: &mut Subject, len: usize) => a.truncate(len);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
        iter(a: &Subject) => a.iter();
    }
}
