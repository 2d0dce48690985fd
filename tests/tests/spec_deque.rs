//! `deque` against `VecDeque`, with and without a bound.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "deque";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use std::mem::replace;
        use adtfuzz_tests::fault;
        type Subject = std::collections::VecDeque<T>;

        fn try_insert(a: &mut Subject, i: usize, x: T) -> Result<(), T> {
            if a.len() == LIMIT.saturating_add(fault("holds one too many").into()) { Err(x) } else { Ok(a.insert(i, x)) }
        }

        fn as_vec<R>(a: &mut Subject, change: impl FnOnce(&mut Vec<T>) -> R) -> R {
            let mut items = Vec::from(std::mem::take(a));
            let result = change(&mut items);
            *a = items.into();
            result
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
        eq(a: &Subject, b: &Subject) => if fault("compares layouts") { a.as_slices() == b.as_slices() } else { a == b };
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
        front(a: &Subject) => a.front();
        back(a: &Subject) => a.back();
        get(a: &Subject, i: usize) => a.get(i);
        index(a: &Subject, i: usize) => &a[i];
        contains(a: &Subject, x: T) => a.contains(&x);
        range(a: &Subject, range: Bounds<usize>) => a.range(range);
        range_mut(a: &mut Subject, range: Bounds<usize>) => a.range_mut(range);
        from_iter(items: List<T>) => Subject::from_iter(items);
        from_elem(x: T, n: usize) => Subject::from(vec![x; n]);
        slice(a: &Subject, range: Bounds<usize>) => Subject::from_iter(a.range(range).cloned());
        push_back(a: &mut Subject, x: T) => a.push_back(x);
        pop_back(a: &mut Subject) => a.pop_back();
        get_mut(a: &mut Subject, i: usize, x: T) => a.get_mut(i).map(|old| replace(old, x));
        set(a: &mut Subject, i: usize, x: T) => replace(&mut a[i], x);
        swap(a: &mut Subject, i: usize, j: usize) => a.swap(i, j);
        insert(a: &mut Subject, i: usize, x: T) => a.insert(i, x);
        remove_at(a: &mut Subject, i: usize) => if QUIRKS { a.swap_remove_back(i) } else { a.remove(i) }.unwrap();
        swap_remove(a: &mut Subject, i: usize) => a.swap_remove_back(i).unwrap();
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        extend_from_within(a: &mut Subject, range: Bounds<usize>) => as_vec(a, |v| v.extend_from_within(range));
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        extend_from(a: &mut Subject, b: &Subject) => a.extend(b.clone());
        split_off(a: &mut Subject, at: usize) => a.split_off(at);
        truncate(a: &mut Subject, len: usize) => { assert!(!QUIRKS || len <= a.len()); a.truncate(len) };
        resize(a: &mut Subject, len: usize, x: T) => a.resize(len, x);
        resize_with(a: &mut Subject, len: usize, x: T) => a.resize_with(len, || x.clone());
        drain(a: &mut Subject, range: Bounds<usize>) => a.drain(range);
        splice(a: &mut Subject, range: Bounds<usize>, items: List<T>) => as_vec(a, |v| Vec::from_iter(v.splice(range, items)));
        fill_range(a: &mut Subject, range: Bounds<usize>, x: T) => a.range_mut(range).for_each(|old| *old = x.clone());
        reverse_range(a: &mut Subject, range: Range<usize>) => a.make_contiguous()[range].reverse();
        copy_within(a: &mut Subject, range: Range<usize>, to: usize) => as_vec(a, |v| { let part = v[range].to_vec(); v[to..][..part.len()].clone_from_slice(&part) });
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
        fill(a: &mut Subject, x: T) => a.make_contiguous().fill(x);
        reverse(a: &mut Subject) => a.make_contiguous().reverse();
        rotate_left(a: &mut Subject, by: usize) => a.rotate_left(by);
        rotate_right(a: &mut Subject, by: usize) => a.rotate_right(by);
        unit(x: T) => Subject::from([x]);
        as_slice(a: &Subject) => Vec::from(a.clone());
        as_mut_slice(a: &mut Subject) => a.make_contiguous();
        push_front(a: &mut Subject, x: T) => a.push_front(x);
        pop_front(a: &mut Subject) => a.pop_front();
        pop_back_if(a: &mut Subject, wanted: Pred<T>) => a.back().is_some_and(wanted).then(|| a.pop_back()).flatten();
        front_mut(a: &mut Subject, x: T) => a.front_mut().map(|old| replace(old, x));
        back_mut(a: &mut Subject, x: T) => a.back_mut().map(|old| replace(old, x));
        push_back_mut(a: &mut Subject, x: T, y: T) => { a.push_back(x); replace(a.back_mut().unwrap(), y) };
        insert_mut(a: &mut Subject, i: usize, x: T, y: T) => { a.insert(i, x); replace(&mut a[i], y) };
        try_push_back(a: &mut Subject, x: T) => try_insert(a, a.len(), x);
        try_push_front(a: &mut Subject, x: T) => try_insert(a, 0, x);
        try_insert(a: &mut Subject, i: usize, x: T) => try_insert(a, i, x);
        try_set(a: &mut Subject, i: usize, x: T) => a.get_mut(i).map(|old| *old = x).is_some();
        remove(a: &mut Subject, i: usize) => a.remove(i);
        swap_remove_back(a: &mut Subject, i: usize) => a.swap_remove_back(i);
        try_extend(a: &mut Subject, items: List<T>) => (a.len() + items.len() <= LIMIT).then(|| a.extend(items)).is_some();
        try_resize(a: &mut Subject, len: usize, x: T) => (len <= LIMIT).then(|| a.resize(len, x)).is_some();
        remaining_capacity(a: &Subject) => LIMIT - a.len();
        extend_from_slice(a: &mut Subject, items: List<T>) => a.extend(items);
        prepend(a: &mut Subject, items: List<T>) => items.into_iter().rev().for_each(|x| a.push_front(x));
        insert_many(a: &mut Subject, i: usize, items: List<T>) => as_vec(a, |v| drop(v.splice(i..i, items)));
        split_range(a: &mut Subject, range: Bounds<usize>) => Subject::from_iter(a.drain(range));
        truncate_front(a: &mut Subject, len: usize) => { assert!(!QUIRKS || len <= a.len()); a.drain(..a.len().saturating_sub(len)); };
        take(a: &Subject, n: usize) => Subject::from_iter(a.iter().take(n).cloned());
        skip(a: &Subject, n: usize) => Subject::from_iter(a.iter().skip(n).cloned());
        retain_mut(a: &mut Subject, keep: Pred<T>, floor: T) => a.retain_mut(|x| { let kept = keep(x); *x = x.clone().max(floor.clone()); kept });
        extract_if(a: &mut Subject, most: usize, range: Bounds<usize>, wanted: Pred<T>) => as_vec(a, |v| Vec::from_iter(v.extract_if(range, |x| wanted(x)).take(most)));
        extract_all(a: &mut Subject, wanted: Pred<T>) => as_vec(a, |v| Vec::from_iter(v.extract_if(.., |x| wanted(x))));
        dedup(a: &mut Subject) => as_vec(a, Vec::dedup);
        dedup_by_key(a: &mut Subject, key: Pred<T>) => as_vec(a, |v| v.dedup_by_key(|x| key(x)));
        dedup_by(a: &mut Subject) => as_vec(a, |v| v.dedup_by(|next, kept| next <= kept));
        index_of(a: &Subject, x: T) => a.iter().position(|y| *y == x);
        starts_with(a: &Subject, items: List<T>) => a.iter().take(items.len()).eq(&items);
        ends_with(a: &Subject, items: List<T>) => a.iter().rev().take(items.len()).eq(items.iter().rev());
        sort(a: &mut Subject) => a.make_contiguous().sort();
        is_sorted(a: &Subject) => a.iter().is_sorted();
        partition_point(a: &Subject, x: T) => a.partition_point(|y| *y < x);
        binary_search(a: &Subject, x: T) => a.binary_search(&x);
        insert_ord(a: &mut Subject, x: T) => a.insert(a.partition_point(|y| *y <= x), x);
        push_front_mut(a: &mut Subject, x: T, y: T) => { a.push_front(x); replace(&mut a[0], y) };
        pop_front_if(a: &mut Subject, wanted: Pred<T>) => a.front().is_some_and(wanted).then(|| a.pop_front()).flatten();
        swap_remove_front(a: &mut Subject, i: usize) => if fault("fills from the back") { a.swap_remove_back(i) } else { a.swap_remove_front(i) };
        make_contiguous(a: &mut Subject) => a.make_contiguous();
        as_slices(a: &Subject) => { let (x, y) = a.as_slices(); if fault("swaps its halves") { (y, x) } else { (x, y) } };
        as_mut_slices(a: &mut Subject) => a.as_mut_slices();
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
        "compares layouts",
        "fills from the back",
        "swaps its halves",
    ]);
}
