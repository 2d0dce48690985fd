//! Forwards to the adapter in `../src/book/fuzz.rs`, where the bindings are.

#![cfg(fuzzing)]

use adtfuzz_adapter::abi::Table;
use matching as _;

unsafe extern "C" {
    safe fn adtfuzz_matching_book_fuzz() -> &'static Table;
}

/// The adapter, for linking it statically.
pub struct Adapter;

impl adtfuzz_adapter::Adapter for Adapter {
    fn table() -> &'static Table {
        adtfuzz_matching_book_fuzz()
    }
}

#[unsafe(no_mangle)]
extern "C" fn adtfuzz_adapter() -> &'static Table {
    adtfuzz_matching_book_fuzz()
}
