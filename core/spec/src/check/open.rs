//! Prepares open operations, which rules need not cover.
//!
//! What is added here has a `?` in its name, so no spec can name it.

use itertools::Itertools;

use crate::diagnostic::Span;
use crate::ir::*;

const SNAPSHOT: &str = "seen?";
const READ_BACK: &str = "read_back";

impl Spec {
    /// Whether the sort under test has no constructors of its own. Then all that rules know of an
    /// object is what [`Self::read_back`] has just read from it.
    pub fn has_no_model(&self) -> bool {
        self.subject().scope.contains_key(SNAPSHOT)
    }

    /// The function that builds an object's model from what its observers give. Each parameter has
    /// the name of one.
    pub fn read_back(&self) -> Option<FnId> {
        let named = |name: &str| self.subject().scope.get(name).copied();
        named(SNAPSHOT).or(named(READ_BACK).filter(|&id| self.functions[id].hidden))
    }

    /// The test of whether some rule of an open operation applies to its arguments.
    pub fn covers(&self, operation: FnId) -> Option<FnId> {
        self.subject().scope.get(&format!("{}??", self.functions[operation].name)).copied()
    }

    /// The test of whether an operation's `may panic` applies to its arguments, if it has one.
    pub fn may_panic(&self, operation: FnId) -> Option<FnId> {
        let sort = &self.sorts[self.functions[operation].sort?];
        sort.scope.get(&format!("{operation}?!")).copied()
    }

    /// Whether the rules of `operation` need what `observer` gives, in a spec with no model.
    pub fn needs_reading(&self, operation: FnId, observer: &str) -> bool {
        let getter = self.subject().scope.get(&format!("{observer}?"));
        let roots = self.may_panic(operation).into_iter().chain([operation]).collect();
        getter.is_some_and(|getter| self.reachable(roots).contains(getter))
    }

    /// Whether `function` takes `&self` and nothing else.
    pub fn reads_only_self(&self, function: &Function) -> bool {
        matches!(&function.params[..], [Param { mode: Mode::Shared, ty, .. }] if self.is_subject(ty))
    }
}

/// Opens every operation of a spec with no constructors. Its rules then call, in place of an
/// observer, a field of a snapshot that the engine takes from the implementation.
pub(super) fn without_model(spec: &mut Spec) {
    if !spec.subject().constructors.is_empty() {
        return;
    }
    let operations = spec.operations();
    operations.iter().for_each(|&id| spec.functions[id].open = spec.functions[id].sets.is_none());
    let mut called = Vec::new();
    spec.functions.iter_mut().flat_map(terms).for_each(|term| term.callees(&mut called));
    let is_read = |id: &FnId| {
        let function = &spec.functions[*id];
        called.contains(id)
            && spec.reads_only_self(function)
            && function.result != Type::UNIT
            && function.listing != Listing::Members
            && spec.is_observable(&function.result)
    };
    let observers = operations.into_iter().filter(is_read).collect_vec();
    let field = |&id: &FnId| {
        let Function { name, result, .. } = &spec.functions[id];
        Param { name: name.clone(), mode: Mode::Owned, ty: result.clone() }
    };
    let (params, rule) = (observers.iter().map(field).collect(), own_rule(spec));
    let result = Type::Sort(spec.main, (0..spec.subject().params.len()).map(Type::Param).collect());
    let snapshot = add(spec, Function { name: SNAPSHOT.to_owned(), params, result, ..Function::default() });
    spec.functions[snapshot].constructor = true;
    spec.sorts[spec.main].constructors.push(snapshot);

    let mut getters = Vec::new();
    for (index, &id) in observers.iter().enumerate() {
        let fields = (0..observers.len()).map(|at| if at == index { Pattern::Var(0) } else { Pattern::Any });
        let patterns = vec![Pattern::Constructor(snapshot, fields.collect())];
        let rules =
            vec![Rule { id: rule, patterns, conditions: Vec::new(), right: Term::Var(0), variables: 1 }];
        let Function { name, params, result, span, .. } = &spec.functions[id];
        let (name, params, result, span) = (format!("{name}?"), params.clone(), result.clone(), *span);
        getters.push((id, add(spec, Function { name, params, result, span, rules, ..Function::default() })));
    }
    spec.functions.iter_mut().flat_map(terms).for_each(|term| redirect(term, &getters));
}

