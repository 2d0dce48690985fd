//! Tells which plans reach something that those before them do not.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use adtfuzz_engine::oracle::{Journal, Verdict};
use adtfuzz_engine::platform::{self, SharedWords};
use adtfuzz_engine::sandbox::{HANG_LIMIT, Link, Worker};
use adtfuzz_engine::search::Search;
use adtfuzz_engine::target::Target;
use anyhow::{Result, bail};

use crate::adapter::Coverage;

pub struct Plan {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

pub struct Sifted {
    /// For each plan: whether it reaches something new, or fails.
    pub needed: Vec<bool>,
    pub failing: usize,
    pub calls: u64,
}

/// Runs `plans` in order. Something is an edge, a rule or an operation on a size, and like
/// libFuzzer this tells counts apart only by their order of magnitude.
pub fn sift(target: &Target, coverage: Option<&Coverage>, plans: &[Plan]) -> Result<Sifted> {
    let journal = Journal::new(target);
    let features = Search::new(target, &journal, true).features();
    let seen = SharedWords::new(features + coverage.map_or(0, Coverage::edges));
    let work = |plans: &[Plan], mut link: Link| {
        platform::limit_calls(HANG_LIMIT);
        let (mut search, mut counts) = (Search::new(target, &journal, true), Vec::new());
        for plan in plans {
            coverage.inspect(|coverage| coverage.with_counters(|counters| counters.fill(0)));
            search.clear_features();
            let verdict = search.run(&plan.bytes);
            counts.clear();
            counts.resize(features, 0);
            search.write_features(&mut counts);
            if let Some(coverage) = coverage {
                coverage.note();
                coverage.with_counters(|counters| counts.extend_from_slice(counters));
            }
            let taken = counts.iter().zip(seen.iter()).filter(|(count, _)| **count > 0);
            let news = taken
                .filter(|(count, seen)| seen.fetch_or(1 << count.ilog2(), Relaxed) >> count.ilog2() & 1 == 0);
            _ = link.send(&(verdict, news.count() > 0));
        }
    };
    let (mut needed, mut failing, mut worker) = (Vec::new(), 0, None);
    for at in 0..plans.len() {
        let mut current =
            worker.take().map_or_else(|| Worker::start(&journal, |link| work(&plans[at..], link)), Ok)?;
        let (fails, is_new) = match current.answer(target, &journal, HANG_LIMIT)? {
            Ok((Verdict::SpecError(message), _)) => bail!(message),
            Ok((verdict, is_new)) => {
                worker = Some(current);
                (verdict != Verdict::Pass, is_new)
            }
            Err(_) => (true, true),
        };
        failing += usize::from(fails);
        needed.push(fails || is_new);
    }
    Ok(Sifted { needed, failing, calls: journal.calls() })
}
