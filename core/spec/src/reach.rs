//! Which functions and rules a spec's operations can come to use.

use std::collections::BTreeSet;

use crate::ir::*;

impl Spec {
    /// The functions that compiled code for `id` calls directly.
    pub fn callees(&self, id: FnId) -> Vec<FnId> {
        let function = &self.functions[id];
        let rules = self.usable_rules(function);
        let conditions = rules
            .iter()
            .map(|rule| &rule.conditions)
            .chain(function.guards.iter().map(|rule| &rule.conditions));
        let terms =
            conditions.flatten().map(|condition| &condition.1).chain(rules.iter().map(|rule| &rule.right));
        let mut found = Vec::new();
        terms.for_each(|term| term.callees(&mut found));
        found
    }

    /// `pending`, and all that they call.
    pub fn reachable(&self, mut pending: Vec<FnId>) -> BTreeSet<FnId> {
        let mut seen = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(self.callees(id));
            }
        }
        seen
    }

    /// The rules outside the prelude that `operations` can fire.
    pub fn rules_behind(&self, operations: Vec<FnId>) -> Vec<usize> {
        let functions = self.reachable(operations).into_iter().map(|id| &self.functions[id]);
        let rules = functions.flat_map(|function| {
            self.usable_rules(function)
                .iter()
                .map(|rule| rule.id)
                .chain(function.guards.iter().map(|rule| rule.id))
        });
        rules.filter(|&rule| self.rule_spans[rule].file != 0).collect()
    }

    /// A function's rules up to the first that always applies, which is how a spec overrides what it inherits.
    pub fn usable_rules<'f>(&self, function: &'f Function) -> &'f [Rule<Term>] {
        let total = function.rules.iter().position(|rule| self.always_applies(rule));
        &function.rules[..if function.native { 0 } else { total.map_or(function.rules.len(), |at| at + 1) }]
    }

    /// Whether the rule `earlier` stands in a child's body, and so overrides `rule`.
    pub fn overrides(&self, earlier: usize, rule: usize) -> bool {
        let body = |rule| self.bodies.partition_point(|&first| first <= rule);
        body(earlier) < body(rule)
    }

    /// Whether `rule` is meant to apply only where `earlier`, a rule of the same function, does not.
    pub fn yields_to(&self, rule: usize, earlier: usize) -> bool {
        earlier < rule && (self.fallbacks.binary_search(&rule).is_ok() || self.overrides(earlier, rule))
    }

    /// Whether a rule applies to all arguments.
    pub fn always_applies<R>(&self, rule: &Rule<R>) -> bool {
        !rule
            .patterns
            .iter()
            .chain(rule.conditions.iter().map(|condition| &condition.0))
            .any(|pattern| self.can_fail(pattern))
    }

    /// Whether its sort has other constructors.
    pub fn has_rivals(&self, constructor: FnId) -> bool {
        self.functions[constructor].sort.is_some_and(|sort| self.sorts[sort].constructors.len() > 1)
    }

    /// Whether some value does not match.
    pub fn can_fail(&self, pattern: &Pattern) -> bool {
        match pattern {
            Pattern::Any | Pattern::Var(_) => false,
            Pattern::Int(_) | Pattern::Bool(_) => true,
            Pattern::Constructor(id, _) if self.has_rivals(*id) => true,
            Pattern::Tuple(fields) | Pattern::Constructor(_, fields) => {
                fields.iter().any(|field| self.can_fail(field))
            }
        }
    }
}
