//! One run: its workers' shifts, and what becomes of their failures.

use std::os::fd::AsRawFd;
use std::path::Path;
use std::time::{Duration, Instant};

use adtfuzz_engine::corpus::{is_named_case, saved_in};
use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::oracle::{Failure, Kind, Verdict};
use adtfuzz_engine::platform;
use adtfuzz_engine::sandbox::{HANG_LIMIT, Sandbox, Worker};
use adtfuzz_engine::shrink::{Signature, Standing};
use adtfuzz_engine::target::Target;
use adtfuzz_engine::triage::{SEEN_HANG_LIMIT, Shift, Sorted, Steering, Triage};
use anyhow::{Result, bail};
use itertools::Itertools;

use super::Run;
use super::post::{Activity, Duty, Post};
use super::timeline::{Sample, Timeline};
use crate::adapter::Coverage;
use crate::commands::replay::is_saved_finding;
use crate::findings::{Findings, Moment};
use crate::fuzzer::inbox::Inbox;
use crate::fuzzer::{Ending, Job, Response};
use crate::progress::{Progress, tell};

const POLL: Duration = Duration::from_millis(100);
/// What a worker's end wastes: at least the next one's start, and at most its reading the corpus.
const RESTART: (Duration, Duration) = (Duration::from_millis(5), Duration::from_secs(1));
/// How many workers may die in adtfuzz's own code, of memory that a bug has corrupted.
const MAX_LOSSES: u32 = 100;

