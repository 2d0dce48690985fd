//! Passes that get by with fewer objects.

use itertools::Itertools;

use super::Shrinker;
use super::walk::{self, Node};
use crate::case::{Case, Run, Value};

impl Shrinker<'_, '_> {
    fn renamed(&self, steps: &[Run], mut rename: impl FnMut(usize) -> usize) -> Vec<Run> {
        let mut case: Case = self.with_steps(steps.to_vec());
        walk::walk(self.instance, &mut case, &mut |node| {
            if let Node::Object(slot) = node {
                *slot = rename(*slot);
            }
        });
        case.steps
    }

    fn slots(&self, steps: &[Run]) -> Vec<usize> {
        let mut slots = Vec::new();
        self.renamed(steps, |slot| {
            slots.push(slot);
            slot
        });
        slots.into_iter().unique().collect()
    }

    /// Lets another object stand in for one that a step makes, or starts that one empty; then names
    /// the objects in the order in which they appear.
    pub(super) fn simplify_objects(&mut self) {
        let empty = self
            .instance
            .bindings
            .iter()
            .filter(|binding| binding.creates() && binding.fields.len() == 1 && !binding.skipped);
        let empty = empty.min_by_key(|binding| binding.operation);
        for at in (0..self.best.steps.len()).rev() {
            let steps = self.best.steps.clone();
            let Some((binding, [Value::Object(made), ..])) =
                steps.get(at).map(|step| self.instance.resolve(&step.body[0]))
            else {
                continue;
            };
            if !binding.creates() || self.is_spent() {
                continue;
            }
            let (before, after) = (&steps[..at], &steps[at + 1..]);
            let mut candidates = Vec::new();
            for other in self.slots(before) {
                candidates.push(
                    [before, &self.renamed(after, |slot| if slot == *made { other } else { slot })].concat(),
                );
            }
            if let Some(empty) = empty {
                candidates.push(
                    [before, &[Run::single(Value::Variant(empty.index, vec![Value::Object(*made)]))], after]
                        .concat(),
                );
            }
            _ = candidates.into_iter().any(|steps| self.attempt(self.with_steps(steps)));
        }
        let order = self.slots(&self.best.steps);
        let steps = self
            .renamed(&self.best.steps, |slot| order.iter().position(|&known| known == slot).unwrap_or(slot));
        self.attempt(self.with_steps(steps));
        // Of two steps on different objects, either can come first.
        for at in 1..self.best.steps.len().min(super::rank::FEW_STEPS * 2) {
            let mut steps = self.best.steps.clone();
            if at + 1 < steps.len() {
                steps.swap(at - 1, at);
                let order = self.slots(&steps);
                self.attempt(self.with_steps(
                    self.renamed(&steps, |slot| {
                        order.iter().position(|&known| known == slot).unwrap_or(slot)
                    }),
                ));
            }
        }
    }
}
