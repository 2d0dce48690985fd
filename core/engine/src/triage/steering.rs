//! Keeps bugs that have been found from taking a search's time, without hiding others for good.
//!
//! A search runs in *shifts*. Each bug has two budgets, which grow with the time: one for the cases
//! that it cuts short, and one for sorting more failures that look like it. A shift leaves out the
//! operation of each bug that has spent the first, and passes over the failures of each that has
//! spent the second. So a rare bug is never avoided, and a frequent one is let back in now and then.

use std::time::Duration;

/// The parts of the time that all bugs together may waste, and may spend on being sorted again.
const WASTE_SHARE: f64 = 0.25;
const SORTING_SHARE: f64 = 0.15;
/// Each shift starts by reading the corpus, so they lengthen as the run does.
const SHORTEST: Duration = Duration::from_millis(50);
const LONGEST: Duration = Duration::from_secs(300);

/// What one worker is to do about each bug, by its index.
#[derive(Debug, Clone, Default)]
pub struct Shift {
    /// Whether its operation is left out.
    pub avoided: Vec<bool>,
    /// Whether a failure that looks like it is to be sorted.
    pub sampled: Vec<bool>,
    /// When the next shift is due, if ever.
    pub length: Option<Duration>,
}

#[derive(Clone, Default)]
struct Account {
    wasted: Duration,
    sorting: Duration,
}

/// The budgets. Wherever it is asked for, `worked` is the time that all workers have had.
#[derive(Default)]
pub struct Steering {
    accounts: Vec<Account>,
}

impl Steering {
    /// The next shift, for bugs that take these times to sort. A new bug starts with its budget
    /// spent, so that others come first.
    pub fn shift(&mut self, sorting_times: &[Duration], worked: Duration) -> Shift {
        let share = |share: f64| worked.mul_f64(share / sorting_times.len().max(1) as f64);
        let spent = Account { wasted: share(WASTE_SHARE) + SHORTEST / 10, sorting: Duration::ZERO };
        self.accounts.resize(sorting_times.len(), spent);
        let affords =
            |(account, time): (&Account, &Duration)| account.sorting + *time <= share(SORTING_SHARE);
        Shift {
            avoided: self.accounts.iter().map(|account| account.wasted > share(WASTE_SHARE)).collect(),
            sampled: self.accounts.iter().zip(sorting_times).map(affords).collect(),
            length: (!sorting_times.is_empty()).then(|| (worked / 4).clamp(SHORTEST, LONGEST)),
        }
    }

    /// Counts time that went into cases which a bug cut short, or into workers that it killed.
    pub fn waste(&mut self, bug: usize, time: Duration) {
        self.accounts.iter_mut().skip(bug).take(1).for_each(|account| account.wasted += time);
    }

    /// Counts time that went into sorting a bug once more.
    pub fn sort(&mut self, bug: usize, time: Duration) {
        self.accounts.iter_mut().skip(bug).take(1).for_each(|account| account.sorting += time);
    }

    /// Whether a bug that `shift` lets in has spent its budget since.
    pub fn outdates(&self, shift: &Shift, worked: Duration) -> bool {
        let budget = worked.mul_f64(WASTE_SHARE / self.accounts.len().max(1) as f64);
        self.accounts.iter().zip(&shift.avoided).any(|(account, avoided)| !avoided && account.wasted > budget)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The part of an hour in which a bug that wastes `waste` of the time is let in, and the longest wait for that.
    fn simulate(waste: f64) -> (f64, Duration) {
        let (mut steering, tick) = (Steering::default(), Duration::from_millis(100));
        let (mut now, mut let_in, mut last, mut longest_wait) =
            <(Duration, Duration, Duration, Duration)>::default();
        while now.as_secs() < 3600 {
            let (shift, started) = (steering.shift(&[tick], now), now);
            while now < started + shift.length.unwrap() && !steering.outdates(&shift, now) {
                now += tick;
                if !shift.avoided[0] {
                    steering.waste(0, tick.mul_f64(waste));
                    (let_in, longest_wait, last) = (let_in + tick, longest_wait.max(now - last), now);
                }
            }
        }
        (let_in.div_duration_f64(now), longest_wait)
    }

    #[test]
    fn a_frequent_bug_gets_its_share_and_a_rare_one_is_not_avoided() {
        let (share, longest_wait) = simulate(1.0);
        assert!((0.2..=0.26).contains(&share) && longest_wait < 2 * LONGEST, "{share} {longest_wait:?}");
        assert!(simulate(0.01).0 > 0.99);
    }
}