pub struct Session<'a> {
    options: &'a Run,
    pub target: &'static Target,
    pub coverage: Option<&'static Coverage>,
    /// Comes before the inbox, so that workers are stopped before it is emptied.
    pub posts: Vec<Post>,
    pub inbox: Inbox,
    pub findings: Findings<'a>,
    pub triage: Triage<'static>,
    pub timeline: Timeline,
    steering: Steering,
    seeds: fastrand::Rng,
    progress: Progress,
    losses: u32,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Run, target: Target, coverage: Option<Coverage>, seed: u64) -> Result<Self> {
        // libFuzzer's callbacks need these for as long as the process lives.
        let target: &'static Target = Box::leak(Box::new(target));
        Ok(Session {
            options,
            target,
            coverage: coverage.map(|coverage| &*Box::leak(Box::new(coverage))),
            posts: (0..options.jobs).map(|_| Post::new(target)).collect(),
            inbox: Inbox::open(&options.adapter.folders())?,
            triage: Triage::new(target),
            findings: Findings::new(&options.adapter, options.json),
            timeline: Timeline::new(),
            steering: Steering::default(),
            seeds: fastrand::Rng::with_seed(seed),
            progress: Progress::new(),
            losses: 0,
        })
    }

    fn wants_findings(&self) -> bool {
        (self.findings.count() == 0 || self.options.keep_going) && !platform::interrupted()
    }

    fn is_over(&self) -> bool {
        !self.wants_findings() || self.time_left().is_zero()
    }

    fn time_left(&self) -> Duration {
        self.options.time.map_or(Duration::MAX, |time| time.saturating_sub(self.findings.started().elapsed()))
    }

    /// The time that all workers have had.
    fn worked(&self) -> Duration {
        self.findings.started().elapsed() * self.posts.len() as u32
    }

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

    pub fn search(&mut self) -> Result<()> {
        while !self.is_over() {
            for job in 0..self.posts.len() {
                if self.posts[job].duty.is_none() {
                    self.start(job, None)?;
                }
            }
            let duties = self.posts.iter().flat_map(|post| &post.duty).collect_vec();
            let wait = duties.iter().map(|duty| duty.time_left().max(POLL / 20)).fold(POLL, Duration::min);
            let pipes = duties.iter().map(|duty| &duty.worker as &dyn AsRawFd).collect_vec();
            let ready = platform::first_readable(&pipes, wait.min(self.time_left()));
            for job in 0..self.posts.len() {
                self.look_after(job, ready == Some(job))?;
            }
            if !self.is_over() {
                self.inbox.collect();
                let sample = self.sample();
                self.progress
                    .update(self.findings.started().elapsed(), || sample.status(self.findings.count()));
                self.timeline.offer(sample);
            }
        }
        (0..self.posts.len()).try_for_each(|job| self.see_out(job))?;
        self.progress.clear();
        self.inbox.collect();
        self.timeline.close(self.sample());
        Ok(())
    }

    fn sample(&self) -> Sample {
        Sample::of(&self.posts, &self.findings, self.coverage)
    }

    /// Starts a worker. While a failure is being minimized, one goes on that passes over its like.
    fn start(&mut self, job: usize, pending: Option<(usize, &Failure)>) -> Result<()> {
        let (Post { journal, tally, .. }, target, bugs) = (&self.posts[job], self.target, &self.triage.bugs);
        let mut shift = self.steering.shift(bugs.len(), self.worked());
        let avoided = bugs.iter().zip(&shift.avoided).filter(|(_, avoided)| **avoided);
        let mut avoided = avoided.map(|(bug, _)| bug.cause.operation.clone()).collect_vec();
        if let Some((instance, failure)) = pending {
            shift.length = Some(Duration::ZERO);
            shift.sampled.fill(false);
            avoided.extend(
                is_fatal(failure).then(|| target.instances[instance].bindings[failure.binding].name.clone()),
            );
        }
        let pending = pending.map(|(instance, failure)| Signature::of(&target.instances[instance], failure));
        let respond = |failure: &Failure| {
            if bugs.is_empty() && pending.is_none() {
                return Response::Report;
            }
            let (instance, words) = journal.case();
            match self.triage.recognize(instance, &words, failure) {
                Some(bug) if !shift.sampled[bug] => Response::PassOver(Some(bug)),
                None if pending == Some(Signature::of(&target.instances[instance], failure)) => {
                    Response::PassOver(None)
                }
                _ => Response::Report,
            }
        };
        tally.reset(bugs.len());
        let job_of_worker = Job {
            target,
            journal,
            tally,
            coverage: self.coverage,
            folders: [self.inbox.path(), &self.options.adapter.folders().corpus()],
            seed: self.seeds.u64(..),
            bursts: !self.options.no_bursts,
            shared: self.posts.len() > 1,
            avoided: &avoided,
            respond: &respond,
            hang_limit: self.hang_limit(&shift),
            started: self.findings.started(),
        };
        let worker = Worker::start(journal, |link| job_of_worker.work(link))?;
        self.posts[job].duty = Some(Duty::new(worker, shift));
        Ok(())
    }

    /// Hears from a job's worker if it has ended, and relieves it if its shift has.
    fn look_after(&mut self, job: usize, is_ready: bool) -> Result<()> {
        let (worked, wants_findings, post) = (self.worked(), self.wants_findings(), &mut self.posts[job]);
        let Some(duty) = post.duty.as_mut().filter(|_| wants_findings) else { return Ok(()) };
        duty.worker.watch(post.journal, HANG_LIMIT);
        duty.charge(post.tally, &mut self.steering);
        let is_due = duty.time_left().is_zero() || self.steering.outdates(&duty.shift, worked);
        if is_ready || platform::first_readable(&[&duty.worker], Duration::ZERO).is_some() {
            self.hear_from(job)?;
        } else if is_due && post.activity() == Some(Activity::Searching) {
            self.relieve(job);
        }
        Ok(())
    }

    /// When the time is up, a worker may have a verdict on its way, or be in a call that never ends.
    fn see_out(&mut self, job: usize) -> Result<()> {
        while self.wants_findings() {
            let (activity, post) = (self.posts[job].activity(), &mut self.posts[job]);
            match (activity, &mut post.duty) {
                (Some(Activity::Done), _) => return self.hear_from(job),
                (Some(Activity::Stuck), Some(duty)) => duty.worker.watch(post.journal, HANG_LIMIT),
                _ => break,
            }
        }
        self.relieve(job);
        Ok(())
    }

    /// Takes a job's worker off duty. It is stopped once that is dropped.
    fn relieve(&mut self, job: usize) -> Option<Duty> {
        let post = &mut self.posts[job];
        let mut duty = post.duty.take()?;
        duty.charge(post.tally, &mut self.steering);
        for (index, bug) in self.triage.bugs.iter_mut().enumerate().take(duty.shift.avoided.len()) {
            bug.hits += post.tally.hits(index);
        }
        Some(duty)
    }

    /// Ends a worker that has sent its ending, or has died.
    fn hear_from(&mut self, job: usize) -> Result<()> {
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
            Err(error) if self.triage.bugs.is_empty() || self.losses == MAX_LOSSES => return Err(error),
            Err(error) => {
                self.losses += 1;
                tell(format_args!("warning: perhaps of memory that a bug has corrupted, {error:#}"));
                return Ok(());
            }
        };
        let (instance, words) = journal.case();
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
        let was_hurried = failure.kind == Kind::Hang && self.hang_limit(&shift) < HANG_LIMIT;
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

    /// A shift that lets in a bug which hangs does not wait as long for each call.
    fn hang_limit(&self, shift: &Shift) -> Duration {
        let mut bugs = self.triage.bugs.iter().zip(&shift.avoided);
        if bugs.any(|(bug, avoided)| bug.hangs && !avoided) { SEEN_HANG_LIMIT } else { HANG_LIMIT }
    }

    fn record(&mut self, sorted: Sorted, hit: Moment, origin: Option<&Path>) {
        self.progress.suspend(|| self.findings.record(self.target, &self.triage.bugs, sorted, hit, origin));
    }
}

fn is_fatal(failure: &Failure) -> bool {
    matches!(failure.kind, Kind::Crash | Kind::Hang)
}
