//! Runs a plan's steps: finds each its objects and arguments, and makes the calls.

use adtfuzz_spec::ir::Mode;

use super::SIZE_CLASSES;
use super::burst::Template;
use super::catalog::Catalog;
use super::clock::Clock;
use super::entropy::Entropy;
use super::plan::{Header, Plan, Record, Step};
use super::values::Values;
use crate::oracle::{Ended, Made, Oracle};
use crate::target::{Binding, Form, ListForm, Shape};

/// The slots that a plan can name. The others hold operands, clones and twins for a moment.
pub const PLAN_SLOTS: usize = 4;
const OPERAND: usize = PLAN_SLOTS;
const TRIAL: usize = PLAN_SLOTS + 1;
pub const TWIN: usize = PLAN_SLOTS + 2;
const KEPT: usize = PLAN_SLOTS + 3;

/// A case takes no more steps once it has cost this many plain calls, or has an object this large.
const MAX_COST: u64 = 400_000;
const MAX_SIZE: u64 = 1 << 18;
/// Enough words for any one step, and for the observations at the end.
const RESERVED_WORDS: usize = 3 << 20;

/// How many small observers follow each change.
const MAX_PROBES: usize = 3;

/// What cases reuse.
pub struct Scratch<'t> {
    pub values: Values,
    pub template: Template<'t>,
    pub words: Vec<u64>,
    pub clock: Clock,
    /// For each operation, whether it has run on each class of size.
    pub size_classes: Vec<u8>,
}

impl Scratch<'_> {
    pub fn new(size_classes: usize) -> Self {
        Scratch {
            values: Values::default(),
            template: Template::default(),
            words: Vec::new(),
            clock: Clock::default(),
            size_classes: vec![0; size_classes],
        }
    }
}

pub struct Runner<'a, 't> {
    pub oracle: &'a mut Oracle<'t>,
    pub catalog: &'a mut Catalog<'t>,
    pub scratch: &'a mut Scratch<'t>,
    pub header: Header,
    /// The length for the pending call's first list or range, if it is to be long.
    pub long_list: Option<u64>,
    probes: [Option<&'t Binding>; MAX_PROBES],
    bursts: bool,
}

pub fn run<'t>(
    oracle: &mut Oracle<'t>,
    catalog: &mut Catalog<'t>,
    scratch: &mut Scratch<'t>,
    plan: &Plan,
    bursts: bool,
) -> Result<(), Ended> {
    let header = plan.header;
    scratch.values.reset(oracle.instance, &header);
    let entropy = &mut Entropy::new(!header.seed);
    let (first, most) = (
        entropy.below(catalog.probes.len() as u64) as usize,
        if header.has(Header::PROBES) { MAX_PROBES } else { 0 },
    );
    let mut chosen = catalog.probes[first..].iter().chain(&catalog.probes[..first]).take(most).copied();
    let probes = std::array::from_fn(|_| chosen.next());
    let mut runner = Runner { oracle, catalog, scratch, header, long_list: None, probes, bursts };
    let mut records = plan.steps;
    let (episode, mut taken) = (3 + entropy.below(5), 0);
    while let Some(record) = records.first() {
        let step = Step::decode(record);
        records = &records[runner.step(step, records)?..];
        if header.has(Header::REWINDS) && taken % episode == 0 {
            runner.rewind(entropy)?;
        }
        taken += 1;
        if runner.is_spent(usize::from(step.objects & 3)) {
            break;
        }
    }
    runner.observe_all()
}

