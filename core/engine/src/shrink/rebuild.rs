//! Passes that build the same objects by a plainer route: from the spec's normal form, or with one
//! call in the place of several that add items.

use adtfuzz_spec::ir::IntKind;
use itertools::Itertools;

use super::attempt::Culprit;
use super::rank::{self, FEW_STEPS};
use super::{Shrinker, walk};
use crate::case::{Case, Number, Run, Value};
use crate::target::{Binding, ListForm, Output, Role, Shape};

/// At how many places a long case is cut.
const CUTS: usize = 16;
/// Objects are built an item a step only from lists that are written as no more runs than this.
const FEW_RUNS: usize = 256;
/// A scan of sizes starts at the first, grows by one part in the second, and takes this much work at most.
const FIRST_SCANNED: u64 = 32;
const SCAN_STEPS: u64 = 128;
const SCAN_WORK: u64 = 9_000_000;

/// The shape of what a binding adds to one object, and whether it takes a list of those.
fn item_shape(binding: &Binding) -> Option<(Shape, bool)> {
    let on_one_object = binding.fields.iter().positions(|field| *field == Shape::Object).eq([0]);
    let adds = on_one_object
        && (binding.creates() || binding.repeats() && !binding.only_reads)
        && !binding.iterates()
        && binding.fields.len() > 1;
    adds.then(|| match binding.item() {
        Shape::List(ListForm::Vec | ListForm::Text, item) => (*item, true),
        item => (item, false),
    })
}

/// The steps by which `binding` adds `items` to `object`, or makes it of them.
fn adding(binding: &Binding, object: &Value, items: &[Run]) -> Option<Vec<Run>> {
    let call = |data: &[Value]| Value::Variant(binding.index, [std::slice::from_ref(object), data].concat());
    if item_shape(binding)?.1 {
        return Some(vec![Run::single(call(&[Value::List(items.to_vec())]))]);
    }
    let one = |item: &Value| {
        call(if binding.fields.len() == 2 { std::slice::from_ref(item) } else { item.fields() })
    };
    let fits = if binding.creates() {
        items.iter().map(Run::len).sum::<u64>() == 1
    } else {
        items.len() <= FEW_RUNS
    };
    fits.then(|| {
        items.iter().map(|run| Run { count: run.count, body: run.body.iter().map(one).collect() }).collect()
    })
}

/// A value whose first number is `key`, and whose others are 0.
fn counting(shape: &Shape, key: &mut Option<Number>) -> Option<Value> {
    match shape.plain() {
        Shape::Scalar(scalar) if scalar.role != Role::Int(IntKind::Char) => {
            Some(Value::Number(key.take().unwrap_or_default()))
        }
        Shape::Tuple(fields) => {
            fields.iter().map(|field| counting(field, key)).collect::<Option<_>>().map(Value::Tuple)
        }
        _ => None,
    }
}

