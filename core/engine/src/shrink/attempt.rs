//! Decides whether a proposed case is kept: it must show the same bug, and be smaller.

use std::hash::BuildHasher;
use std::time::Instant;

use super::rank::{self, rank};
use super::{Shrinker, Signature, walk};
use crate::case::{Case, Number, Run, Value};
use crate::oracle::{Failure, Verdict};
use crate::platform;

/// Shrinking stops after this much work, in plain calls, which is the same on every machine.
const MAX_WORK: u64 = 45_000_000;
/// What proposing and ranking a case costs for each call or item that it has as written.
const WRITTEN_WORK: u64 = 6;
const MAX_SWEEP: i128 = 1 << 17;
/// A sweep of calls that cost more than this each keeps near the place that failed.
const DEAR_CALL: u64 = 64;
const SHORT_SWEEP: i128 = 12;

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
            let outcome =
                self.runner.replay(case.instance, &words).map_err(|error| self.error = Some(error)).ok()?;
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
    fn reproduce_new(&mut self, case: &Case, culprit: Culprit) -> Option<Failing> {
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

    /// Like [`Self::attempt`], but if `candidate` passes, looks for the failure nearby: a changed
    /// object is wrong at another key or index, or after another number of pops.
    pub(super) fn attempt_nearby(&mut self, candidate: Case) -> bool {
        if self.is_spent() {
            return false;
        }
        let candidate = walk::normalized(self.instance, candidate);
        if self.attempt(candidate.clone()) {
            return true;
        }
        if !self.bug.watchers.is_empty() || candidate == self.best || !self.is_smaller(&candidate) {
            return false;
        }
        self.sweeps(&candidate).into_iter().any(|sweep| self.attempt_sweep(candidate.clone(), sweep))
    }

    pub(super) fn attempt_with(&mut self, nearby: bool, candidate: Case) -> bool {
        if nearby { self.attempt_nearby(candidate) } else { self.attempt(candidate) }
    }

    /// Loops to put in the place of the last call of `case`.
    fn sweeps(&self, case: &Case) -> Vec<Run> {
        let Some(Run { count: 1, body }) = case.steps.last() else { return Vec::new() };
        let (binding, size) = (self.instance.resolve(&body[0]).0, i128::from(rank::size(case)));
        let data = binding.fields.len() - usize::from(binding.iterates());
        let with_numbers = |change: &mut dyn FnMut(&mut Number)| {
            let mut fields = body[0].fields().to_vec();
            fields[..data].iter_mut().for_each(|field| field.change_numbers(&mut |number| change(number)));
            vec![Value::Variant(binding.index, fields)]
        };
        let mut bases = Vec::new();
        with_numbers(&mut |number| bases.push(number.base));
        let (Some(&first), Some(&last), true) =
            (bases.first(), bases.last(), binding.only_reads || binding.data().count() == 1)
        else {
            let repeats = binding.repeats() && !binding.only_reads;
            return Vec::from_iter(repeats.then(|| Run { count: size as u64 + 1, body: body.clone() }));
        };
        if !binding.repeats() {
            return Vec::new();
        }
        if self.sweep_is_dear {
            let (mut seen, top) = (0.., last.min(size) + 2);
            let body = with_numbers(&mut |number| {
                if seen.next() == Some(bases.len() - 1) {
                    *number = Number::linear(top, -1);
                }
            });
            return vec![Run { count: top.clamp(2, SHORT_SWEEP) as u64, body }];
        }
        let greatest =
            binding.data().next().and_then(walk::first_scalar).map_or(i128::MAX, |scalar| scalar.max.into());
        let rounds = if first > MAX_SWEEP { 2 * size } else { first.max(2 * size) } + 2;
        let count = rounds.min(greatest - (last - first).max(0)).clamp(2, MAX_SWEEP) as u64;
        vec![Run {
            count,
            body: with_numbers(&mut |number| *number = Number::linear(number.base - first, 1)),
        }]
    }

    fn attempt_sweep(&mut self, mut candidate: Case, sweep: Run) -> bool {
        let (before, work) = (candidate.steps.len() - 1, self.work);
        candidate.steps[before] = sweep;
        let failing = self.reproduce_new(&candidate, Culprit::Same);
        let size = rank::size(&candidate);
        self.sweep_is_dear |= size > 500 && self.work - work > DEAR_CALL * size;
        let Some((case, failure)) = failing else { return false };
        let mut direct = case.clone();
        direct.steps.drain(before.min(case.steps.len() - 1)..case.steps.len() - 1);
        self.attempt(direct) || self.keep((case, failure))
    }

    pub(super) fn with_steps(&self, steps: Vec<Run>) -> Case {
        Case { instance: self.best.instance, steps }
    }
}
