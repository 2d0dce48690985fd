//! One run's workers, and their shifts.

use std::os::fd::AsRawFd;
use std::time::Duration;

use adtfuzz_engine::oracle::{Failure, Kind};
use adtfuzz_engine::platform;
use adtfuzz_engine::sandbox::{HANG_LIMIT, Worker};
use adtfuzz_engine::shrink::Signature;
use adtfuzz_engine::target::Target;
use adtfuzz_engine::triage::{SEEN_HANG_LIMIT, Shift, Steering, Triage};
use anyhow::Result;
use itertools::Itertools;

use super::Run;
use super::post::{Activity, Duty, Post};
use super::timeline::{Sample, Timeline};
use crate::adapter::Coverage;
use crate::findings::Findings;
use crate::fuzzer::inbox::Inbox;
use crate::fuzzer::{Job, Response};
use crate::progress::Progress;

const POLL: Duration = Duration::from_millis(100);

pub struct Session<'a> {
    pub options: &'a Run,
    pub target: &'static Target,
    pub coverage: Option<&'static Coverage>,
    /// Comes before the inbox, so that workers are stopped before it is emptied.
    pub posts: Vec<Post>,
    pub inbox: Inbox,
    pub findings: Findings<'a>,
    pub triage: Triage<'static>,
    pub timeline: Timeline,
    pub steering: Steering,
    seeds: fastrand::Rng,
    pub progress: Progress,
    /// How the first worker died that had no case to blame.
    pub loss: Option<String>,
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
            loss: None,
        })
    }

    pub fn wants_findings(&self) -> bool {
        (self.findings.count() == 0 || self.options.keep_going) && !platform::interrupted()
    }

    pub fn is_over(&self) -> bool {
        !self.wants_findings() || self.time_left().is_zero()
    }

    fn time_left(&self) -> Duration {
        self.options.time.map_or(Duration::MAX, |time| time.saturating_sub(self.findings.started().elapsed()))
    }

    /// The time that all workers have had.
    fn worked(&self) -> Duration {
        self.findings.started().elapsed() * self.posts.len() as u32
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
    pub fn start(&mut self, job: usize, pending: Option<(usize, &Failure)>) -> Result<()> {
        let (Post { journal, tally, .. }, target, bugs) = (&self.posts[job], self.target, &self.triage.bugs);
        let mut shift = self.steering.shift(bugs.len(), self.worked());
        let avoided = bugs.iter().zip(&shift.avoided).filter(|(_, avoided)| **avoided);
        let mut avoided = avoided.flat_map(|(bug, _)| bug.operations()).cloned().collect_vec();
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
    pub fn relieve(&mut self, job: usize) -> Option<Duty> {
        let post = &mut self.posts[job];
        let mut duty = post.duty.take()?;
        duty.charge(post.tally, &mut self.steering);
        for (index, bug) in self.triage.bugs.iter_mut().enumerate().take(duty.shift.avoided.len()) {
            bug.hits += post.tally.hits(index);
        }
        Some(duty)
    }

    /// A shift that lets in a bug which hangs does not wait as long for each call.
    pub fn hang_limit(&self, shift: &Shift) -> Duration {
        let mut bugs = self.triage.bugs.iter().zip(&shift.avoided);
        if bugs.any(|(bug, avoided)| bug.hangs && !avoided) { SEEN_HANG_LIMIT } else { HANG_LIMIT }
    }
}

fn is_fatal(failure: &Failure) -> bool {
    matches!(failure.kind, Kind::Crash | Kind::Hang)
}
