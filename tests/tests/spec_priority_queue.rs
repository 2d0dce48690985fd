//! `priority-queue` against a sorted `Vec`.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "priority-queue";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use adtfuzz_tests::fault;

        type T = i16;
        type Subject = std::collections::VecDeque<T>;

        fn push(a: &mut Subject, x: T) {
            let at = a.partition_point(|&y| y <= x);
            if !(fault("loses a third copy") && at >= 2 && a[at - 2] == x) {
                a.insert(at, x);
            }
        }

        fn extend(a: &mut Subject, items: impl IntoIterator<Item = T>) {
            a.extend(items);
            a.make_contiguous().sort();
        }

        fn peek(a: &Subject, least: bool) -> Option<&T> {
            if least { a.front() } else { a.back() }
        }

        fn pop(a: &mut Subject, least: bool) -> Option<T> {
            if least { a.pop_front() } else { a.pop_back() }
        }

        fn overwrite(a: &mut Subject, least: bool, x: T) -> Option<T> {
            pop(a, least).inspect(|_| if fault("peek_mut does not sift") { a.push_back(x) } else { push(a, x) })
        }

        fn listed(a: Subject, ascending: bool) -> Vec<T> {
            if ascending { a.into() } else { a.into_iter().rev().collect() }
        }
    }
    instances {
        { const LEAST_FIRST: bool = false; const LIMIT: usize = usize::MAX; }
        { const LEAST_FIRST: bool = true; const LIMIT: usize = 6; }
    }
    options {
        least_first = LEAST_FIRST;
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
        is_full(a: &Subject) => a.len() == LIMIT;
        eq(a: &Subject, b: &Subject) => a == b;
        hash(a: &Subject, b: &Subject) => { let state = RandomState::new(); state.hash_one(a) == state.hash_one(b) };
        check_invariants(a: &Subject) => assert!(a.len() <= LIMIT);

        push(a: &mut Subject, x: T) => push(a, x);
        try_push(a: &mut Subject, x: T) => if a.len() == LIMIT { Err(x) } else { Ok(push(a, x)) };
        pop(a: &mut Subject) => { let wrong = fault("pops the wrong end of nine") && a.len() == 9; pop(a, LEAST_FIRST != wrong) };
        peek(a: &Subject) => peek(a, LEAST_FIRST);
        peek_mut(a: &mut Subject, x: T) => overwrite(a, LEAST_FIRST, x);
        pop_if(a: &mut Subject, wanted: Pred<T>) => if peek(a, LEAST_FIRST).is_some_and(wanted) { pop(a, LEAST_FIRST) } else { None };

        pop_min(a: &mut Subject) => a.pop_front();
        pop_max(a: &mut Subject) => a.pop_back();
        peek_min(a: &Subject) => a.front();
        peek_max(a: &Subject) => a.back();
        min_max(a: &Subject) => a.front().zip(a.back());
        peek_min_mut(a: &mut Subject, x: T) => overwrite(a, true, x);
        peek_max_mut(a: &mut Subject, x: T) => overwrite(a, false, x);
        replace_min(a: &mut Subject, x: T) => { let old = a.pop_front(); push(a, x); old };
        replace_max(a: &mut Subject, x: T) => { let old = a.pop_back(); push(a, x); old };
        push_pop_min(a: &mut Subject, x: T) => { push(a, x); a.pop_front().unwrap() };
        push_pop_max(a: &mut Subject, x: T) => { push(a, x); a.pop_back().unwrap() };

        from_iter(items: List<T>) => { let mut a = Subject::new(); extend(&mut a, items); a };
        extend(a: &mut Subject, items: List<T>) => extend(a, items);
        append(a: &mut Subject, b: &mut Subject) => extend(a, b.drain(..));
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(keep);

        iter(a: &Subject) => a.iter().rev();
        into_iter(a: Subject) => a.into_iter();
        drain(a: &mut Subject) => a.drain(..);
        into_sorted_vec(a: Subject) => listed(a, !LEAST_FIRST);
        into_iter_sorted(a: Subject) => listed(a, LEAST_FIRST).into_iter();
        into_vec_asc(a: Subject) => listed(a, true);
        into_vec_desc(a: Subject) => listed(a, false);
        drain_asc(a: &mut Subject) => a.drain(..);
        drain_desc(a: &mut Subject) => a.drain(..).rev();
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&[
        "loses a third copy",
        "peek_mut does not sift",
        "pops the wrong end of nine",
    ]);
}
