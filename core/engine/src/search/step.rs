//! A step that is more than one plain call: finds it its objects, and makes it a burst or a cued call.

use adtfuzz_spec::ir::Mode;

use super::entropy::Entropy;
use super::plan::{Header, Record, Step};
use super::run::{OPERAND, PLAN_SLOTS, Runner, TRIAL};
use crate::oracle::{Ended, Made};
use crate::target::{Binding, Form, ListForm, ObjectParam, Shape};

/// A burst of reads costs no more than this.
const MOST_READS: u64 = 2_000;

fn consumes_receiver(binding: &Binding) -> bool {
    binding.objects.first().is_some_and(|object| object.mode == Mode::Owned)
}

impl<'t> Runner<'_, 't> {
    /// Returns how many of `records`, which start with `step`, it took.
    #[inline(never)]
    pub fn any_step(&mut self, step: Step, binding: &'t Binding, records: &[Record]) -> Result<usize, Ended> {
        let (mut slot, spare) = (usize::from(step.objects & 3), &mut Entropy::new(!step.entropy));
        self.oracle.makes_panics = false;
        if !binding.objects.is_empty() && !self.ensure(slot, spare)? {
            return Ok(1);
        }
        let on_clone = step.mode & Step::ON_CLONE != 0 && !binding.only_reads
            || consumes_receiver(binding) && !spare.one_in(4);
        if on_clone && !binding.objects.is_empty() && self.clone_to(slot, TRIAL)? {
            slot = TRIAL;
        }

        let (mut taken, rounds) =
            (1, (self.bursts && step.is_burst()).then(|| step.rounds(self.oracle.size(slot))));
        let size_bits = &mut self.scratch.values.size_bits;
        *size_bits = (*size_bits).max(rounds.unwrap_or(1).max(1).ilog2());
        let is_long = |shape: &Shape| {
            matches!(shape, Shape::List(ListForm::Vec | ListForm::Text, _) | Shape::Choice(Form::Range, _))
        };
        let repeats = binding.repeats()
            && binding.objects.len() == 1
            && (!binding.data().any(is_long) || spare.one_in(4));
        match rounds.filter(|_| repeats) {
            Some(rounds) if binding.only_reads => {
                self.quiz(Some(binding), slot, rounds.min(MOST_READS), &mut Entropy::new(step.entropy))?
            }
            Some(rounds) => taken = self.burst(records, slot, rounds)?,
            None => self.one_call(step, binding, slot, rounds, spare)?,
        }
        if step.mode & Step::LOOK != 0 || slot == TRIAL {
            self.look(slot, spare)?;
        }
        self.oracle.drop_object(TRIAL)?;
        self.oracle.drop_object(OPERAND)?;
        Ok(taken)
    }

    /// Calls `binding` on the object in `slot`, with a list or a range that is `long` if that is given.
    fn one_call(
        &mut self,
        step: Step,
        binding: &'t Binding,
        slot: usize,
        long: Option<u64>,
        spare: &mut Entropy,
    ) -> Result<(), Ended> {
        let [other, mut destination, source] = [2, 4, 6].map(|shift| usize::from(step.objects >> shift & 3));
        let mut slots = [slot; PLAN_SLOTS];
        if binding.objects.len() > PLAN_SLOTS {
            return Ok(());
        }
        for index in 1..binding.objects.len() {
            let Some(operand) = self.operand(binding, &slots[..index], other + index - 1, source, spare)?
            else {
                return Ok(());
            };
            slots[index] = operand;
        }
        // A new object does not replace the one that the case is working on, unless it is to be large.
        if binding.is_constructor() && (long.is_some() || !self.oracle.is_live(slot)) {
            destination = slot;
        } else if destination == slot && !consumes_receiver(binding) {
            destination = (slot + 1) % PLAN_SLOTS;
        }
        let clashes =
            |(object, slot): (&ObjectParam, usize)| slot == destination && object.mode == Mode::Mutable;
        if binding.creates() && binding.objects.iter().zip(slots).any(clashes) {
            return Ok(());
        }
        self.oracle.makes_panics = self.header.has(Header::PANICS);
        // A type that is split when an element panics may abort on purpose, and be right to.
        let splits = binding.creates() && binding.changes;
        let cued = !splits
            && step.mode & Step::CUED == Step::CUED
            && self.header.has(Header::CUES)
            && !binding.only_reads;
        let cue = self.catalog.cue.filter(|_| cued);
        self.set_cue(cue, || spare.size(0, 4).max(1))?;
        self.long_list = long;
        self.write_call(binding, &slots, destination, &mut Entropy::new(step.entropy));
        if !self.oracle.call(binding)? {
            self.set_cue(cue, || 0)?;
        }
        Ok(())
    }

    /// Says when a watched element is to panic in the next call, if there is a `cue`.
    fn set_cue(&mut self, cue: Option<&Binding>, count: impl FnOnce() -> u64) -> Result<(), Ended> {
        if let Some(cue) = cue {
            self.oracle.extend(&[cue.index as u64, count()]);
            self.oracle.call(cue)?;
        }
        Ok(())
    }

    /// Finds a further object for a call: a slot's own, a clone of it, or a clone of the receiver.
    fn operand(
        &mut self,
        binding: &Binding,
        earlier: &[usize],
        wanted: usize,
        source: usize,
        entropy: &mut Entropy,
    ) -> Result<Option<usize>, Ended> {
        let reads = binding.objects.iter().all(|object| object.mode == Mode::Shared);
        let free = |slot: &usize| reads || !earlier.contains(slot);
        let Some(slot) = (wanted..wanted + PLAN_SLOTS).map(|slot| slot % PLAN_SLOTS).find(free) else {
            return Ok(None);
        };
        if earlier.len() == 1 && source == 3 && self.clone_to(earlier[0], OPERAND)? {
            return Ok(Some(OPERAND));
        }
        if !self.ensure(slot, entropy)? {
            return Ok(None);
        }
        let spoils = binding.objects[earlier.len()].mode != Mode::Shared;
        Ok(Some(if earlier.len() == 1 && source == 2 && spoils && self.clone_to(slot, OPERAND)? {
            OPERAND
        } else {
            slot
        }))
    }

    pub fn clone_to(&mut self, slot: usize, destination: usize) -> Made {
        let Some(cloner) = self.catalog.cloner else { return Ok(false) };
        self.oracle.extend(&[cloner.index as u64, destination as u64, slot as u64]);
        self.oracle.call(cloner)
    }

    /// Makes an object for `slot` unless it has one, and says whether it has one then.
    pub fn ensure(&mut self, slot: usize, entropy: &mut Entropy) -> Made {
        for _ in 0..8 {
            if self.oracle.is_live(slot) {
                break;
            }
            let plain = !self.catalog.empty_creators.is_empty() && entropy.one_in(2);
            let Some(creator) =
                entropy.try_pick(if plain { &self.catalog.empty_creators } else { &self.catalog.creators })
            else {
                break;
            };
            self.write_call(creator, &[], slot, entropy);
            self.oracle.call(creator)?;
        }
        Ok(self.oracle.is_live(slot))
    }
}
