//! Termination, whichever of the rules that apply is taken: proved by size-change, or refuted by a
//! term that loops.

mod looping;
mod measure;
mod recurrence;
mod size_change;

use std::collections::BTreeSet;

use adtfuzz_spec::ir::FnId;

use crate::lemmas::add_growth;
use crate::proof::Lemmas;
use crate::scope::Scope;
pub use looping::refute;

/// The functions whose recursion is not proved to end.
pub fn prove(scope: &Scope, lemmas: &Lemmas) -> BTreeSet<FnId> {
    let is_recursive = |group: &&Vec<FnId>| group.len() > 1 || scope.callees(group[0]).contains(&group[0]);
    let mut doubtful: Vec<&Vec<FnId>> = scope.groups.iter().filter(is_recursive).collect();
    doubtful.retain(|group| !size_change::terminates(scope.spec, lemmas, group, &[0]));

    // What is left may recurse on what another function gives, as sorting does.
    let mut needed: BTreeSet<FnId> = doubtful.iter().copied().flatten().copied().collect();
    for group in scope.groups.iter().rev() {
        if group.iter().any(|id| needed.contains(id)) {
            needed.extend(group.iter().flat_map(|&id| scope.callees(id)));
        }
    }
    let mut lemmas = lemmas.clone();
    for group in scope.groups.iter().filter(|group| needed.contains(&group[0])) {
        add_growth(scope.spec, &mut lemmas, group);
    }
    doubtful.retain(|group| !size_change::terminates(scope.spec, &lemmas, group, &[0, 1, 2, 4]));
    doubtful.into_iter().flatten().copied().collect()
}
