//! Replays cases and plans in one worker, which is replaced whenever it may have been damaged.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{HANG_LIMIT, Link, OUT_OF_MEMORY, Worker};
use crate::case::MAX_WORDS;
use crate::oracle::{Journal, Kind, Oracle, Verdict};
use crate::platform::{self, SharedWords};
use crate::search::{MAX_PLAN_BYTES, Search};
use crate::target::Target;

/// Replays need no coverage, and run here.
pub struct Sandbox<'t> {
    /// What is under test.
    pub target: &'t Target,
    /// Holds the calls of the last replay.
    pub journal: Journal,
    /// The CPU time after which one call is a hang.
    pub hang_limit: Duration,
    /// Whether replays decline the calls that a search would, as too costly.
    pub frugal: bool,
    input: SharedWords,
    worker: Option<Worker>,
}

/// How a replay went.
#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// How the case ended.
    pub verdict: Verdict,
    /// How many of its calls could not be made.
    pub skipped: u64,
    /// An estimate of its time, in plain calls, that is the same on every run.
    pub cost: u64,
}

/// What a worker's death and the next one's start cost, in plain calls.
const DEATH_COST: u64 = 20_000;

impl Outcome {
    /// Replays literal calls in this process.
    pub fn of_replay(oracle: &mut Oracle, instance: usize, words: &[u64], frugal: bool) -> Outcome {
        let verdict = oracle.judge(instance, frugal, |oracle| oracle.make_all(words));
        Outcome { verdict, skipped: oracle.skipped, cost: oracle.cost() }
    }
}

#[derive(Serialize, Deserialize)]
enum Request {
    /// The input holds `len` words of calls.
    Calls {
        instance: usize,
        len: usize,
        frugal: bool,
    },
    Plan(Vec<u8>),
}

impl<'t> Sandbox<'t> {
    /// Starts no worker yet.
    pub fn new(target: &'t Target) -> Self {
        Sandbox {
            target,
            journal: Journal::new(target),
            hang_limit: HANG_LIMIT,
            frugal: false,
            input: SharedWords::new(MAX_WORDS + 64),
            worker: None,
        }
    }

    /// Replays literal calls.
    pub fn replay(&mut self, instance: usize, words: &[u64]) -> Result<Outcome> {
        self.input.iter().zip(words).for_each(|(cell, &word)| cell.store(word, Relaxed));
        self.request(&Request::Calls { instance, len: words.len(), frugal: self.frugal })
    }

    /// Runs a plan, such as a raw libFuzzer artifact.
    pub fn run_plan(&mut self, bytes: &[u8]) -> Result<Outcome> {
        self.request(&Request::Plan(bytes[..bytes.len().min(MAX_PLAN_BYTES)].to_vec()))
    }

    /// Makes the next replay run in a process that has run nothing else.
    pub fn restart(&mut self) {
        self.worker = None;
    }

    fn request(&mut self, request: &Request) -> Result<Outcome> {
        let is_used = self.worker.is_some();
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(&self.journal, |link| self.serve(link))?,
        };
        // If this fails the worker is dead, which receiving will show.
        _ = worker.link.send(&(request, self.hang_limit));
        let outcome: Outcome = match worker.answer(self.target, &self.journal, self.hang_limit) {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(failure)) if !is_used || failure.kind == Kind::Hang || failure.place == OUT_OF_MEMORY => {
                return Ok(Outcome { verdict: Verdict::Fail(failure), skipped: 0, cost: DEATH_COST });
            }
            Err(error) if !is_used => return Err(error),
            // An earlier case may have corrupted its memory, so only a new worker's death counts.
            _ => return self.request(request),
        };
        // A worker leaves the objects of a failed case undropped, so it does not stay for long.
        let damaged = matches!(&outcome.verdict, Verdict::Fail(failure) if failure.kind == Kind::Crash || self.journal.get(crate::oracle::Count::Pulse) > 1 << 21);
        self.worker = (!damaged).then_some(worker);
        Ok(outcome)
    }

    fn serve(&self, mut link: Link) {
        let (mut oracle, mut search) = (Oracle::new(self.target, &self.journal), None);
        while let Some((request, hang_limit)) = link.request() {
            platform::limit_calls(hang_limit);
            let outcome = match request {
                Request::Calls { instance, len, frugal } => {
                    let words: Vec<u64> = self.input[..len].iter().map(|word| word.load(Relaxed)).collect();
                    Outcome::of_replay(&mut oracle, instance, &words, frugal)
                }
                Request::Plan(bytes) => {
                    let search = search.get_or_insert_with(|| Search::new(self.target, &self.journal, true));
                    Outcome { verdict: search.run(&bytes), skipped: 0, cost: 0 }
                }
            };
            if link.send(&outcome).is_err() {
                break;
            }
        }
    }
}
