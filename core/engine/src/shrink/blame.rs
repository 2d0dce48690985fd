//! Walks back from a failing call, for as long as the objects were damaged before it.
//!
//! They were if a *witness* shows it: plain calls of other operations that fail on them, and pass
//! on a *twin* that is built afresh with the same contents. The call before which no witness shows
//! anything is the culprit.

use adtfuzz_spec::ir::{IntKind, Mode};
use itertools::Itertools;

use super::cause::{Cause, Effect, Site};
use super::{Shrinker, rank};
use crate::case::{Case, Number, Run, Value};
use crate::oracle::{Failure, Kind};
use crate::target::{Action, Binding, Output, Role, Shape};

/// The walk stops after this much work, in plain calls.
const MAX_WORK: u64 = 20_000_000;
/// The most calls in a witness's loop.
const MAX_ROUNDS: u64 = 1 << 14;
/// How many of the operations that add or remove an element serve as witnesses.
const PLAIN_CHANGERS: usize = 2;

struct Witness<'t> {
    binding: &'t Binding,
    steps: Vec<Run>,
    /// Whether it is one look, which a fault of its own at some other size cannot trip.
    is_glance: bool,
}

fn call(binding: &Binding, slot: usize, arguments: impl IntoIterator<Item = Value>) -> Value {
    Value::Variant(binding.index, [Value::Object(slot)].into_iter().chain(arguments).collect())
}

/// Whether it takes one object, which stays, and nothing else, and gives a small result: `len`, `pop`.
fn is_getter(binding: &Binding) -> bool {
    let is_small =
        matches!(&binding.output, Output::Data(shape) if !matches!(shape.plain(), Shape::List(..)));
    is_small && binding.fields == [Shape::Object] && binding.repeats()
}

