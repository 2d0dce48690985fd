//! `vec` against `Vec`, with and without a bound.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "vec";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use std::mem::replace;
        use adtfuzz_tests::fault;
        type Subject = Vec<T>;

        fn try_insert(a: &mut Subject, i: usize, x: T) -> Result<(), T> {
            if a.len() == LIMIT.saturating_add(fault("holds one too many").into()) { Err(x) } else { Ok(a.insert(i, x)) }
        }
    }
    instances {
        { type T = u8; const LIMIT: usize = usize::MAX; const QUIRKS: bool = false; }
        { type T = Watched; const LIMIT: usize = 6; const QUIRKS: bool = true; }
    }
    options {
        limit = LIMIT;
        truncate_past_end_panics = QUIRKS;
        remove_swaps = QUIRKS;
    }
    bindings {
        new() => Subject::new();
        with_capacity(n: usize) => Subject::with_capacity(n);
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        is_full(a: &Subject) => a.len() == LIMIT;
        clear(a: &mut Subject) => a.clear();
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        hash(a: &Subject, b: &Subject) => { let state = RandomState::new(); state.hash_one(a) == state.hash_one(b) };
        capacity(a: &Subject) => a.capacity();
        reserve(a: &mut Subject, n: usize) => a.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        shrink_to(a: &mut Subject, n: usize) => a.shrink_to(n);
        rebuild(a: &mut Subject) => *a = a.clone();
        check_invariants(a: &Subject) => assert!(a.len() <= LIMIT);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        iter_mut(a: &mut Subject) => a.iter_mut();
        first(a: &Subject) => a.first();
        last(a: &Subject) => a.last();
        get(a: &Subject, i: usize) => a.get(i);
        index(a: &Subject, i: usize) => &a[i];
        contains(a: &Subject, x: T) => a.contains(&x);
        range(a: &Subject, range: Range<usize>) => a[range].iter();
        range_mut(a: &mut Subject, range: Range<usize>) => a[range].iter_mut();
        from_iter(items: List<T>) => Subject::from_iter(items);
        from_elem(x: T, n: usize) => Subject::from(vec![x; n]);
        slice(a: &Subject, range: Range<usize>) => a[range].to_vec();
        push(a: &mut Subject, x: T) => a.push(x);
        pop(a: &mut Subject) => a.pop();
        get_mut(a: &mut Subject, i: usize, x: T) => a.get_mut(i).map(|old| replace(old, x));
        set(a: &mut Subject, i: usize, x: T) => replace(&mut a[i], x);
        swap(a: &mut Subject, i: usize, j: usize) => a.swap(i, j);
        insert(a: &mut Subject, i: usize, x: T) => a.insert(if fault("inserts before the last") && i == a.len() { i.saturating_sub(1) } else if fault("clamps past the end") { i.min(a.len()) } else { i }, x);
        remove(a: &mut Subject, i: usize) => if QUIRKS { a.swap_remove(i) } else { a.remove(i) };
        swap_remove(a: &mut Subject, i: usize) => a.swap_remove(i);
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        extend_from_within(a: &mut Subject, range: Bounds<usize>) => a.extend_from_within(range);
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        extend_from(a: &mut Subject, b: &Subject) => a.extend(b.clone());
        split_off(a: &mut Subject, at: usize) => a.split_off(at);
        truncate(a: &mut Subject, len: usize) => { assert!(!QUIRKS || len <= a.len()); a.truncate(len) };
        resize(a: &mut Subject, len: usize, x: T) => a.resize(len, x);
        resize_with(a: &mut Subject, len: usize, x: T) => a.resize_with(len, || x.clone());
        drain(a: &mut Subject, range: Bounds<usize>) => a.drain(range);
        splice(a: &mut Subject, range: Bounds<usize>, items: List<T>) => a.splice(range, items);
        fill_range(a: &mut Subject, range: Range<usize>, x: T) => a[range].fill(x);
        reverse_range(a: &mut Subject, range: Range<usize>) => a[range].reverse();
        copy_within(a: &mut Subject, range: Range<usize>, to: usize) => { let part = a[range].to_vec(); a[to..][..part.len()].clone_from_slice(&part) };
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
        fill(a: &mut Subject, x: T) => a.fill(x);
        reverse(a: &mut Subject) => a.reverse();
        rotate_left(a: &mut Subject, by: usize) => a.rotate_left(by);
        rotate_right(a: &mut Subject, by: usize) => a.rotate_right(by);
        unit(x: T) => Subject::from([x]);
        as_slice(a: &Subject) => a.as_slice();
        as_mut_slice(a: &mut Subject) => a.as_mut_slice();
        push_front(a: &mut Subject, x: T) => a.insert(0, x);
        pop_front(a: &mut Subject) => (!a.is_empty()).then(|| a.remove(0));
        pop_if(a: &mut Subject, wanted: Pred<T>) => a.pop_if(|x| wanted(x));
        first_mut(a: &mut Subject, x: T) => a.first_mut().map(|old| replace(old, x));
        last_mut(a: &mut Subject, x: T) => a.last_mut().map(|old| replace(old, x));
        push_mut(a: &mut Subject, x: T, y: T) => { a.push(x); replace(a.last_mut().unwrap(), y) };
        insert_mut(a: &mut Subject, i: usize, x: T, y: T) => { a.insert(i, x); replace(&mut a[i], y) };
        try_push(a: &mut Subject, x: T) => try_insert(a, a.len(), x);
        try_push_front(a: &mut Subject, x: T) => try_insert(a, 0, x);
        try_insert(a: &mut Subject, i: usize, x: T) => try_insert(a, i, x);
        try_set(a: &mut Subject, i: usize, x: T) => a.get_mut(i).map(|old| *old = x).is_some();
        try_remove(a: &mut Subject, i: usize) => (i < a.len()).then(|| a.remove(i));
        try_swap_remove(a: &mut Subject, i: usize) => (i < a.len()).then(|| a.swap_remove(i));
        try_extend(a: &mut Subject, items: List<T>) => (a.len() + items.len() <= LIMIT).then(|| a.extend(items)).is_some();
        try_resize(a: &mut Subject, len: usize, x: T) => (len <= LIMIT).then(|| a.resize(len, x)).is_some();
        remaining_capacity(a: &Subject) => LIMIT - a.len();
        extend_from_slice(a: &mut Subject, items: List<T>) => a.extend_from_slice(&items);
        prepend(a: &mut Subject, items: List<T>) => drop(a.splice(..0, items));
        insert_many(a: &mut Subject, i: usize, items: List<T>) => drop(a.splice(i..i, items));
        split_range(a: &mut Subject, range: Bounds<usize>) => Subject::from_iter(a.drain(range));
        truncate_front(a: &mut Subject, len: usize) => { assert!(!QUIRKS || len <= a.len()); a.drain(..a.len().saturating_sub(len)); };
        take(a: &Subject, n: usize) => Subject::from_iter(a.iter().take(n).cloned());
        skip(a: &Subject, n: usize) => Subject::from_iter(a.iter().skip(n).cloned());
        retain_mut(a: &mut Subject, keep: Pred<T>, floor: T) => a.retain_mut(|x| { let kept = keep(x); *x = x.clone().max(floor.clone()); kept });
        extract_if(a: &mut Subject, most: usize, range: Bounds<usize>, wanted: Pred<T>) => Vec::from_iter(a.extract_if(range, |x| wanted(x)).take(most)).into_iter();
        extract_all(a: &mut Subject, wanted: Pred<T>) => Vec::from_iter(a.extract_if(.., |x| wanted(x))).into_iter();
        dedup(a: &mut Subject) => a.dedup();
        dedup_by_key(a: &mut Subject, key: Pred<T>) => a.dedup_by_key(|x| key(x));
        dedup_by(a: &mut Subject) => a.dedup_by(|next, kept| if fault("swaps a closure's arguments") { kept <= next } else { next <= kept });
        index_of(a: &Subject, x: T) => a.iter().position(|y| *y == x);
        starts_with(a: &Subject, items: List<T>) => a.starts_with(&items);
        ends_with(a: &Subject, items: List<T>) => a.ends_with(&items);
        sort(a: &mut Subject) => a.sort();
        is_sorted(a: &Subject) => a.iter().is_sorted();
        partition_point(a: &Subject, x: T) => a.partition_point(|y| *y < x);
        binary_search(a: &Subject, x: T) => a.binary_search(&x).map(|i| if fault("finds a neighbour") { i.saturating_sub(1) } else { i });
        insert_ord(a: &mut Subject, x: T) => a.insert(a.partition_point(|y| *y <= x), x);
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&[
        "holds one too many",
        "clamps past the end",
        "inserts before the last",
        "swaps a closure's arguments",
        "finds a neighbour",
    ]);
}
