//! Breaks complete specs at random, and counts how often the checker names the right kind of problem.

use adtfuzz_analysis::{Kind, check};
use adtfuzz_spec::ir::*;
use fastrand::Rng;
use itertools::Itertools;

use crate::{shipped, specs_in};

/// Breaks the rule at this index of a function, unless it does not lend itself to that.
type Mutation = fn(&mut Spec, FnId, usize, &mut Rng) -> Option<()>;

const MUTATIONS: [(Kind, Mutation); 3] = [
    (Kind::Incomplete, drop_rule),
    (Kind::NonConfluent, add_conflict),
    (Kind::NonTerminating, stop_shrinking),
];

#[test]
fn at_least_95_percent_of_200_mutations_are_caught() {
    assert!(caught(0..200) >= 190);
}

#[test]
#[ignore = "takes about a minute"]
fn at_least_95_percent_of_1000_others_are_caught() {
    assert!(caught(200..1200) >= 950);
}

/// A third of the seeds take a shipped spec, and the rest one of `tests/sound`.
fn caught(seeds: std::ops::Range<usize>) -> usize {
    let (shipped, sound) = (shipped(), specs_in("sound"));
    let is_caught = |&seed: &usize| {
        let (mut random, (kind, mutation)) = (Rng::with_seed(seed as u64), MUTATIONS[seed % 3]);
        loop {
            let original = random.choice(if seed / 3 % 3 == 0 { &shipped } else { &sound }).unwrap();
            let (id, index) = random.choice(targets(original)).unwrap();
            let mut spec = original.clone();
            if mutation(&mut spec, id, index, &mut random).is_some() {
                let is_caught = check(&spec).problems.iter().any(|problem| problem.kind == kind);
                if !is_caught {
                    let span = original.rule_spans[original.functions[id].rules[index].id];
                    println!("{seed}: not {} in {}: {}", kind.name(), spec.name, original.text(span));
                }
                break is_caught;
            }
        }
    };
    let count = seeds.clone().filter(is_caught).count();
    println!("caught {count} of {}", seeds.len());
    count
}

/// The rules outside the prelude that an operation can fire.
fn targets(spec: &Spec) -> Vec<(FnId, usize)> {
    let is_public = |function: &Function| {
        !function.hidden
            && function.span.file == 1
            && function.sort.is_none_or(|sort| spec.sorts[sort].observable)
    };
    let main = if spec.dialect == Dialect::Adt { spec.operations() } else { Vec::new() };
    let roots = main.into_iter().chain(spec.functions.iter().positions(is_public)).collect();
    let functions = spec.reachable(roots).into_iter().filter(|&id| spec.functions[id].span.file != 0);
    functions
        .flat_map(|id| (0..spec.usable_rules(&spec.functions[id]).len()).map(move |index| (id, index)))
        .collect()
}

/// A function stays complete without a rule that has a fallback, or that overrides another.
fn drop_rule(spec: &mut Spec, id: FnId, index: usize, _: &mut Rng) -> Option<()> {
    let dropped = spec.functions[id].rules.remove(index);
    let function = &mut spec.functions[id];
    function.judged &= !function.rules.is_empty();
    (!spec.functions[id].rules.iter().any(|rule| spec.yields_to(rule.id, dropped.id))).then_some(())
}

/// Copies a rule with another right side, as it is, for fewer calls or for all, just before or after it.
fn add_conflict(spec: &mut Spec, id: FnId, index: usize, random: &mut Rng) -> Option<()> {
    let function = &spec.functions[id];
    let mut rule = function.rules[index].clone();
    let is_fallback = spec.fallbacks.contains(&rule.id);
    rule.right = ground_term(spec, &function.value_type(), 2, random).filter(|term| *term != rule.right)?;
    match random.u8(..3) {
        0 => {}
        1 => {
            let variables = rule.patterns.iter().zip(&function.params);
            let variables = variables.filter(|(pattern, _)| matches!(pattern, Pattern::Var(_)));
            let (variable, param) = random.choice(variables.collect_vec())?;
            let sides = [as_term(&mut variable.clone(), &mut 0), ground_term(spec, &param.ty, 0, random)?];
            rule.conditions.push((Pattern::Bool(true), Term::Operator(Operator::Ne, Box::new(sides))));
        }
        _ => (rule.patterns, rule.conditions) = (vec![Pattern::Any; rule.patterns.len()], Vec::new()),
    }
    // A rule that comes before a fallback is meant to win.
    let is_after = random.bool() || is_fallback;
    let (old, span) = (rule.id, spec.rule_spans[rule.id]);
    rule.id += usize::from(is_after);
    for function in &mut spec.functions {
        let ids = function
            .rules
            .iter_mut()
            .map(|it| &mut it.id)
            .chain(function.guards.iter_mut().map(|it| &mut it.id));
        ids.for_each(|id| *id += usize::from(*id >= rule.id));
    }
    spec.fallbacks.iter_mut().chain(&mut spec.bodies).for_each(|id| *id += usize::from(*id > old));
    spec.rule_spans.insert(old, span);
    spec.functions[id].rules.insert(index + usize::from(is_after), rule);
    Some(())
}

