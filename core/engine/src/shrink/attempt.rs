//! Decides whether a proposed case is kept: it must show the same bug, and be smaller.

use std::hash::BuildHasher;
use std::time::Instant;

use super::rank::{self, rank};
use super::{Shrinker, Signature, walk};
use crate::case::{Case, Run};
use crate::oracle::{Failure, Verdict};
use crate::platform;

/// Shrinking stops after this much work, in plain calls, which is the same on every machine.
const MAX_WORK: u64 = 32_000_000;
/// What proposing and ranking a case costs for each call or item that it has as written.
const WRITTEN_WORK: u64 = 6;

/// A case that ends in its failing call, and the failure.
pub type Failing = (Case, Failure);

/// What a pass says of the last change before the failing call.
#[derive(Clone, Copy, PartialEq)]
pub enum Culprit {
    Same,
    /// The pass may have put another operation in its place, on the same state or to the same effect.
    Replaced,
}

impl Shrinker<'_, '_> {
    pub(super) fn is_spent(&self) -> bool {
        self.work > MAX_WORK
            || self.error.is_some()
            || Instant::now() > self.deadline
            || platform::interrupted()
    }

    /// The part of `case` up to its first failure, if `wanted` takes that.
    pub(super) fn run_if(
        &mut self,
        case: &Case,
        wanted: impl Fn(&Self, &Failure) -> bool,
    ) -> Option<Failing> {
        let instance = self.instance;
        let printable = case.steps.iter().all(|step| step.count == 1 || instance.can_repeat(&step.body));
        let words = printable.then(|| case.to_words(self.target))??;
        for _ in 0..self.tries {
            let outcome = self
                .runner
                .replay(case.instance, &words, self.frugal)
                .map_err(|error| self.error = Some(error))
                .ok()?;
            self.work += outcome.cost + words.len() as u64 / 4;
            let Verdict::Fail(failure) = outcome.verdict else { continue };
            if !wanted(self, &failure) {
                continue;
            }
            let made = self.runner.journal().case().1;
            let in_step = outcome.skipped == 0 && made.iter().zip(&words).all(|(made, given)| made == given);
            let case = if in_step {
                case.clone()
            } else {
                self.work += 2 * made.len() as u64;
                Case::from_words(self.target, case.instance, &made)
            };
            let calls = instance.calls(&made).count();
            return Some((case.truncated(case.calls().min(calls as u64)), *failure));
        }
        None
    }

    /// The part of `case` up to a failure with one of the bug's signatures.
    pub(super) fn run(&mut self, case: &Case) -> Option<Failing> {
        self.run_if(case, |this, failure| {
            this.bug.signatures.contains(&Signature::of(this.instance, failure))
        })
    }

    /// The part of `case` that shows the same bug as the best case does.
    pub(super) fn reproduce(&mut self, case: &Case, culprit: Culprit) -> Option<Failing> {
        let failing =
            if self.bug.watchers.is_empty() { self.run(case) } else { self.run_watched(case, culprit) }?;
        self.holds_by_another_route(&failing.0).then_some(failing)
    }

    /// The same, unless `case` has been tried before.
    pub(super) fn reproduce_new(&mut self, case: &Case, culprit: Culprit) -> Option<Failing> {
        let hash = fnv::FnvBuildHasher::default().hash_one((case, culprit == Culprit::Same));
        (!self.is_spent() && self.tried.insert(hash)).then(|| self.reproduce(case, culprit))?
    }

    pub(super) fn is_smaller(&mut self, case: &Case) -> bool {
        self.work += WRITTEN_WORK * rank::written_size(case);
        rank(self.instance, case) < self.rank
    }

    /// Keeps a failing case if it is smaller.
    pub(super) fn keep(&mut self, (case, failure): Failing) -> bool {
        let case = walk::normalized(self.instance, case);
        let smaller = self.is_smaller(&case);
        if smaller {
            self.adopt((case, failure));
        }
        smaller
    }

    pub(super) fn adopt(&mut self, (case, failure): Failing) {
        (self.rank, self.best, self.failure) = (rank(self.instance, &case), case, failure);
        if let Some(report) = &mut self.report {
            report(&(self.best.clone(), self.bug.clone()));
        }
    }

    /// Keeps `candidate` if it is smaller and shows the same bug.
    pub(super) fn attempt(&mut self, candidate: Case) -> bool {
        self.attempt_as(candidate, Culprit::Same)
    }

    pub(super) fn attempt_as(&mut self, candidate: Case, culprit: Culprit) -> bool {
        if self.is_spent() {
            return false;
        }
        let candidate = walk::normalized(self.instance, candidate);
        self.is_smaller(&candidate)
            && self.reproduce_new(&candidate, culprit).is_some_and(|failing| self.keep(failing))
    }

    pub(super) fn with_steps(&self, steps: Vec<Run>) -> Case {
        Case { instance: self.best.instance, steps }
    }
}
