//! Passes that lower counts and arguments.

use std::collections::HashMap;

use adtfuzz_spec::ir::IntKind;
use itertools::Itertools;

use super::Shrinker;
use super::rank::FEW_STEPS;
use super::walk::{self, Node};
use crate::case::{Case, Number, Run};
use crate::target::{Role, Scalar};

/// Pairs are tried among this many of the largest numbers.
const PAIRED: usize = 8;
/// One of a pair is also lowered up to this many times as fast as the other.
const MAX_RATIO: i128 = 4;

/// Something that can be lowered: a loop's count by its list and position, or a number by its position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Knob {
    Count(usize, usize),
    Number(usize),
}

fn toward_zero(value: i128, by: i128) -> i128 {
    value - value.signum() * by.min(value.abs())
}

fn is_char(scalar: &Scalar) -> bool {
    scalar.role == Role::Int(IntKind::Char)
}

impl Shrinker<'_, '_> {
    /// Takes as much as it can from `amount`: `lowered(by)` is the best case with `by` less.
    /// Failures start at sizes such as 2^k + 1 and need not last, so those come before bisection.
    fn take_from(&mut self, mut amount: i128, nearby: bool, lowered: impl Fn(&Self, i128) -> Case) {
        if self.is_spent() {
            return;
        }
        let edges = (3..20).flat_map(|bits| [0, 1, 2].map(|more| (1 << bits) + more));
        let mut ends = (0..4).chain(edges.filter(|_| nearby)).take_while(move |&end| end < amount);
        if let Some(end) = ends.find(|end| self.attempt_with(nearby, lowered(self, amount - end))) {
            amount = end;
        }
        for bits in (0..=amount.max(1).ilog2()).rev() {
            while 1 << bits <= amount && self.attempt_with(nearby, lowered(self, 1 << bits)) {
                amount -= 1 << bits;
            }
        }
    }

    fn with_numbers(&self, change: impl FnMut(usize, &mut Number, &Scalar)) -> Case {
        walk::with_numbers(self.instance, &self.best, change)
    }

    /// The best case with each of `knobs` lowered by `by`.
    fn turned(&self, knobs: &[Knob], by: i128) -> Case {
        self.turned_by(&knobs.iter().map(|&knob| (knob, by)).collect_vec())
    }

    fn turned_by(&self, turns: &[(Knob, i128)]) -> Case {
        let turns: HashMap<Knob, i128> = turns.iter().copied().collect();
        let by = |knob: Knob| turns.get(&knob).copied().unwrap_or(0);
        let mut case =
            self.with_numbers(|at, number, _| number.base = toward_zero(number.base, by(Knob::Number(at))));
        let mut lists = 0..;
        walk::walk(self.instance, &mut case, &mut |node| {
            if let Node::List(runs, _) = node {
                let list = lists.next().unwrap_or_default();
                for (at, run) in runs.iter_mut().enumerate() {
                    run.count = toward_zero(run.count.into(), by(Knob::Count(list, at))) as u64;
                }
            }
        });
        case
    }

    fn counts(&self) -> Vec<(Knob, i128)> {
        let lists = (0..).map_while(|list| Some((list, self.list(list)?)));
        let loops = lists.flat_map(|(list, runs)| {
            runs.into_iter().enumerate().map(move |(at, run)| (Knob::Count(list, at), i128::from(run.count)))
        });
        loops.filter(|(_, count)| *count > 1).collect()
    }

    /// Shortens each loop from its end, and from its start.
    pub(super) fn lower_counts(&mut self) {
        for (knob, _) in self.counts().into_iter().rev() {
            if self.is_spent() {
                return;
            }
            let count = |this: &Self| {
                this.counts().into_iter().find(|known| known.0 == knob).map_or(0, |known| known.1)
            };
            self.take_from(count(self), true, |this, by| this.turned(&[knob], by));
            let Knob::Count(list, at) = knob else { continue };
            self.take_from(count(self), false, |this, by| {
                this.with_list(list, |runs| {
                    if let Some(Run { count, body }) = runs.get_mut(at) {
                        *count = count.saturating_sub(by as u64);
                        body.iter_mut().for_each(|item| {
                            item.change_numbers(&mut |number| *number = number.advanced(by as u64))
                        });
                    }
                })
            });
        }
    }

