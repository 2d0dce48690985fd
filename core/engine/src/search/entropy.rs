//! The choices that a step's bits stand for.

use fastrand::Rng;

/// Gives the two halves of its seed first, so that mutating one argument leaves the other alone.
pub struct Entropy {
    bits: u64,
    halves_left: u32,
    more: Rng,
}

impl Entropy {
    #[inline(always)]
    pub fn new(seed: u64) -> Entropy {
        Entropy { bits: seed, halves_left: 2, more: Rng::with_seed(seed) }
    }

    #[inline(always)]
    pub fn next(&mut self) -> u32 {
        if self.halves_left == 0 {
            (self.bits, self.halves_left) = (self.wide(), 2);
        }
        self.halves_left -= 1;
        self.bits = self.bits.rotate_left(32);
        (self.bits >> 32) as u32
    }

    #[inline(always)]
    pub fn wide(&mut self) -> u64 {
        self.more.u64(..)
    }

    /// A number below `bound`, or 0.
    #[inline(always)]
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.wide()) * u128::from(bound)) >> 64) as u64
    }

    #[inline(always)]
    pub fn one_in(&mut self, odds: u64) -> bool {
        self.below(odds) == 0
    }

    #[inline(always)]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    pub fn try_pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    /// A size of `least_bits` to `most_bits` bits, often next to where a node or a block fills up.
    pub fn size(&mut self, least_bits: u32, most_bits: u32) -> u64 {
        let power =
            1 << (u64::from(least_bits) + self.below(u64::from(most_bits.saturating_sub(least_bits)) + 1));
        let any = power / 2 + self.below(power / 2 + 1);
        let near = match self.below(8) {
            0..=2 => power,
            3..=4 if any > 64 => any & !63,
            _ => return any,
        };
        near + self.pick(&[0, 1, 1, 2, 2, 3]) - 1
    }
}
