//! On which arguments each function is proved never to get stuck. A call in a rule is safe if its
//! arguments are within that domain; otherwise its own rules are followed.

use std::collections::{BTreeMap, BTreeSet};

use adtfuzz_spec::ir::FnId;

use crate::proof::{End, Lemmas, Open, Path, Prover, Step, assume, show};
use crate::rules::{calls, guard_terms};
use crate::scope::Scope;

/// How deep the rules of partial functions are followed.
const MAX_NESTING: usize = 6;

/// In the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Domain {
    All,
    /// Where none of its guards applies.
    Unguarded,
    /// Where one of its rules applies.
    Covered,
    Unknown,
}

pub struct Totality<'a> {
    pub scope: &'a Scope<'a>,
    pub lemmas: &'a Lemmas,
    /// The functions that are not proved to terminate, with all that they call.
    pub may_loop: BTreeSet<FnId>,
    domains: BTreeMap<FnId, Domain>,
}

impl<'a> Totality<'a> {
    pub fn prove(scope: &'a Scope<'a>, lemmas: &'a Lemmas, endless: &BTreeSet<FnId>) -> Self {
        let may_loop = scope.leading_to(|id| endless.contains(&id));
        let mut totality = Totality { scope, lemmas, may_loop, domains: BTreeMap::new() };
        for group in &scope.groups {
            totality.domains.extend(group.iter().map(|&id| (id, Domain::All)));
            let mut is_stable = false;
            while !is_stable {
                is_stable = true;
                for &id in group {
                    while !totality.holds(id, group) {
                        let next = [Domain::Unguarded, Domain::Covered, Domain::Unknown];
                        totality.domains.insert(id, next[totality.domains[&id] as usize]);
                        is_stable = group.len() == 1;
                    }
                }
            }
        }
        totality
    }

    /// Whether `id` keeps to its domain, given that all the functions that it calls do.
    fn holds(&self, id: FnId, group: &[FnId]) -> bool {
        let (spec, domain) = (self.scope.spec, self.domains[&id]);
        let function = &spec.functions[id];
        if domain == Domain::Unknown || function.native || function.constructor {
            return true;
        }
        // A call in a rule does not evaluate guards, so they define a domain only if they always have values.
        let has_values = |callee: &FnId| {
            !group.contains(callee) && self.domains[callee] == Domain::All && !self.may_loop.contains(callee)
        };
        if domain == Domain::Unguarded
            && (function.guards.is_empty() || !calls(spec, guard_terms(function)).iter().all(has_values))
        {
            return false;
        }
        Prover::new(spec, self.lemmas, id)
            .watching(&|path, id, arguments| self.watch(path, id, arguments))
            .proves(|path| {
                let arguments = path.inner_arguments(id)?;
                if domain == Domain::Covered {
                    let (rule, mut bound) =
                        path.quietly(|path| path.select(id, &arguments))?.ok_or(End::Settled)?;
                    return path.term(&rule.right, &mut bound).map(drop);
                }
                assume(domain == Domain::All || !path.is_guarded(id, &arguments)?)?;
                path.enter(id, &arguments).map(drop)
            })
    }

    /// Ends a path on which this call may get stuck.
    pub fn watch(&self, path: &mut Path, id: FnId, arguments: &[Open]) -> Step<Option<Open>> {
        let domain = self.domains[&id];
        if domain == Domain::All || domain == Domain::Unguarded && !path.is_guarded(id, arguments)? {
            return Ok(None);
        }
        show(path.nesting < MAX_NESTING)?;
        if domain != Domain::Covered {
            return path.enter(id, arguments).map(Some);
        }
        path.nesting += 1;
        path.select(id, arguments)?.ok_or(End::Stuck)?;
        path.nesting -= 1;
        Ok(None)
    }
}
