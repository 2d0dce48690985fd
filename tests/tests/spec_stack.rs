//! `stack` against a stack on a `Vec`.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "stack";
    setup {
        use adtfuzz_tests::fault;
        type T = u8;
        type Subject = Vec<T>;
    }
    bindings {
        new() => Subject::new();
        push(a: &mut Subject, x: T) => if fault("loses the ninth") && a.len() == 8 { a[7] = x } else { a.push(x) };
        pop(a: &mut Subject) => if fault("pops the bottom") && a.len() > 2 { Some(a.remove(0)) } else { a.pop() };
        top(a: &Subject) => a.last();
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        clear(a: &mut Subject) => a.clear();
        clone(a: &Subject) => a.clone();
        eq(a: &Subject, b: &Subject) => if fault("compares tops") { a.last() == b.last() } else { a == b };
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["loses the ninth", "pops the bottom", "compares tops"]);
}
