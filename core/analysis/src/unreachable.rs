//! Rules that can never fire: their conditions never hold, or the rules before them in their body
//! take all their calls. A child may override a rule on purpose, so other bodies do not count.

use adtfuzz_spec::ir::*;

use crate::proof::{End, Lemmas, Prover};
use crate::report::{Findings, Kind, Problem};
use crate::rules::{in_force, is_synthetic, overlap};
use crate::scope::Scope;
use crate::witness::Search;

/// The most steps spent on finding a call that fires one rule.
const BUDGET: u64 = 15_000;

pub fn check(scope: &Scope, lemmas: &Lemmas, search: &mut Search) -> Findings {
    let (spec, mut findings) = (scope.spec, Findings::default());
    for id in scope.functions().filter(|&id| !is_synthetic(&spec.functions[id])) {
        let mut checker = Checker { spec, lemmas, search, id, findings: &mut findings };
        let (rules, guards) = (in_force(spec, id), &spec.functions[id].guards);
        for (index, rule) in rules.iter().enumerate() {
            checker.rule(rule, &rules[..index], |_| true);
        }
        for (index, guard) in guards.iter().enumerate() {
            checker.rule(guard, &guards[..index], |earlier| earlier.forbids());
        }
    }
    findings
}

struct Checker<'a, 's> {
    spec: &'a Spec,
    lemmas: &'a Lemmas,
    search: &'a mut Search<'s>,
    id: FnId,
    findings: &'a mut Findings,
}

impl Checker<'_, '_> {
    fn rule<R>(&mut self, rule: &Rule<R>, earlier: &[Rule<R>], can_hide: impl Fn(&R) -> bool) {
        let (spec, id, span) = (self.spec, self.id, self.spec.rule_spans[rule.id]);
        let hides = |other: &&Rule<R>| {
            can_hide(&other.right)
                && overlap(&other.patterns, &rule.patterns)
                && !spec.overrides(other.id, rule.id)
        };
        let earlier: Vec<&Rule<R>> = earlier.iter().filter(hides).collect();
        let never_fires = |earlier: &[&Rule<R>], depths| {
            Prover::new(spec, self.lemmas, id).depths(depths).prove(|path| {
                let arguments = path.any_arguments(id);
                // A condition that gets stuck is another rule's fault.
                path.minds_stuck = true;
                path.assume_first(rule, earlier.iter().copied(), &arguments)?;
                Err(End::Doubt)
            })
        };
        for depths in [&[0][..], &[2, 4, 8]] {
            let Err(sketches) = never_fires(&earlier, depths) else {
                let sketches = never_fires(&[], depths).err();
                let taken = sketches.as_ref().and_then(|sketches| {
                    self.search.find(id, sketches, BUDGET, |rewriter, call| {
                        rewriter.holds(rule, &call.arguments).ok().filter(|holds| *holds)?;
                        earlier.iter().find(|other| rewriter.holds(other, &call.arguments).unwrap_or(false))
                    })
                });
                let cause = match (&taken, sketches) {
                    (Some((witness, other)), _) => {
                        let place = spec.place(spec.rule_spans[other.id]);
                        format!("earlier ones take all its calls, as {place} takes `{}`", witness.term)
                    }
                    (None, Some(_)) => "it holds for no call that the earlier ones leave".to_owned(),
                    (None, None) => "its conditions never hold".to_owned(),
                };
                let problem =
                    Problem::new(Kind::Unreachable, id, span, format!("this rule never fires: {cause}"));
                let problem = Problem { rules: vec![rule.id], ..problem };
                let problem =
                    taken.into_iter().fold(problem, |problem, (witness, _)| problem.shown_by(witness));
                return self.findings.problems.push(problem);
            };
            let fired = self.search.find(id, &sketches, BUDGET, |rewriter, call| {
                let mut is = |rule, holds| rewriter.holds(rule, &call.arguments).ok() == Some(holds);
                (is(rule, true) && earlier.iter().all(|other| is(other, false))).then_some(())
            });
            if fired.is_some() {
                return;
            }
        }
        self.findings.undecided.push(spec.place(span));
    }
}
