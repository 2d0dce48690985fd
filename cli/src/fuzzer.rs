//! What a worker does: fresh cases on their own at first, and then libFuzzer's loop.

use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use adtfuzz_engine::oracle::{Count, Journal, Verdict};
use adtfuzz_engine::platform;
use adtfuzz_engine::sandbox::{HANG_LIMIT, Link};
use adtfuzz_engine::search::Search;
use adtfuzz_engine::shrink::Signature;
use adtfuzz_engine::target::Target;
use adtfuzz_libfuzzer::Driver;

/// Fresh cases find most bugs within this many calls, sooner than libFuzzer can start.
const OPENING_COST: u64 = 1_000_000;
const MAX_PLAN_BYTES: usize = 8192;
/// A failed case's objects are never dropped, so a worker that passes over known failures makes
/// way for a new one when it has grown this much.
const RECYCLE_BYTES: u64 = 200 << 20;

/// The parent watches for crashes, hangs and memory, and reports.
const FLAGS: &str = "-verbosity=0 -print_funcs=0 -timeout=0 -rss_limit_mb=0 -malloc_limit_mb=0 -detect_leaks=0 -report_slow_units=100000 \
    -handle_segv=0 -handle_bus=0 -handle_abrt=0 -handle_ill=0 -handle_fpe=0 -handle_int=0 -handle_term=0 -handle_xfsz=0 \
    -handle_usr1=0 -handle_usr2=0 -len_control=0 -entropic=0 -reduce_inputs=0";

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        argc: *mut c_int,
        argv: *mut *mut *mut c_char,
        callback: unsafe extern "C" fn(*const u8, usize) -> c_int,
    ) -> c_int;
    fn LLVMFuzzerTestOneInput(input: *const u8, len: usize) -> c_int;
}

/// libfuzzer-sys calls this. Its `fuzz_target!` would also install a hook that aborts on a panic.
#[unsafe(no_mangle)]
#[allow(improper_ctypes_definitions)]
extern "C" fn rust_fuzzer_test_input(input: &[u8]) -> i32 {
    adtfuzz_libfuzzer::run(input);
    0
}

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], len: usize, max_len: usize, seed: u32| {
    adtfuzz_libfuzzer::mutate(buffer, len, max_len, seed)
});
libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], buffer: &mut [u8], seed: u32| {
    adtfuzz_libfuzzer::cross(first, second, buffer, seed)
});

/// One worker's share of a run.
pub struct Job<'a> {
    pub target: &'static Target,
    pub journal: &'static Journal,
    pub corpus: &'a Path,
    pub seed: u64,
    pub bursts: bool,
    /// Whether other workers add to the corpus.
    pub shared: bool,
    /// Failures to pass over.
    pub known: Vec<Signature>,
    /// Operations to leave out, since they would end this worker too.
    pub avoided: &'a [String],
}

impl Job<'_> {
    /// Searches until it has a verdict to send. A pass asks for a new worker.
    pub fn work(self, mut link: Link) {
        let Job { target, journal, known, .. } = self;
        platform::limit_calls(HANG_LIMIT);
        let memory = platform::peak_memory();
        let mut on_verdict = move |verdict: Verdict| {
            let instance = &target.instances[journal.get(Count::Instance) as usize];
            let verdict = match verdict {
                Verdict::Pass => return,
                Verdict::Fail(failure) if known.contains(&Signature::of(instance, &failure)) => {
                    if platform::peak_memory() < memory + RECYCLE_BYTES {
                        return;
                    }
                    Verdict::Pass
                }
                verdict => verdict,
            };
            _ = link.send(&verdict);
            platform::exit_now(0)
        };

        let (mut search, mut seeds) = (
            Search::new(target, journal, self.bursts).avoiding(self.avoided),
            fastrand::Rng::with_seed(self.seed),
        );
        let mut plan = [0; MAX_PLAN_BYTES];
        while search.cost() < OPENING_COST {
            let len = search.propose(&[], &mut plan, seeds.u64(..));
            on_verdict(search.run(&plan[..len]));
        }
        search.start_mutating();
        Driver {
            search,
            on_verdict: Box::new(on_verdict),
            run_other: Box::new(|_| false),
            runs_in_mutator: true,
        }
        .install();

        let flags = format!(
            "adtfuzz {FLAGS} -max_len={MAX_PLAN_BYTES} -reload={} -seed={}",
            u8::from(self.shared),
            seeds.u32(1..i32::MAX as u32)
        );
        // An absolute path cannot be taken for a flag.
        let corpus = std::path::absolute(self.corpus).expect("the folder has been made");
        let arguments = flags.split_whitespace().map(str::as_bytes).chain([corpus.as_os_str().as_bytes()]);
        let mut argv: Vec<_> =
            arguments.map(|argument| CString::new(argument).expect("it has no NUL").into_raw()).collect();
        // SAFETY: `argv` holds that many C strings, and the call ends the process.
        unsafe {
            LLVMFuzzerRunDriver(&mut (argv.len() as c_int), &mut argv.as_mut_ptr(), LLVMFuzzerTestOneInput)
        };
    }
}
