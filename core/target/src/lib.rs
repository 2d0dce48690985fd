//! Turns an adapter into a libfuzzer-sys target.
//!
//! cargo fuzz instruments every crate that it builds, which would slow the engine several times
//! over and drown the implementation's coverage. So the engine is no dependency of a target: the
//! build script compiles it, with the specs, as a plain static library (feature `build`).

#[cfg(feature = "build")]
mod link;

#[doc(hidden)]
pub use adtfuzz_adapter::Adapter;
#[cfg(feature = "build")]
pub use link::link;

#[doc(hidden)]
pub mod engine {
    unsafe extern "C" {
        pub safe fn adtfuzz_start(adapter: &'static adtfuzz_adapter::abi::Table);
        pub fn adtfuzz_run(input: *const u8, len: usize);
        pub fn adtfuzz_mutate(buffer: *mut u8, len: usize, max_len: usize, seed: u32) -> usize;
        pub fn adtfuzz_cross(
            first: *const u8,
            first_len: usize,
            second: *const u8,
            second_len: usize,
            buffer: *mut u8,
            max_len: usize,
            seed: u32,
        ) -> usize;
    }
}

/// The whole of a fuzz target, given its adapter: `adtfuzz_target::fuzz!(my_adapter::Adapter);`.
#[macro_export]
macro_rules! fuzz {
    ($adapter:ty) => {
        #[link(name = "adtfuzz_linked", kind = "static")]
        unsafe extern "C" {}

        ::libfuzzer_sys::fuzz_target!(init: $crate::engine::adtfuzz_start(<$adapter as $crate::Adapter>::table()), |input: &[u8]| {
            // SAFETY: these are the parts of a slice.
            unsafe { $crate::engine::adtfuzz_run(input.as_ptr(), input.len()) }
        });
        ::libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], len: usize, max_len: usize, seed: u32| {
            // SAFETY: libfuzzer-sys makes the buffer as long as both lengths.
            unsafe { $crate::engine::adtfuzz_mutate(buffer.as_mut_ptr(), len, max_len, seed) }
        });
        ::libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], buffer: &mut [u8], seed: u32| {
            // SAFETY: these are the parts of three slices.
            unsafe { $crate::engine::adtfuzz_cross(first.as_ptr(), first.len(), second.as_ptr(), second.len(), buffer.as_mut_ptr(), buffer.len(), seed) }
        });
    };
}
