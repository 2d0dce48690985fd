//! Saved inputs: `.case` files, and anything else as a plan.

use std::io::Read;
use std::path::Path;

use adtfuzz_spec::diagnostic::Source;
use anyhow::{Context, Result, bail};

use crate::case::{Case, CaseFile, is_case};
use crate::corpus::is_named_case;
use crate::oracle::{Failure, Verdict};
use crate::sandbox::Sandbox;
use crate::search::MAX_PLAN_BYTES;

/// A file to replay.
pub enum Input {
    /// Literal calls.
    Case(CaseFile),
    /// A corpus entry, or a raw libFuzzer artifact.
    Plan(Vec<u8>),
}

/// How replaying an input went.
pub enum Replayed {
    /// Every step ran, on some instance, and none failed on any.
    Pass,
    /// None failed, but some could not run, for these reasons.
    Skipped(Vec<String>),
    /// These calls on this instance ended in this failure.
    Fail(usize, Vec<u64>, Box<Failure>),
}

impl Input {
    /// Reads a file, and refuses a case that is malformed.
    pub fn read(path: &Path) -> Result<Input> {
        let mut start = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_PLAN_BYTES as u64).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(if is_named_case(path) || is_case(&start) {
            Input::Case(CaseFile::parse(Source::read(path)?)?)
        } else {
            Input::Plan(start)
        })
    }

    /// How often the case failed when it was saved, and in how many runs, unless it did in all.
    pub fn repeats(&self) -> Option<(u32, u32)> {
        let Input::Case(file) = self else { return None };
        let (failures, rest) = file.text().split_once("\n// repeats in ")?.1.split_once(" of ")?;
        Some((failures.parse().ok()?, rest.split_once(" runs")?.0.parse().ok()?))
    }

    /// Runs it. A case names no instance, and runs on each. One that is noted to fail only at
    /// times runs until chance is unlikely to be why it passes.
    pub fn replay(&self, sandbox: &mut Sandbox) -> Result<Replayed> {
        let tries = self.repeats().map_or(1, |(failures, runs)| (runs / failures.max(1)).min(40) * 16);
        for _ in 1..tries {
            if let failed @ Replayed::Fail(..) = self.replay_once(sandbox)? {
                return Ok(failed);
            }
            sandbox.restart();
        }
        self.replay_once(sandbox)
    }

    fn replay_once(&self, sandbox: &mut Sandbox) -> Result<Replayed> {
        let (target, file) = match self {
            Input::Plan(bytes) => return Self::judged(sandbox.run_plan(bytes)?.verdict, sandbox),
            Input::Case(file) => (sandbox.target, file),
        };
        let mut fewest: Option<Vec<String>> = None;
        for instance in 0..target.instances.len() {
            let (case, mut skipped): (Case, _) = file.for_instance(target, instance);
            let outcome = sandbox.replay(instance, &case.to_words(target).unwrap_or_default())?;
            if let failed @ Replayed::Fail(..) = Self::judged(outcome.verdict, sandbox)? {
                return Ok(failed);
            }
            if outcome.skipped > 0 {
                let cause = "their objects do not exist, or the spec says that they must not be made";
                skipped.push(format!("{}: skipped {} call(s): {cause}", file.name(), outcome.skipped));
            } else if case.steps.is_empty() && skipped.is_empty() {
                skipped.push(format!("{}: it has no steps", file.name()));
            }
            fewest = fewest.filter(|fewest| fewest.len() <= skipped.len()).or(Some(skipped));
        }
        Ok(fewest.filter(|skipped| !skipped.is_empty()).map_or(Replayed::Pass, Replayed::Skipped))
    }

    fn judged(verdict: Verdict, sandbox: &Sandbox) -> Result<Replayed> {
        match verdict {
            Verdict::Pass => Ok(Replayed::Pass),
            Verdict::SpecError(message) => bail!(message),
            Verdict::Fail(failure) => {
                let (instance, words) = sandbox.journal.case();
                Ok(Replayed::Fail(instance, words, failure))
            }
        }
    }
}
