//! Bursts: a few calls, or list items, repeated with arguments that ascend, descend, stride or
//! scatter. The arguments are regular, so that the burst can be folded back into one loop.

use adtfuzz_spec::ir::IntKind;

use super::catalog::Entry;
use super::entropy::Entropy;
use super::pace::{Pace, Span, index_pace};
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
    /// How many values of the span that it visits there are for eight items of the object.
    sparseness: u64,
    by_size: bool,
}

/// A word that is `base + phase`, where the phase goes round below `modulus`, or 2^64 if that is 0.
struct Moving<'t> {
    at: usize,
    scalar: &'t Scalar,
    base: u64,
    phase: u64,
    pace: Pace,
}

impl Template<'_> {
    fn clear(&mut self) {
        self.words.clear();
        self.moving.clear();
        self.calls.clear();
        self.sparseness = 8;
    }

    /// The values for the next call, if it is to visit those of an earlier one: a call that undoes
    /// another or drains an object of `size` items nearly always does.
    fn revisit(&mut self, span: Span, size: u64, entropy: &mut Entropy) -> Option<Span> {
        let is_joined = !self.calls.is_empty();
        if entropy.below(16) >= if is_joined || self.by_size { 15 } else { 6 } {
            return None;
        } else if is_joined && !entropy.one_in(16) {
            return Some(span.shifted(entropy));
        }
        self.sparseness = (8 * span.count / size.max(1)).clamp(8, 32);
        Some(span.reordered(entropy))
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
        template.by_size = Step::decode(&records[0]).kind() == Step::BURST_BY_SIZE;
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
        // A burst that is sized by its object goes on until it has met that share of the span.
        let rounds = if template.by_size { rounds * template.sparseness / 8 } else { rounds };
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
                    let revisited = values.spans[pool]
                        .filter(|_| leads)
                        .and_then(|span| template.revisit(span, size, entropy));
                    let span = revisited.unwrap_or_else(|| {
                        let base = values.pools[pool].base.wrapping_add(entropy.below(2));
                        let lowest = if entropy.one_in(4) { word } else { base };
                        Span::new(lowest, rounds.min(scalar.extent()), leads, entropy)
                    });
                    let span = span.within(scalar);
                    // Later values should fall among these.
                    values.pools[pool].mask |= (span.count * span.unit).next_power_of_two() - 1;
                    values.spans[pool] = Some(span).filter(|_| leads).or(values.spans[pool]);
                    (span.pace, span.first.wrapping_sub(word))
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
