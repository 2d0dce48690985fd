//! Passes that delete, fold and unfold steps and list items.

use adtfuzz_spec::ir::IntKind;
use itertools::Itertools;

use super::Shrinker;
use super::attempt::Culprit;
use super::rank::{self, FEW_STEPS};
use super::walk::{self, Node};
use crate::case::{Case, Number, Run, Value, fold};
use crate::target::{Role, Shape};

/// Loops of up to this many rounds are worth writing out to lose one round.
const SHORT_LOOP: u64 = 16;
/// How many of a list's items, and pairs of neighbours, are tried as the only ones.
const TILES: usize = 10;
/// Longer lists are left in their order.
const SORTED_LIST: u64 = 1 << 13;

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
                            .filter(|run| run.body.len() > 1 && call < run.body.len())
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

    /// Folds again what other passes have made regular.
    pub(super) fn refold(&mut self) {
        if !rank::is_flat(&self.best) && !self.is_spent() {
            self.attempt_folded(&self.best.clone());
        }
    }

    fn attempt_folded(&mut self, case: &Case) -> bool {
        self.work += 16 * rank::size(case);
        self.attempt_nearby(walk::folded(self.instance, case))
    }

    /// In a long case, makes the values of one sort all the same. Those that do not matter often
    /// keep the calls from folding.
    pub(super) fn blank_values(&mut self) {
        let roles = walk::numbers(self.instance, &self.best).into_iter().map(|(_, scalar)| scalar.role);
        for role in roles.unique().collect_vec() {
            if rank::written_size(&self.best) <= 4 * FEW_STEPS as u64 || self.is_spent() {
                return;
            }
            let blank = Number::linear(if role == Role::Int(IntKind::Char) { b'a'.into() } else { 0 }, 0);
            self.attempt_folded(&walk::with_numbers(self.instance, &self.best, |_, number, scalar| {
                *number = if scalar.role == role { blank } else { *number }
            }));
        }
    }

    /// Makes each list argument a loop of one or two of its items, or sorts it, which lets it fold.
    pub(super) fn tidy_lists(&mut self) {
        let mut list = 1;
        while let Some(runs) = self.list(list) {
            let len = runs.iter().map(Run::len).sum::<u64>();
            if runs.len() > 1 && len <= SORTED_LIST || runs.iter().any(|run| run.body.len() > 1) {
                self.work += 16 * len;
                let items = runs
                    .iter()
                    .flat_map(Run::unrolled)
                    .map(|item| item.at(0))
                    .take(SORTED_LIST as usize)
                    .collect_vec();
                let tiles =
                    [1, 2].into_iter().flat_map(|width| items.windows(width).rev().unique().take(TILES));
                // Items may differ in width, as characters do.
                let tiled = [1, 4].into_iter().cartesian_product(tiles.collect_vec());
                let tiled = tiled
                    .map(|(times, tile)| Run::repeat(times * len.div_ceil(tile.len() as u64), tile.to_vec()));
                let numbers = |item: &Value| {
                    let mut numbers = Vec::new();
                    item.clone().change_numbers(&mut |number| numbers.push(number.base));
                    numbers
                };
                let sorted = items.iter().cloned().sorted_by_cached_key(numbers).collect_vec();
                let sorted =
                    [sorted.clone(), sorted.into_iter().rev().collect()].map(|items| fold(items, |_| true));
                _ = tiled
                    .chain(sorted)
                    .any(|tidy| self.attempt_nearby(self.with_list(list, |runs| *runs = tidy)));
            }
            list += 1;
        }
    }

    /// Replaces a stretch of calls of one operation, or of items, by one loop with plain arguments:
    /// often only their number matters.
    pub(super) fn regularize(&mut self) {
        let mut list = 0;
        while let Some((runs, shape)) =
            walk::list(self.instance, &self.best, list).filter(|_| !self.is_spent())
        {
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
                let (mut item, mut is_text) = (stretch[0].body[0].clone(), false);
                walk::walk_value(&mut item, shape, &mut |node| {
                    is_text |=
                        matches!(node, Node::Number(_, scalar) if scalar.role == Role::Int(IntKind::Char))
                });
                if count < 3
                    || is_text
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
                    let (mut item, mut numbers) = (item.clone(), std::iter::once(first));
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
                    Some(Some(case)) if !self.attempt_as(case.clone(), Culprit::Replaced) => {}
                    Some(_) => break,
                }
            }
        }
    }
}
