//! Connects a [`Search`] to libFuzzer's three callbacks, for the CLI's workers and for fuzz targets.

pub mod standalone;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use adtfuzz_engine::oracle::Verdict;
use adtfuzz_engine::search::Search;

unsafe extern "C" {
    fn __sanitizer_cov_8bit_counters_init(start: *mut u8, end: *mut u8);
    fn __sanitizer_cov_pcs_init(start: *const [usize; 2], end: *const [usize; 2]);
}

/// Of the small fresh cases, libFuzzer sees one in this many.
const SMALL_CASES_PER_RUN: u32 = 8;

/// Runs an input that is no plan, and says whether it was such an input.
pub type RunOther = dyn FnMut(&[u8]) -> bool;

/// A search, and what to do when a case has ended.
pub struct Driver {
    /// The search.
    pub search: Search<'static>,
    /// Called with each case's verdict.
    pub on_verdict: Box<dyn FnMut(Verdict)>,
    /// Sees each input first.
    pub run_other: Box<RunOther>,
    /// Whether cases may run inside the mutator. libFuzzer saves no artifact for a crash there.
    pub runs_in_mutator: bool,
}

struct Installed {
    driver: Driver,
    counters: &'static mut [u8],
    /// The corpus entry that a fresh plan has replaced in libFuzzer's buffer, and the start of that plan.
    parent: Vec<u8>,
    fresh: Vec<u8>,
}

thread_local!(static INSTALLED: RefCell<Option<Installed>> = const { RefCell::new(None) });

impl Driver {
    /// Makes the callbacks on this thread use this driver, and registers the reference's coverage.
    pub fn install(self) {
        let counters = vec![0; self.search.features()].leak();
        // libFuzzer wants an address for each counter, and uses it only to print.
        let places =
            (0..counters.len()).map(|index| [index + 1, 0]).collect::<Vec<_>>().leak().as_ptr_range();
        // SAFETY: both tables are leaked, and have the same length.
        unsafe {
            __sanitizer_cov_8bit_counters_init(
                counters.as_mut_ptr_range().start,
                counters.as_mut_ptr_range().end,
            );
            __sanitizer_cov_pcs_init(places.start, places.end);
        }
        INSTALLED.set(Some(Installed { driver: self, counters, parent: Vec::new(), fresh: Vec::new() }));
    }
}

/// A panic here is our own fault, and must not pass for the implementation's abort.
fn with_installed<R>(callback: impl FnOnce(&mut Installed) -> R) -> R {
    let call = || {
        INSTALLED.with_borrow_mut(|installed| callback(installed.as_mut().expect("a driver is installed")))
    };
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| adtfuzz_engine::platform::exit_now(101))
}

/// Runs one input.
pub fn run(input: &[u8]) {
    with_installed(|Installed { driver, counters, .. }| {
        if !(driver.run_other)(input) {
            driver.search.clear_features();
            let verdict = driver.search.run(input);
            driver.search.write_features(counters);
            (driver.on_verdict)(verdict);
        }
    })
}

/// Replaces `buffer[..len]` by the next input, of at most `max_len` bytes, and returns its length.
pub fn mutate(buffer: &mut [u8], mut len: usize, max_len: usize, seed: u32) -> usize {
    with_installed(|Installed { driver, parent, fresh, .. }| {
        // libFuzzer mutates its last input again, and a fresh plan has earned no mutations.
        if fresh.is_empty() || !buffer[..len].starts_with(fresh) {
            parent.clear();
            parent.extend(&buffer[..len.min(max_len)]);
        }
        let (buffer, mut seeds) = (&mut buffer[..max_len], fastrand::Rng::with_seed(seed.into()));
        loop {
            len = driver.search.propose(parent, buffer, seeds.u64(..));
            if !(driver.runs_in_mutator && driver.search.proposed_small())
                || seeds.u32(..SMALL_CASES_PER_RUN) == 0
            {
                break;
            }
            (driver.on_verdict)(driver.search.run(&buffer[..len]));
        }
        fresh.clear();
        fresh.extend(buffer[..len].iter().take(if driver.search.proposed_mutation() { 0 } else { 16 }));
        len.max(1)
    })
}

/// Writes an input made of two others into `buffer`, and returns its length, or 0 to decline.
pub fn cross(first: &[u8], second: &[u8], buffer: &mut [u8], seed: u32) -> usize {
    with_installed(|installed| installed.driver.search.cross(first, second, buffer, seed.into()))
}
