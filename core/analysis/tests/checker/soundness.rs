//! On random specs, enumeration refutes nothing that is called proved, and every witness is one.

use std::collections::BTreeMap;

use adtfuzz_analysis::{Call, Kind, Problem, Verdict, check};
use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::{Cause, Limits, Rewriter, Stop, Value, with_stack};
use itertools::Itertools;

const LIMITS: Limits = Limits { steps: 200_000, depth: 2000 };
const KINDS: [Kind; 4] = [Kind::Incomplete, Kind::NonConfluent, Kind::NonTerminating, Kind::Unreachable];

#[test]
fn verdicts_hold_on_random_specs() {
    try_seeds(0..300);
}

#[test]
#[ignore = "takes about two minutes"]
fn verdicts_hold_on_many_more() {
    try_seeds(300..5000);
}

fn try_seeds(seeds: std::ops::Range<u64>) {
    let mut counts = BTreeMap::new();
    for seed in seeds.clone() {
        let text = crate::random::spec(seed);
        let spec = adtfuzz_spec::load_text("random.adt", &text).unwrap_or_else(|error| panic!("{error}"));
        let report = check(&spec);
        with_stack(|| {
            for kind in KINDS {
                *counts.entry((kind, report.verdict(kind).to_string())).or_insert(0) += 1;
                if report.verdict(kind) == Verdict::Proved {
                    let counterexample = calls(&spec).find(|call| refutes(&spec, kind, call));
                    assert!(counterexample.is_none(), "seed {seed}, {kind:?}: {counterexample:?}\n{text}");
                }
            }
            for problem in &report.problems {
                assert!(is_real(&spec, problem), "seed {seed}: {}\n{text}", problem.render(&spec));
            }
        });
    }
    println!("{counts:?}");
    for (kind, verdict) in KINDS.into_iter().cartesian_product(["proved", "refuted"]) {
        let count = counts.get(&(kind, verdict.to_owned())).copied().unwrap_or(0);
        assert!(count * 20 >= seeds.end - seeds.start, "{kind:?} was {verdict} only {count} times");
    }
}

fn values(spec: &Spec, ty: &Type, depth: usize) -> Vec<Value> {
    match ty {
        Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Type::Int(kind) if depth == 3 => {
            (-3..=4).filter(|&n| n >= spec.bounds(*kind).0.into()).map(Value::Int).collect()
        }
        Type::Sort(sort, types) => {
            let build = |&id: &FnId| {
                let fields = spec.functions[id].params.iter().map(|field| field.ty.instantiate(types));
                let fields = fields.map(|ty| if depth <= 1 { vec![] } else { values(spec, &ty, depth - 1) });
                fields.multi_cartesian_product().map(move |fields| Value::Constructor(id, fields.into()))
            };
            spec.sorts[*sort].constructors.iter().flat_map(build).collect()
        }
        _ => (-1..=1).map(Value::Int).collect(),
    }
}

/// Every small call of each of the spec's own functions.
fn calls(spec: &Spec) -> impl Iterator<Item = Call> {
    let own = spec.subject().scope.values().filter(|&&id| !spec.functions[id].constructor);
    own.cartesian_product([false, true]).flat_map(move |(&function, option)| {
        let arguments = spec.functions[function].params.iter().map(|param| values(spec, &param.ty, 3));
        let call = move |arguments: Vec<_>| Call {
            function,
            arguments: arguments.into(),
            options: [Value::Bool(option)].into(),
        };
        arguments.multi_cartesian_product().map(call)
    })
}

fn rewriter<'a>(spec: &'a Spec, call: &Call, limits: Limits) -> Rewriter<'a> {
    let mut rewriter = Rewriter::new(spec, limits);
    rewriter.options = call.options.to_vec();
    rewriter
}

fn cause(spec: &Spec, call: &Call, limits: Limits) -> Option<Cause> {
    rewriter(spec, call, limits)
        .call(call.function, call.arguments.clone())
        .err()
        .map(|Stop { cause, .. }| cause)
}

