//! Damage to an object's hidden state shows in many ways, and each seed meets another first. This
//! moves the failure to the earliest and plainest observer that shows the damage, and from then on
//! knows the bug by the change that comes just before.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::Mode;
use itertools::Itertools;

use super::attempt::{Culprit, Failing};
use super::{Shrinker, Signature, rank, walk};
use crate::case::{Case, Run, Value};
use crate::oracle::{Failure, Kind};
use crate::target::{Action, Binding, Role, Shape};

/// An observer that takes a key is tried with each key of a case that has no more than this many.
const FEW_KEYS: usize = 16;
/// Longer cases take too long to watch after every step.
const MOST_STEPS: usize = 400;

impl Shrinker<'_, '_> {
    /// The bindings that read one object and take nothing else, and the first that takes a key.
    pub(super) fn observers(&self) -> Vec<usize> {
        let reads = |binding: &&Binding| {
            matches!(binding.action, Action::Operation(_))
                && matches!(binding.objects[..], [object] if object.mode == Mode::Shared && object.field == 0)
                && !binding.creates()
                && !binding.skipped
        };
        let readers = self.instance.bindings.iter().filter(reads).sorted_by_key(|binding| binding.operation);
        let (plain, others): (Vec<_>, Vec<_>) = readers.partition(|binding| binding.data().count() == 0);
        let (listers, probes): (Vec<_>, Vec<_>) = plain.into_iter().partition(|binding| binding.iterates());
        let lookup = others.into_iter().find(|binding| {
            matches!(&binding.fields[1..], [Shape::Scalar(key)] if matches!(key.role, Role::Element(_)))
        });
        probes
            .into_iter()
            .chain(listers.into_iter().take(1))
            .chain(lookup)
            .map(|binding| binding.index)
            .collect()
    }

    /// The calls by which `watchers` observe the object in `slot` of `case`.
    pub(super) fn looks(&self, watchers: &[usize], slot: usize, case: &Case) -> Vec<Run> {
        let arguments = |binding: &Binding| match binding.fields.get(1) {
            None => vec![None],
            Some(Shape::Scalar(key)) => {
                let numbers = walk::numbers(self.instance, case).into_iter();
                let keys =
                    numbers.filter(|(_, scalar)| scalar.role == key.role).map(|(number, _)| number.at(0));
                let keys = keys.sorted().dedup().map(|key| Some(Value::number(key))).collect_vec();
                if keys.len() <= FEW_KEYS { keys } else { Vec::new() }
            }
            Some(_) if self.target.skipped_moves.contains(&Move::Fold) => Vec::new(),
            Some(_) => {
                vec![Some(Value::List(vec![Run::single(Value::Variant(Move::Fold as usize, Vec::new()))]))]
            }
        };
        let calls = |&index: &usize| {
            arguments(&self.instance.bindings[index]).into_iter().map(move |argument| {
                Run::single(Value::Variant(
                    index,
                    [Value::Object(slot)].into_iter().chain(argument).collect(),
                ))
            })
        };
        watchers.iter().flat_map(calls).collect()
    }

    fn changes(&self, step: &Run) -> bool {
        step.body.iter().map(|call| self.instance.resolve(call).0).any(|binding| !binding.only_reads)
    }

    /// The slots that a step leaves changed.
    pub(super) fn changed_slots(&self, step: &Run) -> Vec<usize> {
        let slots = step.body.iter().flat_map(|call| {
            let (binding, fields) = self.instance.resolve(call);
            let changed = binding.objects.iter().filter(|object| object.mode == Mode::Mutable);
            changed
                .map(|object| object.field)
                .chain(binding.creates().then_some(0))
                .map(|field| &fields[field])
        });
        slots
            .filter_map(|slot| if let Value::Object(slot) = slot { Some(*slot) } else { None })
            .unique()
            .collect()
    }

    /// The changes of `case`, with looks after each from number `first` on.
    fn watched(&self, watchers: &[usize], case: &Case, first: usize) -> Case {
        let mut steps = Vec::new();
        for (index, step) in case.steps.iter().filter(|step| self.changes(step)).enumerate() {
            steps.push(step.clone());
            for slot in if index >= first { self.changed_slots(step) } else { Vec::new() } {
                steps.extend(self.looks(watchers, slot, case));
            }
        }
        self.with_steps(steps)
    }

    /// Without the looks that passed.
    fn unwatched(&self, mut case: Case) -> Case {
        let last = case.steps.pop();
        case.steps.retain(|step| self.changes(step));
        case.steps.extend(last);
        case
    }

