//! Passes that delete, fold and unfold steps and list items.

use itertools::Itertools;

use super::Shrinker;
use super::walk::{self, Node};
use crate::case::{Case, Number, Run, Value, fold, fold_calls};
use crate::target::Shape;

/// Loops of up to this many rounds are worth writing out to lose one round.
const SHORT_LOOP: u64 = 16;

impl Shrinker<'_, '_> {
    pub(super) fn list(&self, index: usize) -> Option<Vec<Run>> {
        walk::list(self.instance, &self.best, index).map(|list| list.0).filter(|_| !self.is_spent())
    }

    pub(super) fn with_list(&self, index: usize, change: impl FnOnce(&mut Vec<Run>)) -> Case {
        walk::with_list(self.instance, &self.best, index, change)
    }

    /// Deletes stretches of each list, long ones first, and then calls from the bodies of loops.
    pub(super) fn delete_runs(&mut self, nearby: bool) {
        let mut list = 0;
        while let Some(runs) = self.list(list) {
            let lengths = std::iter::successors(Some(runs.len().next_power_of_two()), |&len| {
                (len > 1).then_some(len / 2)
            });
            // The last step is the one that fails.
            let kept = usize::from(
                list == 0
                    && self.failure.binding
                        == self
                            .best
                            .written()
                            .next_back()
                            .map_or(0, |call| self.instance.resolve(call).0.index),
            );
            for len in lengths {
                let mut end = usize::MAX;
                while let Some(runs) = self.list(list).filter(|_| end > 0) {
                    end = end.min(runs.len().saturating_sub(if len == 1 { 0 } else { kept }));
                    let start = end.saturating_sub(len);
                    let deleted = self.attempt_with(
                        nearby && len == 1,
                        self.with_list(list, |runs| _ = runs.drain(start..end)),
                    );
                    end = if deleted || len > 2 { start } else { end.saturating_sub(1) };
                }
            }
            for (at, run) in self
                .list(list)
                .unwrap_or_default()
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, run)| run.body.len() > 1)
            {
                for call in (0..run.body.len()).rev() {
                    let remove = |runs: &mut Vec<Run>| {
                        _ = runs
                            .get_mut(at)
                            .filter(|run| call < run.body.len())
                            .map(|run| run.body.remove(call))
                    };
                    self.attempt_with(nearby, self.with_list(list, remove));
                }
            }
            list += 1;
        }
    }

    /// Deletes everything that mentions one value, such as an element of an object and of its twin.
    pub(super) fn delete_by_value(&mut self) {
        let values = walk::numbers(self.instance, &self.best)
            .into_iter()
            .map(|(number, _)| number)
            .unique()
            .collect_vec();
        for value in values {
            if self.is_spent() {
                return;
            }
            let (mut case, last) = (self.best.clone(), self.best.steps.last().cloned());
            let mentions = |run: &Run| {
                let mut found = false;
                run.body
                    .iter()
                    .for_each(|item| item.clone().change_numbers(&mut |number| found |= *number == value));
                found
                    && Some(run) != last.as_ref()
                    && !run.body[0].fields().iter().any(|field| matches!(field, Value::List(_)))
            };
            walk::walk(self.instance, &mut case, &mut |node| {
                if let Node::List(runs, _) = node {
                    runs.retain(|run| !mentions(run));
                }
            });
            self.attempt_nearby(case);
        }
    }

    /// Writes a short loop out with one round less.
    pub(super) fn split_loops(&mut self) {
        let mut list = 0;
        while let Some(runs) = self.list(list) {
            let short = runs.iter().enumerate().filter(|(_, run)| (2..=SHORT_LOOP).contains(&run.len()));
            for (at, run, gone) in
                short.flat_map(|(at, run)| (0..run.len() as usize).map(move |gone| (at, run, gone)))
            {
                let rest = run.unrolled().enumerate().filter(|item| item.0 != gone).map(|item| item.1);
                if self.attempt_nearby(
                    self.with_list(list, |runs| _ = runs.splice(at..=at, fold(rest.collect(), |_| true))),
                ) {
                    break;
                }
            }
            list += 1;
        }
    }

    /// Folds again what other passes have made regular. The failing call stays on its own.
    pub(super) fn refold(&mut self) {
        let Some((last, before)) = self.best.steps.split_last() else { return };
        let mut steps = fold_calls(self.instance, before.iter().flat_map(Run::unrolled).collect());
        steps.push(last.clone());
        self.attempt(self.with_steps(steps));
        let mut list = 1;
        while let Some(runs) = self.list(list) {
            let items = runs.iter().flat_map(Run::unrolled).map(|item| item.at(0));
            self.attempt(self.with_list(list, |runs| *runs = fold(items.collect(), |_| true)));
            list += 1;
        }
    }

    /// Replaces a stretch of calls of one operation, or of items, by one loop with plain arguments:
    /// often only their number matters.
    pub(super) fn regularize(&mut self) {
        let mut list = 0;
        while let Some(runs) = self.list(list) {
            let runs = &runs[..runs.len().saturating_sub(usize::from(list == 0))];
            let kind = |run: &Run| match &run.body[0] {
                Value::Variant(tag, fields) => {
                    (*tag, fields.iter().find(|field| matches!(field, Value::Object(_))).cloned())
                }
                _ => (0, None),
            };
            let (mut end, stretches) = (runs.len(), runs.chunk_by(|a, b| kind(a) == kind(b)).rev());
            for stretch in stretches {
                let (place, count) = (end - stretch.len()..end, stretch.iter().map(Run::len).sum::<u64>());
                end = place.start;
                if count < 3
                    || self.is_spent()
                    || list == 0 && !self.instance.resolve(&stretch[0].body[0]).0.repeats()
                {
                    continue;
                }
                let top = i128::from(count) - 1;
                let firsts = [(0, 0), (0, 1), (0, 2), (top, -1), (2 * top, -2)]
                    .map(|(base, stride)| Number::linear(base, stride));
                for (first, same) in
                    [false, true].into_iter().flat_map(|same| firsts.map(|first| (first, same)))
                {
                    let (mut item, mut numbers) = (stretch[0].body[0].clone(), std::iter::once(first));
                    item.change_numbers(&mut |number| {
                        *number = numbers.next().unwrap_or(if same { first } else { Number::default() })
                    });
                    let replace = |runs: &mut Vec<Run>| {
                        if runs.get(place.clone()) == Some(stretch) {
                            runs.splice(place.clone(), [Run { count, body: vec![item] }]);
                        }
                    };
                    if self.attempt_nearby(self.with_list(list, replace)) {
                        break;
                    }
                }
            }
            list += 1;
        }
    }

    /// Tries earlier operations and variants that take the same fields, or none.
    pub(super) fn simplify_variants(&mut self) {
        for index in 0.. {
            let change = |this: &Self, choice: usize| {
                let (mut case, mut seen, mut found) = (this.best.clone(), 0.., None);
                walk::walk(this.instance, &mut case, &mut |node| match node {
                    Node::Variant(Value::Variant(tag, fields), Shape::Choice(_, variants))
                        if seen.next() == Some(index) =>
                    {
                        let own = &variants[*tag].fields;
                        let is_call = own.contains(&Shape::Object);
                        let fits = |other: usize| match is_call {
                            true => {
                                let [old, new] = [*tag, other].map(|tag| &this.instance.bindings[tag]);
                                own.starts_with(&new.fields)
                                    && new.creates() == old.creates()
                                    && !new.skipped
                                    && new.operation <= old.operation
                            }
                            false => {
                                variants[other].possible
                                    && own.starts_with(&variants[other].fields)
                                    && (other < *tag || variants[other].fields.len() < own.len())
                            }
                        };
                        let other =
                            (0..variants.len()).filter(|&other| other != *tag && fits(other)).nth(choice);
                        if let Some(other) = other.filter(|&other| {
                            is_call
                                || !this
                                    .target
                                    .skipped_moves
                                    .iter()
                                    .any(|known| known.name() == variants[other].name)
                        }) {
                            fields.truncate(variants[other].fields.len());
                            *tag = other;
                        }
                        found = Some(other.is_some());
                    }
                    _ => {}
                });
                found.map(|exists| exists.then_some(case))
            };
            for choice in 0.. {
                match change(self, choice).filter(|_| !self.is_spent()) {
                    None => return,
                    Some(Some(case)) if !self.attempt(case.clone()) => {}
                    Some(_) => break,
                }
            }
        }
    }
}
