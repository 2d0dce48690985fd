//! `int-set` against a sorted `Vec`.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "int-set";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use std::ops::RangeBounds;
        use adtfuzz_tests::fault;
        use itertools::Itertools;

        type Subject = Vec<T>;

        fn has(a: &Subject, x: T) -> bool {
            a.binary_search(&x).is_ok()
        }

        fn set_of(members: impl IntoIterator<Item = T>) -> Subject {
            members.into_iter().sorted().dedup().collect()
        }

        fn every(range: impl RangeBounds<T>) -> Subject {
            (0..=T::MAX).filter(|x| range.contains(x)).collect()
        }

        fn within(a: &Subject, range: impl RangeBounds<T>) -> Subject {
            a.iter().copied().filter(|x| range.contains(x)).collect()
        }

        fn combine(a: &Subject, b: &Subject, keep: fn(bool, bool) -> bool) -> Subject {
            let all = a.iter().merge_join_by(b, Ord::cmp);
            all.filter(|x| keep(x.has_left(), x.has_right())).map(|x| *x.into_left()).collect()
        }

        /// Gives how much the length changed.
        fn change(a: &mut Subject, b: &Subject, keep: fn(bool, bool) -> bool) -> usize {
            let new = combine(a, b, keep);
            std::mem::replace(a, new).len().abs_diff(a.len())
        }

        fn try_push(a: &mut Subject, x: T) -> bool {
            let above = a.last() < Some(&x);
            a.extend(above.then_some(x));
            above
        }
    }
    instances {
        { type T = u8; const GREATEST: u64 = 255; const LIMIT: u64 = 256; }
        { type T = u8; const GREATEST: u64 = u64::MAX; const LIMIT: u64 = u64::MAX; }
    }
    options {
        greatest = GREATEST;
        limit = LIMIT;
    }
    bindings {
        new() => Subject::default();
        with_capacity(n: usize) => Subject::with_capacity(n);
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        clear(a: &mut Subject) => a.clear();
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        capacity(a: &Subject) => a.capacity();
        reserve(a: &mut Subject, n: usize) => a.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        shrink_to(a: &mut Subject, n: usize) => a.shrink_to(n);
        rebuild(a: &mut Subject) => *a = a.iter().cloned().collect();
        is_full(a: &Subject) => GREATEST == 255 && a.len() == 256;
        eq(a: &Subject, b: &Subject) => a == b;
        hash(a: &Subject, b: &Subject) => { let state = RandomState::new(); state.hash_one(a) == state.hash_one(b) };
        check_invariants(a: &Subject) => assert!(a.is_sorted());
        optimize(a: &mut Subject) => a.shrink_to_fit();

        insert(a: &mut Subject, x: T) => a.binary_search(&x).map_err(|at| a.insert(at, x)).is_err();
        remove(a: &mut Subject, x: T) => a.binary_search(&x).map(|at| a.remove(at)).is_ok();
        contains(a: &Subject, x: T) => has(a, x);
        try_push(a: &mut Subject, x: T) => try_push(a, x);

        iter(a: &Subject) => a.iter(),
            advance_to(it, x: T) => *it = it.as_slice()[it.as_slice().partition_point(|&y| y < x)..].iter(),
            advance_back_to(it, x: T) => {
                let kept = it.as_slice().partition_point(|&y| y < x || y == x && !fault("backs past its target"));
                *it = it.as_slice()[..kept].iter()
            };
        into_iter(a: Subject) => a.into_iter();
        range(a: &Subject, range: Bounds<T>) => within(a, range).into_iter();
        runs(a: &Subject) => a.chunk_by(|x, y| x + 1 == *y).map(|run| (run[0], run[run.len() - 1]));

        insert_range(a: &mut Subject, range: Bounds<T>) => {
            let mut members = every(range);
            members.retain(|&x| !(fault("ranges leave out 64") && x == 64));
            change(a, &members, |x, y| x | y)
        };
        remove_range(a: &mut Subject, range: Bounds<T>) => change(a, &every(range), |x, y| x & !y);
        from_range(range: Bounds<T>) => every(range);
        flip(a: &mut Subject, range: Bounds<T>) => _ = change(a, &every(range), |x, y| x ^ y);
        contains_range(a: &Subject, range: Bounds<T>) => within(a, range.clone()) == every(range);
        intersects_range(a: &Subject, range: Bounds<T>) => !within(a, range).is_empty();
        range_cardinality(a: &Subject, range: Bounds<T>) => within(a, range).len();

        from_iter(members: List<T>) => set_of(members);
        extend(a: &mut Subject, members: List<T>) => _ = change(a, &set_of(members), |x, y| x | y);
        append(a: &mut Subject, members: List<T>) =>
            members.iter().position(|&x| !try_push(a, x)).map_or(Ok(members.len()), Err);
        remove_many(a: &mut Subject, members: List<T>) => _ = change(a, &set_of(members), |x, y| x & !y);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(keep);
        add_offset(a: &Subject, offset: i8) => set_of(a.iter().filter_map(|x| x.checked_add_signed(offset)));

        first(a: &Subject) => a.first();
        last(a: &Subject) => a.last();
        pop_first(a: &mut Subject) => (!a.is_empty()).then(|| a.remove(0));
        pop_last(a: &mut Subject) => a.pop();
        rank(a: &Subject, x: T) => a.partition_point(|&y| y < x || y == x && !fault("rank leaves out x"));
        position(a: &Subject, x: T) => a.binary_search(&x).ok();
        select(a: &Subject, i: usize) => a.get(i);
        remove_smallest(a: &mut Subject, n: usize) => drop(a.drain(..n.min(a.len())));
        remove_biggest(a: &mut Subject, n: usize) => a.truncate(a.len().saturating_sub(n));

        union_with(a: &mut Subject, b: &Subject) => _ = change(a, b, |x, y| x | y);
        difference_with(a: &mut Subject, b: &Subject) => _ = change(a, b, |x, y| x & !y);
        intersect_with(a: &mut Subject, b: &Subject) => _ = change(a, b, |x, y| x & y);
        symmetric_difference_with(a: &mut Subject, b: &Subject) => _ = change(a, b, |x, y| x ^ y);
        union(a: &Subject, b: &Subject) => combine(a, b, |x, y| x | y);
        difference(a: &Subject, b: &Subject) => combine(a, b, |x, y| x & !y);
        intersection(a: &Subject, b: &Subject) => combine(a, b, |x, y| x & y);
        symmetric_difference(a: &Subject, b: &Subject) =>
            combine(a, b, |x, y| x ^ y || fault("xor keeps what both have"));
        union_len(a: &Subject, b: &Subject) => combine(a, b, |x, y| x | y).len();
        difference_len(a: &Subject, b: &Subject) => combine(a, b, |x, y| x & !y).len();
        intersection_len(a: &Subject, b: &Subject) => combine(a, b, |x, y| x & y).len();
        symmetric_difference_len(a: &Subject, b: &Subject) => combine(a, b, |x, y| x ^ y).len();
        is_subset(a: &Subject, b: &Subject) => a.iter().all(|&x| has(b, x));
        is_strict_subset(a: &Subject, b: &Subject) => a != b && a.iter().all(|&x| has(b, x));
        is_superset(a: &Subject, b: &Subject) => b.iter().all(|&x| has(a, x));
        is_disjoint(a: &Subject, b: &Subject) => !a.iter().any(|&x| has(b, x));
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&[
        "backs past its target",
        "ranges leave out 64",
        "rank leaves out x",
        "xor keeps what both have",
    ]);
}
