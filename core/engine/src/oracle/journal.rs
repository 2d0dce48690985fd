//! The calls of the current case and a run's counts, in memory that outlives the process that
//! writes them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Blame;
use crate::case::MAX_WORDS;
use crate::platform::SharedWords;
use crate::target::Target;

/// A number that the journal keeps.
#[derive(Debug, Clone, Copy)]
pub enum Count {
    /// Goes up as each call on the implementation starts and ends, so it is odd during one.
    Pulse,
    /// The current case's instance.
    Instance,
    /// How many words of calls the current case has.
    Words,
    /// Cases started.
    Cases,
    /// Results compared on objects that had been changed.
    Observations,
    /// Steps that the reference declined.
    Declined,
    /// 1 while the second implementation repeats a call.
    Other,
    /// The size of the largest object.
    Largest,
}

pub(super) const COUNTS: usize = Count::Largest as usize + 1;

/// One writer at a time: the process that runs the oracle.
pub struct Journal {
    counts: SharedWords,
    operations: usize,
    pub(super) words: SharedWords,
    /// Where the second implementation's oracle writes.
    pub(super) other: Option<Box<Journal>>,
}

impl Journal {
    /// An empty journal for runs of `target`.
    pub fn new(target: &Target) -> Journal {
        let operations = target.spec.operations().len() + 1;
        // The slack takes the drops that end a case of the greatest length.
        Journal {
            counts: SharedWords::new(COUNTS + operations + target.spec.rule_spans.len()),
            operations,
            words: SharedWords::new(MAX_WORDS + 64),
            other: target.other.as_ref().map(|other| Box::new(Journal::new(other))),
        }
    }

    /// Whose call was under way, if the process has died.
    pub fn blame(&self) -> Blame {
        if self.get(Count::Other) == 1 { Blame::Other } else { Blame::Subject }
    }

    /// One of the numbers.
    #[inline(always)]
    pub fn cell(&self, count: Count) -> &AtomicU64 {
        &self.counts[count as usize]
    }

    /// The value of one of the numbers.
    pub fn get(&self, count: Count) -> u64 {
        self.cell(count).load(Relaxed)
    }

    pub(super) fn all_counts(&self) -> &[AtomicU64; COUNTS] {
        self.counts.first_chunk().expect("the counts come first")
    }

    /// The calls of each of `Spec::operations`, and last the drops.
    pub fn calls_by_operation(&self) -> &[AtomicU64] {
        &self.counts[COUNTS..COUNTS + self.operations]
    }

    /// How often each rule has fired.
    pub fn fired(&self) -> &[AtomicU64] {
        &self.counts[COUNTS + self.operations..]
    }

    /// All calls of operations on the implementation.
    pub fn calls(&self) -> u64 {
        self.calls_by_operation()[..self.operations - 1].iter().map(|calls| calls.load(Relaxed)).sum()
    }

    /// The current case's instance and calls, up to and including the one under way.
    pub fn case(&self) -> (usize, Vec<u64>) {
        let len = (self.get(Count::Words) as usize).min(self.words.len());
        (
            self.get(Count::Instance) as usize,
            self.words[..len].iter().map(|word| word.load(Relaxed)).collect(),
        )
    }
}

/// Adds to a number that only this process writes, without a locked instruction.
#[inline(always)]
pub(super) fn add(cell: &AtomicU64, amount: u64) {
    cell.store(cell.load(Relaxed) + amount, Relaxed);
}
