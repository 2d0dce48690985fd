//! What becomes of a run's failures: the saved ones, and those of its workers.

use std::path::Path;
use std::time::{Duration, Instant};

use adtfuzz_engine::corpus::{is_named_case, saved_in};
use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::oracle::{Failure, Kind, Verdict};
use adtfuzz_engine::platform;
use adtfuzz_engine::sandbox::{DiedBetweenCases, HANG_LIMIT, Sandbox};
use adtfuzz_engine::shrink::Standing;
use adtfuzz_engine::triage::{Shift, Sorted};
use anyhow::{Result, bail};

use super::post::Duty;
use super::session::Session;
use crate::commands::replay::is_saved_finding;
use crate::findings::Moment;
use crate::fuzzer::Ending;
use crate::progress::tell;

/// What a worker's end wastes: at least the next one's start, and at most its reading the corpus.
const RESTART: (Duration, Duration) = (Duration::from_millis(5), Duration::from_secs(1));

impl Session<'_> {
    /// A bug that was found before is found again at once, unless it needs something that is skipped.
    pub fn replay_saved(&mut self) -> Result<()> {
        let (folders, mut sandbox) = (self.options.adapter.folders(), Sandbox::new(self.target));
        for remark in self.triage.load_known(&folders.known())? {
            self.findings.note_stale(remark);
        }
        let seeds = saved_in(&folders.corpus())?.into_iter().filter(|path| is_named_case(path));
        for path in saved_in(&folders.failures())?.into_iter().chain(seeds) {
            if !self.wants_findings() || self.triage.is_copy_of_known(&path) {
                continue;
            }
            let input = Input::read(&path)?;
            match input.replay(&mut sandbox)? {
                Replayed::Fail(instance, words, failure) if !self.target.skips_any(instance, &words) => {
                    let (hit, is_own) = (self.findings.now(), is_saved_finding(&path));
                    let sorted = self.triage.sort_saved(instance, &words, *failure, is_own)?;
                    self.record(
                        sorted,
                        hit,
                        Some(&*path).filter(|_| is_own && path.starts_with(folders.failures())),
                    );
                    sandbox.restart();
                }
                Replayed::Skipped(reasons) => {
                    reasons.into_iter().take(1).for_each(|reason| self.findings.note_stale(reason))
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Ends a worker that has sent its ending, or has died.
    pub fn hear_from(&mut self, job: usize) -> Result<()> {
        let Some(Duty { mut worker, shift, .. }) = self.relieve(job) else { return Ok(()) };
        let journal = self.posts[job].journal;
        let cpu_before = platform::children_cpu_time();
        let answer = worker.answer::<Ending>(self.target, journal, HANG_LIMIT);
        drop(worker);
        let restart = (platform::children_cpu_time() - cpu_before).clamp(RESTART.0, RESTART.1);
        let mut hit = self.findings.now();
        let failure = match answer {
            Ok(Ok((Verdict::Pass, _))) => return Ok(()),
            Ok(Ok((Verdict::SpecError(message), _))) => bail!(message),
            Ok(Ok((Verdict::Fail(failure), at))) => {
                hit.at = self.findings.started() + at;
                *failure
            }
            Ok(Err(death)) => *death,
            Err(error) if error.is::<DiedBetweenCases>() || !self.triage.bugs.is_empty() => {
                if self.loss.is_none() {
                    self.progress.suspend(|| tell(format_args!("warning: {error:#}")));
                    self.loss = Some(format!("{error:#}"));
                }
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        self.handle(job, &shift, failure, hit, restart)
    }

    /// Sorts the failure that has ended a job's shift, unless it can pass for a bug that has had its share of that.
    fn handle(
        &mut self,
        job: usize,
        shift: &Shift,
        failure: Failure,
        hit: Moment,
        restart: Duration,
    ) -> Result<()> {
        let (instance, words) = self.posts[job].journal.case();
        let recognized = self.triage.recognize(instance, &words, &failure);
        if let Some(bug) = recognized {
            self.steering.waste(bug, restart);
            if shift.sampled.get(bug) != Some(&true) || self.is_over() {
                self.triage.bugs[bug].hits += 1;
                return Ok(());
            }
        } else if self.options.keep_going && !self.is_over() {
            self.start(job, Some((instance, &failure)))?;
        }
        let started = Instant::now();
        let was_hurried = failure.kind == Kind::Hang && self.hang_limit(shift) < HANG_LIMIT;
        let sorted = self.triage.sort(instance, &words, failure)?;
        if let Sorted::Again(bug) | Sorted::Smaller(bug) = sorted {
            self.steering.sort(recognized.unwrap_or(bug), started.elapsed());
            self.steering.waste(bug, if recognized.is_none() { RESTART.0 } else { Duration::ZERO });
        }
        // A call that was only given the short limit may be merely slow, which is no news.
        let is_slow = was_hurried && self.triage.bugs[sorted.bug()].finding.standing != Standing::Confirmed;
        // Ctrl-C can leave a case too long to blame, and this one looked like an old bug.
        let is_unsure = platform::interrupted() && recognized.is_some();
        if !is_slow && !is_unsure {
            self.record(sorted, hit, None);
        }
        Ok(())
    }

    fn record(&mut self, sorted: Sorted, hit: Moment, origin: Option<&Path>) {
        self.progress.suspend(|| self.findings.record(self.target, &self.triage.bugs, sorted, hit, origin));
    }
}
