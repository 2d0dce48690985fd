//! Turns an adapter into a test ([`test!`]) or a cargo fuzz target ([`fuzz!`]).
//!
//! The engine is no dependency of either. A debug build would slow it many times over, and so would
//! a fuzzer's instrumentation, which would also drown the implementation's coverage. Instead a
//! build script compiles it as a plain static library.

#[cfg(all(feature = "test", fuzzing_libfuzzer))]
mod bolero;
#[cfg(feature = "build")]
#[doc(hidden)]
pub mod nested;
#[cfg(feature = "test")]
#[doc(hidden)]
pub mod test;

/// For the build script of a crate of fuzz targets: compiles the engine with these specs, each a
/// shipped name or a path from the crate's folder.
#[cfg(feature = "build")]
pub fn link(specs: &[&str]) -> nested::Result<()> {
    // cargo fuzz has every comparison traced, to guide the mutations that ours replace. This linker
    // script empties those hooks. It passes for a library, so that only `fuzz!` brings it in.
    let hooks = "cmp1 cmp2 cmp4 cmp8 const_cmp1 const_cmp2 const_cmp4 const_cmp8 switch pc_indir".split(' ');
    let script = hooks.map(|hook| format!("__sanitizer_cov_trace_{hook} = adtfuzz_ignore;\n"));
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("libadtfuzz_untraced.so"), script.collect::<String>())?;
    nested::Engine::in_build_script()?.link(nested::Entry::Callbacks, specs, "adtfuzz_linked")
}

#[doc(hidden)]
pub mod engine {
    use std::ffi::{c_char, c_void};

    unsafe extern "C" {
        pub fn adtfuzz_start(adapter: *const c_void, folder: *const c_char);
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
///
/// A last `, folder = "PATH"` says, from this crate's folder, where `failures` and `known` are. The
/// default is the adapter's folder.
#[macro_export]
macro_rules! fuzz {
    ($adapter:ty $(,)?) => {
        $crate::fuzz!(@ $adapter, ::std::ptr::null());
    };
    ($adapter:ty, folder = $folder:literal $(,)?) => {
        $crate::fuzz!(@ $adapter, concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, "\0").as_ptr().cast());
    };
    (@ $adapter:ty, $folder:expr) => {
        #[cfg(panic = "abort")]
        compile_error!("adtfuzz catches the panics that a spec expects, so this profile must not set `panic = \"abort\"`");

        // Naming the type links its crate. The table comes by its symbol, since each adapter may
        // have its own copy of the trait.
        const _: Option<$adapter> = None;
        #[link(name = "adtfuzz_linked", kind = "static")]
        #[cfg_attr(target_os = "linux", link(name = "adtfuzz_untraced"))]
        unsafe extern "C" {
            fn adtfuzz_adapter() -> *const ::std::ffi::c_void;
        }

        /// A type may leak when an element panics, and a known failure's objects are never dropped.
        #[unsafe(no_mangle)]
        extern "C" fn __lsan_is_turned_off() -> ::std::ffi::c_int {
            1
        }

        // SAFETY: the table is an adapter's, and the folder is null or ends in a NUL.
        ::libfuzzer_sys::fuzz_target!(init: unsafe { $crate::engine::adtfuzz_start(adtfuzz_adapter(), $folder) }, |input: &[u8]| {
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

/// A `#[test]` that replays an adapter's saved files and then searches, and is a target for cargo
/// bolero: `adtfuzz_target::test!(matches_its_spec, Adapter);`. It needs the feature `test`.
///
/// | Option | Says | Default |
/// |---|---|---|
/// | `, folder = "PATH"` | Where `corpus`, `failures` and `known` are, from this crate's folder | That folder |
/// | `, seconds = 5` | How much CPU time the search has | 2 |
#[macro_export]
macro_rules! test {
    ($name:ident, $adapter:ty $(, folder = $folder:literal)? $(, seconds = $seconds:literal)? $(,)?) => {
        #[test]
        #[cfg_attr(miri, ignore = "needs -Zmiri-disable-isolation and ADTFUZZ_SPECS")]
        fn $name() {
            let test = $crate::test::Test {
                path: concat!(module_path!(), "::", stringify!($name)),
                package: env!("CARGO_PKG_NAME"),
                folder: concat!(env!("CARGO_MANIFEST_DIR") $(, "/", $folder)?),
                seconds: &[$(::core::convert::From::from($seconds))?],
                is_debug: cfg!(debug_assertions),
            };
            test.run(<$adapter as ::adtfuzz_adapter::Adapter>::table());
        }
    };
}
