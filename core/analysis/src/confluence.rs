//! Confluence. Only constructors are matched, so two rules can overlap only at the top: the critical
//! pairs are the pairs of one function's rules. Where both apply they must give one value.

use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::{Rewriter, Value};

use crate::proof::{Open, Path, Prover, Sketch, show};
use crate::report::{Findings, Kind, Problem};
use crate::rules::{betters, in_force, is_synthetic, rivals};
use crate::totality::Totality;
use crate::witness::{MAX_SHOWN, Search, share, weight};

type Pair<'a> = [&'a Rule<Term>; 2];

/// `dead` lists the rules that never fire when rules are tried in order.
pub fn check(totality: &Totality, dead: &[usize], search: &mut Search) -> Findings {
    let (spec, mut findings) = (totality.scope.spec, Findings::default());
    let mut doubtful = Vec::new();
    for id in totality.scope.functions().filter(|&id| !is_synthetic(&spec.functions[id])) {
        for later in in_force(spec, id) {
            let pairs = rivals(spec, id, later).map(|earlier| [earlier, later]);
            // A few tries are enough to find what is wrong with one rule.
            doubtful
                .extend(pairs.filter_map(|pair| Some((id, pair, join(totality, id, pair).err()?))).take(8));
        }
    }
    for (id, pair @ [earlier, later], sketches) in &doubtful {
        if findings.problems.last().is_some_and(|problem| problem.rules[1] == later.id) {
            continue;
        }
        let found = search.find(*id, sketches, share(doubtful.len()), |rewriter, call| {
            let first = value(spec, rewriter, *id, earlier, &call.arguments)?;
            let second = value(spec, rewriter, *id, later, &call.arguments)?;
            (first != second).then(|| [first, second].map(|value| spec.show_value(&value, MAX_SHOWN)))
        });
        let [first_place, second_place] = pair.map(|rule| spec.place(spec.rule_spans[rule.id]));
        let Some((witness, [first, second])) = found else {
            findings.undecided.push(format!("{first_place} with {second_place}"));
            continue;
        };
        let message =
            format!("`{}` is `{first}` by {first_place}, and `{second}` by {second_place}", witness.term);
        let is_dead = dead.contains(&later.id);
        let help = (spec.dialect == Dialect::Adt && !is_dead)
            .then(|| "if this rule is only for what the earlier ones leave, start it with `else`".to_owned());
        let problem = Problem::new(Kind::NonConfluent, *id, spec.rule_spans[later.id], message);
        let rules = vec![earlier.id, later.id];
        findings
            .problems
            .push(Problem { help, rules, spoils_reference: is_dead, ..problem }.shown_by(witness));
    }
    findings
}

/// Proves that where both rules apply, neither gets stuck and both give one value.
fn join(totality: &Totality, id: FnId, pair: Pair) -> Result<(), Vec<Sketch>> {
    let watch = |path: &mut Path, id, arguments: &[Open]| totality.watch(path, id, arguments);
    Prover::new(totality.scope.spec, totality.lemmas, id).watching(&watch).prove(|path| {
        // Newman's lemma: if the calls that these rules make are smaller, their pairs may be taken to join.
        path.rules_agree = !totality.may_loop.contains(&id);
        let arguments = path.inner_arguments(id)?;
        let mut first = path.quietly(|path| path.assume_rule(id, pair[0], &arguments))?;
        let mut second = path.quietly(|path| path.assume_rule(id, pair[1], &arguments))?;
        let (first, second) =
            (path.term(&pair[0].right, &mut first)?, path.term(&pair[1].right, &mut second)?);
        show(path.equal(&first, &second)?)
    })
}

/// What `rule` gives, if it applies and none that it yields to does.
fn value(
    spec: &Spec,
    rewriter: &mut Rewriter,
    id: FnId,
    rule: &Rule<Term>,
    arguments: &[Value],
) -> Option<Value> {
    for better in betters(spec, id, rule) {
        rewriter.holds(better, arguments).ok().filter(|holds| !holds)?;
    }
    rewriter.try_rule(rule, arguments).ok()?.filter(|value| weight([value], 100_000).is_some())
}
