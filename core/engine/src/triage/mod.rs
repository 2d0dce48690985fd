//! Sorts failures into bugs: each is minimized, and then known by its [`Cause`].

mod bug;
mod steering;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use itertools::Itertools;

use crate::case::Case;
use crate::corpus::saved_in;
use crate::input::{Input, Replayed};
use crate::oracle::{Failure, Kind, Verdict};
use crate::platform;
use crate::sandbox::{HANG_LIMIT, OUT_OF_MEMORY, Sandbox};
use crate::shrink::{Finding, Signature, Standing, minimize};
use crate::target::{Binding, Target};

pub use crate::shrink::Cause;
pub use bug::Bug;
pub use steering::{Shift, Steering};

/// Such a case has passed the full limit before, so a call this slow is taken for its hang.
pub const SEEN_HANG_LIMIT: Duration = Duration::from_millis(100);
/// Filling all the memory that a worker may have takes seconds, which minimizing cannot spend on each try.
const QUICK_MEMORY_LIMIT: u64 = 48 << 20;

/// Blaming a case takes time with the square of its length.
const SHORT_CASE_WORDS: usize = 2_000;

/// Where a failure belongs. Each holds an index into [`Triage::bugs`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sorted {
    /// It is the first of its bug.
    New(usize),
    /// It has replaced its bug's finding.
    Smaller(usize),
    /// It adds nothing.
    Again(usize),
}

impl Sorted {
    /// The index of its bug.
    pub fn bug(self) -> usize {
        let (Sorted::New(bug) | Sorted::Smaller(bug) | Sorted::Again(bug)) = self;
        bug
    }
}

/// The bugs of one target.
pub struct Triage<'t> {
    /// In the order in which they were met, the known ones first.
    pub bugs: Vec<Bug>,
    sandbox: Sandbox<'t>,
}

impl<'t> Triage<'t> {
    /// Knows no bug yet.
    pub fn new(target: &'t Target) -> Self {
        Triage { bugs: Vec::new(), sandbox: Sandbox::new(target) }
    }

    /// Takes each case in `folder` for a known bug. Causes are found afresh, so they follow edits
    /// to the implementation. Gives a remark on each case that no longer fails.
    pub fn load_known(&mut self, folder: &Path) -> Result<Vec<String>> {
        let mut remarks = Vec::new();
        for path in saved_in(folder)? {
            let input = Input::read(&path)?;
            self.sandbox.restart();
            self.sandbox.hang_limit = SEEN_HANG_LIMIT;
            let replayed = input.replay(&mut self.sandbox);
            self.sandbox.hang_limit = HANG_LIMIT;
            match replayed? {
                Replayed::Pass => {
                    remarks.push(format!("{} no longer fails, and can be deleted", path.display()))
                }
                Replayed::Skipped(reasons) => remarks.extend(reasons.into_iter().next()),
                Replayed::Fail(instance, words, failure) => {
                    let symptom = Signature::of(&self.sandbox.target.instances[instance], &failure);
                    let finding =
                        Finding { repeats: input.repeats(), ..self.as_it_is(instance, &words, *failure) };
                    let cause = Cause::of(&mut self.sandbox, &finding)?;
                    let (known, symptoms) = (Some(path), vec![(symptom, true)]);
                    self.bugs.push(Bug { known, symptoms, ..Bug::new(cause, finding, Duration::ZERO) });
                }
            }
        }
        self.sandbox.restart();
        Ok(remarks)
    }

    /// Whether a file has the name of one that marks a bug as known, and the same calls.
    pub fn is_copy_of_known(&self, path: &Path) -> bool {
        let calls = |path: &Path| {
            let text = std::fs::read_to_string(path).ok()?;
            Some(text.lines().filter(|line| !line.starts_with("//")).collect::<String>())
        };
        let mut markers = self.bugs.iter().flat_map(|bug| &bug.known);
        markers.any(|marker| marker.file_name() == path.file_name() && calls(marker) == calls(path))
    }

