//! A test under cargo bolero: bolero starts libFuzzer, and the engine is that of a fuzz target.

use std::ffi::{CString, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::engine;
use crate::test::Test;

/// The program may have bolero tests of the user's own, which must keep libFuzzer's mutations.
static IS_OURS: AtomicBool = AtomicBool::new(false);

#[link(name = "adtfuzz_test", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {
    fn LLVMFuzzerMutate(buffer: *mut u8, len: usize, max_len: usize) -> usize;
}

pub fn run(test: &Test, table: *const c_void) {
    assert!(std::env::var_os("BOLERO_LIBFUZZER_ARGS").is_some(), "this build is for `cargo bolero test`");
    IS_OURS.store(true, Relaxed);
    // bolero's hook swallows panics, so the adapter's must come after it.
    ::bolero::bolero_engine::panic::set_hook();
    let folder = CString::new(test.folder).expect("a path has no NUL");
    // SAFETY: the table is an adapter's, and the folder is a C string.
    unsafe { engine::adtfuzz_start(table, folder.as_ptr()) };
    // SAFETY: these are the parts of a slice.
    ::bolero::check!().for_each(|input: &[u8]| unsafe { engine::adtfuzz_run(input.as_ptr(), input.len()) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerCustomMutator(
    buffer: *mut u8,
    len: usize,
    max_len: usize,
    seed: u32,
) -> usize {
    // SAFETY: libFuzzer's buffer is as long as both lengths.
    unsafe {
        match IS_OURS.load(Relaxed) {
            true => engine::adtfuzz_mutate(buffer, len, max_len, seed),
            false => LLVMFuzzerMutate(buffer, len, max_len),
        }
    }
}

/// For the same reasons as in [`fuzz!`](crate::fuzz!).
#[unsafe(no_mangle)]
extern "C" fn __lsan_is_turned_off() -> c_int {
    IS_OURS.load(Relaxed).into()
}
