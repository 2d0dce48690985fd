//! What `cargo test` does: replays all that is saved, and then searches briefly.
//!
//! It forks, so it needs a process in which no other test is running.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use adtfuzz_engine::corpus::{Folders, inputs_in, saved_in};
use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::oracle::{Count, Failure, Journal, Kind, Verdict};
use adtfuzz_engine::platform;
use adtfuzz_engine::report::Report;
use adtfuzz_engine::sandbox::{HANG_LIMIT, Sandbox, Worker};
use adtfuzz_engine::search::MAX_PLAN_BYTES;
use adtfuzz_engine::shrink::{Finding, Standing};
use anyhow::{Context, Result, bail};
use fastrand::Rng;

use crate::known::Known;
use crate::{Table, setup};

/// A worker leaves the objects of known failures undropped, so none stays for longer than this.
const SHIFT: Duration = Duration::from_secs(1);
/// A search is measured in CPU time, so that a busy machine tests as much. One whose calls wait
/// ends after this many times as long.
const WAIT_FACTOR: u32 = 10;
/// Unoptimized code is given this many times as long before a call is a hang.
const DEBUG_SLOWDOWN: u32 = 10;
/// The most plans of the corpus that are kept for mutating.
const MAX_PARENTS: usize = 4096;

/// How a test ends. The numbers are the CLI's exit statuses.
#[derive(Clone, Copy)]
enum Ending {
    Pass = 0,
    Fail = 1,
    Error = 2,
    Inconclusive = 3,
}

/// Tests an adapter, says on standard output how that went, and gives the CLI's exit status for it.
///
/// # Safety
/// `folder` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn adtfuzz_test(
    adapter: &'static Table,
    folder: *const c_char,
    seconds: f64,
    is_debug: bool,
) -> i32 {
    // SAFETY: the caller makes that promise.
    let folders = Folders(OsStr::from_bytes(unsafe { CStr::from_ptr(folder) }.to_bytes()).into());
    let run = || {
        let target = setup::target(adapter, None)?;
        let known = Known::load(&target, &folders.known())?;
        let hang_limit = HANG_LIMIT * if is_debug { DEBUG_SLOWDOWN } else { 1 };
        Test { known, folders, hang_limit, parents: Vec::new(), replayed: 0, doubts: Vec::new() }.run(seconds)
    };
    let ending = run().unwrap_or_else(|error| {
        println!("error: {error:#}");
        Ending::Error
    });
    ending as i32
}

struct Test<'t> {
    known: Known<'t>,
    folders: Folders,
    hang_limit: Duration,
    parents: Vec<Vec<u8>>,
    replayed: usize,
    /// Why no pass can be given.
    doubts: Vec<String>,
}

