//! Zhu's four conditions for a well-structured spec. Under them, testing through observers is exact.
//! A useful spec may break one, as a set does that has only `contains`, so a breach is no problem.

use adtfuzz_spec::diagnostic::Span;
use adtfuzz_spec::ir::*;

use super::{Import, Role, Sorts, declared, parts, roles};
use crate::rules::in_force;
use crate::types;

/// A place where a condition does not hold.
#[derive(Debug)]
pub struct Breach {
    /// The rule or the declaration.
    pub span: Span,
    /// How it breaks the condition.
    pub message: String,
}

pub fn check(sorts: &Sorts) -> [Vec<Breach>; 4] {
    let spec = sorts.scope.spec;
    let mut breaches: [Vec<Breach>; 4] = Default::default();
    for (&sort, imports) in &sorts.imports {
        let Sort { name, observable, .. } = &spec.sorts[sort];
        let span = sorts.span(sort);
        if imports.is_empty() && !observable {
            breaches[0]
                .push(Breach { span, message: format!("`{name}` imports nothing, and is not observable") });
        }
        for opaque in
            declared(imports).map(|import| &spec.sorts[import]).filter(|it| *observable && !it.observable)
        {
            let message = format!("`{name}` is observable, and imports `{}`, which is not", opaque.name);
            breaches[1].push(Breach { span, message });
        }
        for import in unobserved_supports(sorts, sort) {
            let message = format!("no observer of `{name}` gives `{}`", sorts.name(&import));
            breaches[2].push(Breach { span, message });
        }
        breaches[3].extend(sorts.functions[&sort].iter().flat_map(|&id| opaque_premises(sorts, id)));
    }
    breaches
}

/// The sorts that support `sort` directly, and that none of its observers gives.
fn unobserved_supports(sorts: &Sorts, sort: SortId) -> Vec<Import> {
    let spec = sorts.scope.spec;
    // The fields of a variant are there to be read.
    if spec.sorts[sort].observable {
        return Vec::new();
    }
    let mut supports = sorts.imports[&sort].clone();
    for below in declared(&sorts.imports[&sort]).map(|import| sorts.below(import)) {
        supports.retain(|import| below.contains(&Import::Declared(sort)) || !below.contains(import));
    }
    // Whatever has `==` imports truth values.
    if supports.len() > 1 {
        supports.remove(&Import::Basic("Bool".to_owned()));
    }
    for observer in sorts.operations(sort).filter(|it| roles(it, sort).any(|role| role == Role::Observer)) {
        parts(spec, &observer.result, observer).iter().for_each(|part| _ = supports.remove(part));
    }
    supports.into_iter().collect()
}

/// The rules of `id` with a premise on an opaque sort that their own sort does not import.
fn opaque_premises(sorts: &Sorts, id: FnId) -> Vec<Breach> {
    let spec = sorts.scope.spec;
    let function = &spec.functions[id];
    let breach = |rule: &Rule<Term>| {
        let (variables, mut premises) = (types::of_variables(spec, id, rule), Vec::new());
        // A condition that only binds variables is no premise.
        for (pattern, term) in rule.conditions.iter().filter(|(pattern, _)| spec.can_fail(pattern)) {
            tested_types(spec, pattern, term, &variables, &mut premises);
        }
        let premises: Vec<Import> = premises.iter().flat_map(|ty| parts(spec, ty, function)).collect();
        let is_imported = |premise: SortId| {
            let own = parts(spec, &function.value_type(), function);
            declared(&own)
                .any(|sort| sort != premise && sorts.below(sort).contains(&Import::Declared(premise)))
        };
        let opaque = declared(&premises).find(|&sort| !spec.sorts[sort].observable && !is_imported(sort))?;
        let message =
            format!("a premise of `{}` compares values of `{}`", function.name, spec.sorts[opaque].name);
        Some(Breach { span: spec.rule_spans[rule.id], message })
    };
    in_force(spec, id).iter().filter_map(breach).collect()
}

/// Adds the types of the values that the premise `pattern = term` tells apart.
fn tested_types(spec: &Spec, pattern: &Pattern, term: &Term, variables: &[Type], found: &mut Vec<Type>) {
    match (pattern, term) {
        (Pattern::Bool(_), Term::Operator(_, sides)) => {
            found.push(types::of_term(spec, &sides[0], variables))
        }
        (Pattern::Bool(_), Term::If(parts)) => {
            parts.iter().for_each(|part| tested_types(spec, pattern, part, variables, found));
        }
        (Pattern::Tuple(fields) | Pattern::Constructor(_, fields), _) => {
            if let Pattern::Constructor(id, _) = pattern
                && spec.has_rivals(*id)
            {
                found.extend(spec.functions[*id].sort.map(|sort| Type::Sort(sort, Vec::new())));
            }
            fields.iter().for_each(|field| tested_types(spec, field, &Term::Bool(true), variables, found));
        }
        _ => {}
    }
}
