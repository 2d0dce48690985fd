//! Behind [`test!`](crate::test!): finds out who is running the test, and hands it to the engine.

use std::env;
use std::ffi::c_void;

/// What the macro knows of its test.
pub struct Test {
    /// Its function's path, from the crate's name on.
    pub path: &'static str,
    pub package: &'static str,
    pub folder: &'static str,
    /// The search's time, if it is given.
    pub seconds: &'static [f64],
    pub is_debug: bool,
}

impl Test {
    /// `table` is the adapter's.
    pub fn run<Table>(&self, table: &'static Table) {
        if env::var_os("CARGO_BOLERO_SELECT").is_some() {
            self.introduce_to_bolero();
        } else {
            assert!(
                !cfg!(any(fuzzing_afl, fuzzing_honggfuzz)),
                "of cargo bolero's fuzzers, adtfuzz works with libfuzzer alone"
            );
            runner::run(self, std::ptr::from_ref(table).cast::<c_void>());
        }
    }

    /// As the test harness knows it.
    fn name(&self) -> &'static str {
        self.path.split_once("::").map_or(self.path, |(_, name)| name)
    }

    /// bolero's own answer would put the corpus beside the source file, apart from the CLI's.
    fn introduce_to_bolero(&self) {
        let program = env::current_exe().expect("a test can find its program");
        println!(
            "\n{{\"__bolero_target\":\"v0.5.0\",\"exe\":{:?},\"work_dir\":{:?},\"package_name\":{:?},\
             \"is_harnessed\":true,\"test_name\":{:?}}}",
            program.to_string_lossy(),
            self.folder,
            self.package,
            self.name()
        );
    }
}

#[cfg(fuzzing_libfuzzer)]
use crate::bolero as runner;

#[cfg(miri)]
mod runner {
    pub fn run(test: &super::Test, table: *const std::ffi::c_void) {
        // SAFETY: it is an adapter's table, whose version is checked before the rest is read.
        let replayed = adtfuzz_miri::replay(unsafe { &*table.cast() }, test.folder.as_ref());
        replayed.unwrap_or_else(|error| panic!("{error:#}"));
    }
}

/// The engine forks, and a fork keeps for good any lock that another test's thread holds. So the
/// test runs its program again, for itself alone.
#[cfg(not(any(miri, fuzzing_libfuzzer)))]
mod runner {
    use std::ffi::{CString, c_char, c_void};
    use std::process::{self, Command, Stdio};
    use std::sync::atomic::AtomicPtr;
    use std::{env, thread};

    use super::Test;

    const DEFAULT_SECONDS: f64 = 2.0;
    /// Names the test that this process is for.
    const ALONE: &str = "ADTFUZZ_TEST_ALONE";
    /// Added to the engine's status, since a harness that ran no test exits with 0.
    const STATUS_BASE: i32 = 40;
    /// Ends what the harness prints before the test.
    const START: &str = "\n-- adtfuzz --\n";
    /// Unoptimized frames are large, and what fits the CLI's 8 MiB must fit here.
    const STACK_BYTES: usize = 64 << 20;

    #[link(name = "adtfuzz_test", kind = "static", modifiers = "-bundle")]
    unsafe extern "C" {
        fn adtfuzz_test(adapter: *const c_void, folder: *const c_char, seconds: f64, is_debug: bool) -> i32;
    }

    pub fn run(test: &Test, table: *const c_void) {
        if env::var_os(ALONE).is_some_and(|path| path == test.path) {
            process::exit(STATUS_BASE + run_alone(test, table));
        }
        let mut again = Command::new(env::current_exe().expect("a test can find its program"));
        again.args([test.name(), "--exact", "--nocapture", "--test-threads=1"]).env(ALONE, test.path);
        // Warnings are for passing tests too, so they go past the harness's capture.
        let output = again.stderr(Stdio::inherit()).output().expect("a test can run its program");
        let text = String::from_utf8_lossy(&output.stdout);
        print!("{}", text.split_once(START).map_or(&*text, |(_, own)| own));
        match output.status.code().map(|code| code - STATUS_BASE) {
            Some(0) => {}
            Some(1) => panic!("adtfuzz has a finding"),
            Some(3) => panic!("adtfuzz's result is inconclusive"),
            _ => panic!("adtfuzz could not run ({})", output.status),
        }
    }

    fn run_alone(test: &Test, table: *const c_void) -> i32 {
        print!("{START}");
        let folder = CString::new(test.folder).expect("a path has no NUL");
        let (seconds, is_debug) = (test.seconds.first().copied().unwrap_or(DEFAULT_SECONDS), test.is_debug);
        let table = AtomicPtr::new(table.cast_mut());
        // SAFETY: the table is an adapter's, and the folder is a C string.
        let engine = move || unsafe { adtfuzz_test(table.into_inner(), folder.as_ptr(), seconds, is_debug) };
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(engine);
        thread.expect("a test can start a thread").join().expect("the engine does not unwind")
    }
}
