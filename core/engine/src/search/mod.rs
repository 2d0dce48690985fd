//! Bytes to calls, and back to new bytes.
//!
//! Any bytes are a *plan*: steps that hold selectors, such as "a key that is present" or "the last
//! index". Running a plan resolves them against the reference's state into literal calls. All of
//! this knows sorts and signatures, and nothing of any crate.

mod arguments;
mod burst;
mod catalog;
mod clock;
mod domain;
mod entropy;
mod fresh;
mod mutate;
mod observe;
mod pace;
mod phases;
mod plan;
mod run;
mod step;
mod swarm;
mod twin;
mod values;

use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use crate::oracle::{Journal, Oracle, Verdict};
use crate::target::Target;

use catalog::Catalog;
use fresh::{Class, SHARES};
pub use plan::MAX_PLAN_BYTES;
use plan::Plan;

/// How many counters [`Search::write_features`] gives each operation.
const SIZE_CLASSES: usize = 8;
/// What a fuzzing engine spends on one input's coverage, in plain calls.
const COVERAGE_COST: u64 = 200;

/// Places in [`SHARES`].
const SMALL: usize = 0;
const MUTATED: usize = 2;

/// Runs plans, and proposes new ones.
pub struct Search<'t> {
    oracle: Oracle<'t>,
    journal: &'t Journal,
    catalogs: Vec<Catalog<'t>>,
    scratch: run::Scratch<'t>,
    bursts: bool,
    /// The cost of the cases of each of [`SHARES`] so far, and which of them was proposed last.
    spent: [u64; SHARES.len()],
    proposed: usize,
    is_proposal: bool,
    fired_before: Vec<u64>,
}

impl<'t> Search<'t> {
    /// Without `bursts`, each step of a plan is one call on small arguments.
    pub fn new(target: &'t Target, journal: &'t Journal, bursts: bool) -> Self {
        Search {
            oracle: Oracle::new(target, journal),
            journal,
            catalogs: target.instances.iter().map(|instance| Catalog::new(target, instance, &[])).collect(),
            scratch: run::Scratch::new(target.spec.operations().len() * SIZE_CLASSES),
            bursts,
            spent: Default::default(),
            proposed: MUTATED,
            is_proposal: false,
            fired_before: vec![0; journal.fired().len()],
        }
    }

    /// Leaves these operations out, beside those that the target skips.
    pub fn avoiding(self, operations: &[String]) -> Self {
        let target = self.oracle.target;
        Search {
            catalogs: target
                .instances
                .iter()
                .map(|instance| Catalog::new(target, instance, operations))
                .collect(),
            ..self
        }
    }

    /// Runs the plan that `bytes` are. This is the one function that every fuzzing engine calls.
    pub fn run(&mut self, bytes: &[u8]) -> Verdict {
        let plan = Plan::decode(bytes);
        let instance = usize::from(plan.header.instance) % self.catalogs.len();
        let (catalog, scratch, bursts) = (&mut self.catalogs[instance], &mut self.scratch, self.bursts);
        // An input from outside, such as an artifact, is never given up.
        let is_own = std::mem::take(&mut self.is_proposal);
        scratch.clock.start(is_own && bursts && SHARES[self.proposed].0 != Class::Churn);
        let verdict =
            self.oracle.judge(instance, true, |oracle| run::run(oracle, catalog, scratch, &plan, bursts));
        self.spent[self.proposed] += self.scratch.clock.stop(self.oracle.cost() + fresh::CASE_COST);
        verdict
    }

    /// Writes the next plan to try, and returns its length: a mutation of `parent` or a fresh plan,
    /// whichever kind has had less than its share of the time.
    pub fn propose(&mut self, parent: &[u8], buffer: &mut [u8], seed: u64) -> usize {
        let allowed = |&index: &usize| {
            (index != MUTATED || !parent.is_empty()) && (self.bursts || !SHARES[index].0.has_bursts())
        };
        self.proposed =
            (0..SHARES.len()).filter(allowed).min_by_key(|&index| self.turn(index)).unwrap_or(SMALL);
        self.is_proposal = true;
        let mut rng = Rng::with_seed(seed);
        match SHARES[self.proposed].0 {
            Class::Mutated => mutate::mutate(&self.catalogs, parent, buffer, self.bursts, &mut rng),
            class => {
                let instance = rng.usize(..self.catalogs.len());
                fresh::write(&self.catalogs[instance], instance, class, buffer, &mut rng)
            }
        }
    }

    /// How far a class has got with its share. The one that is furthest behind goes next.
    fn turn(&self, index: usize) -> u64 {
        let (class, mut share) = SHARES[index];
        // Without bursts only long cases reach large objects, so they get that time.
        if class == Class::Churn && !self.bursts {
            share +=
                SHARES.iter().filter(|(other, _)| other.has_bursts()).map(|(_, share)| share).sum::<u64>();
        }
        (self.spent[index] + class.handicap()) / share
    }

    /// Writes a plan that is made of parts of two others, and returns its length, which is 0 if
    /// mutation has had its share of the time.
    pub fn cross(&mut self, first: &[u8], second: &[u8], buffer: &mut [u8], seed: u64) -> usize {
        if self.turn(MUTATED) > self.turn(SMALL) {
            return 0;
        }
        (self.proposed, self.is_proposal) = (MUTATED, true);
        mutate::cross(first, second, buffer, &mut Rng::with_seed(seed))
    }

    /// Whether the plan proposed last is a mutation.
    pub fn proposed_mutation(&self) -> bool {
        self.proposed == MUTATED
    }

    /// Whether the plan proposed last is fresh and has no bursts. Those take less time to run than
    /// their coverage takes to read.
    pub fn proposed_small(&self) -> bool {
        matches!(SHARES[self.proposed].0, Class::Small | Class::Churn)
    }

    /// Lets mutation start level with the fresh cases that ran before it could.
    pub fn start_mutating(&mut self) {
        self.spent[MUTATED] = self.turn(SMALL) * SHARES[MUTATED].1;
    }

    /// The cost of all cases so far, in plain calls.
    pub fn cost(&self) -> u64 {
        self.spent.iter().sum()
    }

    /// How many counters [`Self::write_features`] writes.
    pub fn features(&self) -> usize {
        self.fired_before.len() + self.scratch.size_classes.len()
    }

    /// Forgets the reference's coverage so far.
    pub fn clear_features(&mut self) {
        self.fired_before
            .iter_mut()
            .zip(self.journal.fired())
            .for_each(|(before, now)| *before = now.load(Relaxed));
        self.scratch.size_classes.fill(0);
    }

    /// The reference's coverage since it was cleared: which rules fired, and on which sizes each
    /// operation ran.
    pub fn write_features(&mut self, counters: &mut [u8]) {
        self.spent[self.proposed] += COVERAGE_COST;
        let (rules, sizes) = counters.split_at_mut(self.fired_before.len());
        for ((counter, before), now) in rules.iter_mut().zip(&self.fired_before).zip(self.journal.fired()) {
            *counter = u8::from(now.load(Relaxed) != *before);
        }
        sizes.copy_from_slice(&self.scratch.size_classes);
    }
}
