//! How the spec came to what a report expected: the failing case once more, on a reference that
//! tells each rule that it applies in the last call.

use adtfuzz_reference::Traced;
use adtfuzz_spec::ir::FnId;
use adtfuzz_spec::rewrite::{Trace, with_stack};
use anyhow::{Context, Result};
use itertools::Itertools;

use super::Report;
use crate::oracle::{Blame, Claim, Verdict};
use crate::sandbox::Sandbox;
use crate::target::{Action, Target};

const MAX_STEPS: usize = 200;
/// How many settings of the unset options are tried.
const MAX_GUESSES: u64 = 256;

impl Report<'_> {
    /// Each step with its rule, under a heading. The first time for a spec, this runs rustc.
    pub fn derivation(&self) -> Result<String> {
        let failure = &self.finding.failure;
        let by_rules = failure.rule.is_some() || failure.claim == Claim::Allowed;
        let (Action::Operation(id), true, Blame::Subject) = (self.binding.action, by_rules, failure.blame)
        else {
            return Ok(
                "note: there is nothing to trace: this failure is not against a rule of the spec".to_owned()
            );
        };
        let (adapter, instance) = (self.target.adapter, self.finding.case.instance);
        let traced = Traced::load(&self.target.spec)?;
        let mut target =
            Target::new(adapter, adtfuzz_spec::load_from(adapter.spec, adapter.folder)?, traced.table)?;
        let unset = self.instance.options.iter().positions(Option::is_none).collect_vec();
        // The case fails however they are set, but not always in the way that was reported.
        for guess in 0..MAX_GUESSES.min(1 << unset.len().min(63)) {
            for (bit, &option) in unset.iter().enumerate() {
                target.instances[instance].options[option] = Some(guess >> bit & 1);
            }
            if let Some(steps) = self.steps(&target, &traced, id)? {
                let chosen = unset.iter().enumerate().filter(|(bit, _)| guess >> bit & 1 == 1);
                let names = chosen.map(|(_, &option)| &target.spec.options[option].name).join(", ");
                let assuming = if names.is_empty() { names } else { format!(", with {names}") };
                let steps = steps.iter().map(|step| format!("\n    {step}")).join("");
                return Ok(format!("note: how the spec derives `{}`{assuming}{steps}", self.operation()));
            }
        }
        Ok("note: there is nothing to trace: the case did not fail in the same way again".to_owned())
    }

    /// The steps of the last call, if it fails as it did.
    fn steps(&self, target: &Target, traced: &Traced, operation: FnId) -> Result<Option<Vec<String>>> {
        let (case, reported) = (&self.finding.case, &self.finding.failure);
        let words = case.to_words(target).context("the case is too long")?;
        let last = target.instances[case.instance].calls(&words).last().map_or(0, |(_, call)| call.len());
        let (before, last) = words.split_at(words.len() - last);
        Sandbox::new(target).aside(|mut oracle, _, send| {
            let mut trace = Trace::new(&target.spec, MAX_STEPS);
            let verdict = with_stack(|| {
                oracle.judge(case.instance, false, |oracle| {
                    oracle.make_all(before)?;
                    traced.record(operation, &mut trace, || oracle.make_all(last))
                })
            });
            if let Verdict::Fail(failure) = verdict
                && (failure.binding, &failure.claim) == (reported.binding, &reported.claim)
            {
                send(&trace.lines());
            }
        })
    }
}