impl Test<'_> {
    fn run(mut self, seconds: f64) -> Result<Ending> {
        let seconds = setup::variable("ADTFUZZ_TIME")?.unwrap_or(seconds);
        let time = Duration::try_from_secs_f64(seconds)
            .with_context(|| format!("cannot search for {seconds} seconds"))?;
        let seed = setup::variable("ADTFUZZ_SEED")?.unwrap_or_else(|| u64::from(fastrand::u32(..)));
        let (files, time) = match setup::variable::<PathBuf>("ADTFUZZ_REPLAY")? {
            Some(path) => (inputs_in(&path)?, Duration::ZERO),
            None => ([saved_in(&self.folders.failures())?, saved_in(&self.folders.corpus())?].concat(), time),
        };
        let (mut sandbox, journal) = (Sandbox::new(self.known.target), Journal::new(self.known.target));
        sandbox.hang_limit = self.hang_limit;
        for path in files {
            if self.replay(&mut sandbox, &path)? {
                return Ok(Ending::Fail);
            }
        }
        sandbox.restart();
        if self.search(&journal, time, Rng::with_seed(seed))? {
            println!("{:>10} ADTFUZZ_SEED={seed}", "found with");
            return Ok(Ending::Fail);
        }

        // Replays cannot stand in for a search that was asked for.
        let tested = if time.is_zero() { &sandbox.journal } else { &journal };
        let largest = tested.get(Count::Largest);
        if tested.get(Count::Observations) == 0 || largest == 0 && self.known.target.reference.has_size {
            self.doubts.push("no observer was compared on a changed object".to_owned());
        }
        self.doubts.iter().for_each(|doubt| println!("inconclusive: {doubt}"));
        println!(
            "replayed {} file(s); searched {} calls in {} cases, on sizes up to {largest}, with seed {seed}",
            self.replayed,
            journal.calls(),
            journal.get(Count::Cases)
        );
        Ok(if self.doubts.is_empty() { Ending::Pass } else { Ending::Inconclusive })
    }

    /// Says whether the file has a finding.
    fn replay(&mut self, sandbox: &mut Sandbox, path: &Path) -> Result<bool> {
        if self.known.triage.is_copy_of_known(path) {
            return Ok(false);
        }
        let input = Input::read(path)?;
        self.replayed += 1;
        match input.replay(sandbox)? {
            Replayed::Pass => {}
            Replayed::Skipped(reasons) => self.doubts.extend(reasons.into_iter().next()),
            Replayed::Fail(instance, words, failure) => {
                sandbox.restart();
                let is_plan = matches!(input, Input::Plan(_));
                let is_passed_over = self.known.target.skips_any(instance, &words)
                    || is_plan
                        && !self.known.has_time_to_sort()
                        && self.known.resembles(&sandbox.journal, &failure);
                return Ok(!is_passed_over && self.judge(instance, &words, *failure, Some(path))?);
            }
        }
        if let (Input::Plan(bytes), true) = (input, self.parents.len() < MAX_PARENTS) {
            self.parents.push(bytes);
        }
        Ok(false)
    }

    /// Says whether it has made a finding.
    fn search(&mut self, journal: &Journal, mut left: Duration, mut seeds: Rng) -> Result<bool> {
        while !left.is_zero() {
            let (shift, seed, started) = (left.min(SHIFT), seeds.u64(..), Instant::now());
            let mut worker =
                Worker::start(journal, |mut link| _ = link.send(&self.work(journal, shift, seed)))?;
            let answer = worker.answer::<Verdict>(self.known.target, journal, self.hang_limit)?;
            drop(worker);
            left -= shift.min(started.elapsed());
            match answer.unwrap_or_else(Verdict::Fail) {
                Verdict::Pass => {}
                Verdict::SpecError(message) => bail!(message),
                Verdict::Fail(failure) => {
                    let (instance, words) = journal.case();
                    if self.judge(instance, &words, *failure, None)? {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// A worker's shift: fresh plans, and mutations of the corpus.
    fn work(&self, journal: &Journal, shift: Duration, seed: u64) -> Verdict {
        platform::limit_calls(HANG_LIMIT);
        let (known, started, end) = (&self.known, Instant::now(), platform::thread_cpu_time() + shift);
        let ((mut search, mut detour), mut seeds) = (known.searches(journal), Rng::with_seed(seed));
        let (mut plan, sorts) = (vec![0; MAX_PLAN_BYTES / 2], known.has_time_to_sort());
        while platform::thread_cpu_time() < end && started.elapsed() < shift * WAIT_FACTOR {
            let parent = seeds.choice(&self.parents).map_or(&[][..], Vec::as_slice);
            let len = search.propose(&parent[..parent.len().min(plan.len())], &mut plan, seeds.u64(..));
            let verdict = search.run(&plan[..len]);
            let verdict = if sorts { Some(verdict) } else { known.sift(journal, verdict) };
            match verdict.or_else(|| known.sift(journal, detour.as_mut()?.run(&plan[..len]))) {
                None | Some(Verdict::Pass) => {}
                Some(verdict) => return verdict,
            }
        }
        Verdict::Pass
    }

    /// Minimizes a failure. Unless it is known or in doubt, saves and reports it, and says so.
    fn judge(
        &mut self,
        instance: usize,
        words: &[u64],
        failure: Failure,
        file: Option<&Path>,
    ) -> Result<bool> {
        let started = Instant::now();
        let bug = self.known.triage.sort(instance, words, failure)?.bug();
        self.known.note_sorting(started.elapsed());
        let bug = &self.known.triage.bugs[bug];
        if bug.known.is_some() {
            return Ok(false);
        }
        let report = Report::new(self.known.target, &bug.finding);
        if bug.finding.standing == Standing::Slow || self.returns_in_the_end(&bug.finding)? {
            eprintln!("warning: {}, but that seems only to be slow", report.headline());
            return Ok(false);
        } else if bug.finding.standing == Standing::Unrepeated {
            let case = report.save(&self.folders.unconfirmed()).map(|saved| saved.case.display().to_string());
            let case = case.unwrap_or_else(|_| report.case_text());
            self.doubts.push(format!("{}, but that did not happen again: {case}", report.headline()));
            return Ok(false);
        }
        let origin = file.map(|file| ("replaying", file.display().to_string()));
        if file.is_some_and(|file| file.starts_with(self.folders.failures())) {
            println!("{}", report.explain(origin.as_slice()));
        } else {
            let (saved, is_saved) = save(&report, &self.folders.failures());
            println!("{}", report.explain(&[saved, Vec::from_iter(origin)].concat()));
            if !is_saved {
                println!("\n{}", report.case_text());
            }
        }
        Ok(true)
    }

    fn returns_in_the_end(&self, finding: &Finding) -> Result<bool> {
        let target = self.known.target;
        if finding.failure.kind != Kind::Hang || self.hang_limit == HANG_LIMIT {
            return Ok(false);
        }
        let mut sandbox = Sandbox::new(target);
        sandbox.hang_limit = self.hang_limit;
        let words = finding.case.to_words(target).unwrap_or_default();
        Ok(sandbox.replay(finding.case.instance, &words)?.verdict == Verdict::Pass)
    }
}

/// Saves a finding. Gives the lines that tell where it is, or why it could not be saved, and which of the two.
pub fn save(report: &Report, folder: &Path) -> (Vec<(&'static str, String)>, bool) {
    let text = |path: PathBuf| path.display().to_string();
    match report.save(folder) {
        Ok(saved) => (vec![("test", text(saved.test)), ("case", text(saved.case))], true),
        Err(error) => (vec![("not saved", format!("{error:#}"))], false),
    }
}
