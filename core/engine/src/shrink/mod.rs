//! Minimizes a failing case.
//!
//! A pass proposes changed cases, and knows nothing of whether they are valid or smaller. The
//! shrinker keeps one only if it fails with the same [`Signature`] and is less in the one order of
//! [`rank`]. So passes cannot go in circles or slip to another bug, and they run until none helps.
//! Nothing here is random.

mod lists;
mod numbers;
mod objects;
mod rank;
mod structure;
mod walk;

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use adtfuzz_adapter::Move;
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::case::{Case, Number, Run, Value, fold_calls};
use crate::oracle::{Claim, Failure, Kind, Verdict};
use crate::platform;
use crate::sandbox::{HANG_LIMIT, Sandbox};
use crate::target::{Instance, Target};

use rank::rank;

/// Shrinking stops after this many words of calls, which is the same on every machine, or else
/// after this long, which only hangs and crashes take.
const MAX_WORK: u64 = 300_000_000;
const MAX_TIME: Duration = Duration::from_secs(8);
/// What one replay costs beside its calls, in words.
const REPLAY_WORK: u64 = 3_000;
/// While shrinking, a call this slow is taken for the hang. The result is confirmed at the full limit.
const QUICK_HANG_LIMIT: Duration = Duration::from_millis(40);
const MAX_SWEEP: i128 = 1 << 17;
const FLAKY_RUNS: u32 = 40;

/// What two failures share if they are taken for one bug.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature(pub String);

impl Signature {
    /// A panic is known by its place, whichever operation reaches it; others by their operation.
    pub fn of(instance: &Instance, failure: &Failure) -> Signature {
        let (name, place) = (&instance.bindings[failure.binding].name, &failure.place);
        Signature(match (failure.kind, &failure.claim) {
            (Kind::Panic, _) => format!("panic at {place}"),
            (Kind::Leak, _) => "leak".to_owned(),
            (Kind::Hang, _) => format!("hang in {name}"),
            (Kind::Crash, _) => format!("crash in {name}: {place}"),
            (Kind::Mismatch, Claim::Panics) => format!("no panic in {name}"),
            (Kind::Mismatch, _) if matches!(failure.last_move(), Some(Move::Len | Move::SizeHint)) => {
                format!("wrong size from {name}")
            }
            (Kind::Mismatch, _) => format!("wrong result from {name}"),
        })
    }
}

/// A minimized failure.
#[derive(Debug, Clone)]
pub struct Finding {
    /// The calls, of which the last fails, unless the failure comes as the objects are dropped.
    pub case: Case,
    /// What went wrong in that case.
    pub failure: Failure,
    /// If it does not fail every time: how often it did, and in how many runs.
    pub repeats: Option<(u32, u32)>,
    /// Whether the implementation can be accused of it.
    pub standing: Standing,
}

/// How sure a finding is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// A wrong result or a panic was seen, or a replay met the failure again.
    Confirmed,
    /// A crash, hang or leak that no replay met. An earlier case, or the machine, may be to blame.
    Unrepeated,
    /// A call passed the limit for a hang, but smaller ones like it are slow and do return.
    Slow,
}

