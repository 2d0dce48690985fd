//! `keyed-priority-queue` against an unsorted `Vec`, which breaks ties by position.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "keyed-priority-queue";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use adtfuzz_tests::fault;
        use itertools::Itertools;

        type K = u8;
        type V = i16;
        type Subject = Vec<(K, V)>;

        fn find(a: &Subject, item: K) -> Option<usize> {
            a.iter().position(|entry| entry.0 == item)
        }

        fn change(a: &mut Subject, item: K, priority: V) -> Option<V> {
            find(a, item).map(|at| std::mem::replace(&mut a[at].1, priority))
        }

        fn push(a: &mut Subject, item: K, priority: V) -> Option<V> {
            change(a, item, priority).or_else(|| { a.push((item, priority)); None })
        }

        fn push_unless(a: &mut Subject, item: K, priority: V, stays: fn(&V, &V) -> bool) -> Option<V> {
            if find(a, item).is_some_and(|at| stays(&a[at].1, &priority)) { Some(priority) } else { push(a, item, priority) }
        }

        fn extended(mut a: Subject, entries: impl IntoIterator<Item = (K, V)>) -> Subject {
            entries.into_iter().for_each(|(item, priority)| _ = push(&mut a, item, priority));
            a
        }

        fn end(a: &Subject, least: bool) -> Option<usize> {
            let priorities = a.iter().map(|entry| entry.1).take(if fault("sees only eight") { 8 } else { 256 });
            if least { priorities.position_min() } else { priorities.position_max() }
        }

        fn pop_if(a: &mut Subject, least: bool, wanted: impl Fn(&V) -> bool) -> Option<(K, V)> {
            let at = end(a, least).filter(|&at| wanted(&a[at].1))?;
            let (popped, tied) = (a[at], a.iter().position(|entry| entry.1 == a[at].1)?);
            a.swap_remove(if fault("removes the other of a tie") { tied } else { at });
            Some(popped)
        }

        fn items(mut a: Subject, ascending: bool) -> Vec<K> {
            a.sort_by_key(|&(item, priority)| if fault("sorts by item") { item.into() } else if ascending { priority } else { !priority });
            a.into_iter().map(|entry| entry.0).collect()
        }

        fn sorted(a: &Subject) -> Subject {
            a.iter().copied().sorted().collect()
        }
    }
    instances {
        { const FLAG: bool = false; const LIMIT: usize = usize::MAX; }
        { const FLAG: bool = true; const LIMIT: usize = 6; }
    }
    options {
        least_first = FLAG;
        from_vec_keeps_first = FLAG;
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
        eq(a: &Subject, b: &Subject) => sorted(a) == sorted(b);
        hash(a: &Subject, b: &Subject) => { let state = RandomState::new(); state.hash_one(sorted(a)) == state.hash_one(sorted(b)) };
        check_invariants(a: &Subject) => assert!(a.len() <= LIMIT);

        push(a: &mut Subject, item: K, priority: V) => push(a, item, priority);
        push_new(a: &mut Subject, item: K, priority: V) => a.push((item, priority));
        pop(a: &mut Subject) => pop_if(a, FLAG, |_| true);
        pop_min(a: &mut Subject) => pop_if(a, true, |_| true);
        pop_max(a: &mut Subject) => pop_if(a, false, |_| true);
        peek(a: &Subject) => end(a, FLAG).map(|at| a[at]);
        peek_min(a: &Subject) => end(a, true).map(|at| a[at]);
        peek_max(a: &Subject) => end(a, false).map(|at| a[at]);
        pop_if(a: &mut Subject, wanted: Pred<V>) => pop_if(a, FLAG, wanted);
        pop_min_if(a: &mut Subject, wanted: Pred<V>) => pop_if(a, true, wanted);
        pop_max_if(a: &mut Subject, wanted: Pred<V>) => pop_if(a, false, wanted);

        get(a: &Subject, item: K) => find(a, item).map(|at| a[at]);
        get_priority(a: &Subject, item: K) => find(a, item).map(|at| a[at].1);
        contains(a: &Subject, item: K) => find(a, item).is_some();
        remove(a: &mut Subject, item: K) => find(a, item).map(|at| a.swap_remove(at));
        change_priority(a: &mut Subject, item: K, priority: V) => change(a, item, priority);
        change_priority_by(a: &mut Subject, item: K, priority: V) => change(a, item, priority).is_some();
        push_increase(a: &mut Subject, item: K, priority: V) => push_unless(a, item, priority, V::ge);
        push_decrease(a: &mut Subject, item: K, priority: V) => push_unless(a, item, priority, V::le);

        from_iter(entries: List<(K, V)>) => extended(Subject::new(), entries);
        from_vec(entries: List<(K, V)>) =>
            if FLAG { entries.into_iter().unique_by(|entry| entry.0).collect() } else { extended(Subject::new(), entries) };
        extend(a: &mut Subject, entries: List<(K, V)>) => *a = extended(std::mem::take(a), entries);
        append(a: &mut Subject, b: &mut Subject) => *a = extended(std::mem::take(b), a.drain(..));
        retain(a: &mut Subject, keep: Pred<V>) => a.retain(|entry| keep(&entry.1));
        extract_if(a: &mut Subject, wanted: Pred<V>) => a.extract_if(.., |entry| wanted(&entry.1)).collect_vec().into_iter();
        iter_mut(a: &mut Subject, wanted: Pred<V>, priority: V) =>
            a.iter_mut().filter(|entry| wanted(&entry.1)).for_each(|entry| entry.1 = priority);

        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        drain(a: &mut Subject) => a.drain(..);
        into_vec(a: Subject) => a.into_iter().map(|entry| entry.0);
        into_sorted_vec(a: Subject) => items(a, FLAG);
        into_ascending_sorted_vec(a: Subject) => items(a, true);
        into_descending_sorted_vec(a: Subject) => items(a, false);
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["sees only eight", "removes the other of a tie", "sorts by item"]);
}
