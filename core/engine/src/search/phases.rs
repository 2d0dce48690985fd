//! Turns steps of a fresh plan into bursts, so that an object grows, is changed all over, and drains.

use fastrand::Rng;

use super::catalog::Catalog;
use super::entropy::Entropy;
use super::plan::Step;
use super::swarm::Swarm;

/// A short burst has up to this many bits of calls.
const SHORT_BITS: u32 = 9;

/// Makes `step` a burst of `least_bits` to `most_bits` bits of calls.
pub fn make_burst(step: &mut Step, least_bits: u32, most_bits: u32, rng: &mut Rng) {
    let entropy = &mut Entropy::new(rng.u64(..));
    step.set_kind(Step::BURST);
    step.mode |= if entropy.one_in(8) { Step::JOINED } else { 0 };
    step.count = Step::count_for(entropy.size(least_bits, most_bits));
}

/// How one plan's steps become bursts.
pub struct Phases<'a, 't> {
    pub catalog: &'a Catalog<'t>,
    pub swarm: &'a Swarm,
    /// The longest bursts have about this many bits of calls.
    pub bits: u32,
    /// One step in this many is a burst.
    pub odds: u64,
    /// How many in eight of the later bursts are short, so that one large object sees many changes.
    pub shortness: u8,
    /// What the next steps are for, with the next one last. After those, they are random.
    pub coming: Vec<Phase>,
}

/// What a step is for.
#[derive(Clone, Copy)]
pub enum Phase {
    Grow,
    /// Takes each item out and puts it back, which tries every part of an object in one shape.
    Stir,
    /// Undoes the step before, within its loop.
    Undo {
        grows: bool,
    },
}

impl Phases<'_, '_> {
    pub fn lengthen(&mut self, step: &mut Step, rng: &mut Rng) {
        let Some(phase) = self.coming.pop() else {
            if rng.u64(..self.odds) == 0 {
                self.any(step, rng);
                self.limit(step, rng);
            }
            return;
        };
        match phase {
            Phase::Undo { grows } => {
                self.aim(step, grows, rng);
                step.operation =
                    rng.choice(&self.swarm.restoring).filter(|_| grows).map_or(step.operation, |hash| *hash);
                return;
            }
            Phase::Grow => {
                make_burst(step, self.bits - 1, self.bits, rng);
                self.aim(step, true, rng);
                if let Some(maker) = rng.choice(&self.swarm.making).filter(|_| rng.u8(..4) == 0) {
                    step.operation = *maker;
                }
                step.mode &= if self.coming.is_empty() { !0 } else { !Step::JOINED };
            }
            Phase::Stir => {
                self.aim(step, false, rng);
                step.set_kind(Step::BURST_BY_SIZE);
                step.count = 0;
                self.join(step, true);
            }
        }
        self.limit(step, rng);
    }

    /// Mostly keeps a burst to what has not proved too slow.
    fn limit(&self, step: &mut Step, rng: &mut Rng) {
        let most = self.most_rounds(step.operation);
        let size = if step.kind() == Step::BURST_BY_SIZE { 1 << self.bits } else { 0 };
        if step.rounds(size) > most && rng.u8(..32) != 0 {
            step.set_kind(Step::BURST);
            step.count = Step::count_for(rng.u64(1..=most));
        }
    }

    fn any(&mut self, step: &mut Step, rng: &mut Rng) {
        let short = rng.u8(..8) < self.shortness;
        let bits = if short { SHORT_BITS } else { self.bits };
        make_burst(step, if rng.u8(..3) == 0 { 2 } else { bits - 2 }, bits, rng);
        // Nodes split as an object grows, and merge and rebalance only as it drains.
        let grows = match rng.u8(..8) {
            0..3 => true,
            3..6 => false,
            _ => return,
        };
        self.aim(step, grows, rng);
        if !grows && !short && rng.u8(..3) != 0 {
            step.set_kind(Step::BURST_BY_SIZE);
        }
        if rng.u8(..4) == 0 {
            self.join(step, !grows);
        }
    }

    fn join(&mut self, step: &mut Step, grows: bool) {
        step.mode |= Step::JOINED;
        self.coming.push(Phase::Undo { grows });
    }

    fn most_rounds(&self, operation: u32) -> u64 {
        self.catalog.entries[self.catalog.find(operation)].limit.most_rounds
    }

    /// Gives `step` an operation that grows or shrinks objects, and seldom one that has proved slow.
    fn aim(&self, step: &mut Step, grows: bool, rng: &mut Rng) {
        let choices = if grows { &self.swarm.growing } else { &self.swarm.shrinking };
        for _ in 0..3 {
            step.operation = rng.choice(choices).map_or(step.operation, |hash| *hash);
            if self.most_rounds(step.operation) >> self.bits > 0 {
                break;
            }
        }
    }
}