/// Minimizes the calls `words`, which ended in `failure`.
pub fn minimize(sandbox: &mut Sandbox, instance: usize, words: &[u64], failure: Failure) -> Result<Finding> {
    let target = sandbox.target;
    let own = &target.instances[instance];
    let best = Case::from_words(target, instance, words);
    let (signature, deadline) = (Signature::of(own, &failure), Instant::now() + MAX_TIME);
    let mut shrinker = Shrinker {
        sandbox,
        target,
        instance: own,
        signature,
        best,
        failure,
        tries: 1,
        work: 0,
        deadline,
        tried: HashSet::new(),
        error: None,
    };

    let repeats = shrinker.confirm()?;
    let (case, failure) = (shrinker.best.clone(), shrinker.failure.clone());
    let original = Finding { case, failure, repeats, standing: Standing::Confirmed };
    match repeats {
        Some((0, _)) if matches!(original.failure.kind, Kind::Mismatch | Kind::Panic) => return Ok(original),
        Some((0, _)) => return Ok(Finding { standing: Standing::Unrepeated, ..original }),
        Some((failures, runs)) => shrinker.tries = (3 * runs / failures).min(30),
        None => {}
    }
    shrinker.deadline = Instant::now() + MAX_TIME;
    if shrinker.failure.kind == Kind::Hang {
        shrinker.sandbox.hang_limit = QUICK_HANG_LIMIT;
    }
    shrinker.shrink();
    shrinker.sandbox.hang_limit = HANG_LIMIT;
    if let Some(error) = shrinker.error.take() {
        return Err(error);
    }
    Ok(match shrinker.confirm()? {
        Some((0, _)) if original.failure.kind == Kind::Hang => {
            Finding { standing: Standing::Slow, ..original }
        }
        Some((0, _)) => original,
        repeats => Finding { case: shrinker.best, failure: shrinker.failure, repeats, ..original },
    })
}

struct Shrinker<'a, 't> {
    sandbox: &'a mut Sandbox<'t>,
    target: &'t Target,
    instance: &'t Instance,
    signature: Signature,
    best: Case,
    failure: Failure,
    /// How often a case is run before it counts as passing.
    tries: u32,
    work: u64,
    deadline: Instant,
    tried: HashSet<u64>,
    error: Option<anyhow::Error>,
}

impl Shrinker<'_, '_> {
    /// Runs the best case in new processes. Gives nothing if it always fails, and else how often.
    fn confirm(&mut self) -> Result<Option<(u32, u32)>> {
        let Some(words) = self.best.to_words(self.target) else {
            bail!("the failing case is too long to replay")
        };
        let (mut failures, mut runs) = (0, 0);
        let (enough, most) = if self.failure.kind == Kind::Hang { (1, 3) } else { (4, FLAKY_RUNS) };
        while runs < if failures == runs { enough } else { most } {
            self.sandbox.restart();
            runs += 1;
            let Verdict::Fail(failure) = self.sandbox.replay(self.best.instance, &words)?.verdict else {
                continue;
            };
            // Corrupt memory shows in other ways in a new process; from then on, that is the failure.
            let signature = Signature::of(self.instance, &failure);
            if runs == 1 && self.tried.is_empty() {
                self.signature = signature.clone();
            }
            failures += 1;
            if signature == self.signature {
                self.failure = *failure;
            }
        }
        Ok((failures < runs).then_some((failures, runs)))
    }

