//! Observes whole objects, which are opaque, through their own operations. Each observation is a
//! call that the reference checks like any other, so none can raise a false alarm.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::IntKind;

use super::arguments::range_parts;
use super::entropy::Entropy;
use super::plan::Header;
use super::run::{PLAN_SLOTS, Runner};
use super::values::pool_of;
use crate::oracle::{Ended, Made};
use crate::target::{Binding, Role, Shape};

/// The observations that end a case stop at this many words from the journal's end.
const RESERVED_WORDS: usize = 1 << 20;
/// Up to this cost, the reads that end a case may take twice as long as the case did.
const QUIZ_COST: u64 = 6_000;
/// How many twins a small object is compared with.
const TWINS: usize = 3;

impl<'t> Runner<'_, 't> {
    /// Ends a case.
    pub fn observe_all(&mut self) -> Result<(), Ended> {
        let entropy = &mut Entropy::new(self.header.seed.rotate_left(32));
        self.oracle.makes_panics = false;
        let quiz_cost =
            (self.oracle.cost() / 16).max((2 * self.oracle.cost()).min(QUIZ_COST)).min(self.budget);
        for slot in 0..PLAN_SLOTS {
            self.look(slot, entropy)?;
            if self.header.has(Header::QUIZ) && self.bursts && self.oracle.is_live(slot) {
                self.quiz(None, slot, quiz_cost, entropy)?;
            }
            if self.header.has(Header::SWEEP) && self.oracle.is_live(slot) {
                for index in 0..self.catalog.lookups.len() {
                    if self.catalog.lookups.len() <= 2 || entropy.one_in(2) {
                        let size = self.oracle.size(slot);
                        let most = if entropy.one_in(4) {
                            self.budget / 2
                        } else {
                            (size / 16).max(512).min(self.budget / 4)
                        };
                        self.sweep(self.catalog.lookups[index], slot, most, entropy)?;
                    }
                }
            }
        }
        for slot in 0..PLAN_SLOTS {
            let has_twins = self.header.has(Header::TWIN)
                && self.oracle.is_live(slot)
                && !self.catalog.comparers.is_empty();
            let twins = if self.oracle.size(slot) > 1024 { 1 } else { TWINS };
            for _ in (0..twins).filter(|_| has_twins) {
                self.compare_with_twin(slot, entropy)?;
            }
            // With nothing that lists an object, only taking it apart shows what is inside.
            if self.header.has(Header::DRAIN)
                || self.catalog.listers.is_empty() && self.oracle.size(slot) < 16
            {
                self.drain(slot, entropy)?;
            }
        }
        Ok(())
    }

    /// Gives the case up if it is overdue, looking at the clock only in some rounds of a loop.
    fn check_clock_at(&mut self, round: u64) -> Result<(), Ended> {
        if round % 256 == 255 { self.check_clock(|_| false, 0) } else { Ok(()) }
    }

    pub fn has_room(&self, words: usize) -> bool {
        self.oracle.room() > RESERVED_WORDS + words
    }

    pub fn read(&mut self, binding: &'t Binding, slot: usize) -> Made {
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

    /// Reads with fresh arguments until they have cost this much: a state takes far longer to reach
    /// than to question. The reads are all of one kind if that is `given`.
    pub fn quiz(
        &mut self,
        given: Option<&'t Binding>,
        slot: usize,
        cost: u64,
        entropy: &mut Entropy,
    ) -> Result<(), Ended> {
        let limit = self.oracle.cost() + cost;
        for round in 1..=cost {
            let Some(question) = given.or_else(|| entropy.try_pick(&self.catalog.questions)) else { break };
            self.write_call(question, &[slot], 0, entropy);
            self.oracle.call(question)?;
            self.check_clock_at(round)?;
            if self.oracle.cost() > limit || !self.has_room(0) {
                break;
            }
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
        let mut result = Ok(());
        for round in 1..=calls {
            let word = scalar.wrap(keys.get(place as usize).unwrap_or(&place).wrapping_add(nudge));
            place = if place + stride < places { place + stride } else { place + stride - places };
            self.oracle.extend(&[lookup.index as u64, slot as u64]);
            if is_range {
                self.range(shape, Some(word), slot, entropy)
            } else {
                self.oracle.push(word)
            }
            lookup.fields[2..].iter().for_each(|script| self.argument(script, slot, entropy));
            result = self.oracle.call(lookup).and_then(|_| self.check_clock_at(round));
            if result.is_err() || self.oracle.cost() > limit || !self.has_room(0) {
                break;
            }
        }
        self.scratch.words = keys;
        result
    }

    /// Chains such as `pop.pop.top`: repeats an operation for as long as the object shrinks.
    fn drain(&mut self, slot: usize, entropy: &mut Entropy) -> Result<(), Ended> {
        let drainers = self.catalog.drainers.clone();
        let (probe, first) =
            (entropy.try_pick(&self.catalog.probes), entropy.below(drainers.len() as u64) as usize);
        for &drainer in drainers[first..].iter().chain(&drainers[..first]) {
            let (mut size, limit) = (
                self.oracle.size(slot),
                self.oracle.cost() + (64 * self.oracle.size(slot) + 64).min(self.budget),
            );
            while self.oracle.is_live(slot)
                && self.has_room(0)
                && self.oracle.cost() < limit
                && self.read(drainer, slot)?
            {
                self.check_clock_at(size)?;
                probe.map(|probe| self.read(probe, slot)).transpose()?;
                if self.oracle.size(slot) >= std::mem::replace(&mut size, self.oracle.size(slot)) {
                    break;
                }
            }
        }
        Ok(())
    }
}
