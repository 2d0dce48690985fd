//! The stacks of Chen and Tse's examples 3 to 5, and one that only looks faulty from inside.

use adtfuzz_engine::oracle::Journal;
use adtfuzz_tests::{plant, search, target};

adtfuzz_adapter::adapter! {
    spec = "papers/int-stack.adt";
    setup {
        use adtfuzz_tests::fault;
        /// Popped values stay in the array, so equal stacks differ inside.
        #[derive(Default)]
        struct Subject { array: Vec<i32>, len: usize }
    }
    bindings {
        new() => Subject::default();
        push(a: &mut Subject, n: i32) => {
            a.array.resize(a.array.len().max(a.len + 1), 0);
            a.array[a.len] = if fault("pushes NIL") { 0 } else { n };
            a.len += 1;
        };
        pop(a: &mut Subject) => if !fault("pop does nothing") { a.len = a.len.saturating_sub(1) };
        top(a: &Subject) => a.len.checked_sub(1).map_or(0, |top| a.array[top]);
    }
}

fn minimized(fault: &'static str, seed: u64) -> Option<String> {
    plant(fault);
    let target = target::<Adapter>();
    let finding = search(&target, &Journal::new(&target), seed)?;
    Some(finding.case.to_text(&target, "").lines().skip(2).collect::<Vec<_>>().join(" "))
}

#[test]
fn a_push_that_stores_nil_is_caught_with_the_same_case_from_every_seed() {
    for seed in 0..5 {
        assert_eq!(minimized("pushes NIL", seed).unwrap(), "a = new(); a.push(1); a.top(); end");
    }
}

#[test]
fn a_pop_that_does_nothing_is_caught_with_the_same_case_from_every_seed() {
    for seed in 0..5 {
        assert_eq!(
            minimized("pop does nothing", seed).unwrap(),
            "a = new(); a.push(1); a.pop(); a.top(); end"
        );
    }
}

#[test]
fn a_stack_that_keeps_popped_values_is_not_accused() {
    assert_eq!(minimized("", 0), None);
}