impl<'t> Shrinker<'_, 't> {
    /// The object that a step adds to, and the items, with their shape.
    fn added(&self, step: &Run) -> Option<(Value, Shape, Vec<Run>)> {
        let (binding, fields) = self.instance.resolve(step.body.iter().exactly_one().ok()?);
        let (shape, is_list) = item_shape(binding)?;
        let item =
            fields[1..].iter().cloned().exactly_one().unwrap_or_else(|fields| Value::Tuple(fields.collect()));
        let items = match item {
            Value::List(runs) if is_list && step.count == 1 => runs,
            Value::List(runs) if is_list && runs.iter().all(|run| run.count == 1) => {
                Run::repeat(step.count, runs.into_iter().flat_map(|run| run.body).collect())
            }
            _ if is_list => return None,
            item => vec![Run { count: step.count, body: vec![item] }],
        };
        Some((fields[0].clone(), shape, items))
    }

    /// The plainest bindings that take items of `shape`: the spec's first to make an object of a
    /// list, to add one item and to add a list.
    pub(super) fn builders(&self, shape: &Shape) -> Vec<&'t Binding> {
        let kind = |binding: &Binding| {
            let (own, is_list) = item_shape(binding).filter(|_| !binding.skipped)?;
            (own.is_like(shape) && (is_list || !binding.creates())).then_some((!binding.creates(), is_list))
        };
        let builders = self.instance.bindings.iter().filter_map(|binding| Some((kind(binding)?, binding)));
        let builders = builders.sorted_by_key(|(kind, binding)| (*kind, binding.operation));
        builders.dedup_by(|a, b| a.0 == b.0).map(|(_, binding)| binding).collect()
    }

    /// Those for the spec's items, and for their first numbers, as a set of ranges also takes members.
    pub(super) fn plain_builders(&self) -> Vec<usize> {
        let Some(item) = &self.instance.item else { return Vec::new() };
        let member = walk::first_scalar(item)
            .filter(|_| matches!(item.plain(), Shape::Choice(..)))
            .cloned()
            .map(Shape::Scalar);
        [item]
            .into_iter()
            .chain(&member)
            .flat_map(|shape| self.builders(shape))
            .map(|binding| binding.index)
            .collect()
    }

    /// A step that makes `object` empty: by the plainest way that takes no argument, or else as `case` does.
    pub(super) fn creation(&self, object: &Value, case: &Case) -> Option<Run> {
        let plain = |binding: &&Binding| binding.creates() && binding.fields.len() == 1 && !binding.skipped;
        let empty = self.instance.bindings.iter().filter(plain).min_by_key(|binding| binding.operation);
        let own = || {
            let from_data = |(binding, _): &(&Binding, _)| binding.creates() && binding.objects.is_empty();
            let (binding, fields) = case.written().map(|call| self.instance.resolve(call)).find(from_data)?;
            Some((binding, fields[1..].iter().map(|field| field.at(0)).collect()))
        };
        let (binding, data) = empty.map(|binding| (binding, Vec::new())).or_else(own)?;
        Some(Run::single(Value::Variant(binding.index, [vec![object.clone()], data].concat())))
    }

    /// The steps by which `builder` makes `object` of `items`.
    fn building(&self, builder: &Binding, object: &Value, items: &[Run], case: &Case) -> Option<Vec<Run>> {
        if items.is_empty() || !builder.creates() {
            let rest = if items.is_empty() { Vec::new() } else { adding(builder, object, items)? };
            return Some([vec![self.creation(object, case)?], rest].concat());
        }
        adding(builder, object, items)
    }

    /// For each of `cuts`, which ascend, and each route: `case` with the steps before the cut
    /// replaced by steps that build the objects from their normal forms.
    pub(super) fn rebuilt(&mut self, case: &Case, cuts: &[usize]) -> Vec<Case> {
        let Some(item) = &self.instance.item else { return Vec::new() };
        let survey = |(start, end): (usize, usize)| {
            let words = self.with_steps(case.steps[start..end].to_vec()).to_words(self.target)?;
            Some((words, self.slots_read(&case.steps[end..])))
        };
        let stretches = std::iter::once(0).chain(cuts.iter().copied()).tuple_windows();
        let surveys = stretches.map_while(survey).collect_vec();
        let found = self.runner.contents(case.instance, &surveys).map_err(|error| self.error = Some(error));
        let mut cases = Vec::new();
        for ((&cut, (words, slots)), contents) in cuts.iter().zip(&surveys).zip(found.unwrap_or_default()) {
            let objects = slots.iter().zip(contents).filter_map(|(&slot, contents)| match contents? {
                Value::List(items) => Some((Value::Object(slot), items)),
                _ => None,
            });
            let objects = objects.collect_vec();
            self.work += words.len() as u64
                + 8 * objects.iter().flat_map(|object| &object.1).map(Run::len).sum::<u64>();
            for builder in self.builders(item) {
                let built = objects.iter().map(|(object, items)| self.building(builder, object, items, case));
                if let Some(built) = built.collect::<Option<Vec<_>>>() {
                    cases.push(self.with_steps([built.concat(), case.steps[cut..].to_vec()].concat()));
                }
            }
        }
        cases
    }

    /// Replaces as many of the first steps as it can by the normal forms that they reach.
    pub(super) fn rebuild(&mut self) {
        let steps = self.best.steps.len();
        if self.is_spent() {
            return;
        }
        let from_end = (1..=CUTS / 2)
            .chain((4..usize::BITS - 1).map(|bits| 1 << bits))
            .filter_map(|less| steps.checked_sub(less));
        let cuts = from_end.chain((1..CUTS / 2).map(|part| steps * part / (CUTS / 2))).filter(|&cut| cut > 0);
        let candidates = self.rebuilt(&self.best.clone(), &cuts.sorted().dedup().collect_vec());
        let candidates = candidates.into_iter().map(|case| walk::normalized(self.instance, case));
        let candidates = candidates.sorted_by_cached_key(|case| rank::rank(self.instance, case));
        _ = candidates.into_iter().any(|case| self.attempt_rebuilt(case, false));
    }

    /// A bug that needs a full node comes and goes as an object grows, so no bisection finds where
    /// it starts. This tries the last call on objects of regular items, of size after size.
    pub(super) fn scan_sizes(&mut self, descends: bool) -> bool {
        let (case, limit) = (self.best.clone(), self.work + SCAN_WORK);
        let (Some(mut last), Some(item)) = (case.steps.last().cloned(), &self.instance.item) else {
            return false;
        };
        let (Some(builder), [slot]) =
            (self.builders(item).first().copied(), &self.slots_read(&[last.clone()])[..])
        else {
            return false;
        };
        // A call that only adds items would be swept over the very sizes that the scan builds.
        if self.instance.resolve(&last.body[0]).0.output == Output::Nothing {
            return false;
        }
        last.body[0].change_numbers(&mut |number| *number = Number::default());
        let sizes = std::iter::successors(Some(FIRST_SCANNED), |size| Some(size + 1 + size / SCAN_STEPS));
        for count in sizes.take_while(|&size| size < rank::size(&case)) {
            let key = if descends { Number::linear(i128::from(count) - 1, -1) } else { Number::linear(0, 1) };
            let items = counting(item, &mut Some(key)).map(|item| [Run { count, body: vec![item] }]);
            let built = items.and_then(|items| self.building(builder, &Value::Object(*slot), &items, &case));
            let Some(steps) = built.filter(|_| self.work < limit && !self.is_spent()) else { break };
            if self.attempt_rebuilt(self.with_steps([steps, vec![last.clone()]].concat()), true) {
                return true;
            }
        }
        false
    }

    /// Replaces a stretch of steps that add to one object, with the step that made it, by one step.
    pub(super) fn regroup(&mut self) {
        let mut end = self.best.steps.len() - 1;
        while end > 0 && !self.is_spent() {
            let steps = self.best.steps.clone();
            end = end.min(steps.len() - 1);
            let mut stretch = steps[..end].iter().rev().map_while(|step| self.added(step)).peekable();
            let last = stretch.peek().map(|(object, shape, _)| (object.clone(), shape.clone()));
            let parts = stretch
                .take_while(|part| Some((&part.0, &part.1)) == last.as_ref().map(|last| (&last.0, &last.1)))
                .collect_vec();
            let lengths =
                [parts.len(), 2, 1].into_iter().filter(|len| (1..=parts.len()).contains(len)).dedup();
            let mut candidates = Vec::new();
            for len in lengths {
                let (object, shape) = (&parts[0].0, &parts[0].1);
                let items = parts[..len].iter().rev().flat_map(|part| part.2.clone()).collect_vec();
                let creates = |step: &Run| {
                    self.instance.resolve(&step.body[0]).0.creates() && step.body[0].fields()[0] == *object
                };
                let own = steps[end - len..end].iter().map(|step| self.instance.resolve(&step.body[0]).0);
                for builder in self.builders(shape).into_iter().chain(own).unique_by(|binding| binding.index)
                {
                    let mut before = steps[..end - len].to_vec();
                    let way = if steps[end - len..end].iter().any(creates) {
                        self.building(builder, object, &items, &self.best)
                    } else {
                        before
                            .iter()
                            .rposition(creates)
                            .filter(|_| builder.creates())
                            .map(|at| before.remove(at));
                        adding(builder, object, &items)
                    };
                    candidates.extend(way.map(|way| [&before[..], &way, &steps[end..]].concat()));
                }
            }
            let nearby = steps.len() <= 2 * FEW_STEPS;
            _ = candidates.into_iter().any(|steps| self.attempt_rebuilt(self.with_steps(steps), nearby));
            end -= 1;
        }
    }

    /// Attempts a case that may use builders that the best case does not.
    fn attempt_rebuilt(&mut self, case: Case, nearby: bool) -> bool {
        let binding = |call: &Value| self.instance.resolve(call).0;
        let used = self.bindings_used();
        let new =
            case.written().map(binding).filter(|new| !used.contains(&new.index) && item_shape(new).is_some());
        let known = self.bug.borrowed.len();
        self.bug.borrowed.extend(new.map(|binding| binding.index).unique());
        let kept = self.attempt_as(case.clone(), Culprit::Replaced) || nearby && self.attempt_nearby(case);
        if !kept {
            self.bug.borrowed.truncate(known);
        }
        kept
    }

    /// A builder that the shrinker has brought in may have a bug of its own. So the case must also
    /// fail with another in its place, if there is another.
    pub(super) fn holds_by_another_route(&mut self, case: &Case) -> bool {
        let is_borrowed =
            |step: &Run| self.bug.borrowed.contains(&self.instance.resolve(&step.body[0]).0.index);
        let reroute = |step: &Run, choice: usize| {
            let (object, shape, items) = self.added(step).filter(|_| is_borrowed(step))?;
            let own = self.instance.resolve(&step.body[0]).0;
            let others = self.builders(&shape).into_iter().filter(|other| other.index != own.index);
            let mut routes = others.filter_map(|other| match (own.creates(), other.creates()) {
                (true, _) => self.building(other, &object, &items, case),
                (false, false) => adding(other, &object, &items),
                (false, true) => None,
            });
            routes.nth(choice)
        };
        let routes = (0..2).map(|choice| {
            let steps = case
                .steps
                .iter()
                .flat_map(|step| reroute(step, choice).unwrap_or_else(|| vec![step.clone()]));
            self.with_steps(steps.collect())
        });
        let routes = routes.filter(|route| route != case).collect_vec();
        routes.is_empty() || routes.iter().any(|route| self.run(route).is_some())
    }
}