    /// Lowers equal numbers together, then each alone, and makes each loop's numbers move more plainly.
    pub(super) fn lower_numbers(&mut self, nearby: bool) {
        let numbers = |this: &Self| walk::numbers(this.instance, &this.best);
        let bases = numbers(self).into_iter().map(|(number, scalar)| (number.base, scalar.role));
        for (base, role) in bases.duplicates().collect_vec() {
            if self.is_spent() {
                return;
            }
            let equal = numbers(self)
                .into_iter()
                .positions(|(number, scalar)| (number.base, scalar.role) == (base, role))
                .map(Knob::Number)
                .collect_vec();
            self.lower_value(&equal, base, role);
        }
        for at in 0.. {
            let Some(&(number, scalar)) = numbers(self).get(at).filter(|_| !self.is_spent()) else { break };
            let replaced = |this: &Self, plainer: Number| {
                this.with_numbers(|other, number, _| *number = if other == at { plainer } else { *number })
            };
            let starts = [0, number.at(0)]
                .into_iter()
                .cartesian_product([0, 1, -1, 2])
                .filter(|&start| !is_char(scalar) || start == (number.at(0), 0))
                .map(|(base, stride)| Number::linear(base, stride));
            let mut plainer = starts.chain([Number { phase: 0, ..number }]).filter(|_| number.stride != 0);
            _ = plainer.any(|plainer| plainer != number && self.attempt_nearby(replaced(self, plainer)));
            if nearby && number.base != 0 && !is_char(scalar) {
                self.attempt_nearby(self.turned(&[Knob::Number(at)], i128::MAX));
            }
            let base = numbers(self).get(at).map_or(0, |(number, _)| number.base);
            self.lower_value(&[Knob::Number(at)], base, scalar.role);
        }
    }

    /// Characters are lowered only to letters that read well.
    fn lower_value(&mut self, knobs: &[Knob], value: i128, role: Role) {
        if role == Role::Int(IntKind::Char) {
            let mut letters =
                ['a', 'b', 'é', '€', '𝄞'].map(|letter| value - i128::from(u32::from(letter))).into_iter();
            _ = letters.any(|by| by > 0 && self.attempt(self.turned(knobs, by)));
            return;
        }
        if value < 0 {
            self.attempt(self.with_numbers(|at, number, _| {
                number.base *= if knobs.contains(&Knob::Number(at)) { -1 } else { 1 }
            }));
        }
        self.take_from(value.abs(), false, |this, by| this.turned(knobs, by));
    }

