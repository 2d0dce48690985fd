//! What can be read off rules and types without evaluating anything.

use adtfuzz_spec::ir::*;

/// The rules that `rule` of `function` is meant to yield to.
pub fn betters<'a>(
    spec: &'a Spec,
    function: FnId,
    rule: &Rule<Term>,
) -> impl Iterator<Item = &'a Rule<Term>> + use<'a> {
    let id = rule.id;
    spec.functions[function].rules.iter().filter(move |other| spec.yields_to(id, other.id))
}

/// The rules of `function`, less those that a child has overridden for all arguments. Those of a native
/// function are left out too: std stands in for them.
pub fn in_force(spec: &Spec, function: FnId) -> &[Rule<Term>] {
    let Function { rules, native, .. } = &spec.functions[function];
    let total = rules.iter().find(|rule| spec.always_applies(rule));
    let is_in_force =
        |rule: &Rule<Term>| !native && !total.is_some_and(|total| spec.overrides(total.id, rule.id));
    &rules[..rules.iter().take_while(|rule| is_in_force(rule)).count()]
}

/// Whether some values match both lists of patterns.
pub fn overlap(these: &[Pattern], those: &[Pattern]) -> bool {
    these.iter().zip(those).all(|pair| match pair {
        (Pattern::Any | Pattern::Var(_), _) | (_, Pattern::Any | Pattern::Var(_)) => true,
        (Pattern::Tuple(these), Pattern::Tuple(those)) => overlap(these, those),
        (Pattern::Constructor(f, these), Pattern::Constructor(g, those)) => f == g && overlap(these, those),
        (a, b) => a == b,
    })
}

/// The earlier rules of `function` that may apply where `rule` does, and that it does not yield to.
pub fn rivals<'a>(
    spec: &'a Spec,
    function: FnId,
    rule: &'a Rule<Term>,
) -> impl Iterator<Item = &'a Rule<Term>> {
    let earlier = spec.functions[function].rules.iter().take_while(|other| other.id != rule.id);
    earlier.filter(|other| overlap(&other.patterns, &rule.patterns) && !spec.yields_to(rule.id, other.id))
}

/// Shows `term` and all its parts to `see`.
pub fn visit<'t>(term: &'t Term, see: &mut impl FnMut(&'t Term)) {
    see(term);
    term.children().iter().for_each(|child| visit(child, see));
}

/// A rule's conditions and its right side.
pub fn terms(rule: &Rule<Term>) -> impl Iterator<Item = &Term> {
    rule.conditions.iter().map(|condition| &condition.1).chain([&rule.right])
}

/// The conditions of a function's guards.
pub fn guard_terms(function: &Function) -> impl Iterator<Item = &Term> {
    function.guards.iter().flat_map(|guard| &guard.conditions).map(|condition| &condition.1)
}

/// The functions that `terms` call, constructors aside.
pub fn calls<'t>(spec: &Spec, terms: impl IntoIterator<Item = &'t Term>) -> Vec<FnId> {
    let mut found = Vec::new();
    terms.into_iter().for_each(|term| term.callees(&mut found));
    found.retain(|&id| !spec.functions[id].constructor);
    found.sort_unstable();
    found.dedup();
    found
}

/// Whether each variable of `term` is bound by one of `patterns`.
pub fn is_bound_by(term: &Term, patterns: &[Pattern]) -> bool {
    fn binds(patterns: &[Pattern], variable: VarId) -> bool {
        patterns.iter().any(|pattern| match pattern {
            Pattern::Tuple(fields) | Pattern::Constructor(_, fields) => binds(fields, variable),
            _ => *pattern == Pattern::Var(variable),
        })
    }
    match term {
        Term::Var(variable) => binds(patterns, *variable),
        _ => term.children().iter().all(|child| is_bound_by(child, patterns)),
    }
}

/// The types of a function's arguments, and of its result if it judges that.
pub fn argument_types(function: &Function) -> impl Iterator<Item = &Type> {
    function.params.iter().map(|param| &param.ty).chain(function.judged.then_some(&function.result))
}

/// Whether `sort` is `ty` or stands in it.
pub fn holds_sort(ty: &Type, sort: SortId) -> bool {
    matches!(ty, Type::Sort(id, _) if *id == sort) || ty.arguments().iter().any(|ty| holds_sort(ty, sort))
}

/// Whether the loader added this function, so that no author can mend it.
pub fn is_synthetic(function: &Function) -> bool {
    function.name.contains('?')
}
