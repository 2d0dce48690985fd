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
mod plan;
mod run;
mod values;

use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use crate::oracle::{Journal, Oracle, Verdict};
use crate::target::Target;

use catalog::Catalog;
use fresh::Class;
pub use plan::MAX_PLAN_BYTES;
use plan::Plan;

/// How many counters [`Search::write_features`] gives each operation.
const SIZE_CLASSES: usize = 8;
/// What a fuzzing engine spends on one input's coverage, in plain calls.
const COVERAGE_COST: u64 = 200;

/// Runs plans, and proposes new ones.
pub struct Search<'t> {
    oracle: Oracle<'t>,
    journal: &'t Journal,
    catalogs: Vec<Catalog<'t>>,
    scratch: run::Scratch<'t>,
    bursts: bool,
    /// The cost of the cases of each class so far, and the class of the plan proposed last.
    spent: [u64; Class::ALL.len()],
    proposed: Class,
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
            proposed: Class::Mutated,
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
        scratch.clock.start(is_own && bursts && self.proposed != Class::Churn);
        let verdict =
            self.oracle.judge(instance, true, |oracle| run::run(oracle, catalog, scratch, &plan, bursts));
        self.spent[self.proposed as usize] += self.scratch.clock.stop(self.oracle.cost() + fresh::CASE_COST);
        verdict
    }

    /// Writes the next plan to try, and returns its length: a mutation of `parent` or a fresh plan,
    /// whichever kind has had less than its share of the time.
    pub fn propose(&mut self, parent: &[u8], buffer: &mut [u8], seed: u64) -> usize {
        let classes = Class::ALL.into_iter().filter(|&class| {
            (class != Class::Mutated || !parent.is_empty()) && (self.bursts || !class.has_bursts())
        });
        self.proposed = classes
            .min_by_key(|&class| self.spent[class as usize] / class.share())
            .expect("small cases are always allowed");
        self.is_proposal = true;
        let mut rng = Rng::with_seed(seed);
        match self.proposed {
            Class::Mutated => mutate::mutate(&self.catalogs, parent, buffer, self.bursts, &mut rng),
            class => {
                let instance = rng.usize(..self.catalogs.len());
                fresh::write(&self.catalogs[instance], instance, class, buffer, &mut rng)
            }
        }
    }

    /// Writes a plan that is made of parts of two others, and returns its length, which is 0 if
    /// mutation has had its share of the time.
    pub fn cross(&mut self, first: &[u8], second: &[u8], buffer: &mut [u8], seed: u64) -> usize {
        let spent = |class: Class| self.spent[class as usize] / class.share();
        if spent(Class::Mutated) > spent(Class::Small) {
            return 0;
        }
        (self.proposed, self.is_proposal) = (Class::Mutated, true);
        mutate::cross(first, second, buffer, &mut Rng::with_seed(seed))
    }

    /// Whether the plan proposed last is a mutation.
    pub fn proposed_mutation(&self) -> bool {
        self.proposed == Class::Mutated
    }

    /// Whether the plan proposed last is fresh and has no bursts. Those take less time to run than
    /// their coverage takes to read.
    pub fn proposed_small(&self) -> bool {
        self.proposed.is_small()
    }

    /// Lets mutation start level with the fresh cases that ran before it could.
    pub fn start_mutating(&mut self) {
        self.spent[Class::Mutated as usize] =
            self.spent[Class::Small as usize] / Class::Small.share() * Class::Mutated.share();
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
        self.spent[self.proposed as usize] += COVERAGE_COST;
        let (rules, sizes) = counters.split_at_mut(self.fired_before.len());
        for ((counter, before), now) in rules.iter_mut().zip(&self.fired_before).zip(self.journal.fired()) {
            *counter = u8::from(now.load(Relaxed) != *before);
        }
        sizes.copy_from_slice(&self.scratch.size_classes);
    }
}
