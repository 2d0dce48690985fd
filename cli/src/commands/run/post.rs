//! One of a run's jobs: its counts, and the worker whose shift it is.

use std::time::{Duration, Instant};

use adtfuzz_engine::oracle::{Count, Journal};
use adtfuzz_engine::platform;
use adtfuzz_engine::sandbox::Worker;
use adtfuzz_engine::target::Target;
use adtfuzz_engine::triage::{Shift, Steering};

use crate::fuzzer::tally::Tally;

pub struct Post {
    /// libFuzzer's callbacks need these for as long as the process lives.
    pub journal: &'static Journal,
    pub tally: &'static Tally,
    pub duty: Option<Duty>,
}

/// A worker, and its shift.
pub struct Duty {
    pub worker: Worker,
    pub shift: Shift,
    pub since: Instant,
    /// What each bug has been charged for this shift so far.
    charged: Vec<Duration>,
}

impl Duty {
    pub fn new(worker: Worker, shift: Shift) -> Duty {
        Duty { worker, charged: vec![Duration::ZERO; shift.avoided.len()], shift, since: Instant::now() }
    }

    pub fn time_left(&self) -> Duration {
        self.shift.length.map_or(Duration::MAX, |length| length.saturating_sub(self.since.elapsed()))
    }

    /// Charges each bug for the cases that it has cut short.
    pub fn charge(&mut self, tally: &Tally, steering: &mut Steering) {
        for (bug, charged) in self.charged.iter_mut().enumerate() {
            let due = self.since.elapsed().mul_f64(tally.spoilt_by(bug)).saturating_sub(*charged);
            steering.waste(bug, due);
            *charged += due;
        }
    }
}

/// What a worker is doing.
#[derive(PartialEq)]
pub enum Activity {
    /// It has sent its ending, or has died.
    Done,
    /// It is in a call that may never end, so stopping it would lose a hang.
    Stuck,
    Searching,
}

impl Post {
    pub fn new(target: &Target) -> Post {
        Post {
            journal: Box::leak(Box::new(Journal::new(target))),
            tally: Box::leak(Box::new(Tally::new())),
            duty: None,
        }
    }

    /// Takes a millisecond at most.
    pub fn activity(&self) -> Option<Activity> {
        let (worker, pulse) = (&self.duty.as_ref()?.worker, self.journal.get(Count::Pulse));
        Some(match platform::first_readable(&[worker], Duration::from_millis(pulse % 2)) {
            Some(_) => Activity::Done,
            None if pulse % 2 == 1 && self.journal.get(Count::Pulse) == pulse => Activity::Stuck,
            None => Activity::Searching,
        })
    }
}
