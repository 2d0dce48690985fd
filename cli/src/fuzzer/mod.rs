//! What a worker does: fresh cases on their own at first, and then libFuzzer's loop.

pub mod inbox;
pub mod tally;

use std::cell::Cell;
use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use adtfuzz_engine::oracle::{Failure, Journal, Verdict};
use adtfuzz_engine::platform;
use adtfuzz_engine::sandbox::Link;
use adtfuzz_engine::search::Search;
use adtfuzz_engine::target::Target;
use adtfuzz_libfuzzer::Driver;
use itertools::Itertools;

use crate::adapter::Coverage;
use tally::{Gauge, Tally};

/// Fresh cases find most bugs within this many calls, sooner than libFuzzer can start.
const OPENING_COST: u64 = 1_000_000;
const MAX_PLAN_BYTES: usize = 8192;
/// An implementation may leak, and a failed case's objects are never dropped, so a worker makes way
/// for a new one when it has grown this much.
const RECYCLE_BYTES: u64 = 250 << 20;
const CASES_PER_MEASURE: u64 = 512;

/// The parent watches for crashes, hangs and memory, and reports.
const FLAGS: &str = "-verbosity=0 -print_funcs=0 -timeout=0 -rss_limit_mb=0 -malloc_limit_mb=0 -detect_leaks=0 -report_slow_units=100000 \
    -handle_segv=0 -handle_bus=0 -handle_abrt=0 -handle_ill=0 -handle_fpe=0 -handle_int=0 -handle_term=0 -handle_xfsz=0 \
    -exact_artifact_path=/dev/null -handle_usr1=0 -handle_usr2=0 -len_control=0 -entropic=0 -reduce_inputs=0";

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        argc: *mut c_int,
        argv: *mut *mut *mut c_char,
        callback: unsafe extern "C" fn(*const u8, usize) -> c_int,
    ) -> c_int;
    fn LLVMFuzzerTestOneInput(input: *const u8, len: usize) -> c_int;
}

thread_local!(static COVERAGE: Cell<Option<&'static Coverage>> = const { Cell::new(None) });

/// libFuzzer clears the counters before each input.
fn note_coverage() {
    COVERAGE.get().inspect(|coverage| coverage.note());
}

/// libfuzzer-sys calls this. Its `fuzz_target!` would also install a hook that aborts on a panic.
#[unsafe(no_mangle)]
#[allow(improper_ctypes_definitions)]
extern "C" fn rust_fuzzer_test_input(input: &[u8]) -> i32 {
    adtfuzz_libfuzzer::run(input);
    note_coverage();
    0
}

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], len: usize, max_len: usize, seed: u32| {
    let len = adtfuzz_libfuzzer::mutate(buffer, len, max_len, seed);
    note_coverage();
    len
});
libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], buffer: &mut [u8], seed: u32| {
    adtfuzz_libfuzzer::cross(first, second, buffer, seed)
});

/// What is to be done with a failure.
pub enum Response {
    Report,
    /// It looks like this bug, or like one that is being minimized.
    PassOver(Option<usize>),
}

/// One worker's share of a run.
pub struct Job<'a> {
    pub target: &'static Target,
    pub journal: &'static Journal,
    pub tally: &'static Tally,
    pub coverage: Option<&'static Coverage>,
    /// libFuzzer adds to the first folder, and reads both.
    pub folders: [&'a Path; 2],
    pub seed: u64,
    pub bursts: bool,
    /// Whether other workers add to the corpus.
    pub shared: bool,
    /// Operations to leave out.
    pub avoided: &'a [String],
    pub respond: &'a dyn Fn(&Failure) -> Response,
    pub hang_limit: Duration,
    /// When the run started.
    pub started: Instant,
}

/// A worker's one message: its verdict, of which a pass asks for a new worker, and the time of it in the run.
pub type Ending = (Verdict, Duration);

impl Job<'_> {
    /// Searches until it has an [`Ending`] to send.
    pub fn work(self, mut link: Link) {
        let Job { target, journal, tally, started, .. } = self;
        // SAFETY: the process ends inside this call, so what its caller lent is never taken back.
        let respond: &'static dyn Fn(&Failure) -> Response = unsafe { std::mem::transmute(self.respond) };
        COVERAGE.set(self.coverage);
        platform::limit_calls(self.hang_limit);
        let mut memory_at_first = None;
        let mut on_verdict = move |verdict: Verdict| {
            let response = match &verdict {
                Verdict::Pass => Response::PassOver(None),
                Verdict::Fail(failure) => respond(failure),
                Verdict::SpecError(_) => Response::Report,
            };
            let verdict = match response {
                Response::Report => verdict,
                Response::PassOver(bug) => {
                    tally.note_case(journal, bug);
                    if !tally.get(Gauge::Cases).is_multiple_of(CASES_PER_MEASURE) {
                        return;
                    }
                    tally.note_usage();
                    note_coverage();
                    let memory = tally.get(Gauge::Memory);
                    if memory < *memory_at_first.get_or_insert(memory) + RECYCLE_BYTES {
                        return;
                    }
                    Verdict::Pass
                }
            };
            note_coverage();
            _ = link.send(&(verdict, started.elapsed()));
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
        note_coverage();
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
        let folders =
            self.folders.iter().filter(|folder| folder.is_dir()).flat_map(std::path::absolute).collect_vec();
        let folders = folders.iter().map(|folder| folder.as_os_str().as_bytes());
        let arguments = flags.split_whitespace().map(str::as_bytes).chain(folders);
        let mut argv: Vec<_> =
            arguments.map(|argument| CString::new(argument).expect("it has no NUL").into_raw()).collect();
        // SAFETY: `argv` holds that many C strings, and the call ends the process.
        unsafe {
            LLVMFuzzerRunDriver(&mut (argv.len() as c_int), &mut argv.as_mut_ptr(), LLVMFuzzerTestOneInput)
        };
    }
}