    /// A quick guess at the bug of a failure that has not been minimized: one that has shown in
    /// this way before. A second bug can look the same, so some of these must still be sorted.
    pub fn recognize(&self, instance: usize, words: &[u64], failure: &Failure) -> Option<usize> {
        let signature = Signature::of(&self.sandbox.target.instances[instance], failure);
        self.bugs.iter().position(|bug| {
            let mut alike = bug.symptoms.iter().filter(|symptom| symptom.0 == signature);
            alike.any(|&(_, needs_call)| !needs_call || self.calls(instance, words, bug))
        })
    }

    fn calls(&self, instance: usize, words: &[u64], bug: &Bug) -> bool {
        self.sandbox.target.instances[instance]
            .calls(words)
            .any(|(binding, _)| bug.operations().contains(&binding.name))
    }

    /// Minimizes a failure and finds its bug, which may be a known one or one that is not confirmed.
    pub fn sort(&mut self, instance: usize, words: &[u64], failure: Failure) -> Result<Sorted> {
        self.sort_saved(instance, words, failure, false)
    }

    /// The same for a replay's failure. If its case `is_minimal` and has just hung or run out of
    /// memory, the seconds that each further try takes are spared.
    pub fn sort_saved(
        &mut self,
        instance: usize,
        words: &[u64],
        failure: Failure,
        is_minimal: bool,
    ) -> Result<Sorted> {
        let started = Instant::now();
        let (signature, kind) =
            (Signature::of(&self.sandbox.target.instances[instance], &failure), failure.kind);
        let sorted = if let Some(bug) = self.blame_at_once(instance, words, &failure)? {
            Sorted::Again(bug)
        } else if is_minimal && (kind == Kind::Hang || failure.place == OUT_OF_MEMORY) {
            self.file(self.as_it_is(instance, words, failure), started)?
        } else {
            let finding = self.minimize(instance, words, failure)?;
            self.file(finding, started)?
        };
        self.sandbox.restart();
        let symptom = (signature, self.calls(instance, words, &self.bugs[sorted.bug()]));
        let bug = &mut self.bugs[sorted.bug()];
        (bug.hits, bug.hangs) = (bug.hits + 1, bug.hangs || kind == Kind::Hang);
        bug.credit += started.elapsed() / 4;
        // The next failure like one that did not repeat may be the case that does.
        if bug.finding.standing != Standing::Unrepeated && !bug.symptoms.contains(&symptom) {
            bug.symptoms.push(symptom);
        }
        Ok(sorted)
    }

    /// The bug of a short case, if its cause shows without minimizing, which takes many times as
    /// long. Now and then a finding gets that time all the same, in search of a smaller case.
    fn blame_at_once(&mut self, instance: usize, words: &[u64], failure: &Failure) -> Result<Option<usize>> {
        if !self.bugs.iter().any(|bug| self.calls(instance, words, bug)) {
            return Ok(None);
        }
        let own = &self.sandbox.target.instances[instance];
        let calls = own.calls(words).collect_vec();
        let matters =
            |(at, (binding, _)): &(usize, &(&Binding, _))| !binding.only_reads || at + 1 == calls.len();
        let changes = calls.iter().enumerate().filter(matters).map(|(_, call)| call.1).collect_vec().concat();
        if changes.len() > SHORT_CASE_WORDS {
            return Ok(None);
        }
        self.sandbox.hang_limit = SEEN_HANG_LIMIT;
        let outcome = self.sandbox.replay(instance, &changes);
        self.sandbox.hang_limit = HANG_LIMIT;
        let again = match outcome?.verdict {
            Verdict::Fail(again) if again.kind == failure.kind || failure.place == OUT_OF_MEMORY => again,
            _ => return Ok(None),
        };
        let finding = self.as_it_is(instance, &self.sandbox.journal.case().1, *again);
        let cause = Cause::of(&mut self.sandbox, &finding)?;
        let wants_more = |bug: &Bug| bug.known.is_none() && bug.credit > bug.minimizing_time;
        Ok(self.position(&cause, Standing::Confirmed)?.filter(|&bug| !wants_more(&self.bugs[bug])))
    }

