//! Minimizes a failing case.
//!
//! A pass proposes changed cases, and knows nothing of whether they are valid or smaller. The
//! shrinker keeps one only if it shows the same [`Bug`] and is less in the one order of [`rank`].
//! So passes cannot go in circles or slip to another bug, and they run until none helps. The
//! result depends only on the case that it starts from.

mod attempt;
mod blame;
mod cause;
mod edit;
mod nearby;
mod numbers;
mod objects;
mod rank;
mod rebuild;
mod runner;
mod slice;
mod structure;
mod symptom;
mod walk;
mod wander;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use adtfuzz_adapter::Move;
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::oracle::{Blame, Claim, Failure, Kind, Verdict};
use crate::sandbox::{HANG_LIMIT, Sandbox};
use crate::target::{Instance, Target};

pub use cause::Cause;
use rank::{Rank, rank};
use runner::Runner;

/// Shrinking stops after this long even if it has work left, as happens when each replay is a hang.
const MAX_TIME: Duration = Duration::from_secs(8);
/// A case of up to this size is finished inside a worker.
const LOCAL_SIZE: u64 = 2_000;
/// While shrinking, a call this slow is taken for the hang. The result is confirmed at the full limit.
const QUICK_HANG_LIMIT: Duration = Duration::from_millis(40);
const FLAKY_RUNS: u32 = 40;

/// What two failures share if they are taken for one bug.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature(pub String);

