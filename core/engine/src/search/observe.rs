//! Observes whole objects, which are opaque, through their own operations. Each observation is a
//! call that the reference checks like any other, so none can raise a false alarm.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::IntKind;

use super::arguments::range_parts;
use super::entropy::Entropy;
use super::plan::Header;
use super::run::{PLAN_SLOTS, Runner, TWIN};
use super::values::pool_of;
use crate::oracle::{Ended, Made};
use crate::target::{Action, Binding, Role, Shape};

/// The observations that end a case stop at this many words from the journal's end.
const RESERVED_WORDS: usize = 1 << 20;

impl<'t> Runner<'_, 't> {
    /// Ends a case.
    pub fn observe_all(&mut self) -> Result<(), Ended> {
        let entropy = &mut Entropy::new(self.header.seed.rotate_left(32));
        self.oracle.makes_panics = false;
        for slot in 0..PLAN_SLOTS {
            self.look(slot, entropy)?;
            if self.header.has(Header::SWEEP) && self.oracle.is_live(slot) {
                for index in 0..self.catalog.lookups.len() {
                    if self.catalog.lookups.len() <= 2 || entropy.one_in(2) {
                        let size = self.oracle.size(slot);
                        let most = if entropy.one_in(4) { u64::MAX } else { (size / 16).max(512) };
                        self.sweep(self.catalog.lookups[index], slot, most, entropy)?;
                    }
                }
            }
        }
        for slot in 0..PLAN_SLOTS {
            let has_twin = self.header.has(Header::TWIN)
                && self.oracle.is_live(slot)
                && self.build_twin(slot, entropy)?;
            for index in 0..if has_twin { self.catalog.comparers.len() } else { 0 } {
                let (comparer, (left, right)) =
                    (self.catalog.comparers[index], entropy.pick(&[(slot, TWIN), (TWIN, slot)]));
                self.write_call(comparer, &[left, right], 0, entropy);
                self.oracle.call(comparer)?;
            }
            // With nothing that lists an object, only taking it apart shows what is inside.
            if self.header.has(Header::DRAIN)
                || self.catalog.listers.is_empty() && self.oracle.size(slot) < 16
            {
                self.drain(slot, entropy)?;
            }
            self.oracle.drop_object(TWIN)?;
        }
        Ok(())
    }

    fn has_room(&self, words: usize) -> bool {
        self.oracle.room() > RESERVED_WORDS + words
    }

    fn read(&mut self, binding: &'t Binding, slot: usize) -> Made {
        self.oracle.extend(&[binding.index as u64, slot as u64]);
        self.oracle.call(binding)
    }

    /// Calls every small observer, and lists the contents in one way.
    pub fn look(&mut self, slot: usize, entropy: &mut Entropy) -> Result<(), Ended> {
        if !self.oracle.is_live(slot) {
            return Ok(());
        }
        for index in 0..self.catalog.probes.len() {
            self.read(self.catalog.probes[index], slot)?;
        }
        let count = self.catalog.listers.len() as u64;
        // Specs declare the fullest listing first.
        if let Some(&lister) =
            self.catalog.listers.get(entropy.below(2 * count).saturating_sub(count) as usize)
        {
            self.oracle.extend(&[lister.index as u64, slot as u64]);
            if let Some(Shape::List(_, moves)) = lister.fields.get(1)
                && let Shape::Choice(_, variants) = &**moves
            {
                self.oracle.push(0);
                let moves = self.last_move(variants, Move::Take, slot);
                self.oracle.set(2, moves);
            }
            self.oracle.call(lister)?;
        }
        Ok(())
    }

    /// A cheap look at a large object: some lookups, and only at times the whole.
    pub fn glance(&mut self, slot: usize, entropy: &mut Entropy) -> Result<(), Ended> {
        match entropy
            .try_pick(&self.catalog.lookups)
            .filter(|_| self.oracle.is_live(slot) && !entropy.one_in(8))
        {
            Some(lookup) => self.sweep(lookup, slot, 128, entropy),
            None => self.look(slot, entropy),
        }
    }

    /// Calls `lookup` at every index, or at or beside every key: a vector can iterate correctly
    /// while `get` is wrong. The order is scattered, so that stopping early leaves no part out.
    fn sweep(
        &mut self,
        lookup: &'t Binding,
        slot: usize,
        most: u64,
        entropy: &mut Entropy,
    ) -> Result<(), Ended> {
        let (shape, size) = (lookup.data().next().expect("a lookup has an argument"), self.oracle.size(slot));
        let is_range = !matches!(shape, Shape::Scalar(_));
        let (Shape::Scalar(scalar), Some(0)) = (
            if is_range { range_parts(shape).1 } else { shape },
            lookup.objects.first().map(|object| object.field),
        ) else {
            return Ok(());
        };
        let mut keys = std::mem::take(&mut self.scratch.words);
        keys.clear();
        let (places, nudge) = match (scalar.role, pool_of(scalar.role)) {
            (Role::Int(IntKind::Index), _) => (size + 1, 0),
            (Role::Int(IntKind::Char), _) | (_, None) => (0, 0),
            (_, Some(pool)) => {
                keys.extend(self.landmarks(pool, slot, true));
                (keys.len() as u64, entropy.pick(&[0, 1, u64::MAX]))
            }
        };
        let calls = places.min(most);
        // A prime that is larger than any object shares no factor with its size.
        let (limit, stride, mut place) =
            (self.oracle.cost() + 4 * calls + 64, 2_654_435_761 % places.max(1), entropy.below(places));
        let mut result = Ok(true);
        for _ in 0..calls {
            let word = scalar.wrap(keys.get(place as usize).unwrap_or(&place).wrapping_add(nudge));
            place = if place + stride < places { place + stride } else { place + stride - places };
            self.oracle.extend(&[lookup.index as u64, slot as u64]);
            if is_range {
                self.range(shape, Some(word), slot, entropy)
            } else {
                self.oracle.push(word)
            }
            lookup.fields[2..].iter().for_each(|script| self.argument(script, slot, entropy));
            result = self.oracle.call(lookup);
            if result.is_err() || self.oracle.cost() > limit || !self.has_room(0) {
                break;
            }
        }
        self.scratch.words = keys;
        result.map(drop)
    }

    /// Chains such as `pop.pop.top`: repeats an operation for as long as the object shrinks.
    fn drain(&mut self, slot: usize, entropy: &mut Entropy) -> Result<(), Ended> {
        let drainers = self.catalog.drainers.clone();
        let (probe, first) =
            (entropy.try_pick(&self.catalog.probes), entropy.below(drainers.len() as u64) as usize);
        for &drainer in drainers[first..].iter().chain(&drainers[..first]) {
            let (mut size, limit) =
                (self.oracle.size(slot), self.oracle.cost() + 64 * self.oracle.size(slot) + 64);
            while self.oracle.is_live(slot)
                && self.has_room(0)
                && self.oracle.cost() < limit
                && self.read(drainer, slot)?
            {
                probe.map(|probe| self.read(probe, slot)).transpose()?;
                if self.oracle.size(slot) >= std::mem::replace(&mut size, self.oracle.size(slot)) {
                    break;
                }
            }
        }
        Ok(())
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
        if self.catalog.comparers.is_empty() || !self.has_room(4 * words.len()) {
            return Ok(false);
        }
        let Some(item) = &instance.item else { return self.call_constructors(&words) };
        let mut items: Vec<&[u64]> = item.split(&words[1..]).collect();
        let mut stranger = Vec::new();
        if !items.is_empty() && entropy.one_in(2) {
            let (at, last) = (entropy.below(items.len() as u64) as usize, items.len() - 1);
            match entropy.below(5) {
                0 => _ = items.remove(entropy.pick(&[0, at, last])),
                1 => items.rotate_left(1),
                2 => items.rotate_right(1),
                3 => items.reverse(),
                _ => {
                    stranger.extend(items[at]);
                    let mut scalars = Vec::new();
                    item.walk(&stranger, 0, &mut |scalar, at| scalars.push((scalar, at)));
                    if let Some((scalar, at)) = entropy.try_pick(&scalars) {
                        stranger[at] = self.scalar(scalar, slot, entropy);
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
