//! Searching past known findings, in such a way that a plan still means one thing.
//!
//! A plan never calls an operation that is known to crash, hang or corrupt memory. Where a bug of
//! another kind is known, it has a *detour*: the same plan without the operations of any known bug.

use std::path::Path;
use std::time::{Duration, Instant};

use adtfuzz_engine::oracle::{Failure, Journal, Kind, Verdict};
use adtfuzz_engine::search::Search;
use adtfuzz_engine::target::Target;
use adtfuzz_engine::triage::{Bug, Triage};
use anyhow::Result;

use crate::setup;

/// A failure that looks like a known one may be another bug. Finding out gets this part of the time.
const SORTING_SHARE: u32 = 10;

/// The findings of one target, of which some are known.
pub struct Known<'t> {
    /// What is under test.
    pub target: &'t Target,
    /// Sorts failures into bugs.
    pub triage: Triage<'t>,
    started: Instant,
    sorting: Duration,
}

impl<'t> Known<'t> {
    /// Reads the cases in `folder`, and warns of those that no longer fail.
    pub fn load(target: &'t Target, folder: &Path) -> Result<Self> {
        let mut triage = Triage::new(target);
        triage.load_known(folder)?.iter().for_each(|remark| eprintln!("warning: {remark}"));
        Ok(Known { target, triage, started: Instant::now(), sorting: Duration::ZERO })
    }

    fn operations(&self, wanted: impl Fn(&Bug) -> bool) -> Vec<String> {
        let bugs = self.triage.bugs.iter().filter(|bug| bug.known.is_some() && wanted(bug));
        bugs.flat_map(Bug::operations).cloned().collect()
    }

    /// A search, and one for detours if there are any.
    pub fn searches(&self, journal: &'t Journal) -> (Search<'t>, Option<Search<'t>>) {
        let is_fatal = |bug: &Bug| {
            matches!(bug.finding.failure.kind, Kind::Crash | Kind::Hang) || bug.cause.may_corrupt_memory()
        };
        let (fatal, all) = (self.operations(is_fatal), self.operations(|_| true));
        let search =
            |avoided: &[String]| Search::new(self.target, journal, setup::has_bursts()).avoiding(avoided);
        (search(&fatal), (all != fatal).then(|| search(&all)))
    }

    /// Whether the journal's case has failed as a known one does.
    pub fn resembles(&self, journal: &Journal, failure: &Failure) -> bool {
        let (instance, words) = journal.case();
        let bug = self.triage.recognize(instance, &words, failure);
        bug.is_some_and(|bug| self.triage.bugs[bug].known.is_some())
    }

    /// Whether there is time to make sure of such a failure.
    pub fn has_time_to_sort(&self) -> bool {
        self.sorting <= self.started.elapsed() / SORTING_SHARE
    }

    /// Counts time that went into making sure.
    pub fn note_sorting(&mut self, time: Duration) {
        self.sorting += time;
    }

    /// Turns a failure that resembles a known one into nothing.
    pub fn sift(&self, journal: &Journal, verdict: Verdict) -> Option<Verdict> {
        let is_known = matches!(&verdict, Verdict::Fail(failure) if self.resembles(journal, failure));
        (!is_known).then_some(verdict)
    }
}