    /// The operation of the last change before the failing call.
    fn culprit(&self, case: &Case) -> Option<usize> {
        let step = case.steps.iter().rev().skip(1).find(|step| self.changes(step))?;
        let mut bindings = step.body.iter().map(|call| self.instance.resolve(call).0);
        Some(bindings.rfind(|binding| !binding.only_reads)?.operation)
    }

    /// Runs `case` until one of the bug's watchers first fails, which must be after the culprit.
    pub(super) fn run_watched(&mut self, case: &Case, culprit: Culprit) -> Option<Failing> {
        let (watchers, changes) =
            (self.bug.watchers.clone(), case.steps.iter().filter(|step| self.changes(step)).count());
        self.run(&self.watched(&watchers, case, changes.checked_sub(1)?))?;
        let (earliest, _) = self.run(&self.watched(&watchers, case, 0))?;
        let earliest = self.unwatched(earliest);
        let wanted = self.culprit(if culprit == Culprit::Same { &self.best } else { case });
        (self.culprit(&earliest) == wanted).then(|| self.run(&earliest))?
    }

    /// Where `watcher` first sees the best case go wrong, if it does.
    fn first_sight(&mut self, watcher: usize) -> Option<Failing> {
        let watched = self.watched(&[watcher], &self.best, 0);
        let (case, failure) = self.run_if(&watched, |_, failure| failure.binding == watcher)?;
        Some((self.unwatched(case), failure))
    }

    /// Whether `case` passes once the objects after its first `cut` steps have been built afresh.
    fn is_cured_by_rebuilding(&mut self, case: &Case, cut: usize) -> bool {
        let rebuilt = self.rebuilt(case, &[cut]);
        rebuilt.iter().any(|twin| self.run_if(twin, |_, _| true).is_none())
    }

    /// Takes an observer's failure for the bug if that and the best case's failure both depend on
    /// how the same state was reached. An observer that is wrong about a fresh object has a bug of its own.
    pub(super) fn find_plainest_symptom(&mut self) -> bool {
        let is_wrong_result = |failure: &Failure| failure.kind == Kind::Mismatch;
        if !is_wrong_result(&self.failure)
            || !self.bug.watchers.is_empty()
            || self.best.steps.len() > MOST_STEPS
        {
            return false;
        }
        let (mut watchers, mut sights) = (Vec::new(), Vec::new());
        for watcher in self.observers() {
            let Some((case, failure)) = self.first_sight(watcher) else {
                watchers.push(watcher);
                continue;
            };
            let changes = case.steps.len() - 1;
            let cut =
                self.best.steps.iter().positions(|step| self.changes(step)).nth(changes.saturating_sub(1));
            let shares_cause = is_wrong_result(&failure)
                && self.is_cured_by_rebuilding(&case, changes)
                && cut.is_some_and(|cut| self.is_cured_by_rebuilding(&self.best.clone(), cut + 1));
            if shares_cause {
                watchers.push(watcher);
                sights.push((case, failure));
            }
        }
        let Some(sight) = sights.into_iter().min_by_key(|(case, _)| case.steps.len()) else { return false };
        let Some((case, failure)) = self.run_if(&sight.0, |_, failure| failure.binding == sight.1.binding)
        else {
            return false;
        };
        let wrong = |&watcher: &usize| {
            let failure = Failure::new(Kind::Mismatch, watcher);
            Signature::of(self.instance, &failure)
        };
        self.bug.signatures =
            watchers.iter().map(wrong).chain([Signature::of(self.instance, &failure)]).collect();
        self.bug.watchers = watchers;
        self.tried.clear();
        self.adopt((walk::normalized(self.instance, case), failure));
        true
    }

    /// For a failure that a new process does not meet, as when freed memory was read: looks for
    /// one that it does meet on the way there.
    pub(super) fn find_steady_symptom(&mut self) -> bool {
        let watchers = self.observers();
        if self.best.steps.len() > 8 * MOST_STEPS || rank::size(&self.best) > 1 << 16 {
            return false;
        }
        let watched = self.watched(&watchers, &self.best, 0);
        let Some((case, failure)) = self.run_if(&watched, |_, _| true) else { return false };
        self.bug.signatures = vec![Signature::of(self.instance, &failure)];
        let plain = self.unwatched(case.clone());
        let failing = self.run(&plain).unwrap_or((case, failure));
        self.adopt(failing);
        true
    }
}