    fn shrink(&mut self) {
        self.attempt(self.best.clone());
        self.drop_reads();
        for thorough in [false, true] {
            loop {
                let before = self.best.clone();
                self.delete_runs(thorough);
                self.simplify_objects();
                self.regroup();
                self.regularize();
                self.lower_counts();
                self.refold();
                self.simplify_variants();
                self.compress_values();
                self.lower_numbers(thorough);
                if thorough && self.best == before {
                    self.delete_by_value();
                    self.split_loops();
                    self.sort_items();
                    self.lower_pairs();
                    self.trade_steps_for_rounds();
                }
                if self.best == before || self.is_spent() {
                    break;
                }
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.work > MAX_WORK
            || self.error.is_some()
            || Instant::now() > self.deadline
            || platform::interrupted()
    }

    /// The part of `case` up to the same failure, if it has one.
    fn run(&mut self, case: &Case) -> Option<(Case, Failure)> {
        if self.is_spent() || !self.tried.insert(fnv::FnvBuildHasher::default().hash_one(case)) {
            return None;
        }
        let printable = case.steps.iter().all(|step| step.count == 1 || self.instance.can_repeat(&step.body));
        let words = printable.then(|| case.to_words(self.target))??;
        for _ in 0..self.tries {
            self.work += words.len() as u64 + REPLAY_WORK;
            let outcome =
                self.sandbox.replay(case.instance, &words).map_err(|error| self.error = Some(error)).ok()?;
            let Verdict::Fail(failure) = outcome.verdict else { continue };
            if Signature::of(self.instance, &failure) != self.signature {
                continue;
            }
            let made = self.sandbox.journal.case().1;
            let in_step = outcome.skipped == 0 && made.iter().zip(&words).all(|(made, given)| made == given);
            let case =
                if in_step { case.clone() } else { Case::from_words(self.target, case.instance, &made) };
            let calls = self.instance.calls(&made).count();
            return Some((case.truncated(case.calls().min(calls as u64)), *failure));
        }
        None
    }

    /// Keeps `candidate` if it is smaller and fails in the same way.
    fn attempt(&mut self, candidate: Case) -> bool {
        if self.is_spent() {
            return false;
        }
        let candidate = walk::normalized(self.instance, candidate);
        if candidate != self.best && rank(self.instance, &candidate) >= rank(self.instance, &self.best) {
            return false;
        }
        self.run(&candidate).is_some_and(|(case, failure)| self.keep(case, failure))
    }

    fn keep(&mut self, case: Case, failure: Failure) -> bool {
        let smaller = rank(self.instance, &case) < rank(self.instance, &self.best);
        if smaller {
            (self.best, self.failure) = (case, failure);
        }
        smaller
    }

    /// Like [`Self::attempt`], but if `candidate` passes, looks for the failure nearby: a changed
    /// object is wrong at another key or index, or after another number of pops.
    fn attempt_nearby(&mut self, candidate: Case) -> bool {
        if self.is_spent() {
            return false;
        }
        let mut candidate = walk::normalized(self.instance, candidate);
        if self.attempt(candidate.clone()) {
            return true;
        }
        let size = i128::from(rank::size(&candidate));
        let Some(mut last) =
            candidate.steps.pop_if(|step| step.count == 1).map(|mut step| step.body.remove(0))
        else {
            return false;
        };
        let binding = self.instance.resolve(&last).0;
        let mut rounds = if binding.only_reads { 0 } else { size };
        if let (Value::Variant(_, fields), true) =
            (&mut last, binding.only_reads || binding.data().count() == 1)
        {
            let (data, mut first) = (fields.len() - usize::from(binding.iterates()), None);
            fields[..data].iter_mut().for_each(|field| {
                field.change_numbers(&mut |number| {
                    *number = Number::linear(number.base - *first.get_or_insert(number.base), 1)
                });
            });
            rounds = first
                .map_or(rounds, |first| if first > MAX_SWEEP { 2 * size } else { first.max(2 * size) } + 2);
            let greatest = binding
                .data()
                .next()
                .and_then(walk::first_scalar)
                .map_or(i128::MAX, |scalar| scalar.max.into());
            rounds = rounds.min(greatest);
        }
        if rounds < 2 || !binding.repeats() {
            return false;
        }
        let before = candidate.steps.len();
        candidate.steps.push(Run { count: rounds.min(MAX_SWEEP) as u64, body: vec![last] });
        let Some((case, failure)) = self.run(&candidate) else { return false };
        let mut direct = case.clone();
        direct.steps.drain(before.min(case.steps.len() - 1)..case.steps.len() - 1);
        self.attempt(direct) || self.keep(case, failure)
    }

    fn attempt_with(&mut self, nearby: bool, candidate: Case) -> bool {
        if nearby { self.attempt_nearby(candidate) } else { self.attempt(candidate) }
    }

    fn with_steps(&self, steps: Vec<Run>) -> Case {
        Case { instance: self.best.instance, steps }
    }

    /// Most calls of a search only observe, and keep the others from folding.
    fn drop_reads(&mut self) {
        let Some((last, before)) = self.best.steps.split_last() else { return };
        let calls =
            before.iter().flat_map(Run::unrolled).filter(|call| !self.instance.resolve(call).0.only_reads);
        let mut steps = fold_calls(self.instance, calls.collect());
        steps.push(last.clone());
        self.attempt(self.with_steps(steps));
    }
}
