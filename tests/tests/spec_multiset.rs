//! `multiset` against a table of counts.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "multiset";
    setup {
        use adtfuzz_tests::fault;
        use std::mem::{replace, take};
        type T = u8;
        type Subject = [usize; 256];

        fn insert(a: &mut Subject, x: T, n: usize) -> usize {
            let (count, most) = (&mut a[x as usize], if fault("counts stop at 255") { 255 } else { usize::MAX });
            let old = replace(count, most.min(*count + n));
            if GIVES_NEW { *count } else { old }
        }

        fn remove(a: &mut Subject, x: T, n: usize) -> usize {
            let removed = n.min(a[x as usize]);
            a[x as usize] -= removed;
            removed
        }

        fn extended(mut a: Subject, items: Vec<T>) -> Subject {
            items.into_iter().for_each(|x| a[x as usize] += 1);
            a
        }

        fn counts(a: Subject) -> impl Iterator<Item = (T, usize)> {
            (0..=T::MAX).zip(a).filter(|entry| entry.1 > 0).rev()
        }

        fn items(a: Subject) -> impl Iterator<Item = T> {
            counts(a).flat_map(|(x, n)| std::iter::repeat_n(x, n))
        }

        fn merge(a: &Subject, b: &Subject, count: fn(usize, usize) -> usize) -> Subject {
            std::array::from_fn(|x| count(a[x], b[x]))
        }
    }
    instances {
        { const GIVES_NEW: bool = false; const LIMIT: usize = usize::MAX; }
        { const GIVES_NEW: bool = true; const LIMIT: usize = 256; }
    }
    options {
        insert_gives_new_count = GIVES_NEW;
        limit = LIMIT;
    }
    bindings {
        new() => [0usize; 256];
        with_capacity(n: usize) => [0usize; 256];
        len(a: &Subject) => a.iter().sum::<usize>();
        is_empty(a: &Subject) => *a == [0; 256];
        clear(a: &mut Subject) => a.fill(0);
        clone(a: &Subject) => *a;
        clone_from(a: &mut Subject, b: &Subject) => *a = *b;
        eq(a: &Subject, b: &Subject) => a == b;
        hash(a: &Subject, b: &Subject) => a[..8] == b[..8];
        capacity(a: &Subject) => a.len();
        reserve(a: &mut Subject, n: usize) => ();
        shrink_to_fit(a: &mut Subject) => ();
        shrink_to(a: &mut Subject, n: usize) => ();
        rebuild(a: &mut Subject) => ();
        check_invariants(a: &Subject) => ();
        insert(a: &mut Subject, x: T) => insert(a, x, 1);
        insert_many(a: &mut Subject, x: T, n: usize) => insert(a, x, n);
        from_iter(items: List<T>) => extended([0; 256], items);
        extend(a: &mut Subject, items: List<T>) => *a = extended(*a, items);
        count(a: &Subject, x: T) => a[x as usize];
        contains(a: &Subject, x: T) => a[x as usize] > 0;
        get(a: &Subject, x: T) => Some((x, a[x as usize])).filter(|entry| entry.1 > 0);
        distinct_len(a: &Subject) => counts(*a).count();
        remove(a: &mut Subject, x: T) => remove(a, x, if fault("remove takes all") { usize::MAX } else { 1 }) > 0;
        remove_many(a: &mut Subject, x: T, n: usize) => remove(a, x, n);
        remove_all(a: &mut Subject, x: T) => take(&mut a[x as usize]);
        retain(a: &mut Subject, keep: Pred<T>) => (0..=T::MAX).filter(|x| !keep(x)).for_each(|x| a[x as usize] = 0);
        iter(a: &Subject) => items(*a);
        into_iter(a: Subject) => items(a);
        distinct(a: &Subject) => counts(*a).map(|entry| entry.0);
        counts(a: &Subject) => counts(*a);
        into_counts(a: Subject) => counts(a);
        drain_counts(a: &mut Subject) => counts(replace(a, [0; 256]));
        add(a: &Subject, b: &Subject) => merge(a, b, |m, n| m + n);
        sub(a: &Subject, b: &Subject) => merge(a, b, usize::saturating_sub);
        bitor(a: &Subject, b: &Subject) => merge(a, b, |m, n| if fault("bitor adds") { m + n } else { m.max(n) });
        bitand(a: &Subject, b: &Subject) => merge(a, b, usize::min);
        difference(a: &Subject, b: &Subject) => counts(merge(a, b, usize::saturating_sub));
        is_subset(a: &Subject, b: &Subject) => merge(a, b, usize::min) == *a;
        is_superset(a: &Subject, b: &Subject) => merge(a, b, usize::max) == *a;
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["remove takes all", "bitor adds", "counts stop at 255"]);
}
