//! Sufficient completeness: a call from outside has a value unless a guard says that it has none.

use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::{Cause, Stop};

use crate::proof::{End, Lemmas, Open, Path, Prover, Sketch, Step, assume, show};
use crate::report::{Findings, Kind, Problem};
use crate::rules::{in_force, is_bound_by, visit};
use crate::scope::Scope;
use crate::totality::Totality;
use crate::witness::{Call, MAX_SHOWN, Search, Witness, is_cut_short, share};

pub fn check(totality: &Totality, search: &mut Search) -> Findings {
    let (scope, mut findings) = (totality.scope, Findings::default());
    let doubtful: Vec<_> =
        scope.roots.iter().filter_map(|&id| Some((id, prove(totality, id).err()?))).collect();
    for (id, sketches) in &doubtful {
        let mut rejections = 0;
        let found = search.find(*id, sketches, share(doubtful.len()), |rewriter, call| {
            let stop = rewriter.call(*id, call.arguments.clone()).err()?;
            let function = &scope.spec.functions[stop.call.as_ref()?.0];
            let is_fault = match &stop.cause {
                Cause::Uncovered if function.open => false,
                Cause::Uncovered if function.judged => {
                    rejections += 1;
                    rejections <= 40 && allows_no_result(scope.spec, totality.lemmas, call)
                }
                Cause::Uncovered => true,
                Cause::Arithmetic(_) => !is_cut_short(&stop.cause),
                _ => false,
            };
            is_fault.then_some(stop)
        });
        match found {
            Some((witness, stop)) => findings.problems.push(explain(scope, witness, &stop)),
            None => findings.undecided.push(scope.spec.functions[*id].name.clone()),
        }
    }
    // Of the operations that lead to one missing case, the nearest shows it best.
    findings.problems.sort_by_key(|problem| problem.message.len());
    findings
}

fn prove(totality: &Totality, id: FnId) -> Result<(), Vec<Sketch>> {
    let spec = totality.scope.spec;
    let function = &spec.functions[id];
    let watch = |path: &mut Path, id, arguments: &[Open]| totality.watch(path, id, arguments);
    Prover::new(spec, totality.lemmas, id).watching(&watch).prove(|path| {
        let arguments = path.outer_arguments(id)?;
        for guard in &function.guards {
            assume(path.applies(guard, &arguments)?.is_none() || !guard.right.forbids())?;
        }
        if function.constructor {
            return Ok(());
        } else if !function.judged && !function.open {
            return path.call(id, &arguments).map(drop);
        }
        match path.select(id, &arguments)? {
            Some((rule, mut bound)) => path.term(&rule.right, &mut bound).map(drop),
            None if function.open => Ok(()),
            None => show(!totality.may_loop.contains(&id) && allows_a_result(path, id, arguments)?),
        }
    })
}

/// Tries as the result each term that a rule compares the result with.
fn allows_a_result(path: &mut Path, id: FnId, mut arguments: Vec<Open>) -> Step<bool> {
    let spec = path.spec;
    let (function, last) = (&spec.functions[id], arguments.len() - 1);
    for rule in in_force(spec, id) {
        let (patterns, &[Pattern::Var(result)]) = rule.patterns.split_at(last) else { continue };
        let mut candidates = Vec::new();
        for (_, condition) in &rule.conditions {
            visit(condition, &mut |term| match term {
                Term::Operator(operator, sides)
                    if operator.compares() && sides.contains(&Term::Var(result)) =>
                {
                    candidates.extend(sides.iter().filter(|side| is_bound_by(side, patterns)))
                }
                _ => {}
            });
        }
        let mut bound = vec![None; rule.variables];
        if !path.all_match(patterns, &arguments, &mut bound, false)? {
            continue;
        }
        for candidate in candidates {
            arguments[last] = path.term(candidate, &mut bound)?;
            if fits(path, &arguments[last], &function.result)? && path.select(id, &arguments)?.is_some() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Whether an implementation can give `value` as a `ty`. No object holds 2^63 of anything.
fn fits(path: &mut Path, value: &Open, ty: &Type) -> Step<bool> {
    let Type::Int(kind) = ty else { return Ok(true) };
    let (least, greatest) = path.spec.bounds(*kind);
    Ok((least == i64::MIN || path.at_least(value, &i128::from(least).into())?)
        && (greatest >= i64::MAX as u64 || path.at_least(&i128::from(greatest).into(), value)?))
}

/// Whether the judged `call` would be rejected whatever its result.
fn allows_no_result(spec: &Spec, lemmas: &Lemmas, call: &Call) -> bool {
    Prover::new(spec, lemmas, call.function).depths(&[12]).proves(|path| {
        path.options = call.options.iter().map(|value| Some(value.into())).collect();
        let mut arguments: Vec<Open> = call.arguments.iter().map(Open::from).collect();
        *arguments.last_mut().ok_or(End::Doubt)? = path.bounded(&spec.functions[call.function].result)?;
        show(path.select(call.function, &arguments)?.is_none())
    })
}

fn explain(scope: &Scope, witness: Witness, stop: &Stop) -> Problem {
    let spec = scope.spec;
    let (stack, _) = witness.call.stack(spec);
    let (stuck, arguments) = stop.call.as_ref().expect("it stopped in a call");
    // The author can mend only their own rules, and the prelude is partial on purpose.
    let own_span = |id: FnId| {
        let rules = spec.functions[id].rules.iter().map(|rule| spec.rule_spans[rule.id]);
        [spec.functions[id].span].into_iter().chain(rules).find(|&span| scope.is_own(span))
    };
    let frame = stack.iter().rfind(|frame| own_span(frame.function).is_some());
    let frame = frame.or_else(|| stack.iter().rfind(|frame| spec.functions[frame.function].span.file != 0));
    let function = frame.map_or(witness.call.function, |frame| frame.function);
    let fired = frame.and_then(|frame| frame.rule).map(|rule| spec.rule_spans[rule]);
    let span = fired.or(own_span(function)).unwrap_or(spec.functions[function].span);

    let (inner, outer) = (spec.show_call(*stuck, arguments, MAX_SHOWN), &witness.term);
    let message = match &stop.cause {
        Cause::Arithmetic(term) => format!("`{outer}` leads to `{term}`, which has no value"),
        _ if spec.functions[*stuck].judged => format!("no rule allows `{outer}` any result"),
        _ if stack.len() == 1 => format!("no rule covers `{outer}`"),
        _ => format!("no rule covers `{inner}`, which `{outer}` leads to"),
    };
    let root = &spec.functions[witness.call.function];
    let help = match spec.dialect {
        Dialect::Rec => None,
        _ if root.rules.is_empty() && !root.constructor && !root.hidden => {
            Some(format!("give `{}` rules, or declare it as `open fn`", root.name))
        }
        _ => {
            Some(format!("add a rule, or say that such a call of `{}` `panics` or is `undefined`", root.name))
        }
    };
    let problem = Problem::new(Kind::Incomplete, function, span, message);
    Problem { help, spoils_reference: true, ..problem }.shown_by(witness)
}
