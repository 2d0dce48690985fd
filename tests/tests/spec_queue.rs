//! `queue` against `VecDeque`.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "queue";
    setup {
        use adtfuzz_tests::fault;
        type T = u8;
        type Subject = std::collections::VecDeque<T>;
    }
    bindings {
        new() => Subject::new();
        push(a: &mut Subject, x: T) => if fault("loses the ninth") && a.len() == 8 { a[7] = x } else { a.push_back(x) };
        pop(a: &mut Subject) => if fault("pops the newest") && a.len() > 2 { a.pop_back() } else { a.pop_front() };
        front(a: &Subject) => a.front();
        back(a: &Subject) => a.back();
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        clear(a: &mut Subject) => a.clear();
        clone(a: &Subject) => a.clone();
        eq(a: &Subject, b: &Subject) => if fault("compares fronts") { a.front() == b.front() } else { a == b };
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["loses the ninth", "pops the newest", "compares fronts"]);
}
