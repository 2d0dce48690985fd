//! `interval-map` against a map with an entry for each point.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "interval-map";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use std::ops::RangeBounds;
        use adtfuzz_tests::fault;

        /// Wider than the arguments, so that a range up to the greatest of those has an end.
        type K = i16;
        type V = u8;
        /// By ascending point.
        type Subject = Vec<(K, V)>;

        fn get(a: &Subject, point: K) -> Option<V> {
            a.binary_search_by_key(&point, |entry| entry.0).ok().map(|at| a[at].1)
        }

        fn points(range: impl RangeBounds<i8>) -> impl Iterator<Item = K> {
            (i8::MIN..=i8::MAX).filter(move |point| range.contains(point)).map(K::from)
        }

        fn write(a: &mut Subject, points: impl Iterator<Item = K>, value: Option<V>) {
            let points = Vec::from_iter(points);
            assert!(!(STRICT && points.is_empty()) || fault("takes an empty range"));
            let (Some(first), Some(last)) = (points.first(), points.last()) else { return };
            let covered = a.partition_point(|entry| entry.0 < *first)..a.partition_point(|entry| entry.0 <= *last);
            a.splice(covered, points.iter().filter_map(|&point| Some((point, value?))));
        }

        fn runs<X: Copy + PartialEq>(points: &[(K, X)]) -> Vec<(K, K, X)> {
            let runs = points.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1 && !(fault("splits at 8") && b.0 == 8));
            runs.map(|run| (run[0].0, run[run.len() - 1].0, run[0].1)).collect()
        }

        fn entries(a: &Subject) -> std::vec::IntoIter<(Span, V)> {
            Vec::from_iter(runs(a).into_iter().map(|(first, last, value)| (span(first, last), value))).into_iter()
        }

        fn extend(a: &mut Subject, entries: Vec<(Span<i8>, V)>) {
            entries.into_iter().for_each(|(range, value)| write(a, points(range), Some(value)));
        }
    }
    instances {
        {
            type Span<X = K> = Range<X>;
            fn span(first: K, last: K) -> Span { first..last + 1 }
            const INCLUSIVE: bool = false;
            const STRICT: bool = true;
            const LIMIT: usize = usize::MAX;
        }
        {
            type Span<X = K> = RangeInclusive<X>;
            fn span(first: K, last: K) -> Span { first..=last }
            const INCLUSIVE: bool = true;
            const STRICT: bool = false;
            const LIMIT: usize = 256;
        }
    }
    options {
        inclusive = INCLUSIVE;
        empty_range_panics = STRICT;
        limit = LIMIT;
    }
    bindings {
        new() => Subject::default();
        with_capacity(n: usize) => Subject::with_capacity(n);
        is_empty(a: &Subject) => a.is_empty();
        clear(a: &mut Subject) => a.clear();
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        capacity(a: &Subject) => a.capacity();
        reserve(a: &mut Subject, n: usize) => a.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        shrink_to(a: &mut Subject, n: usize) => a.shrink_to(n);
        rebuild(a: &mut Subject) => *a = a.iter().cloned().collect();
        len(a: &Subject) => runs(a).len();
        is_full(a: &Subject) => runs(a).len() == LIMIT;
        eq(a: &Subject, b: &Subject) =>
            if fault("compares starts") { runs(a).iter().map(|run| run.0).eq(runs(b).iter().map(|run| run.0)) } else { a == b };
        cmp(a: &Subject, b: &Subject) => runs(a).cmp(&runs(b));
        hash(a: &Subject, b: &Subject) => { let state = RandomState::new(); state.hash_one(a) == state.hash_one(b) };
        check_invariants(a: &Subject) => assert!(a.is_sorted());

        insert(a: &mut Subject, range: Span<i8>, value: V) => write(a, points(range), Some(value));
        remove(a: &mut Subject, range: Span<i8>) => write(a, points(range), None);
        insert(a: &mut Subject, range: Bounds<i8>, value: V) => write(a, points(range), Some(value));
        remove(a: &mut Subject, range: Bounds<i8>) => write(a, points(range), None);
        from_iter(entries: List<(Span<i8>, V)>) => { let mut a = Subject::new(); extend(&mut a, entries); a };
        extend(a: &mut Subject, entries: List<(Span<i8>, V)>) => extend(a, entries);
        iter(a: &Subject) => entries(a);
        into_iter(a: Subject) => entries(&a);

        get(a: &Subject, point: K) => get(a, point);
        get_key_value(a: &Subject, point: K) => entries(a).find(|entry| entry.0.contains(&point));
        contains_key(a: &Subject, point: K) => get(a, point).is_some();
        first_range_value(a: &Subject) => entries(a).next();
        last_range_value(a: &Subject) => entries(a).next_back();

        overlapping(a: &Subject, range: Bounds<i8>) =>
            entries(a).filter(|entry| entry.0.clone().any(|point| range.contains(&(point as i8))));
        overlaps(a: &Subject, range: Span<i8>) => a.iter().any(|entry| range.contains(&(entry.0 as i8)));
        gaps(a: &Subject, range: Span<i8>) => {
            let missing = Vec::from_iter(points(range).filter(|&point| get(a, point).is_none()).map(|point| (point, ())));
            runs(&missing).into_iter().map(|(first, last, ())| span(first, last))
        };
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["takes an empty range", "splits at 8", "compares starts"]);
}
