//! Whole cases. A case fails only if it fails for every value of the options that are unset.

use std::collections::{HashSet, VecDeque};

use adtfuzz_spec::ir::Mode;

use super::{Ended, Kind, Oracle, Verdict};
use crate::target::Binding;

/// Past this many guesses the case is given the benefit of the doubt.
const MAX_GUESSES: usize = 4096;
/// How many plain calls a type is given to drop what it seems to have leaked.
const PATIENCE: u64 = 4_000_000;

impl Oracle<'_> {
    /// Runs `calls` as one case, more than once if that is needed to settle the options.
    /// If `frugal`, steps that are too large for a search are declined.
    pub fn judge(
        &mut self,
        instance: usize,
        frugal: bool,
        mut calls: impl FnMut(&mut Self) -> Result<(), Ended>,
    ) -> Verdict {
        for _ in 0..64 {
            let verdict = self.attempt(instance, frugal, &mut calls);
            if matches!(&verdict, Verdict::Fail(failure) if failure.kind == Kind::Leak)
                && self.drops_come_late(instance)
            {
                return Verdict::Pass;
            }
            if !matches!(verdict, Verdict::Fail(_)) || !self.another_guess_passes(instance) {
                return verdict;
            }
        }
        Verdict::Pass
    }

    /// Runs literal calls as one case. Those that cannot be made are counted in `skipped`.
    pub fn replay(&mut self, instance: usize, words: &[u64]) -> Verdict {
        self.judge(instance, false, |oracle| oracle.make_all(words))
    }

    /// Makes literal calls within a case.
    pub fn make_all(&mut self, words: &[u64]) -> Result<(), Ended> {
        for (binding, call) in self.instance.calls(words) {
            self.extend(call);
            let calls = self.calls;
            if !(self.has_objects_for(binding) && self.call(binding)?) && self.calls == calls {
                self.discard_call();
                self.skipped += 1;
            }
        }
        Ok(())
    }

    /// After a leak: repeats the journal's calls, which gives a type that collects its garbage
    /// now and then the time to show that it does.
    #[cold]
    fn drops_come_late(&mut self, instance: usize) -> bool {
        if std::mem::replace(&mut self.has_leaked, true) {
            return false;
        }
        let (words, skipped) = (self.journal.case().1, self.skipped);
        let runs = (PATIENCE / self.cost().max(1)).clamp(3, 2000);
        let late = (0..runs)
            .any(|_| self.attempt(instance, false, |oracle| oracle.make_all(&words)) == Verdict::Pass);
        (self.has_leaked, self.skipped) = (!late, skipped);
        late
    }

    /// Whether the pending call names live objects, and changes none that it names twice.
    pub(super) fn has_objects_for(&self, binding: &Binding) -> bool {
        let slot = |field: usize| self.pending()[1 + field] as usize;
        binding.objects.iter().enumerate().all(|(index, object)| {
            let clashes = |other: &crate::target::ObjectParam| {
                slot(other.field) == slot(object.field)
                    && (other.mode, object.mode) != (Mode::Shared, Mode::Shared)
            };
            self.is_live(slot(object.field)) && !binding.objects[..index].iter().any(clashes)
        })
    }

    /// A bit for each, laid out like a guess.
    fn unset_options_read(&self) -> u128 {
        let unset =
            self.instance.options.iter().rfold(0, |bits, value| bits << 1 | u64::from(value.is_none()));
        let theirs = self.other.as_ref().map_or(0, |other| other.oracle.unset_options_read());
        theirs << 64 | u128::from(self.cx.consulted & unset)
    }

    /// After a failure: tries the journal's calls with the other values of the options that were
    /// read. Keeps a guess that passes; otherwise leaves the journal as it was.
    #[cold]
    fn another_guess_passes(&mut self, instance: usize) -> bool {
        if self.unset_options_read() == 0 {
            return false;
        }
        let (words, first, skipped) = (self.journal.case().1, self.guesses[instance], self.skipped);
        let (mut pending, mut seen) = (VecDeque::from([first]), HashSet::from([first]));
        while let Some(guess) = pending.pop_front() {
            self.guesses[instance] = guess;
            let passes = self.attempt(instance, false, |oracle| oracle.make_all(&words)) == Verdict::Pass;
            if passes && guess == first {
                // The failure does not repeat, so a pass with another guess would prove nothing.
                break;
            } else if passes || seen.len() > MAX_GUESSES {
                return true;
            }
            let read = self.unset_options_read();
            pending.extend(
                (0..128)
                    .filter(|bit| read >> bit & 1 == 1)
                    .map(|bit| guess ^ 1 << bit)
                    .filter(|&other| seen.insert(other)),
            );
        }
        (self.guesses[instance], self.skipped, self.made, self.written) = (first, skipped, 0, 0);
        self.extend(&words);
        self.journal
            .cell(super::Count::Words)
            .store(words.len() as u64, std::sync::atomic::Ordering::Relaxed);
        false
    }
}