impl Signature {
    /// A panic is known by its place, whichever operation reaches it; others by their operation.
    pub fn of(instance: &Instance, failure: &Failure) -> Signature {
        let (name, place) = (&instance.bindings[failure.binding].name, &failure.place);
        let side = if failure.blame == Blame::Other { "the second side's " } else { "" };
        let symptom = match (failure.kind, &failure.claim) {
            (Kind::Panic, _) => format!("panic at {place}"),
            (Kind::Leak, _) => "leak".to_owned(),
            (Kind::Hang, _) => format!("hang in {name}"),
            (Kind::Crash, _) => format!("crash in {name}: {place}"),
            (Kind::Mismatch, Claim::Panics) => format!("no panic in {name}"),
            (Kind::Mismatch, _) if matches!(failure.last_move(), Some(Move::Len | Move::SizeHint)) => {
                format!("wrong size from {name}")
            }
            (Kind::Mismatch, _) => format!("wrong result from {name}"),
        };
        Signature(format!("{side}{symptom}"))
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
    let (target, own) = (sandbox.target, &sandbox.target.instances[instance]);
    let (mut words, signature) = (words.to_vec(), Signature::of(own, &failure));
    for slice in slice::slices(own, &words).into_iter().filter(|_| failure.kind != Kind::Hang) {
        let verdict = sandbox.replay(instance, &slice)?.verdict;
        if matches!(&verdict, Verdict::Fail(failure) if Signature::of(own, failure) == signature) {
            words = sandbox.journal.case().1;
            break;
        }
    }
    let case = Case::from_words(target, instance, &words);
    let mut original =
        confirmed(sandbox, Finding { case, failure, repeats: None, standing: Standing::Confirmed }, true)?;
    if let Some((0, _)) = original.repeats {
        let mut shrinker = Shrinker::new(Runner::Remote(sandbox), target, &original);
        if !(shrinker.failure.kind != Kind::Hang && shrinker.find_steady_symptom()) {
            let was_seen = matches!(original.failure.kind, Kind::Mismatch | Kind::Panic);
            return Ok(if was_seen {
                original
            } else {
                Finding { standing: Standing::Unrepeated, ..original }
            });
        }
        let steady = shrinker.into_finding();
        original = confirmed(sandbox, steady, true)?;
    }

    if original.failure.kind == Kind::Hang {
        sandbox.hang_limit = QUICK_HANG_LIMIT;
    }
    let mut shrinker = Shrinker::new(Runner::Remote(sandbox), target, &original);
    shrinker.shrink();
    let shrunk = shrinker.into_finding();
    sandbox.hang_limit = HANG_LIMIT;
    let shrunk = confirmed(sandbox, shrunk, false)?;
    Ok(match shrunk.repeats {
        Some((0, _)) if original.failure.kind == Kind::Hang && !hangs_for_long(sandbox, &original.case)? => {
            Finding { standing: Standing::Slow, ..original }
        }
        Some((0, _)) => original,
        _ => shrunk,
    })
}

/// Shrinking may have slipped from a call that never returns to one that is only slow.
fn hangs_for_long(sandbox: &mut Sandbox, case: &Case) -> Result<bool> {
    let words = case.to_words(sandbox.target).unwrap_or_default();
    sandbox.hang_limit = 10 * HANG_LIMIT;
    let outcome = sandbox.replay(case.instance, &words);
    sandbox.hang_limit = HANG_LIMIT;
    Ok(matches!(outcome?.verdict, Verdict::Fail(failure) if failure.kind == Kind::Hang))
}

/// Runs a finding's case in new processes, and notes how often it fails unless it always does.
/// Corrupt memory shows in other ways in a new process; if it `may_change`, that is then the failure.
fn confirmed(sandbox: &mut Sandbox, mut finding: Finding, may_change: bool) -> Result<Finding> {
    let Some(words) = finding.case.to_words(sandbox.target) else {
        bail!("the failing case is too long to replay")
    };
    let (instance, mut failures, mut runs) = (&sandbox.target.instances[finding.case.instance], 0, 0);
    let (enough, most) = if finding.failure.kind == Kind::Hang { (1, 3) } else { (4, FLAKY_RUNS) };
    while runs < if failures == runs { enough } else { most } {
        sandbox.restart();
        runs += 1;
        let Verdict::Fail(failure) = sandbox.replay(finding.case.instance, &words)?.verdict else { continue };
        failures += 1;
        if may_change && runs == 1
            || Signature::of(instance, &failure) == Signature::of(instance, &finding.failure)
        {
            finding.failure = *failure;
        }
    }
    Ok(Finding { repeats: (failures < runs).then_some((failures, runs)), ..finding })
}

/// What makes a smaller case show the same bug.
#[derive(Clone, Serialize, Deserialize)]
struct Bug {
    /// It fails with one of these.
    signatures: Vec<Signature>,
    /// If the bug damages an object: the observers that may show it, and must not before its culprit.
    watchers: Vec<usize>,
    /// The builders that the shrinker has brought in, on which the failure must not rest.
    borrowed: Vec<usize>,
}

/// A worker's news of a smaller case.
type Progress = (Case, Bug);

struct Shrinker<'a, 't> {
    runner: Runner<'a, 't>,
    target: &'t Target,
    instance: &'t Instance,
    bug: Bug,
    best: Case,
    rank: Rank,
    failure: Failure,
    /// How often a case is run before it counts as passing.
    tries: u32,
    work: u64,
    deadline: Instant,
    tried: HashSet<u64>,
    sweep_is_dear: bool,
    /// Whether calls that the spec calls costly are declined. Only a case that needs one has them made.
    frugal: bool,
    /// Told of each smaller case, since the next may kill this process.
    report: Option<&'a mut dyn FnMut(&Progress)>,
    error: Option<anyhow::Error>,
}

impl<'a, 't> Shrinker<'a, 't> {
    fn new(runner: Runner<'a, 't>, target: &'t Target, start: &Finding) -> Self {
        let instance = &target.instances[start.case.instance];
        let best = walk::normalized(instance, start.case.clone());
        let signatures = vec![Signature::of(instance, &start.failure)];
        Shrinker {
            runner,
            target,
            instance,
            bug: Bug { signatures, watchers: Vec::new(), borrowed: Vec::new() },
            rank: rank(instance, &best),
            best,
            failure: start.failure.clone(),
            tries: start.repeats.map_or(1, |(failures, runs)| (3 * runs / failures.max(1)).min(30)),
            work: 0,
            deadline: Instant::now() + MAX_TIME,
            tried: HashSet::new(),
            sweep_is_dear: false,
            frugal: false,
            report: None,
            error: None,
        }
    }

