//! Bursts: a few calls, or list items, repeated with arguments that ascend, descend, stride or
//! scatter. The arguments are regular, so that the burst can be folded back into one loop.

use adtfuzz_spec::ir::IntKind;

use super::catalog::Entry;
use super::entropy::Entropy;
use super::plan::{Record, Step};
use super::run::Runner;
use super::values::{POOLS, pool_of};
use crate::oracle::Ended;
use crate::target::{Binding, Role, Scalar, Shape};

const MAX_JOINED: usize = 3;

/// The words of one round, and how some of them move from round to round.
#[derive(Default)]
pub struct Template<'t> {
    words: Vec<u64>,
    moving: Vec<Moving<'t>>,
    /// Each call's binding, and where its words end.
    calls: Vec<(&'t Binding, usize)>,
}

/// A word that is `base + phase`, where the phase goes round below `modulus`, or 2^64 if that is 0.
struct Moving<'t> {
    at: usize,
    scalar: &'t Scalar,
    base: u64,
    phase: u64,
    pace: Pace,
}

#[derive(Clone, Copy)]
struct Pace {
    stride: u64,
    modulus: u64,
}

impl Template<'_> {
    fn clear(&mut self) {
        self.words.clear();
        self.moving.clear();
        self.calls.clear();
    }

    #[inline(always)]
    fn advance(&mut self) {
        for Moving { at, scalar, base, phase, pace } in &mut self.moving {
            self.words[*at] = scalar.wrap(base.wrapping_add(*phase));
            *phase = phase.wrapping_add(pace.stride);
            *phase -= if *phase >= pace.modulus { pace.modulus } else { 0 };
        }
    }
}

impl<'t> Runner<'_, 't> {
    /// Runs the burst that starts `records`, and returns how many of them it took.
    pub fn burst(&mut self, records: &[Record], slot: usize, rounds: u64) -> Result<usize, Ended> {
        let mut template = std::mem::take(&mut self.scratch.template);
        template.clear();
        let mut taken = 0;
        for step in records.iter().take(MAX_JOINED).map(Step::decode) {
            let Entry { binding, skipped, .. } = self.catalog.entries[self.catalog.find(step.operation)];
            if skipped || !binding.repeats() || binding.objects.len() > 1 {
                break;
            }
            taken += 1;
            let entropy = &mut Entropy::new(step.entropy);
            self.write_call(binding, &[slot], 0, entropy);
            self.add_to_template(&mut template, &self.oracle.instance.call, 0, rounds, slot, entropy);
            template.calls.push((binding, template.words.len()));
            self.oracle.discard_call();
            if step.mode & Step::JOINED == 0 {
                break;
            }
        }
        let result = if taken == 0 { Ok(()) } else { self.repeat(&mut template, slot, rounds) };
        self.scratch.template = template;
        result.map(|()| taken.max(1))
    }

    fn repeat(&mut self, template: &mut Template<'t>, slot: usize, rounds: u64) -> Result<(), Ended> {
        // Calls that take time in proportion to the object get fewer rounds.
        let (limit, mut idle) = (self.oracle.cost() + 16 * rounds + 256, 0);
        self.oracle.makes_panics = false;
        for round in 1..=rounds {
            if round >= 8 && (round.is_power_of_two() || round % 512 == 0) {
                self.check_clock(
                    |binding| template.calls.iter().any(|call| call.0.index == binding.index),
                    round,
                )?;
            }
            template.advance();
            let (mut start, mut made) = (0, false);
            for &(binding, end) in &template.calls {
                self.oracle.extend(&template.words[start..end]);
                made |= self.oracle.call(binding)?;
                start = end;
            }
            idle = if made { 0 } else { idle + 1 };
            if idle > 8 || self.oracle.cost() > limit || self.is_spent(slot) {
                break;
            }
        }
        Ok(())
    }

    /// Adds about `len` items to a list argument, and returns how many.
    pub fn run_of_items(&mut self, item: &'t Shape, len: u64, slot: usize, entropy: &mut Entropy) -> u64 {
        let mut template = Template::default();
        let is_text = matches!(item, Shape::Scalar(Scalar { role: Role::Int(IntKind::Char), .. }));
        let (start, period) =
            (self.oracle.pending().len(), entropy.pick(if is_text { &[1, 2, 3, 4] } else { &[1, 1, 1, 2] }));
        for _ in 0..period {
            self.argument(item, slot, entropy);
            self.add_to_template(&mut template, item, start, len / period, slot, entropy);
            self.oracle.truncate(start);
        }
        let rounds = (len / period).min((self.oracle.room() / 2 / template.words.len().max(1)) as u64);
        for _ in 0..rounds {
            template.advance();
            self.oracle.extend(&template.words);
        }
        rounds * period
    }

    /// Copies the value at `start` of the pending call, and sets its scalars moving. Those of one
    /// sort move together, so that a range keeps its width.
    fn add_to_template(
        &mut self,
        template: &mut Template<'t>,
        shape: &'t Shape,
        start: usize,
        rounds: u64,
        slot: usize,
        entropy: &mut Entropy,
    ) {
        let (words, offset) = (self.oracle.pending(), template.words.len());
        let (values, size) = (&mut self.scratch.values, self.oracle.size(slot));
        let mut paces: [Option<(Pace, u64)>; POOLS + 1] = [None; POOLS + 1];
        shape.walk(words, start, &mut |scalar, at| {
            let (word, leads) = (words[at], paces.iter().all(Option::is_none));
            let pool = match scalar.role {
                Role::Int(IntKind::Char | IntKind::Count) => return,
                Role::Bool if entropy.one_in(2) => return,
                role => pool_of(role),
            };
            let (pace, shift) = *paces[pool.unwrap_or(POOLS)].get_or_insert_with(|| match pool {
                Some(pool) => {
                    let (pace, reach) = value_pace(rounds, leads, entropy);
                    let pool = &mut values.pools[pool];
                    let lowest =
                        if entropy.one_in(4) { word } else { pool.base.wrapping_add(entropy.below(2)) };
                    // Later values should fall among these.
                    pool.mask |= reach.next_power_of_two() - 1;
                    let descends = pace.modulus == 0 && (pace.stride as i64) < 0;
                    (pace, lowest.wrapping_add(if descends { reach } else { 0 }).wrapping_sub(word))
                }
                None if scalar.role == Role::Bool => (Pace { stride: 1, modulus: 2 }, 0),
                None => index_pace(word, size, entropy),
            });
            template.moving.push(Moving {
                at: offset + at - start,
                scalar,
                base: word.wrapping_add(shift),
                phase: 0,
                pace,
            });
        });
        template.words.extend(&words[start..]);
    }
}