impl<'t> Runner<'_, 't> {
    #[inline(always)]
    pub fn is_spent(&self, slot: usize) -> bool {
        self.oracle.cost() > MAX_COST
            || self.oracle.size(slot) > MAX_SIZE
            || self.oracle.room() < RESERVED_WORDS
    }

    /// Building a large object takes far longer than a few changes to it, so one serves many.
    #[inline(never)]
    fn rewind(&mut self, entropy: &mut Entropy) -> Result<(), Ended> {
        self.oracle.makes_panics = false;
        if self.oracle.is_live(KEPT) {
            (0..2).try_for_each(|slot| self.glance(slot, entropy))?;
            self.oracle.drop_object(1)?;
            self.clone_to(KEPT, 0)?;
        } else if self.oracle.size(0) > 0 {
            self.clone_to(0, KEPT)?;
        }
        Ok(())
    }

    /// Gives the case up if it is overdue, and blames these calls, of which there were `rounds`.
    pub fn check_clock(&mut self, blamed: impl Fn(&Binding) -> bool, rounds: u64) -> Result<(), Ended> {
        if !self.scratch.clock.is_overdue(self.oracle.cost()) {
            return Ok(());
        }
        self.catalog
            .entries
            .iter_mut()
            .filter(|entry| blamed(entry.binding))
            .for_each(|entry| entry.limit.note_overdue(rounds));
        Err(Ended)
    }

    /// Returns how many of `records`, which start with `step`, it took.
    #[inline(always)]
    fn step(&mut self, step: Step, records: &[Record]) -> Result<usize, Ended> {
        let (entry, slot) = (self.catalog.find(step.operation), usize::from(step.objects & 3));
        let (binding, before) = (self.catalog.entries[entry].binding, self.oracle.size(slot));
        if self.catalog.entries[entry].skipped {
            return Ok(1);
        }
        self.scratch.size_classes
            [binding.operation * SIZE_CLASSES + ((before | 1).ilog2() as usize / 2).min(SIZE_CLASSES - 1)] =
            1;
        let usual = !step.is_burst()
            && step.mode & (Step::LOOK | Step::ON_CLONE) == 0
            && step.mode & Step::CUED != Step::CUED;
        let (mut taken, cost, was_live) = (1, self.oracle.cost(), self.oracle.is_live(slot));
        if binding.is_plain && usual && was_live {
            self.oracle.makes_panics = self.header.has(Header::PANICS);
            let entropy = &mut Entropy::new(step.entropy);
            self.oracle.extend(&[binding.index as u64, slot as u64]);
            binding.fields[1..].iter().for_each(|field| self.argument(field, slot, entropy));
            self.oracle.call(binding)?;
        } else {
            taken = self.any_step(step, binding, records)?;
        }
        if before >= 256 && !binding.only_reads || step.is_burst() {
            let rounds = if step.is_burst() { step.rounds(before) } else { 0 };
            self.check_clock(|other| other.index == binding.index, rounds)?;
            self.catalog.entries[entry].limit.note_in_time(rounds);
        }
        let entry = &mut self.catalog.entries[entry];
        if entry.is_learning() && usual && was_live {
            entry.note(before, self.oracle.size(slot), self.oracle.cost() - cost);
        }
        if !binding.only_reads && self.oracle.is_live(slot) {
            for probe in self.probes.into_iter().flatten() {
                self.oracle.extend(&[probe.index as u64, slot as u64]);
                self.oracle.call(probe)?;
            }
        }
        Ok(taken)
    }

    #[inline(never)]
    fn any_step(&mut self, step: Step, binding: &'t Binding, records: &[Record]) -> Result<usize, Ended> {
        let [mut slot, other, mut destination, source] =
            [0, 2, 4, 6].map(|shift| usize::from(step.objects >> shift & 3));
        let spare = &mut Entropy::new(!step.entropy);
        self.oracle.makes_panics = false;
        if !binding.objects.is_empty() && !self.ensure(slot, spare)? {
            return Ok(1);
        }
        let consumes = binding.objects.first().is_some_and(|object| object.mode == Mode::Owned);
        let on_clone = step.mode & Step::ON_CLONE != 0 && !binding.only_reads || consumes && !spare.one_in(4);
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
        if let Some(rounds) = rounds.filter(|_| repeats) {
            taken = self.burst(records, slot, rounds)?;
        } else {
            let mut slots = [slot; PLAN_SLOTS];
            for index in 1..binding.objects.len() {
                let Some(operand) = self.operand(
                    binding,
                    &slots[..index.min(PLAN_SLOTS - 1)],
                    other + index - 1,
                    source,
                    spare,
                )?
                else {
                    return Ok(1);
                };
                slots[index % PLAN_SLOTS] = operand;
            }
            // A new object does not replace the one that the case is working on, unless it is to be large.
            if binding.creates()
                && binding.objects.is_empty()
                && (rounds.is_some() || !self.oracle.is_live(slot))
            {
                destination = slot;
            } else if destination == slot && !consumes {
                destination = (slot + 1) % PLAN_SLOTS;
            }
            let clashes = |(object, slot): (&crate::target::ObjectParam, usize)| {
                slot == destination && object.mode == Mode::Mutable
            };
            if binding.objects.len() > PLAN_SLOTS
                || binding.creates() && binding.objects.iter().zip(slots).any(clashes)
            {
                return Ok(1);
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
            self.long_list = rounds;
            self.write_call(binding, &slots, destination, &mut Entropy::new(step.entropy));
            if !self.oracle.call(binding)? {
                self.set_cue(cue, || 0)?;
            }
        }
        if step.mode & Step::LOOK != 0 || slot == TRIAL {
            self.look(slot, spare)?;
        }
        self.oracle.drop_object(TRIAL)?;
        self.oracle.drop_object(OPERAND)?;
        Ok(taken)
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

    /// Writes a whole call on the objects in `slots`.
    pub fn write_call(
        &mut self,
        binding: &'t Binding,
        slots: &[usize],
        destination: usize,
        entropy: &mut Entropy,
    ) {
        self.oracle.push(binding.index as u64);
        let mut objects = binding.creates().then_some(&destination).into_iter().chain(slots);
        let receiver = *slots.first().unwrap_or(&destination);
        for field in &binding.fields {
            match field {
                Shape::Object => {
                    self.oracle.push(*objects.next().expect("there is a slot for each object") as u64)
                }
                field => self.argument(field, receiver, entropy),
            }
        }
        self.long_list = None;
    }
}
