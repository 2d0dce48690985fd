//! Keeps bugs that have been found from taking a search's time, without hiding others for good.
//!
//! A search runs in *shifts*. Each bug has two budgets, which grow with the time: one for the cases
//! that it cuts short, and one for sorting more failures that look like it. A shift leaves out the
//! operation of each bug that has spent the first, and passes over the failures of each that has
//! spent the second. So a rare bug is never avoided, and a frequent one is let back in now and then.

use std::time::Duration;

/// The parts of the time that all bugs together may waste, and may spend on being sorted again.
const WASTE_SHARE: f64 = 0.2;
const SORTING_SHARE: f64 = 0.2;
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

/// The seconds that are left of a bug's budgets.
#[derive(Clone)]
struct Account {
    waste: f64,
    sorting: f64,
}

/// The budgets of a run's bugs.
#[derive(Default)]
pub struct Steering {
    accounts: Vec<Account>,
    worked: Duration,
}

impl Steering {
    /// The next shift, when there are this many bugs and all workers together have had this time.
    /// A new bug starts in debt, so that others come first.
    pub fn shift(&mut self, bugs: usize, worked: Duration) -> Shift {
        self.advance(worked);
        self.accounts.resize(bugs, Account { waste: -0.005, sorting: 0.0 });
        Shift {
            avoided: self.accounts.iter().map(|account| account.waste < 0.0).collect(),
            sampled: self.accounts.iter().map(|account| account.sorting > 0.0).collect(),
            length: (bugs > 0).then(|| (worked / 4).clamp(SHORTEST, LONGEST)),
        }
    }

    /// Shares out the time since the last call.
    fn advance(&mut self, worked: Duration) {
        let passed = worked.saturating_sub(std::mem::replace(&mut self.worked, worked));
        let each = passed.as_secs_f64() / self.accounts.len() as f64;
        for account in &mut self.accounts {
            account.waste += each * WASTE_SHARE;
            account.sorting += each * SORTING_SHARE;
        }
    }

    /// Counts time that went into cases which a bug cut short, or into workers that it ended.
    pub fn waste(&mut self, bug: usize, time: Duration) {
        if let Some(account) = self.accounts.get_mut(bug) {
            account.waste -= time.as_secs_f64();
        }
    }

    /// Counts time that went into sorting a bug once more.
    pub fn sort(&mut self, bug: usize, time: Duration) {
        if let Some(account) = self.accounts.get_mut(bug) {
            account.sorting -= time.as_secs_f64();
        }
    }

    /// Whether a bug that `shift` lets in has spent its budget since.
    pub fn outdates(&mut self, shift: &Shift, worked: Duration) -> bool {
        self.advance(worked);
        self.accounts.iter().zip(&shift.avoided).any(|(account, avoided)| !avoided && account.waste < 0.0)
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
            let (shift, started) = (steering.shift(1, now), now);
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
        assert!((0.15..=0.21).contains(&share) && longest_wait < 2 * LONGEST, "{share} {longest_wait:?}");
        assert!(simulate(0.01).0 > 0.99);
    }
}