    /// The bug that has this cause, or now takes it for an alias.
    fn position(&mut self, cause: &Cause, standing: Standing) -> Result<Option<usize>> {
        let has_cause =
            |bug: &Bug| bug.finding.standing == standing && bug.causes().any(|own| own.is_like(cause));
        if let Some(index) = self.bugs.iter().position(has_cause) {
            return Ok(Some(index));
        }
        for (index, bug) in self.bugs.iter_mut().enumerate() {
            if cause.is_shared_with(&bug.cause, &mut self.sandbox)? {
                bug.aliases.push(cause.clone());
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Adds a minimized failure to its bug.
    fn file(&mut self, mut finding: Finding, started: Instant) -> Result<Sorted> {
        // An earlier bug may have corrupted the memory of the process in which this was seen.
        if matches!(finding.repeats, Some((0, _)))
            && self.bugs.iter().any(|bug| bug.cause.may_corrupt_memory())
        {
            finding.standing = Standing::Unrepeated;
        }
        let cause = Cause::of(&mut self.sandbox, &finding)?;
        let Some(index) = self.position(&cause, finding.standing)? else {
            // Where a corrupt heap gives way says nothing of who corrupted it.
            let words = finding.case.to_words(self.sandbox.target).unwrap_or_default();
            let explains = |bug: &Bug| {
                bug.finding.standing == Standing::Confirmed
                    && bug.cause.may_corrupt_memory()
                    && self.calls(finding.case.instance, &words, bug)
            };
            if let Some(index) = self.bugs.iter().position(explains).filter(|_| cause.is_stray_crash) {
                return Ok(Sorted::Again(index));
            }
            self.bugs.push(Bug::new(cause, finding, started.elapsed()));
            return Ok(Sorted::New(self.bugs.len() - 1));
        };
        let bug = &mut self.bugs[index];
        let size = |finding: &Finding| (finding.case.written().count(), finding.case.calls());
        let is_as_good = finding.failure.kind == bug.finding.failure.kind
            && (finding.repeats.is_none() || bug.finding.repeats.is_some());
        let is_smaller = is_as_good && size(&finding) < size(&bug.finding);
        // Each try in vain makes the next one wait longer.
        (bug.credit, bug.minimizing_time) =
            (Duration::ZERO, started.elapsed().max(bug.minimizing_time * 3 / 2));
        if !is_smaller {
            return Ok(Sorted::Again(index));
        }
        bug.finding = finding;
        Ok(Sorted::Smaller(index))
    }

    fn as_it_is(&self, instance: usize, words: &[u64], failure: Failure) -> Finding {
        let case = Case::from_words(self.sandbox.target, instance, words);
        Finding { case: case.truncated(case.calls()), failure, repeats: None, standing: Standing::Confirmed }
    }

    fn minimize(&mut self, instance: usize, words: &[u64], failure: Failure) -> Result<Finding> {
        self.sandbox.restart();
        if failure.place == OUT_OF_MEMORY {
            platform::limit_memory(QUICK_MEMORY_LIMIT);
            let finding = minimize(&mut self.sandbox, instance, words, failure.clone());
            platform::limit_memory(platform::MEMORY_LIMIT);
            self.sandbox.restart();
            let finding = finding?;
            let shrunk = finding.case.to_words(self.sandbox.target).unwrap_or_default();
            if let Verdict::Fail(failure) = self.sandbox.replay(instance, &shrunk)?.verdict {
                return Ok(Finding { failure: *failure, ..finding });
            }
        }
        // Only the minimized case needs confirming at the full limit.
        self.sandbox.hang_limit = if failure.kind == Kind::Hang { SEEN_HANG_LIMIT } else { HANG_LIMIT };
        let finding = minimize(&mut self.sandbox, instance, words, failure);
        self.sandbox.hang_limit = HANG_LIMIT;
        finding
    }
}
