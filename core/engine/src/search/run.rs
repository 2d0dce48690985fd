//! Runs a plan's steps in turn, with probes after each change.

use super::SIZE_CLASSES;
use super::burst::Template;
use super::catalog::Catalog;
use super::clock::Clock;
use super::entropy::Entropy;
use super::plan::{Header, Plan, Record, Step};
use super::values::Values;
use crate::oracle::{Ended, Oracle};
use crate::target::{Binding, Shape};

/// The slots that a plan can name. The others hold operands, clones and twins for a moment.
pub const PLAN_SLOTS: usize = 4;
pub const OPERAND: usize = PLAN_SLOTS;
pub const TRIAL: usize = PLAN_SLOTS + 1;
pub const TWIN: usize = PLAN_SLOTS + 2;
const KEPT: usize = PLAN_SLOTS + 3;

/// A case stops even inside a burst once it has cost this many plain calls, or has an object this large.
const MAX_COST: u64 = 500_000;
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
    /// The plan's [`Plan::budget`], which also limits each observation at the end.
    pub budget: u64,
    /// The length for the pending call's first list or range, if it is to be long.
    pub long_list: Option<u64>,
    probes: [Option<&'t Binding>; MAX_PROBES],
    pub bursts: bool,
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
    let mut runner =
        Runner { oracle, catalog, scratch, header, budget: plan.budget(), long_list: None, probes, bursts };
    let mut records = plan.steps;
    let (episode, mut taken) = (3 + entropy.below(5), 0);
    while let Some(record) = records.first() {
        let step = Step::decode(record);
        records = &records[runner.step(step, records)?..];
        if header.has(Header::REWINDS) && taken % episode == 0 {
            runner.rewind(entropy)?;
        }
        taken += 1;
        if runner.oracle.cost() > runner.budget || runner.is_spent(usize::from(step.objects & 3)) {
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