impl<'t> Shrinker<'_, 't> {
    /// The cause of the best case's failure, which is `seen` if the failing call is itself at fault.
    pub(super) fn blame(&mut self, seen: Cause) -> Cause {
        let mut steps = self.best.steps.clone();
        let failed = &self.instance.bindings[self.failure.binding];
        if failed.action == Action::Drop {
            while steps.last().is_some_and(|step| self.binding_of(step).action == Action::Drop) {
                steps.pop();
            }
        }
        let first = steps.len().saturating_sub(usize::from(failed.action != Action::Drop));
        if failed.action == Action::Drop {
            let drop = |slot| Run::single(call(failed, slot, []));
            steps.extend(self.slots_made(&steps).into_iter().map(drop));
        }
        let (case, mut accused) = (self.with_steps(steps), first);
        while let Some(earlier) = case.steps[..accused].iter().rposition(|step| self.acts(step))
            && accused < case.steps.len()
            && self.work < MAX_WORK
            && self.is_damaged_before(&case, accused, accused == first, &seen.effect)
        {
            accused = earlier;
            if seen.effect == Effect::Leaks {
                break;
            }
        }
        // A call that consumes the last object leaves none to drop.
        if accused == case.steps.len() {
            accused = case.steps.iter().rposition(|step| self.acts(step)).unwrap_or(first);
        }
        if accused == first {
            let is_stray_crash =
                matches!(seen.effect, Effect::Crashes(_)) && first > 0 && self.passes_on_twin(&case, first);
            return Cause { is_stray_crash, ..seen };
        }
        let operation = self.binding_of(&case.steps[accused]).name.clone();
        let effect = if seen.effect == Effect::Leaks {
            Effect::Leaks
        } else {
            self.damage_after(&case.steps[..=accused], &seen.effect)
        };
        let (step, binding) = (&case.steps[accused], self.binding_of(&case.steps[accused]));
        let can_be_swapped = step.count == 1
            && binding.repeats()
            && matches!(binding.objects[..], [object] if object.field == 0);
        let site =
            (can_be_swapped && self.passes_on_twin(&case, accused)).then_some(Site { case, at: accused });
        Cause { operation, effect, site, ..seen }
    }

    /// The binding that stands for a step: in a loop, the first that changes something.
    fn binding_of(&self, step: &Run) -> &'t Binding {
        let bindings = step.body.iter().map(|call| self.instance.resolve(call).0);
        bindings.min_by_key(|binding| binding.only_reads).expect("a step has a call")
    }

    /// Whether a step can be to blame. A minimal case has a read only if that changes something too.
    fn acts(&self, step: &Run) -> bool {
        matches!(self.binding_of(step).action, Action::Operation(_))
    }

    fn slots_made(&self, steps: &[Run]) -> Vec<usize> {
        steps.iter().flat_map(|step| self.changed_slots(step)).unique().collect()
    }

    /// How `steps` fail. A leak counts only if that is what is being explained.
    fn failure_of(&mut self, steps: Vec<Run>) -> Option<Failure> {
        let leaks = self.failure.kind == Kind::Leak;
        let found = self.run_if(&self.with_steps(steps), |_, failure| (failure.kind == Kind::Leak) == leaks);
        found.map(|(_, failure)| failure)
    }

    /// Whether the steps of `case` from `cut` on pass on some twin.
    fn passes_on_twin(&mut self, case: &Case, cut: usize) -> bool {
        self.rebuilt(case, &[cut]).into_iter().any(|twin| self.failure_of(twin.steps).is_none())
    }

    fn is_damaged_before(&mut self, case: &Case, at: usize, is_failing_call: bool, seen: &Effect) -> bool {
        let (before, accused) = (&case.steps[..at], self.binding_of(&case.steps[at]));
        if accused.objects.is_empty() {
            // It made another object, beside the damaged one or in its place, which drops that.
            return self.has_witness(before, accused, seen, true);
        }
        let depends_on_history = self.passes_on_twin(case, at);
        if *seen == Effect::Leaks {
            return depends_on_history || self.rebuilt(case, &[at]).is_empty();
        }
        // Objects that cannot even be dropped leave no contents to build a twin from.
        let crashes = |failure: Failure| failure.kind == Kind::Crash;
        if !depends_on_history
            && self.failure_of(before.to_vec()).is_some_and(crashes)
            && self.rebuilt(case, &[at]).is_empty()
        {
            return true;
        }
        // `len` and `pop` are often the only way to see something, and seldom go wrong by themselves
        // only after some other operation.
        let merely_shows = accused.action == Action::Drop
            || is_getter(accused) && (!is_failing_call || matches!(seen, Effect::Wrong | Effect::Corrupts));
        depends_on_history && merely_shows && self.goes_beyond_building(before, accused)
            || self.has_witness(before, accused, seen, depends_on_history)
    }

    /// Whether `steps` do more than add items one by one in the plainest way, and call `accused`.
    fn goes_beyond_building(&self, steps: &[Run], accused: &Binding) -> bool {
        let builders = self.instance.item.as_ref().map(|item| self.builders(item)).unwrap_or_default();
        let takes_list = |binding: &Binding| binding.data().any(|shape| matches!(shape, Shape::List(..)));
        let is_basic = |binding: &Binding| {
            let builds = builders.iter().any(|builder| builder.index == binding.index)
                || binding.creates() && binding.objects.is_empty();
            binding.index == accused.index || builds && !takes_list(binding)
        };
        accused.action == Action::Drop
            || !steps.iter().flat_map(|step| &step.body).all(|call| is_basic(self.instance.resolve(call).0))
    }

    /// With no twin that differs, as when the only way to build an object damages it, it takes the
    /// listing and more to outweigh the chance that witnesses have faults of their own.
    fn has_witness(&mut self, before: &[Run], accused: &Binding, seen: &Effect, has_twin: bool) -> bool {
        if !has_twin && !matches!(seen, Effect::Wrong | Effect::WrongSize | Effect::Corrupts) {
            return false;
        }
        let mut agreeing = Vec::new();
        for witness in self.witnesses(before, accused) {
            if self.work > MAX_WORK || !has_twin && !witness.is_glance {
                continue;
            }
            let case = self.with_steps([before, &witness.steps].concat());
            let Some(failure) = self.failure_of(case.steps.clone()) else { continue };
            let failed = &self.instance.bindings[failure.binding];
            let effect = Effect::of(failed, &failure);
            // Two operations that panic at one place may only share the code that is at fault.
            if failed.name == accused.name || matches!(effect, Effect::Panics(_)) && effect == *seen {
                continue;
            }
            let corrupts = effect == Effect::Corrupts && *seen == Effect::Corrupts;
            if corrupts || has_twin && self.passes_on_twin(&case, before.len()) {
                return true;
            }
            agreeing.extend((failure.kind == Kind::Mismatch).then_some(witness.binding.name.as_str()));
        }
        let others = agreeing.iter().unique().count();
        let lists =
            |lister: &Binding| lister.name == accused.name || agreeing.contains(&lister.name.as_str());
        !has_twin && self.lister().map_or(others > 0, |lister| others >= 2 && lists(lister))
    }

    fn lister(&self) -> Option<&'t Binding> {
        self.observers()
            .into_iter()
            .map(|index| &self.instance.bindings[index])
            .find(|binding| binding.iterates())
    }

    /// Each reader that takes at most a key, each way to drain, and a few plain changes with a look
    /// after them, on each object that `before` makes.
    fn witnesses(&self, before: &[Run], accused: &Binding) -> Vec<Witness<'t>> {
        let (case, mut witnesses) = (self.with_steps(before.to_vec()), Vec::new());
        let rounds = (rank::size(&case) + 1).min(MAX_ROUNDS);
        let usable = |binding: &&Binding| {
            matches!(binding.objects[..], [object] if object.field == 0)
                && !binding.creates()
                && !binding.skipped
                && binding.name != accused.name
        };
        let bindings =
            self.instance.bindings.iter().filter(usable).sorted_by_key(|binding| binding.operation);
        let is_element =
            |shape: &Shape| matches!(shape, Shape::Scalar(key) if matches!(key.role, Role::Element(_)));
        let (bindings, observers) = (bindings.collect_vec(), self.observers());
        for slot in self.slots_made(before) {
            let mut changers = 0;
            for &binding in &bindings {
                let mut add = |is_glance, steps| witnesses.push(Witness { binding, steps, is_glance });
                let repeated = |count, arguments| Run::repeat(count, vec![call(binding, slot, arguments)]);
                let look = || self.looks(&[binding.index], slot, &case);
                match (binding.objects[0].mode, &binding.fields[1..]) {
                    _ if binding.action == Action::Drop => add(true, repeated(1, Vec::new())),
                    (Mode::Shared, _) if binding.data().count() == 0 => add(true, look()),
                    (Mode::Shared, [shape @ Shape::Scalar(key)])
                        if is_element(shape) || key.role == Role::Int(IntKind::Index) =>
                    {
                        let each = vec![Value::Number(Number::linear(0, 1))];
                        add(true, [look(), repeated(rounds.min(key.max), each)].concat());
                    }
                    (Mode::Mutable, []) if is_getter(binding) => {
                        add(true, repeated(1, Vec::new()));
                        add(false, repeated(rounds, Vec::new()));
                    }
                    (Mode::Mutable, data @ [_, ..])
                        if data.iter().all(is_element) && changers < PLAIN_CHANGERS =>
                    {
                        changers += 1;
                        let change = repeated(1, data.iter().map(|_| Value::number(0)).collect());
                        add(false, [change, self.looks(&observers, slot, &case)].concat());
                    }
                    _ => {}
                }
            }
        }
        witnesses
    }

    /// What the last of `steps` has done to the objects, which shows later as `seen`.
    fn damage_after(&mut self, steps: &[Run], seen: &Effect) -> Effect {
        let (lister, case) = (self.lister().map(|lister| lister.index), self.with_steps(steps.to_vec()));
        let counts = |&index: &usize| {
            let binding = &self.instance.bindings[index];
            binding.name == "len" && is_getter(binding)
        };
        let watchers = self.observers().into_iter().filter(counts).chain(lister).collect_vec();
        let looks = self.slots_made(steps).into_iter().flat_map(|slot| self.looks(&watchers, slot, &case));
        match self.failure_of(steps.iter().cloned().chain(looks).collect()).map(|failure| failure.kind) {
            Some(Kind::Crash) => Effect::Corrupts,
            None if lister.is_some() => Effect::Hidden,
            None if *seen == Effect::Corrupts => Effect::Corrupts,
            _ => Effect::Wrong,
        }
    }
}
