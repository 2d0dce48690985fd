//! Passes that move items between calls that add one and calls that add a list.

use itertools::Itertools;

use super::Shrinker;
use super::rank::FEW_STEPS;
use crate::case::{Run, Value, fold};
use crate::target::{Binding, ListForm, Shape};

/// Longer lists are left in their order.
const SHORT_LIST: u64 = 256;

/// The shape of what a binding adds to one object, and whether it takes a list of those.
fn item_shape(binding: &Binding) -> Option<(Shape, bool)> {
    let on_one_object = binding.fields.iter().positions(|field| *field == Shape::Object).eq([0]);
    let adds = on_one_object && !binding.only_reads && !binding.iterates() && binding.fields.len() > 1;
    adds.then(|| match binding.item() {
        Shape::List(ListForm::Vec | ListForm::Text, item) => (*item, true),
        item => (item, false),
    })
}

impl Shrinker<'_, '_> {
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

    /// Every way to add `items` to `object` in one step, or to make it of them.
    fn ways_to_add(&self, object: &Value, shape: &Shape, items: &[Run]) -> Vec<Run> {
        let way = |binding: &Binding| {
            let (own, is_list) = item_shape(binding).filter(|_| !binding.skipped)?;
            let (count, data) = match items {
                _ if own != *shape => return None,
                _ if is_list => (1, vec![Value::List(items.to_vec())]),
                [Run { count, body }] if body.len() == 1 && binding.fields.len() == 2 => {
                    (*count, body.clone())
                }
                [Run { count, body }] if body.len() == 1 => (*count, body[0].fields().to_vec()),
                _ => return None,
            };
            Some(Run {
                count,
                body: vec![Value::Variant(binding.index, [vec![object.clone()], data].concat())],
            })
        };
        self.instance.bindings.iter().sorted_by_key(|binding| binding.operation).filter_map(way).collect()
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
                for way in self.ways_to_add(object, shape, &items) {
                    let mut before = steps[..end - len].to_vec();
                    let was_made_here = steps[end - len..end].iter().any(creates);
                    if creates(&way) && !was_made_here {
                        before.iter().rposition(creates).map(|at| before.remove(at));
                    }
                    if creates(&way) || !was_made_here {
                        candidates.push([&before[..], &[way], &steps[end..]].concat());
                    }
                }
            }
            let nearby = steps.len() <= 2 * FEW_STEPS;
            _ = candidates.into_iter().any(|steps| self.attempt_with(nearby, self.with_steps(steps)));
            end -= 1;
        }
    }

    /// Sorts the items of each short list, which often lets them fold.
    pub(super) fn sort_items(&mut self) {
        let mut list = 1;
        while let Some(runs) = self.list(list) {
            if runs.iter().map(Run::len).sum::<u64>() <= SHORT_LIST {
                let numbers = |item: &Value| {
                    let mut numbers = Vec::new();
                    item.clone().change_numbers(&mut |number| numbers.push(number.base));
                    numbers
                };
                let items =
                    runs.iter().flat_map(Run::unrolled).map(|item| item.at(0)).sorted_by_cached_key(numbers);
                self.attempt_nearby(self.with_list(list, |runs| *runs = fold(items.collect(), |_| true)));
            }
            list += 1;
        }
    }
}
