//! Twins: an object built again by another route, which `==`, `cmp` and `hash` must find equal.

use super::entropy::Entropy;
use super::run::{Runner, TWIN};
use crate::oracle::{Ended, Made};
use crate::target::{Action, Binding};

impl Runner<'_, '_> {
    /// Calls every operation that reads two objects on the one in `slot` and a twin.
    pub fn compare_with_twin(&mut self, slot: usize, entropy: &mut Entropy) -> Result<(), Ended> {
        for index in 0..if self.build_twin(slot, entropy)? { self.catalog.comparers.len() } else { 0 } {
            let (comparer, (left, right)) =
                (self.catalog.comparers[index], entropy.pick(&[(slot, TWIN), (TWIN, slot)]));
            self.write_call(comparer, &[left, right], 0, entropy);
            self.oracle.call(comparer)?;
        }
        self.oracle.drop_object(TWIN)
    }

    /// Builds the object in `slot` again from its normal form, by another route than it came. At
    /// times the twin is made to differ a little, which `==` and `cmp` must then notice.
    fn build_twin(&mut self, slot: usize, entropy: &mut Entropy) -> Made {
        let (reference, instance) = (self.oracle.target.reference, self.oracle.instance);
        let Some(words) = self
            .oracle
            .describe(reference.contents.or(reference.constructor_calls), slot)
            .map(<[u64]>::to_vec)
        else {
            return Ok(false);
        };
        if words.len() as u64 > 2 * self.budget || !self.has_room(4 * words.len()) {
            return Ok(false);
        }
        let Some(item) = &instance.item else { return self.call_constructors(&words) };
        let mut items: Vec<&[u64]> = item.split(&words[1..]).collect();
        let mut stranger = Vec::new();
        if !items.is_empty() && !entropy.one_in(3) {
            let (at, last) = (entropy.below(items.len() as u64) as usize, items.len() - 1);
            match entropy.below(7) {
                0 => _ = items.remove(entropy.pick(&[0, at, last])),
                1 => items.rotate_left(1),
                2 => items.rotate_right(1),
                3 => items.reverse(),
                _ => {
                    stranger.extend(items[at]);
                    let mut scalars = Vec::new();
                    item.walk(&stranger, 0, &mut |scalar, at| scalars.push((scalar, at)));
                    if let Some((scalar, at)) = entropy.try_pick(&scalars) {
                        let beside = stranger[at].wrapping_add(entropy.pick(&[1, u64::MAX]));
                        stranger[at] =
                            if entropy.one_in(2) { beside } else { self.scalar(scalar, slot, entropy) };
                    }
                    items[at] = &stranger;
                }
            }
        }

        let in_bulk = self.catalog.item_builders.is_empty()
            || !self.catalog.bulk_builders.is_empty() && !entropy.one_in(3);
        let builders = if in_bulk { &self.catalog.bulk_builders } else { &self.catalog.item_builders };
        // Specs declare the plain way to add items first.
        let choices = if entropy.one_in(2) { builders.len().min(1) } else { builders.len() };
        let Some(builder) = entropy.try_pick(&builders[..choices]) else { return Ok(false) };
        if !builder.creates() {
            match entropy.try_pick(&self.catalog.empty_creators) {
                Some(creator) => self.read(creator, TWIN)?,
                None => self.ensure(TWIN, entropy)?,
            };
        }
        if builder.creates() || self.oracle.is_live(TWIN) {
            for batch in items.chunks(if in_bulk { items.len().max(1) } else { 1 }) {
                self.oracle.extend(&[builder.index as u64, TWIN as u64]);
                self.oracle.extend(in_bulk.then_some(batch.len() as u64).as_slice());
                batch.iter().for_each(|item| self.oracle.extend(item));
                if !self.call_if_admitted(builder)? {
                    break;
                }
            }
        }
        Ok(self.oracle.is_live(TWIN))
    }

    /// The reference's values may be ones that the binding's types lack.
    fn call_if_admitted(&mut self, binding: &Binding) -> Made {
        if self.oracle.instance.call.admits(self.oracle.pending(), &mut 0) {
            return self.oracle.call(binding);
        }
        self.oracle.discard_call();
        Ok(false)
    }

    fn call_constructors(&mut self, words: &[u64]) -> Made {
        let mut at = 0;
        while at < words.len() {
            let wanted = |binding: &&Binding| {
                binding.action == Action::Operation(words[at] as usize) && !binding.skipped
            };
            let Some(binding) = self
                .oracle
                .instance
                .bindings
                .iter()
                .find(wanted)
                .filter(|binding| binding.creates() || binding.repeats())
            else {
                return Ok(false);
            };
            let end = binding.data().fold(at + 1, |at, shape| shape.skip(words, at));
            self.oracle.extend(&[binding.index as u64, TWIN as u64]);
            self.oracle.extend(&words[at + 1..end]);
            if !self.call_if_admitted(binding)? {
                return Ok(false);
            }
            at = end;
        }
        Ok(self.oracle.is_live(TWIN))
    }
}