/// A stride that visits most values below `modulus` in no obvious order.
fn scattered(modulus: u64, entropy: &mut Entropy) -> Pace {
    let modulus = modulus | 1;
    Pace { stride: (modulus / 8 + entropy.below(modulus * 3 / 4) + 1) % modulus, modulus }
}

/// How a key or an element moves, and how far it gets.
fn value_pace(rounds: u64, leads: bool, entropy: &mut Entropy) -> (Pace, u64) {
    let stride = match entropy.below(16) {
        0 => 0,
        1..=3 if !leads => 0,
        _ if !leads && entropy.one_in(2) => 1,
        1..=3 => 1,
        4..=6 => 2,
        7 if entropy.one_in(2) => 3,
        8 => entropy.size(2, 8) as i64,
        9 => -1,
        10 => -2,
        11 => {
            let modulus = entropy.size(1, 4) + 1;
            return (Pace { stride: 1, modulus }, modulus);
        }
        _ => {
            let pace = scattered(rounds + entropy.below(2 * rounds + 2), entropy);
            return (pace, pace.modulus);
        }
    };
    (Pace { stride: stride as u64, modulus: 0 }, rounds * stride.unsigned_abs())
}

/// How a position moves, and what to add to its first value.
fn index_pace(first: u64, size: u64, entropy: &mut Entropy) -> (Pace, u64) {
    let linear = |stride: i64| Pace { stride: stride as u64, modulus: 0 };
    match entropy.below(8) {
        0..=1 => (linear(0), 0),
        2 => (linear(1), 0),
        3 => (linear(entropy.pick(&[1, 1, 2, 3])), first.wrapping_neg()),
        4 => (linear(-1), size.saturating_sub(1).wrapping_sub(first)),
        5 => (linear(1), size.wrapping_sub(first)),
        _ => (scattered(size.saturating_sub(1), entropy), first.wrapping_neg()),
    }
}
