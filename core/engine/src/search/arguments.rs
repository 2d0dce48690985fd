//! Writes a call's arguments, by their shapes.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::IntKind;

use super::entropy::Entropy;
use super::run::Runner;
use crate::target::{Form, ListForm, Role, Scalar, Shape, Variant};

const INCLUDED: usize = 0;
const EXCLUDED: usize = 1;
const UNBOUNDED: usize = 2;

impl<'t> Runner<'_, 't> {
    /// Adds a value of `shape` to the pending call on the object in `slot`.
    #[inline(always)]
    pub fn argument(&mut self, shape: &'t Shape, slot: usize, entropy: &mut Entropy) {
        match shape {
            Shape::Scalar(scalar) => {
                let word = self.scalar(scalar, slot, entropy);
                self.oracle.push(word);
            }
            _ => self.compound(shape, slot, entropy),
        }
    }

    #[inline(never)]
    fn compound(&mut self, shape: &'t Shape, slot: usize, entropy: &mut Entropy) {
        match shape {
            _ if self.recall(shape, slot, entropy) => {}
            Shape::Tuple(fields) => fields.iter().for_each(|field| self.argument(field, slot, entropy)),
            Shape::List(ListForm::Script, moves) => self.script(moves, slot, entropy),
            Shape::List(_, item) => self.list(item, slot, entropy),
            Shape::Choice(Form::Range, _) => self.range(shape, None, slot, entropy),
            Shape::Choice(_, variants) => {
                let tag = possible(variants, entropy.below(variants.len() as u64) as usize);
                self.oracle.push(tag as u64);
                variants[tag].fields.iter().for_each(|field| self.argument(field, slot, entropy));
            }
            Shape::Object | Shape::Scalar(_) | Shape::Reference(..) => {
                unreachable!("these are not compound arguments")
            }
        }
    }

    fn list(&mut self, item: &'t Shape, slot: usize, entropy: &mut Entropy) {
        let at = self.oracle.pending().len();
        self.oracle.push(0);
        let mut len = 0;
        let mut few = |this: &mut Self, most: u64, entropy: &mut Entropy| {
            let count = entropy.below(most + 1);
            (0..count).for_each(|_| this.argument(item, slot, entropy));
            len += count;
        };
        match self.long_list.take() {
            None => match self.filling(slot, entropy) {
                Some(exact) => {
                    (0..exact).for_each(|_| self.argument(item, slot, entropy));
                    len += exact;
                }
                None => few(self, entropy.pick(&[2, 3, 4, 4, 8, 8, 16]), entropy),
            },
            Some(long) => {
                few(self, entropy.pick(&[0, 0, 2]), entropy);
                let run = self.run_of_items(item, long, slot, entropy);
                few(self, entropy.pick(&[0, 0, 2]), entropy);
                len += run;
            }
        }
        self.oracle.set(at, len);
    }

    /// At times, about as many items as fill an object to a size that the adapter's options name.
    fn filling(&self, slot: usize, entropy: &mut Entropy) -> Option<u64> {
        let size =
            entropy.try_pick(&self.catalog.named_sizes).filter(|&size| entropy.one_in(4 + size / 16))?;
        let held = if entropy.one_in(2) { self.oracle.size(slot) } else { 0 };
        (size + entropy.pick(&[0, 1, 1, 1, 2])).checked_sub(held + 1)
    }

    /// A range of any bound kinds that the binding has. One end is `end`, if that is given.
    pub fn range(&mut self, shape: &'t Shape, end: Option<u64>, slot: usize, entropy: &mut Entropy) {
        let (bounds, value) = range_parts(shape);
        let mut tags = [0, 1].map(|side| {
            let usual = [INCLUDED, EXCLUDED][side];
            possible(
                bounds[side],
                entropy.pick(&[usual, usual, usual, usual, INCLUDED, EXCLUDED, INCLUDED, UNBOUNDED]),
            )
        });
        self.oracle.push(0);
        let Shape::Scalar(scalar) = value else {
            for tag in tags {
                self.oracle.push(tag as u64);
                if tag != UNBOUNDED {
                    self.argument(value, slot, entropy);
                }
            }
            return;
        };
        let first = end.unwrap_or_else(|| self.scalar(scalar, slot, entropy));
        let second = match (entropy.below(4), self.long_list.take()) {
            _ if scalar.role == Role::Int(IntKind::Char) => self.scalar(scalar, slot, entropy),
            (_, Some(long)) => self.beside(scalar, first, long, slot),
            (0, _) => self.beside(scalar, first, entropy.below(4), slot),
            (1, _) => self.beside(scalar, first, entropy.size(1, self.scratch.values.size_bits), slot),
            _ => self.scalar(scalar, slot, entropy),
        };
        let reversed = entropy.one_in(32);
        let ends = if (first ^ scalar.flip() <= second ^ scalar.flip()) != reversed {
            [first, second]
        } else {
            [second, first]
        };
        if scalar.role == Role::Int(IntKind::Index)
            && tags[1] == INCLUDED
            && ends[1] == self.oracle.size(slot)
            && !reversed
        {
            tags[1] = possible(bounds[1], EXCLUDED);
        }
        for (tag, end) in tags.into_iter().zip(ends) {
            self.oracle.push(tag as u64);
            if tag != UNBOUNDED {
                self.oracle.push(end);
            }
        }
    }

    /// The value `distance` above `first`, or the last one that makes sense.
    fn beside(&self, scalar: &Scalar, first: u64, distance: u64, slot: usize) -> u64 {
        let last = if scalar.role == Role::Int(IntKind::Index) {
            self.oracle.size(slot).max(first).min(scalar.max)
        } else {
            scalar.max
        };
        first.wrapping_add(distance.min(last.wrapping_sub(first)))
    }

    fn script(&mut self, moves: &'t Shape, slot: usize, entropy: &mut Entropy) {
        let Shape::Choice(_, variants) = moves else { unreachable!("a script is a list of moves") };
        let at = self.oracle.pending().len();
        self.oracle.push(0);
        let (mut len, mut left) = (0, self.oracle.size(slot));
        // Each script keeps to some of the moves, as each case does to some of the operations.
        let chosen = entropy.wide() | entropy.wide();
        for _ in 0..entropy.pick(&[0, 1, 2, 3, 4, 6, 8, 16]) {
            let next = entropy.pick(&Move::ALL[..Move::Take as usize]);
            if chosen >> next as u32 & 1 == 1 && self.may_move(variants, next) {
                self.oracle.push(next as u64);
                if next.takes_count() {
                    let skipped = if entropy.one_in(2) {
                        entropy.below(4)
                    } else {
                        self.index(entropy.next(), left, slot, entropy)
                    };
                    self.oracle.push(skipped);
                    left = left.saturating_sub(skipped);
                } else if let Some(target) = variants[next as usize].fields.first() {
                    self.argument(target, slot, entropy);
                }
                left = left.saturating_sub(u64::from(next <= Move::NthBack));
                len += 1;
            }
        }
        let last = entropy.pick(&[
            Move::Take,
            Move::Take,
            Move::Take,
            Move::TakeBack,
            Move::TakeBack,
            Move::Fold,
            Move::Count,
            Move::Last,
        ]);
        // The rest of a large object takes long to list, and is listed when the case ends.
        if left < 64 || entropy.one_in(left / 32) {
            len += self.last_move(variants, last, slot);
        }
        self.oracle.set(at, len);
    }

    fn may_move(&self, variants: &[Variant], wanted: Move) -> bool {
        variants[wanted as usize].possible && self.catalog.moves.contains(&wanted)
    }

    /// Adds `wanted`, or else a move that lists the rest. Returns how many moves it added.
    pub fn last_move(&mut self, variants: &[Variant], wanted: Move, slot: usize) -> u64 {
        let most = 2 * self.budget;
        let wanted = if self.oracle.size(slot) > most && !wanted.takes_count() { Move::Take } else { wanted };
        let Some(last) =
            [wanted, Move::Take, Move::Fold].into_iter().find(|&last| self.may_move(variants, last))
        else {
            return 0;
        };
        self.oracle.push(last as u64);
        if last.takes_count() {
            // Enough for two objects together, and an end for an iterator that has none.
            let sizes = (0..super::run::PLAN_SLOTS).map(|slot| self.oracle.size(slot));
            self.oracle.push(
                most.min(self.oracle.size(slot).saturating_add(sizes.max().unwrap_or(0)).saturating_add(2)),
            );
        }
        1
    }
}

/// The kinds of bound at each end of a range, and the shape of their values.
pub fn range_parts(shape: &Shape) -> ([&[Variant]; 2], &Shape) {
    let Shape::Choice(Form::Range, range) = shape else { unreachable!("it is a range") };
    let [Shape::Choice(_, start), Shape::Choice(_, end)] = &range[0].fields[..] else {
        unreachable!("a range has two bounds")
    };
    ([start, end], &start[INCLUDED].fields[0])
}

/// `wanted` if the binding's type has that variant, or else the first that it has.
fn possible(variants: &[Variant], wanted: usize) -> usize {
    if variants[wanted].possible {
        wanted
    } else {
        variants.iter().position(|variant| variant.possible).expect("some variant is possible")
    }
}
