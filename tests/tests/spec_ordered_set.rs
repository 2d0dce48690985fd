//! `ordered-set` against `BTreeSet`.

mod keyed;

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

keyed::std_set_adapter! {
    spec = "ordered-set";
    setup {
        type Subject = std::collections::BTreeSet<K>;
    }
    bindings {
        cmp(a: &Subject, b: &Subject) =>
            if fault("cmp goes by length") { (a.len(), a).cmp(&(b.len(), b)) } else { a.cmp(b) };
        first(a: &Subject) => a.first();
        last(a: &Subject) => a.last();
        pop_first(a: &mut Subject) => a.pop_first();
        pop_last(a: &mut Subject) => a.pop_last();
        get_prev(a: &Subject, x: K) => a.range(..=x).next_back();
        get_next(a: &Subject, x: K) => a.range(x..).next();
        range(a: &Subject, range: Bounds<K>) => a.range(range);
        extract_if(a: &mut Subject, range: Bounds<K>, wanted: Pred<K>, most: usize) =>
            a.extract_if(range, |x| wanted(x)).take(most).collect::<Vec<_>>();
        split_off(a: &mut Subject, x: K) => a.split_off(&x);
        below(a: &Subject, x: K) => Subject::from_iter(a.range(..x).cloned());
        above(a: &Subject, x: K) => Subject::from_iter(a.iter().filter(|y| **y > x).cloned());
        take_first(a: &Subject, n: usize) => Subject::from_iter(a.iter().take(n).cloned());
        skip_first(a: &Subject, n: usize) => Subject::from_iter(a.iter().skip(n).cloned());
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["insert replaces", "sub is symmetric", "cmp goes by length"]);
}
