//! Watched elements accuse only types that are at fault.

use adtfuzz_engine::oracle::Journal;
use adtfuzz_tests::{search_within, target};

adtfuzz_adapter::adapter! {
    spec = "stack";
    setup {
        type T = Watched;
        type Subject = Vec<T>;
        thread_local!(static GARBAGE: std::cell::RefCell<Vec<T>> = Default::default());
        /// Drops elements in batches, as epoch-based types do.
        fn retire(items: &mut Subject) {
            GARBAGE.with_borrow_mut(|garbage| {
                if garbage.len() > 500 { garbage.clear() }
                garbage.append(items);
            });
        }
    }
    bindings {
        new() => Subject::new();
        push(a: &mut Subject, x: T) => a.push(x);
        top(a: &Subject) => a.last();
        clear(a: &mut Subject) => retire(a);
    }
}

#[test]
fn a_type_that_defers_its_drops_is_not_accused() {
    let target = target::<Adapter>();
    assert!((0..8).all(|seed| search_within(300_000, &target, &Journal::new(&target), seed).is_none()));
}