    /// The best case so far, also if a candidate has broken the sandbox.
    fn into_finding(self) -> Finding {
        let case =
            if rank::is_flat(&self.best) { walk::folded(self.instance, &self.best) } else { self.best };
        Finding { case, failure: self.failure, repeats: None, standing: Standing::Confirmed }
    }

    fn shrink(&mut self) {
        for frugal in [true, false] {
            self.frugal = frugal;
            if let Some(failing) = self.run(&self.best.clone()) {
                self.keep(failing);
                break;
            }
        }
        self.blank_values();
        self.refold();
        self.find_plainest_symptom();
        if rank::size(&self.best) > LOCAL_SIZE {
            self.delete_runs(false);
            self.simplify_objects();
            _ = self.scan_sizes(false) || self.scan_sizes(true);
            self.descend(false);
        }
        if !self.finish_in_worker() {
            self.finish();
        }
    }

    fn finish(&mut self) {
        self.descend(true);
        if self.find_plainest_symptom() {
            self.descend(true);
        }
        let before = self.rank.clone();
        self.wander();
        if self.rank < before {
            self.descend(true);
        }
    }

    /// Returns false if there is more to do, as when the implementation has killed the worker.
    fn finish_in_worker(&mut self) -> bool {
        let Runner::Remote(sandbox) = &self.runner else { return false };
        if rank::size(&self.best) > LOCAL_SIZE || self.failure.kind == Kind::Hang {
            return false;
        }
        let last = sandbox.aside(|oracle, journal, send: &mut dyn FnMut(&(Progress, bool))| {
            let mut report = |progress: &Progress| send(&(progress.clone(), false));
            let mut local = Shrinker {
                runner: Runner::Local(Box::new(oracle), journal),
                bug: self.bug.clone(),
                best: self.best.clone(),
                rank: self.rank.clone(),
                failure: self.failure.clone(),
                tried: HashSet::new(),
                report: Some(&mut report),
                error: None,
                ..*self
            };
            local.finish();
            let progress = (local.best.clone(), local.bug.clone());
            drop(local);
            send(&(progress, true));
        });
        let Ok(Some(((case, bug), is_done))) = last.map_err(|error| self.error = Some(error)) else {
            return false;
        };
        // What the worker saw may have come from memory that an earlier case had corrupted.
        let known = std::mem::replace(&mut self.bug, bug);
        let Some((_, failure)) = self.run(&case) else {
            self.bug = known;
            return false;
        };
        self.adopt((case, failure));
        is_done
    }

    /// Runs the passes until none helps. The dearer ones run only if it is `thorough`, and stuck.
    fn descend(&mut self, thorough: bool) {
        let stages: [&[fn(&mut Self)]; 3] = [
            &[
                Self::rebuild,
                |this| this.delete_runs(false),
                Self::simplify_objects,
                Self::blank_values,
                Self::refold,
            ],
            &[
                Self::regroup,
                Self::regularize,
                Self::lower_counts,
                Self::tidy_lists,
                Self::simplify_variants,
                Self::compress_values,
                |this| this.lower_numbers(false),
            ],
            &[
                Self::lower_pairs,
                |this| this.delete_runs(true),
                Self::delete_by_value,
                Self::split_loops,
                |this| this.lower_numbers(true),
                Self::trade_steps_for_rounds,
            ],
        ];
        let mut stage = 0;
        while stage < 2 + usize::from(thorough) && !self.is_spent() {
            let before = self.rank.clone();
            stages[stage].iter().for_each(|pass| pass(self));
            stage = if self.rank < before { 0 } else { stage + 1 };
        }
    }
}