fn is_stuck(cause: &Cause) -> bool {
    *cause == Cause::Uncovered || matches!(cause, Cause::Arithmetic(term) if term.ends_with(" 0"))
}

/// The value by each rule that applies and yields to none that does.
fn values_by_rule(spec: &Spec, call: &Call) -> Vec<(usize, Value)> {
    let rules = &spec.functions[call.function].rules;
    let value = |rule: &Rule<Term>| {
        let mut betters = rules.iter().filter(|other| spec.yields_to(rule.id, other.id));
        betters
            .all(|other| matches!(call.rewriter(spec).holds(other, &call.arguments), Ok(false)))
            .then_some(())?;
        Some((rule.id, call.rewriter(spec).try_rule(rule, &call.arguments).ok()??))
    };
    rules.iter().filter_map(value).collect()
}

fn refutes(spec: &Spec, kind: Kind, call: &Call) -> bool {
    let small = Limits { steps: 2000, depth: 100 };
    let is_limit = |limits| cause(spec, call, limits).is_some_and(|cause| cause.is_limit());
    match kind {
        Kind::Incomplete => {
            !spec.functions[call.function].hidden && cause(spec, call, small).is_some_and(|it| is_stuck(&it))
        }
        Kind::NonConfluent => !values_by_rule(spec, call).iter().map(|(_, value)| value).all_equal(),
        Kind::NonTerminating => is_limit(small) && is_limit(Limits::LARGE),
        _ => false,
    }
}

/// Whether `id` is the first of `rules` to apply.
fn fires<R>(spec: &Spec, rules: &[Rule<R>], id: usize, call: &Call) -> bool {
    let outcomes = rules.iter().map(|rule| (rule.id, call.rewriter(spec).holds(rule, &call.arguments).ok()));
    outcomes.into_iter().find(|(_, holds)| *holds != Some(false)) == Some((id, Some(true)))
}

fn is_real(spec: &Spec, problem: &Problem) -> bool {
    if problem.kind == Kind::Unreachable {
        let function = &spec.functions[problem.function.unwrap()];
        return !calls(spec).filter(|call| Some(call.function) == problem.function).any(|call| {
            fires(spec, &function.rules, problem.rules[0], &call)
                || fires(spec, &function.guards, problem.rules[0], &call)
        });
    }
    let Some(witness) = &problem.witness else { return problem.kind == Kind::Unobserved };
    match problem.kind {
        // The text of the witness is read back too.
        Kind::Incomplete if witness.options.is_empty() => {
            adtfuzz_spec::eval(&mut spec.clone(), &witness.term).is_err_and(|error| {
                ["no rule covers", "has no value"].iter().any(|it| error.to_string().contains(it))
            })
        }
        Kind::Incomplete => cause(spec, &witness.call, LIMITS).is_some_and(|cause| is_stuck(&cause)),
        Kind::NonConfluent => {
            let values =
                values_by_rule(spec, &witness.call).into_iter().filter(|it| problem.rules.contains(&it.0));
            values.map(|(_, value)| value).dedup().count() == 2
        }
        _ if problem.spoils_reference => loops(spec, &witness.call),
        _ => spec.functions.iter().enumerate().any(|(id, function)| {
            (0..function.rules.len()).any(|index| {
                let named =
                    format!("if {} is tried first", spec.place(spec.rule_spans[function.rules[index].id]));
                problem.message.contains(&named) && {
                    let mut reordered = spec.clone();
                    reordered.functions[id].rules[..=index].rotate_right(1);
                    loops(&reordered, &witness.call)
                }
            })
        }),
    }
}

fn loops(spec: &Spec, call: &Call) -> bool {
    cause(spec, call, LIMITS)
        .is_some_and(|cause| cause.is_limit() || matches!(cause, Cause::Arithmetic(_)) && !is_stuck(&cause))
}
