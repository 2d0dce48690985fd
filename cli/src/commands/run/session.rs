//! One run: its workers, and what becomes of their failures.

use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::oracle::{Count, Failure, Journal, Kind, Verdict};
use adtfuzz_engine::platform;
use adtfuzz_engine::sandbox::{HANG_LIMIT, Sandbox, Worker};
use adtfuzz_engine::shrink::{Signature, Standing, minimize};
use adtfuzz_engine::target::Target;
use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::json;

use super::Run;
use crate::commands::replay::inputs_in;
use crate::findings::Findings;
use crate::fuzzer::Job;
use crate::progress::{Progress, short, tell};

const POLL: Duration = Duration::from_millis(100);

pub struct Session<'a> {
    options: &'a Run,
    target: &'static Target,
    /// One for each job.
    journals: Vec<&'static Journal>,
    corpus: PathBuf,
    seeds: fastrand::Rng,
    findings: Findings<'a>,
    known: Vec<Signature>,
    /// The operations in which a worker has crashed or hung.
    fatal: Vec<String>,
    progress: Progress,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Run, target: Target, corpus: PathBuf, seed: u64) -> Self {
        // libFuzzer's callbacks need these for as long as the process lives.
        let target: &'static Target = Box::leak(Box::new(target));
        let journals = (0..options.jobs).map(|_| &*Box::leak(Box::new(Journal::new(target)))).collect();
        let (findings, seeds) =
            (Findings::new(&options.adapter, options.json), fastrand::Rng::with_seed(seed));
        Session {
            options,
            target,
            journals,
            corpus,
            seeds,
            findings,
            known: Vec::new(),
            fatal: Vec::new(),
            progress: Progress::new(),
        }
    }

    fn is_over(&self) -> bool {
        self.findings.count() > 0 && !self.options.keep_going
            || self.time_left().is_zero()
            || platform::interrupted()
    }

    fn time_left(&self) -> Duration {
        self.options.time.map_or(Duration::MAX, |time| time.saturating_sub(self.findings.started().elapsed()))
    }

    /// A bug that was found before is found again at once, unless it needs something that is skipped.
    pub fn replay_saved(&mut self) -> Result<()> {
        let (folder, mut sandbox) = (self.findings.folder(), Sandbox::new(self.target));
        for path in if folder.is_dir() { inputs_in(&folder)? } else { Vec::new() } {
            if self.is_over() {
                break;
            }
            match Input::read(&path)?.replay(&mut sandbox)? {
                Replayed::Fail(instance, words, failure) if !self.target.skips_any(instance, &words) => {
                    self.handle(instance, &words, *failure)?
                }
                Replayed::Skipped(reasons) => tell(format_args!("warning: {}", reasons[0])),
                _ => {}
            }
        }
        Ok(())
    }

    fn start(&mut self, job: usize) -> Result<Worker> {
        let (target, journal, seed, known) =
            (self.target, self.journals[job], self.seeds.u64(..), self.known.clone());
        let (bursts, shared) = (!self.options.no_bursts, self.options.jobs > 1);
        let job =
            Job { target, journal, corpus: &self.corpus, seed, bursts, shared, known, avoided: &self.fatal };
        Worker::start(journal, |link| job.work(link))
    }

    pub fn search(&mut self) -> Result<()> {
        let mut workers: Vec<Option<Worker>> = self.journals.iter().map(|_| None).collect();
        while !self.is_over() {
            for (job, worker) in workers.iter_mut().enumerate().filter(|(_, worker)| worker.is_none()) {
                *worker = Some(self.start(job)?);
            }
            let pipes = workers.iter().flatten().map(|worker| worker as &dyn AsRawFd).collect_vec();
            let ready = platform::first_readable(&pipes, self.time_left().min(POLL));
            if let Some((job, worker)) = ready.and_then(|job| Some((job, workers[job].take()?))) {
                self.hear_from(job, worker)?;
            }
            workers.iter_mut().zip(&self.journals).for_each(|(worker, journal)| {
                worker.iter_mut().for_each(|worker| worker.watch(journal, HANG_LIMIT))
            });
            let (elapsed, journals, found) =
                (self.findings.started().elapsed(), &self.journals, self.findings.count());
            self.progress.update(elapsed, || {
                let calls = journals.iter().map(|journal| journal.calls()).sum::<u64>() as f64;
                let cases = journals.iter().map(|journal| journal.get(Count::Cases)).sum::<u64>() as f64;
                format!(
                    "{} calls, {} a second, {} cases, {found} finding(s)",
                    short(calls),
                    short(calls / elapsed.as_secs_f64()),
                    short(cases)
                )
            });
        }
        for (job, worker) in workers.into_iter().enumerate() {
            worker.map(|worker| self.see_out(job, worker)).transpose()?;
        }
        Ok(())
    }

    /// When the time is up, a worker may have a verdict on its way, or be in a call that never ends.
    fn see_out(&mut self, job: usize, mut worker: Worker) -> Result<()> {
        let (journal, mut wait) = (self.journals[job], Duration::ZERO);
        let pulse = journal.get(Count::Pulse);
        while !platform::interrupted() && (self.findings.count() == 0 || self.options.keep_going) {
            if platform::first_readable(&[&worker], wait).is_some() {
                return self.hear_from(job, worker);
            } else if pulse.is_multiple_of(2) || journal.get(Count::Pulse) != pulse {
                break;
            }
            worker.watch(journal, HANG_LIMIT);
            wait = Duration::from_millis(1);
        }
        Ok(())
    }

    /// Ends a worker that has sent its verdict, or has died.
    fn hear_from(&mut self, job: usize, worker: Worker) -> Result<()> {
        let (target, journal) = (self.target, self.journals[job]);
        let verdict = worker.verdict(target, journal)?;
        let (instance, words) = journal.case();
        match verdict {
            Verdict::Pass => Ok(()),
            Verdict::SpecError(message) => bail!(message),
            Verdict::Fail(failure) => self.handle(instance, &words, *failure),
        }
    }

    fn handle(&mut self, instance: usize, words: &[u64], failure: Failure) -> Result<()> {
        let (own, hit) = (&self.target.instances[instance], self.findings.now());
        let signature = Signature::of(own, &failure);
        if self.known.contains(&signature) {
            return Ok(());
        }
        let finding = minimize(&mut Sandbox::new(self.target), instance, words, failure)?;
        if finding.standing != Standing::Confirmed {
            return self.progress.suspend(|| self.findings.add(self.target, &finding, hit));
        }
        if matches!(finding.failure.kind, Kind::Crash | Kind::Hang) {
            self.fatal.push(own.bindings[finding.failure.binding].name.clone());
        }
        let minimized = Signature::of(own, &finding.failure);
        if !self.known.contains(&minimized) {
            self.progress.suspend(|| self.findings.add(self.target, &finding, hit))?;
        }
        self.known.extend([signature, minimized]);
        Ok(())
    }

    pub fn finish(self, seed: u64) -> Result<ExitCode> {
        let Session { target, journals, findings, progress, .. } = self;
        drop(progress);
        let total =
            |count: &dyn Fn(&Journal) -> u64| journals.iter().map(|journal| count(journal)).sum::<u64>();
        let (spec, operations) = (&target.spec, target.spec.operations());
        let bound = target
            .instances
            .iter()
            .flat_map(|instance| &instance.bindings)
            .filter(|binding| binding.operation < operations.len());
        let used = bound.clone().map(|binding| operations[binding.operation]).collect();
        let calls = bound.map(|binding| {
            (
                binding.name.clone(),
                json!(total(&|journal| journal.calls_by_operation()[binding.operation].load(Relaxed))),
            )
        });
        let fired = |rule: usize| total(&|journal| journal.fired()[rule].load(Relaxed)) > 0;
        let unfired = spec
            .rules_behind(used)
            .into_iter()
            .filter(|&rule| !fired(rule))
            .map(|rule| spec.place(spec.rule_spans[rule]));
        let more = json!({
            "seed": seed,
            "calls_by_operation": calls.collect::<serde_json::Map<_, _>>(),
            "rules_never_fired": unfired.collect_vec(),
            "declined": total(&|journal| journal.get(Count::Declined)),
            "largest_size": journals.iter().map(|journal| journal.get(Count::Largest)).max(),
        });
        let observed = total(&|journal| journal.get(Count::Observations)) > 0
            && (total(&|journal| journal.get(Count::Largest)) > 0 || !target.reference.has_size);
        let doubt = (!observed).then(|| "no observer was compared on a changed object".to_owned());
        findings.finish(&journals, doubt, more.as_object().cloned().unwrap_or_default())
    }
}
