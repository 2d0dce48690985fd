//! Keeps calls that are far slower than their cost says from taking a search's time.
//!
//! An overdue case is given up whole, so the clock never decides what a plan means. It only steers
//! which plans are made, and only where calls are unusually slow, so most runs repeat exactly.

use std::time::Duration;

use crate::platform::thread_cpu_time;

/// Up to this, a plain call's time is not worth noticing.
const USUAL_NANOS: u64 = 150;
const GRACE_NANOS: u64 = 1_500_000;

#[derive(Default)]
pub struct Clock {
    /// When the case started, if it is timed.
    started: Option<Duration>,
    /// Tends to the median of the nanoseconds that a unit of cost takes.
    typical: u64,
}

impl Clock {
    pub fn start(&mut self, timed: bool) {
        self.started = timed.then(thread_cpu_time);
    }

    fn elapsed(&self) -> Option<u64> {
        self.started.map(|started| (thread_cpu_time() - started).as_nanos() as u64)
    }

    pub fn is_overdue(&self, cost: u64) -> bool {
        self.elapsed().is_some_and(|elapsed| elapsed > GRACE_NANOS + cost * 2 * self.typical.max(USUAL_NANOS))
    }

    /// Ends a case, and gives its cost, or more if it took much longer than that.
    pub fn stop(&mut self, cost: u64) -> u64 {
        let Some(elapsed) = self.elapsed() else { return cost };
        let typical = self.typical.max(USUAL_NANOS / 2);
        self.typical = if elapsed > typical * cost { typical + typical / 8 } else { typical - typical / 8 };
        cost.max(elapsed / (2 * typical).max(USUAL_NANOS))
    }
}

/// The limit on an operation's bursts stays between these.
const FEW_ROUNDS: u64 = 16;
const MOST_ROUNDS: u64 = 1 << 17;

/// The longest burst of one operation that has not proved too slow.
pub struct BurstLimit {
    pub most_rounds: u64,
}

impl Default for BurstLimit {
    fn default() -> Self {
        BurstLimit { most_rounds: MOST_ROUNDS }
    }
}

impl BurstLimit {
    /// One overdue case may be chance, or an earlier call's doing, so this takes only part of the way down.
    pub fn note_overdue(&mut self, rounds: u64) {
        if rounds > FEW_ROUNDS {
            self.most_rounds = self.most_rounds.min((self.most_rounds / 8).max(rounds / 2)).max(FEW_ROUNDS);
        }
    }

    /// A burst that was quick enough wins back some of what overdue ones have taken.
    pub fn note_in_time(&mut self, rounds: u64) {
        if rounds > self.most_rounds / 4 {
            self.most_rounds = (self.most_rounds + self.most_rounds / 8).min(MOST_ROUNDS);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_bursts_has_a_floor_and_recovers() {
        let mut limit = BurstLimit::default();
        (0..100).for_each(|_| limit.note_overdue(FEW_ROUNDS + 1));
        assert_eq!(limit.most_rounds, FEW_ROUNDS);
        (0..100).for_each(|_| limit.note_in_time(limit.most_rounds));
        assert_eq!(limit.most_rounds, MOST_ROUNDS);
    }
}
