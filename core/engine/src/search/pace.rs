//! How a burst's numbers move from round to round.

use super::entropy::Entropy;
use crate::target::Scalar;

/// A number grows by `stride` each round, and goes round below `modulus`, or 2^64 if that is 0.
#[derive(Clone, Copy)]
pub struct Pace {
    pub stride: u64,
    pub modulus: u64,
}

/// The values that a burst drew from one pool, for a later burst to visit again.
#[derive(Clone, Copy)]
pub struct Span {
    /// They are among `count` values that start at `lowest` and lie `unit` apart.
    lowest: u64,
    pub unit: u64,
    pub count: u64,
    /// The order in which they came, and the first.
    pub pace: Pace,
    pub first: u64,
}

/// A stride that visits most values below `modulus` in no obvious order.
fn scattered(modulus: u64, entropy: &mut Entropy) -> Pace {
    let modulus = modulus | 1;
    let mut stride = modulus / 8 + entropy.below(modulus * 3 / 4) + 1;
    while [3, 5, 7, 11, 13].iter().any(|&prime| modulus.is_multiple_of(prime) && stride.is_multiple_of(prime))
    {
        stride += 1;
    }
    Pace { stride: stride % modulus, modulus }
}

impl Span {
    /// Fresh values for a burst of `rounds`. Only the argument that `leads` need vary much.
    pub fn new(lowest: u64, rounds: u64, leads: bool, entropy: &mut Entropy) -> Span {
        let rounds = rounds.max(1);
        let linear = |unit: u64, descends: bool| Span::linear(lowest, unit, rounds, descends);
        let round = |pace: Pace| Span { lowest, unit: 1, count: pace.modulus, pace, first: lowest };
        match entropy.below(16) {
            0 => linear(0, false),
            1..=3 if !leads => linear(0, false),
            _ if !leads && entropy.one_in(2) => linear(1, false),
            1..=3 => linear(1, false),
            4..=5 => linear(2, false),
            7 if entropy.one_in(2) => linear(3, false),
            8 => linear(entropy.size(2, 8), false),
            9 => linear(1, true),
            10 => linear(2, true),
            11 => round(Pace { stride: 1, modulus: entropy.size(1, 4) + 1 }),
            _ => round(scattered(rounds + entropy.below(2 * rounds + 2), entropy)),
        }
    }

    fn linear(lowest: u64, unit: u64, count: u64, descends: bool) -> Span {
        let (stride, first) = if descends {
            (unit.wrapping_neg(), lowest.wrapping_add(unit * (count - 1)))
        } else {
            (unit, lowest)
        };
        Span { lowest, unit, count, pace: Pace { stride, modulus: 0 }, first }
    }

    /// Values that went round the end of their type as well as round a modulus would fit no one loop.
    pub fn within(mut self, scalar: &Scalar) -> Span {
        if self.pace.modulus != 0 {
            let modulus = self.pace.modulus.min(scalar.extent().max(1));
            let offset =
                scalar.wrap(self.first).wrapping_sub(scalar.min as u64).min(scalar.extent() - (modulus - 1));
            (self.pace, self.first) = (
                Pace { stride: self.pace.stride % modulus, modulus },
                offset.wrapping_add(scalar.min as u64),
            );
        }
        self
    }

    /// The same values: in the same order, ascending, descending or scattered.
    pub fn reordered(self, entropy: &mut Entropy) -> Span {
        match entropy.below(8) {
            0 => self,
            kind @ 1..=4 => Span::linear(self.lowest, self.unit, self.count, kind > 2),
            _ => {
                let Pace { stride, modulus } = scattered(self.count, entropy);
                Span {
                    pace: Pace { stride: stride * self.unit, modulus: modulus * self.unit },
                    first: self.lowest,
                    ..self
                }
            }
        }
    }

    /// In the same order, and mostly the same values; else those of a window that slides, or the next as many.
    pub fn shifted(self, entropy: &mut Entropy) -> Span {
        let rounds = if entropy.one_in(4) {
            if entropy.one_in(2) { self.count } else { entropy.size(1, 7) }
        } else {
            0
        };
        let distance = if self.pace.modulus == 0 { self.pace.stride } else { self.unit }.wrapping_mul(rounds);
        Span { first: self.first.wrapping_add(entropy.pick(&[distance, distance.wrapping_neg()])), ..self }
    }
}

/// How a position moves, and what to add to its first value.
pub fn index_pace(first: u64, size: u64, entropy: &mut Entropy) -> (Pace, u64) {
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