/// Adds [`Spec::covers`] for each open operation. Conditions from the first that mentions `result`
/// judge the implementation, so they have no say in whether a rule applies.
pub(super) fn add_cover_tests(spec: &mut Spec) {
    for id in spec.operations().into_iter().filter(|&id| spec.functions[id].open).collect_vec() {
        let (own, function) = (own_rule(spec), &spec.functions[id]);
        let arity = function.params.len();
        let test = |rule: &Rule<Term>| {
            let judges = |term: &Term| matches!(rule.patterns.get(arity), Some(&Pattern::Var(result)) if super::rule::mentions(term, result));
            Rule {
                id: own,
                patterns: rule.patterns[..arity].to_vec(),
                conditions: rule.conditions.iter().take_while(|(_, term)| !judges(term)).cloned().collect(),
                right: Term::Bool(true),
                variables: rule.variables,
            }
        };
        let (name, rules) = (format!("{}??", function.name), function.rules.iter().map(test).collect_vec());
        let covers = add_test(spec, id, name);
        spec.functions[covers].rules.splice(..0, rules);
    }
}

/// Adds a rule to [`Spec::may_panic`].
pub(super) fn allow_panic(spec: &mut Spec, operation: FnId, rule: Rule<Term>) {
    if spec.functions[operation].sort.is_some() {
        let test =
            spec.may_panic(operation).unwrap_or_else(|| add_test(spec, operation, format!("{operation}?!")));
        spec.functions[test].rules.insert(0, rule);
    }
}

/// Adds a function of the same arguments as `operation`, which is false until it gets more rules.
fn add_test(spec: &mut Spec, operation: FnId, name: String) -> FnId {
    let (id, function) = (own_rule(spec), &spec.functions[operation]);
    let (patterns, right) = (vec![Pattern::Any; function.params.len()], Term::Bool(false));
    let test = Function {
        name,
        span: function.span,
        sort: function.sort,
        generics: function.generics.clone(),
        params: function.params.iter().map(|param| Param { mode: Mode::Shared, ..param.clone() }).collect(),
        result: Type::Bool,
        rules: vec![Rule { id, patterns, conditions: Vec::new(), right, variables: 0 }],
        ..Function::default()
    };
    add(spec, test)
}

/// A rule's number that counts as the prelude's, so that no report lists it.
fn own_rule(spec: &mut Spec) -> usize {
    spec.rule_spans.push(Span::default());
    spec.rule_spans.len() - 1
}

/// Adds a hidden function, to the sort under test unless it has a sort.
fn add(spec: &mut Spec, mut function: Function) -> FnId {
    if function.sort.is_none() {
        (function.sort, function.generics) = (Some(spec.main), spec.subject().params.clone());
    }
    let (id, sort) = (spec.functions.len(), function.sort.unwrap_or(spec.main));
    spec.sorts[sort].scope.insert(function.name.clone(), id);
    spec.functions.push(Function { hidden: true, ..function });
    id
}

fn terms(function: &mut Function) -> impl Iterator<Item = &mut Term> {
    let guards = function.guards.iter_mut().flat_map(|guard| &mut guard.conditions).map(|(_, term)| term);
    let rules = function.rules.iter_mut().flat_map(|Rule { conditions, right, .. }| {
        conditions.iter_mut().map(|(_, term)| term).chain([right])
    });
    guards.chain(rules)
}

fn redirect(term: &mut Term, getters: &[(FnId, FnId)]) {
    if let Term::Call(id, ..) = term {
        *id = getters.iter().find(|(observer, _)| observer == id).map_or(*id, |(_, getter)| *getter);
    }
    super::term::children_mut(term).iter_mut().for_each(|child| redirect(child, getters));
}
