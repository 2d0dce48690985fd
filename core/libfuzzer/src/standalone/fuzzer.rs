//! The process in which libFuzzer runs. It asks the supervisor about each failure, and aborts on a
//! finding, so that libFuzzer saves the input.

use std::cell::{Cell, RefCell};
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Instant;

use adtfuzz_embedded::here;
use adtfuzz_embedded::known::Known;
use adtfuzz_engine::case::{CaseFile, is_case};
use adtfuzz_engine::oracle::{Journal, Oracle, Verdict};
use adtfuzz_engine::platform;
use adtfuzz_engine::search::Search;
use adtfuzz_spec::diagnostic::Source;

use super::supervisor::GO_ON;
use crate::Driver;

/// The objects of a failed case are never dropped. Once known failures have taken this much
/// memory, only detours are run, which keeps clear of libFuzzer's limit of 2 GB.
const MAX_MEMORY: u64 = 1200 << 20;
const FAILURES_PER_MEASURE: u64 = 16;

pub struct Fuzzer {
    known: RefCell<Known<'static>>,
    journal: &'static Journal,
    supervisor: UnixStream,
    detour: Option<RefCell<Search<'static>>>,
    only_replays: bool,
    /// What the mutator is to give when libFuzzer minimizes a crash.
    smaller: Option<Vec<u8>>,
    /// The last case that the supervisor let pass. ClusterFuzz runs one input a hundred times.
    excused: RefCell<Option<(usize, Vec<u64>)>>,
    passed_over: Cell<u64>,
    is_full: Cell<bool>,
}

thread_local!(static FUZZER: Cell<Option<&'static Fuzzer>> = const { Cell::new(None) });

fn installed() -> &'static Fuzzer {
    FUZZER.get().expect("the target has been started on this thread")
}

impl Fuzzer {
    pub fn install(
        known: Known<'static>,
        journal: &'static Journal,
        supervisor: UnixStream,
        only_replays: bool,
        smaller: Option<Vec<u8>>,
    ) {
        let (search, detour) = known.searches(journal);
        let (excused, passed_over, is_full) = Default::default();
        let fuzzer: &Fuzzer = Box::leak(Box::new(Fuzzer {
            known: known.into(),
            journal,
            supervisor,
            detour: detour.map(RefCell::new),
            only_replays,
            smaller,
            excused,
            passed_over,
            is_full,
        }));
        FUZZER.set(Some(fuzzer));
        Driver {
            search,
            on_verdict: Box::new(|verdict| fuzzer.conclude(verdict)),
            run_other: Box::new(|input| fuzzer.run_case(input) || fuzzer.is_full.get()),
            runs_in_mutator: false,
        }
        .install();
    }

    /// Runs an input that is a case, and says whether it was one.
    fn run_case(&self, input: &[u8]) -> bool {
        if !is_case(input) {
            return false;
        }
        let source =
            Source { name: "the input".to_owned(), text: String::from_utf8_lossy(input).into_owned() };
        let mut oracle = Oracle::new(self.known.borrow().target, self.journal);
        let skipped = CaseFile::parse(source)
            .map(|file| here::replay(&mut oracle, &file, |verdict| self.conclude(verdict)));
        let (problem, label, status) = match skipped {
            Ok(None) => return true,
            Ok(Some(reason)) => (reason, "inconclusive", 3),
            Err(error) => (error.to_string(), "error", 2),
        };
        // One stale seed must not stop a search.
        eprintln!("{}: {problem}", if self.only_replays { label } else { "warning" });
        if self.only_replays {
            platform::exit_now(status);
        }
        true
    }

    fn conclude(&self, verdict: Verdict) {
        let mut known = match &verdict {
            Verdict::Pass => return,
            _ => self.known.borrow_mut(),
        };
        let may_guess = !self.only_replays && !known.has_time_to_sort();
        let is_guessed =
            matches!(&verdict, Verdict::Fail(failure) if may_guess && known.resembles(self.journal, failure));
        if !is_guessed && *self.excused.borrow() != Some(self.journal.case()) {
            let started = Instant::now();
            if !self.may_go_on(&verdict) {
                std::process::abort();
            }
            known.note_sorting(started.elapsed());
            self.excused.replace(Some(self.journal.case()));
        }
        self.passed_over.set(self.passed_over.get() + 1);
        if self.passed_over.get().is_multiple_of(FAILURES_PER_MEASURE)
            && self.detour.is_some()
            && platform::resident_memory() > MAX_MEMORY
            && !self.is_full.replace(true)
        {
            eprintln!("warning: known failures have filled the memory, so their operations are now left out");
        }
    }

    fn may_go_on(&self, verdict: &Verdict) -> bool {
        let (mut answer, question) = ([0], serde_json::to_string(verdict).expect("a verdict is plain data"));
        let asked = writeln!(&self.supervisor, "{question}");
        asked.and_then(|()| (&self.supervisor).read_exact(&mut answer)).is_ok() && answer[0] == GO_ON
    }
}

pub fn run(input: &[u8]) {
    let fuzzer = installed();
    let passed_over = fuzzer.passed_over.get();
    crate::run(input);
    // A replay takes every way that a search may have taken.
    if let Some(detour) = &fuzzer.detour
        && (fuzzer.passed_over.get() > passed_over || fuzzer.is_full.get() || fuzzer.only_replays)
        && !is_case(input)
    {
        fuzzer.conclude(detour.borrow_mut().run(input));
    }
}

pub fn mutate(buffer: &mut [u8], len: usize, max_len: usize, seed: u32) -> usize {
    let fuzzer = installed();
    // A case among the seeds has no steps to mutate.
    let len = if is_case(&buffer[..len]) { 0 } else { len };
    match (&fuzzer.smaller, &fuzzer.detour) {
        (Some(smaller), _) if smaller.len() <= max_len => {
            buffer[..smaller.len()].copy_from_slice(smaller);
            smaller.len()
        }
        // A search shares out its time by what it has run.
        (_, Some(detour)) if fuzzer.is_full.get() => {
            detour.borrow_mut().propose(&[], &mut buffer[..max_len], seed.into()).max(1)
        }
        _ => crate::mutate(buffer, len, max_len, seed),
    }
}

pub fn cross(first: &[u8], second: &[u8], buffer: &mut [u8], seed: u32) -> usize {
    let declines = installed().smaller.is_some() || is_case(first) || is_case(second);
    if declines { 0 } else { crate::cross(first, second, buffer, seed) }
}
