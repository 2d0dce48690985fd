//! Replays a case in the calling process, where a sanitizer, a debugger or Miri is watching.

use adtfuzz_engine::case::CaseFile;
use adtfuzz_engine::oracle::{Oracle, Verdict};

/// Runs a case on each instance, and hands over each verdict. Gives the reason if no instance could
/// take every step.
pub fn replay(oracle: &mut Oracle, file: &CaseFile, mut on_verdict: impl FnMut(Verdict)) -> Option<String> {
    let (target, mut reasons) = (oracle.target, Vec::new());
    for instance in 0..target.instances.len() {
        let (case, skipped) = file.for_instance(target, instance);
        on_verdict(oracle.replay(instance, &case.to_words(target).unwrap_or_default()));
        let is_whole = oracle.skipped == 0 && !case.steps.is_empty();
        let unmade = || (!is_whole).then(|| format!("{}: not all of its calls could be made", file.name()));
        reasons.push(skipped.into_iter().next().or_else(unmade));
    }
    reasons.into_iter().min().flatten()
}
