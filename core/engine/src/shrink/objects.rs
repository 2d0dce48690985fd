//! Passes that get by with fewer objects.

use itertools::Itertools;

use super::Shrinker;
use super::attempt::Culprit;
use super::rank::FEW_STEPS;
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

    pub(super) fn slots(&self, steps: &[Run]) -> Vec<usize> {
        let mut slots = Vec::new();
        self.renamed(steps, |slot| {
            slots.push(slot);
            slot
        });
        slots.into_iter().unique().collect()
    }

    /// The slots whose objects `steps` use before they make one there.
    pub(super) fn slots_read(&self, steps: &[Run]) -> Vec<usize> {
        let (mut read, mut made) = (Vec::new(), Vec::new());
        for (binding, fields) in
            steps.iter().flat_map(|step| &step.body).map(|call| self.instance.resolve(call))
        {
            read.extend(
                binding
                    .objects
                    .iter()
                    .map(|object| &fields[object.field])
                    .filter(|slot| !made.contains(slot)),
            );
            made.extend(binding.creates().then(|| &fields[0]));
        }
        read.into_iter()
            .unique()
            .filter_map(|slot| if let Value::Object(slot) = slot { Some(*slot) } else { None })
            .collect()
    }

    /// Names the objects in the order in which they appear.
    fn named_in_order(&self, steps: &[Run]) -> Case {
        let order = self.slots(steps);
        self.with_steps(
            self.renamed(steps, |slot| order.iter().position(|&known| known == slot).unwrap_or(slot)),
        )
    }

    /// Lets another object stand in for one that a step makes, or starts that one empty; then names
    /// the objects in the order in which they appear.
    pub(super) fn simplify_objects(&mut self) {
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
            candidates.extend(
                self.creation(&Value::Object(*made), &self.best)
                    .map(|empty| [before, &[empty], after].concat()),
            );
            _ = candidates.into_iter().any(|steps| self.attempt(self.with_steps(steps)));
        }
        self.attempt(self.named_in_order(&self.best.steps));
        // Of two steps on different objects, either can come first.
        for at in 1..self.best.steps.len().min(FEW_STEPS * 2) {
            let mut steps = self.best.steps.clone();
            if at + 1 < steps.len() {
                steps.swap(at - 1, at);
                self.attempt_as(self.named_in_order(&steps), Culprit::Replaced);
            }
        }
    }
}
