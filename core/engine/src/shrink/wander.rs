//! The other passes stop where no single change helps, and that place differs from seed to seed.
//! This pass changes several things at once, and walks among failing cases that are no smaller.
//! Its choices come from a fixed seed.

use fastrand::Rng;
use itertools::Itertools;

use super::attempt::Culprit;
use super::edit::Editor;
use super::rank::{self, is_flat};
use super::{Shrinker, walk};

/// A case of up to this size wanders with its loops written out.
const SMALL: u64 = 64;
/// How much larger than the smallest one met a wandering case may be.
const SLACK: u64 = 2;
/// The work to spend after the last gain: for each unit of a case's size, and at most on a small and a large case.
const PATIENCE: u64 = 8_000;
const SMALL_PATIENCE: u64 = 2_500_000;
const LARGE_PATIENCE: u64 = 8_000_000;

impl<'t> Shrinker<'_, 't> {
    pub(super) fn wander(&mut self) {
        let used = self.bindings_used();
        let borrowed =
            self.plain_builders().into_iter().filter(|builder| !used.contains(builder)).collect_vec();
        self.bug.borrowed.extend(borrowed);
        let mut rng = Rng::with_seed(0);
        while self.wander_to_gain(&mut rng) {
            self.descend(false);
        }
    }

    pub(super) fn bindings_used(&self) -> Vec<usize> {
        self.best.written().map(|call| self.instance.resolve(call).0.index).collect()
    }

    /// Returns whether it found a smaller case before its patience ran out.
    fn wander_to_gain(&mut self, rng: &mut Rng) -> bool {
        let (size, numbers) = (rank::size(&self.best), walk::numbers(self.instance, &self.best));
        // Numbers that would not go lower say that few cases fail, and that those take long to find.
        let stubbornness =
            numbers.iter().map(|(number, _)| number.base.unsigned_abs().min(16) as u64).sum::<u64>();
        let limit = self.work
            + match size {
                ..=SMALL => SMALL_PATIENCE.min(PATIENCE * size * (size + 2 * stubbornness)),
                _ => LARGE_PATIENCE.min(PATIENCE.saturating_mul(size)),
            };
        let mut editor = Editor {
            instance: self.instance,
            numbers,
            bindings: [self.bindings_used(), self.plain_builders()].concat(),
            slots: self.slots(&self.best.steps),
            skipped: &self.target.skipped_moves,
            reach: None,
            rng,
        };
        let start = if size <= SMALL {
            walk::flattened(self.instance, self.best.clone(), SMALL)
        } else {
            self.best.clone()
        };
        let (mut walker, mut least) = (start.clone(), size);
        while self.work < limit && !self.is_spent() {
            self.work += 8;
            let has_gained = if size > SMALL {
                self.attempt_nearby(editor.edited(start.clone()))
            } else if editor.rng.u8(..3) == 0 && is_flat(&self.best) {
                self.attempt(editor.edited(start.clone()))
            } else {
                let candidate = editor.edited(walker.clone());
                let fits = rank::size(&candidate) <= least + SLACK * u64::from(editor.rng.u8(..4) == 0);
                self.work += 2 * size;
                let Some((case, failure)) = fits.then(|| self.reproduce(&candidate, Culprit::Same)).flatten()
                else {
                    continue;
                };
                (least, walker) =
                    (least.min(rank::size(&case)), walk::flattened(self.instance, case.clone(), SMALL));
                rank::size(&case) <= size
                    && self.keep((
                        if is_flat(&case) { case } else { walk::folded(self.instance, &case) },
                        failure,
                    ))
            };
            if has_gained {
                return true;
            }
        }
        false
    }
}