fn ground_term(spec: &Spec, ty: &Type, depth: usize, random: &mut Rng) -> Option<Term> {
    Some(match ty {
        Type::Bool => Term::Bool(random.bool()),
        Type::Int(_) | Type::Param(_) => Term::Int(random.i128(0..4)),
        Type::Sort(sort, types) => {
            let constructors = &spec.sorts[*sort].constructors;
            let id = if depth == 0 { constructors[0] } else { *random.choice(constructors)? };
            let fields = spec.functions[id].params.iter().map(|field| field.ty.instantiate(types));
            let fields = fields.map(|ty| ground_term(spec, &ty, depth.saturating_sub(1), random));
            Term::Call(id, types.clone(), fields.collect::<Option<_>>()?)
        }
        _ => Term::Tuple(
            ty.arguments().iter().map(|ty| ground_term(spec, ty, depth, random)).collect::<Option<_>>()?,
        ),
    })
}

/// Makes a rule's call of its own function repeat the arguments that it matched or tested, or grow one.
fn stop_shrinking(spec: &mut Spec, id: FnId, index: usize, random: &mut Rng) -> Option<()> {
    let mut rule = spec.functions[id].rules[index].clone();
    let own = rule.patterns.iter_mut().map(|pattern| as_term(pattern, &mut rule.variables)).collect_vec();
    let terms = rule.conditions.iter_mut().map(|condition| &mut condition.1).chain([&mut rule.right]);
    let arguments = terms.into_iter().find_map(|term| recursive_call(term, id))?;
    let takes_apart = own.iter().any(|term| !matches!(term, Term::Var(_)));
    let grows = random.u8(..3) == 0;
    for ((argument, own), param) in arguments.iter_mut().zip(own).zip(&spec.functions[id].params) {
        *argument = match (&own, &*argument) {
            (Term::Call(_, _, fields), smaller) if grows && fields.contains(smaller) => {
                let mut larger = own.clone();
                let Term::Call(_, _, fields) = &mut larger else { unreachable!() };
                *fields.iter_mut().find(|field| *field == smaller)? = own.clone();
                larger
            }
            (_, Term::Operator(Operator::Sub, sides)) if grows && sides[1] == Term::Int(1) => {
                Term::Operator(Operator::Add, sides.clone())
            }
            // What only accumulates goes on changing.
            (Term::Var(_), _) if takes_apart && !matches!(param.ty, Type::Int(_)) => continue,
            _ => own,
        };
    }
    spec.functions[id].rules[index] = rule;
    Some(())
}

fn recursive_call(term: &mut Term, id: FnId) -> Option<&mut Vec<Term>> {
    let children: &mut [Term] = match term {
        Term::Call(callee, _, arguments) => match *callee == id {
            true => return Some(arguments),
            false => arguments,
        },
        Term::Tuple(terms) => terms,
        Term::Field(term, ..) => std::slice::from_mut(term),
        Term::Operator(_, terms) => &mut terms[..],
        Term::If(terms) | Term::Each(_, terms) => &mut terms[..],
        _ => &mut [],
    };
    children.iter_mut().find_map(|child| recursive_call(child, id))
}

/// Gives each `_` a variable, and the term that builds what the pattern matches.
fn as_term(pattern: &mut Pattern, variables: &mut usize) -> Term {
    match pattern {
        Pattern::Any => {
            (*pattern, *variables) = (Pattern::Var(*variables), *variables + 1);
            Term::Var(*variables - 1)
        }
        Pattern::Var(id) => Term::Var(*id),
        Pattern::Int(n) => Term::Int(*n),
        Pattern::Bool(truth) => Term::Bool(*truth),
        Pattern::Tuple(fields) => Term::Tuple(fields.iter_mut().map(|it| as_term(it, variables)).collect()),
        Pattern::Constructor(id, fields) => {
            // Nothing that the checker does depends on a constructor's type arguments.
            Term::Call(
                *id,
                vec![Type::INT; MAX_PARAMS],
                fields.iter_mut().map(|it| as_term(it, variables)).collect(),
            )
        }
    }
}
