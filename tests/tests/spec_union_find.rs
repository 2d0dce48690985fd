//! `union-find` against a `Vec` that labels each member with the least of its set.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "union-find";
    setup {
        use adtfuzz_tests::fault;

        #[derive(Clone, Default)]
        struct Subject {
            labels: Vec<usize>,
            snapshots: Vec<Vec<usize>>,
        }

        impl Subject {
            fn try_find(&self, x: usize) -> Option<usize> {
                self.labels.get(x).map(|&label| if fault("finds the member itself") { x } else { label })
            }

            fn try_equiv(&self, x: usize, y: usize) -> Result<bool, usize> {
                Ok(self.labels.get(x).ok_or(x)? == self.labels.get(y).ok_or(y)?)
            }

            fn try_union(&mut self, x: usize, y: usize) -> Result<bool, usize> {
                if self.try_equiv(x, y)? {
                    return Ok(false);
                }
                let (kept, lost) = (self.labels[x].min(self.labels[y]), self.labels[x].max(self.labels[y]));
                let most = if fault("moves three members at most") { 3 } else { usize::MAX };
                self.labels[lost..].iter_mut().filter(|label| **label == lost).take(most).for_each(|label| *label = kept);
                Ok(true)
            }
        }
    }
    instances {
        { const LIMIT: usize = 300; }
        { const LIMIT: usize = 6; }
    }
    options {
        limit = LIMIT;
    }
    bindings {
        new() => Subject::default();
        with_capacity(n: usize) => Subject::default();
        len(a: &Subject) => a.labels.len();
        is_empty(a: &Subject) => a.labels.is_empty();
        is_full(a: &Subject) => a.labels.len() == LIMIT;
        clear(a: &mut Subject) => *a = Subject::default();
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        capacity(a: &Subject) => a.labels.capacity();
        reserve(a: &mut Subject, n: usize) => a.labels.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.labels.shrink_to_fit();
        shrink_to(a: &mut Subject, n: usize) => a.labels.shrink_to(n);
        rebuild(a: &mut Subject) => *a = a.clone();
        check_invariants(a: &Subject) => assert!(a.labels.len() <= LIMIT);

        with_len(len: usize) => Subject { labels: (0..len).collect(), snapshots: Vec::new() };
        new_set(a: &mut Subject) => { a.labels.push(a.labels.len()); a.labels.len() - 1 };
        union(a: &mut Subject, x: usize, y: usize) => a.try_union(x, y).unwrap();
        try_union(a: &mut Subject, x: usize, y: usize) => a.try_union(x, y);
        reset(a: &mut Subject) => a.labels = (0..a.labels.len()).collect();

        equiv(a: &Subject, x: usize, y: usize) => a.try_find(x).unwrap() == a.try_find(y).unwrap();
        equiv_mut(a: &mut Subject, x: usize, y: usize) => a.try_equiv(x, y).unwrap();
        try_equiv(a: &Subject, x: usize, y: usize) => a.try_equiv(x, y);
        find(a: &Subject, x: usize) => a.try_find(x).unwrap();
        find_mut(a: &mut Subject, x: usize) => a.try_find(x).unwrap();
        try_find(a: &Subject, x: usize) => a.try_find(x);
        try_find_mut(a: &mut Subject, x: usize) => a.try_find(x);
        into_labeling(a: Subject) => if fault("labels each with itself") { (0..a.labels.len()).collect() } else { a.labels };
        set_len(a: &Subject, x: usize) => { let own = a.labels[x]; a.labels.iter().filter(|&&label| label == own).count() };
        set_count(a: &Subject) => a.labels.iter().enumerate().filter(|(x, label)| x == *label).count();

        snapshot(a: &mut Subject) => a.snapshots.push(a.labels.clone());
        rollback(a: &mut Subject) =>
            a.labels = a.snapshots.remove(if fault("rolls back to the oldest") { 0 } else { a.snapshots.len() - 1 });
        commit(a: &mut Subject) => _ = a.snapshots.pop();
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&[
        "finds the member itself",
        "moves three members at most",
        "labels each with itself",
        "rolls back to the oldest",
    ]);
}
