//! Tells a spec's author what is wrong with it. Each analysis first tries a proof, and where that
//! fails, looks for a witness that the plain rewriter confirms. With neither, it is not decided.
//!
//! ```
//! use adtfuzz_analysis::{Kind, Verdict, check};
//!
//! let text = "spec Stack {
//!     constructor fn new() -> Self;
//!     constructor fn push(&mut self, x: Int);
//!     fn len(&self) -> Int;
//!     s.push(_).len() = s.len() + 1;
//! }";
//! let report = check(&adtfuzz_spec::load_text("stack.adt", text)?);
//! assert_eq!(report.problems[0].message, "no rule covers `new().len()`");
//! assert_eq!(report.verdict(Kind::NonTerminating), Verdict::Proved);
//! # Ok::<(), adtfuzz_spec::Error>(())
//! ```

mod completeness;
mod confluence;
mod lemmas;
mod proof;
mod report;
mod rules;
mod scope;
mod structure;
mod termination;
mod totality;
mod types;
mod unreachable;
mod witness;

use adtfuzz_spec::ir::{FnId, Spec};
use itertools::Itertools;

use report::Findings;
pub use report::{Kind, Problem, Property, Report, Verdict};
use scope::Scope;
pub use structure::{Breach, Role, SortSummary, Structure};
pub use witness::{Call, Witness};

/// Checks all of a spec. The same spec always gets the same report.
pub fn check(spec: &Spec) -> Report {
    adtfuzz_spec::rewrite::with_stack(|| {
        let scope = Scope::new(spec, None);
        let mut search = witness::Search::new(&scope);
        let mut findings = Vec::from(check_rules(&scope, &mut search));
        let sorts = structure::Sorts::new(&scope);
        findings.extend([structure::ground_terms(&sorts, &mut search), structure::observation(&sorts)]);
        let mut properties: Vec<Property> =
            findings.iter().map(|(kind, findings)| findings.property(*kind)).collect();
        let mut problems = gather(findings);
        properties.push(structure::protection(&sorts, &properties, &mut problems));
        Report { properties, problems, structure: sorts.describe() }
    })
}

/// The problems in the rules that `operations` reach, on the objects that they build. `options` has the
/// value of each option that is set.
pub fn check_operations(spec: &Spec, operations: &[FnId], options: &[Option<u64>]) -> Vec<Problem> {
    adtfuzz_spec::rewrite::with_stack(|| {
        let mut scope = Scope::new(spec, Some(operations));
        scope.set_options = options;
        gather(check_rules(&scope, &mut witness::Search::new(&scope)))
    })
}

/// Whether all of a spec's text ships with adtfuzz, whose tests check it.
pub fn is_shipped(spec: &Spec) -> bool {
    !scope::shipped_sources(spec).contains(&false)
}

fn check_rules(scope: &Scope, search: &mut witness::Search) -> [(Kind, Findings); 4] {
    let lemmas = lemmas::signs(scope);
    let endless = termination::prove(scope, &lemmas);
    let totality = totality::Totality::prove(scope, &lemmas, &endless);
    let unreachable = unreachable::check(scope, &lemmas, search);
    let dead = unreachable.problems.iter().flat_map(|problem| &problem.rules).copied().collect_vec();
    [
        (Kind::Incomplete, completeness::check(&totality, search)),
        (Kind::NonConfluent, confluence::check(&totality, &dead, search)),
        (Kind::NonTerminating, termination::refute(scope, &lemmas, &endless, search)),
        (Kind::Unreachable, unreachable),
    ]
}

/// A rule that two sorts inherit is one problem.
fn gather(findings: impl IntoIterator<Item = (Kind, Findings)>) -> Vec<Problem> {
    let place = |problem: &Problem| (problem.kind, problem.span.file, problem.span.start);
    let problems = findings.into_iter().flat_map(|(_, findings)| findings.problems);
    problems.sorted_by_key(place).dedup_by(|a, b| place(a) == place(b)).collect()
}