    /// Moves all values of one sort towards 0 at once, keeping their order.
    pub(super) fn compress_values(&mut self) {
        let roles = walk::numbers(self.instance, &self.best)
            .into_iter()
            .filter(|(_, scalar)| !is_char(scalar))
            .map(|(_, scalar)| scalar.role);
        for role in roles.unique().collect_vec() {
            let bases = |this: &Self| {
                let numbers = walk::numbers(this.instance, &this.best)
                    .into_iter()
                    .filter(|(_, scalar)| scalar.role == role);
                numbers.map(|(number, _)| number.base).sorted().dedup().collect_vec()
            };
            let mapped = |this: &Self, map: &dyn Fn(i128) -> i128| {
                this.with_numbers(|_, number, scalar| {
                    number.base = if scalar.role == role { map(number.base) } else { number.base }
                })
            };
            self.attempt(mapped(self, &|_| 0));
            // Where values only need to differ, the least comes first.
            let numbers = walk::numbers(self.instance, &self.best)
                .into_iter()
                .filter(|(_, scalar)| scalar.role == role);
            let renamed: HashMap<_, _> =
                numbers.map(|(number, _)| number.base).unique().zip(bases(self)).collect();
            self.attempt(mapped(self, &|base| renamed[&base]));
            for widest in [1, 2, i128::MAX] {
                let old = bases(self);
                let gaps = old.iter().tuple_windows().map(|(a, b)| widest.min(b - a));
                let new = std::iter::once(0)
                    .chain(gaps.scan(0, |sum, gap| Some(*sum + gap).inspect(|next| *sum = *next)))
                    .collect_vec();
                self.attempt(mapped(self, &|base| old.binary_search(&base).map_or(base, |at| new[at])));
            }
            // Closing one gap keeps the distances above it.
            for at in 0..bases(self).len().min(2 * FEW_STEPS) {
                let old = bases(self);
                let (Some(&from), below) =
                    (old.get(at), at.checked_sub(1).and_then(|at| old.get(at)).map_or(0, |below| below + 1))
                else {
                    break;
                };
                let moved = walk::numbers(self.instance, &self.best)
                    .into_iter()
                    .positions(|(number, scalar)| scalar.role == role && number.base >= from);
                let knobs = moved.map(Knob::Number).collect_vec();
                self.take_from(from - below.max(0), false, |this, by| this.turned(&knobs, by));
            }
        }
    }

    /// In a case of many steps, deletes one or two and lengthens a loop instead, as when an object
    /// has grown by appending its clone.
    pub(super) fn trade_steps_for_rounds(&mut self) {
        let steps = self.best.steps.len();
        if !(FEW_STEPS + 1..=4 * FEW_STEPS).contains(&self.best.written().count()) {
            return;
        }
        for ((knob, count), len) in self.counts().into_iter().cartesian_product([2, 1]) {
            for (start, more) in (0..steps.saturating_sub(len)).cartesian_product([count, 1, 2]) {
                let mut case = self.turned(&[knob], -more);
                case.steps.drain(start..start + len);
                if self.attempt_nearby(case) {
                    return;
                }
            }
        }
    }

    /// Lowers a count and another count or an argument by the same amount, as when an index must
    /// stay near the end.
    pub(super) fn lower_pairs(&mut self) {
        let knobs = |this: &Self| {
            let numbers = walk::numbers(this.instance, &this.best)
                .into_iter()
                .enumerate()
                .filter(|(_, (_, scalar))| !is_char(scalar));
            let knobs = this
                .counts()
                .into_iter()
                .chain(numbers.map(|(at, (number, _))| (Knob::Number(at), number.base.abs())));
            knobs
                .filter(|(_, amount)| *amount > 0)
                .sorted_by_key(|(_, amount)| -amount)
                .take(PAIRED)
                .collect_vec()
        };
        let all = (2..=PAIRED).rev().map(|len| (0..len).collect_vec());
        for group in all.chain((0..PAIRED).combinations(2)) {
            let known = knobs(self);
            let Some(chosen) = group.iter().map(|&at| known.get(at).copied()).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let (chosen, amounts): (Vec<_>, Vec<_>) = chosen.into_iter().unzip();
            let most = amounts.into_iter().min().unwrap_or(0);
            self.take_from(most, false, |this, by| this.turned(&chosen, by));
            // A round of a loop may add several items, or an item several bytes.
            if let [first, second] = chosen[..] {
                // Lowering where a range starts moves each position in it up.
                if let (Knob::Number(a), Knob::Number(b), true) = (first, second, most > 64) {
                    self.attempt(
                        self.turned_by(&[(Knob::Number(a.min(b)), most), (Knob::Number(a.max(b)), -most)]),
                    );
                }
                for ratio in (2..=MAX_RATIO).filter(|_| most > 64) {
                    self.take_from(most / 2, false, |this, by| {
                        this.turned_by(&[(first, ratio * by), (second, by)])
                    });
                }
            }
        }
    }
}
