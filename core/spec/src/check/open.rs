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

    /// Whether the rules of `operation` need what `observer` gives, in a spec with no model.
    pub fn needs_reading(&self, operation: FnId, observer: &str) -> bool {
        let getter = self.subject().scope.get(&format!("{observer}?"));
        getter.is_some_and(|getter| self.reachable(vec![operation]).contains(getter))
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
        let (patterns, right) = (vec![Pattern::Any; arity], Term::Bool(false));
        let otherwise = Rule { id: own, patterns, conditions: Vec::new(), right, variables: 0 };
        let covers = Function {
            name: format!("{}??", function.name),
            span: function.span,
            params: function
                .params
                .iter()
                .map(|param| Param { mode: Mode::Shared, ..param.clone() })
                .collect(),
            result: Type::Bool,
            rules: function.rules.iter().map(test).chain([otherwise]).collect(),
            ..Function::default()
        };
        add(spec, covers);
    }
}

/// A rule's number that counts as the prelude's, so that no report lists it.
fn own_rule(spec: &mut Spec) -> usize {
    spec.rule_spans.push(Span::default());
    spec.rule_spans.len() - 1
}

/// Adds a hidden function to the sort under test.
fn add(spec: &mut Spec, function: Function) -> FnId {
    let (id, main) = (spec.functions.len(), &mut spec.sorts[spec.main]);
    main.scope.insert(function.name.clone(), id);
    spec.functions.push(Function {
        sort: Some(spec.main),
        generics: main.params.clone(),
        hidden: true,
        ..function
    });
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
