//! Any bytes are a plan. Its calls are well sorted, and std passes them.
#![no_main]

use std::cell::RefCell;

use adtfuzz_engine::oracle::{Journal, Verdict};
use adtfuzz_engine::search::Search;
use adtfuzz_fuzz_parsers::target;

thread_local! {
    static JOURNAL: &'static Journal = Box::leak(Box::new(Journal::new(target())));
    static SEARCH: RefCell<Search<'static>> = RefCell::new(Search::new(target(), JOURNAL.with(|it| *it), true));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert_eq!(SEARCH.with_borrow_mut(|search| search.run(bytes)), Verdict::Pass);
    let ((instance, words), mut at) = (JOURNAL.with(|journal| journal.case()), 0);
    while at < words.len() {
        assert!(target().instances[instance].call.admits(&words, &mut at));
    }
});
