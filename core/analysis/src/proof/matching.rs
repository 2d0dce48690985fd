//! Patterns and rules on open values.

use std::rc::Rc;

use adtfuzz_spec::ir::{FnId, Pattern, Rule, Term};

use super::{End, Head, Open, Path, Step, assume};
use crate::rules::betters;

/// The values of a rule's variables, as far as they are bound.
pub type Bound = Vec<Option<Open>>;

fn top_of(pattern: &Pattern) -> Option<(Head, &[Pattern])> {
    match pattern {
        Pattern::Bool(truth) => Some((Head::Bool(*truth), &[])),
        Pattern::Tuple(fields) => Some((Head::Tuple, fields)),
        Pattern::Constructor(id, fields) => Some((Head::Constructor(*id), fields)),
        Pattern::Any | Pattern::Var(_) | Pattern::Int(_) => None,
    }
}

impl<'a> Path<'a> {
    /// Whether the values match, if that is plain without a choice.
    pub fn plainly_match(&mut self, patterns: &[Pattern], values: &[Open]) -> Step<Option<bool>> {
        let mut all = Some(true);
        for (pattern, value) in patterns.iter().zip(values) {
            let one = match (pattern, top_of(pattern), self.top(value)?) {
                (Pattern::Any | Pattern::Var(_), ..) => Some(true),
                (Pattern::Int(n), _, Open::Sum(sum)) => sum.as_constant().map(|constant| constant == *n),
                (_, Some((wanted, _)), Open::Node(head, _)) if wanted != head => Some(false),
                (_, Some((_, patterns)), Open::Node(_, fields)) => self.plainly_match(patterns, &fields)?,
                _ => None,
            };
            if one == Some(false) {
                return Ok(one);
            }
            all = all.and(one);
        }
        Ok(all)
    }

    /// If `only`, the paths on which it does not match may be left out.
    pub fn matches(&mut self, pattern: &Pattern, value: &Open, bound: &mut Bound, only: bool) -> Step<bool> {
        let Some((wanted, patterns)) = top_of(pattern) else {
            match pattern {
                Pattern::Int(n) => return self.equal(value, &(*n).into()),
                Pattern::Var(id) => bound[*id] = Some(value.clone()),
                _ => {}
            }
            return Ok(true);
        };
        match self.fields(value, wanted, patterns.len(), only)? {
            Some(fields) => self.all_match(patterns, &fields, bound, only),
            None => Ok(false),
        }
    }

    /// The `count` fields of `value`, if its top is `wanted`.
    pub fn fields(
        &mut self,
        value: &Open,
        wanted: Head,
        count: usize,
        only: bool,
    ) -> Step<Option<Rc<[Open]>>> {
        let value = match self.force(value)? {
            Open::Unknown(id) => self.split(id, wanted, count, only)?,
            value => value,
        };
        let Open::Node(head, fields) = value else { unreachable!("patterns are well sorted") };
        Ok((head == wanted).then_some(fields))
    }

    pub fn all_match(
        &mut self,
        patterns: &[Pattern],
        values: &[Open],
        bound: &mut Bound,
        only: bool,
    ) -> Step<bool> {
        let mut pairs = patterns.iter().zip(values);
        pairs.try_fold(true, |all, (pattern, value)| Ok(all && self.matches(pattern, value, bound, only)?))
    }

    fn attempt<R>(&mut self, rule: &Rule<R>, arguments: &[Open], only: bool) -> Step<Option<Bound>> {
        if self.plainly_match(&rule.patterns, arguments)? == Some(false) {
            return Ok(None);
        }
        let mut bound = vec![None; rule.variables];
        if !self.all_match(&rule.patterns, arguments, &mut bound, only)? {
            return Ok(None);
        }
        for (pattern, term) in &rule.conditions {
            let value = self.term(term, &mut bound)?;
            if !self.matches(pattern, &value, &mut bound, only)? {
                return Ok(None);
            }
        }
        Ok(Some(bound))
    }

    /// The rule's variables, if its patterns match and its conditions hold.
    pub fn applies<R>(&mut self, rule: &Rule<R>, arguments: &[Open]) -> Step<Option<Bound>> {
        self.attempt(rule, arguments, false)
    }

    /// Takes it that `rule` applies, and that none of `earlier` does.
    pub fn assume_first<'r, R: 'r>(
        &mut self,
        rule: &Rule<R>,
        earlier: impl IntoIterator<Item = &'r Rule<R>>,
        arguments: &[Open],
    ) -> Step<Bound> {
        assume(self.all_match(&rule.patterns, arguments, &mut vec![None; rule.variables], true)?)?;
        // A watch must see the rule's own calls in their turn. Otherwise its conditions may come first,
        // and spare the choices in those of the others.
        let bound = self.watch.is_none().then(|| self.attempt(rule, arguments, true)?.ok_or(End::Settled));
        let bound = bound.transpose()?;
        // In a ladder of thresholds, that the nearest rule does not apply decides all the others.
        for other in earlier.into_iter().collect::<Vec<_>>().into_iter().rev() {
            assume(self.quietly(|path| path.applies(other, arguments))?.is_none())?;
        }
        bound.map_or_else(|| self.attempt(rule, arguments, true)?.ok_or(End::Settled), Ok)
    }

    /// Takes it that `rule` of `function` applies, and that none that it yields to does.
    pub fn assume_rule(&mut self, function: FnId, rule: &Rule<Term>, arguments: &[Open]) -> Step<Bound> {
        self.assume_first(rule, betters(self.spec, function, rule), arguments)
    }

    /// The first rule of `function` that applies.
    pub fn select(&mut self, function: FnId, arguments: &[Open]) -> Step<Option<(&'a Rule<Term>, Bound)>> {
        let spec = self.spec;
        let mut rules = &spec.functions[function].rules[..];
        if self.rules_agree {
            for (index, rule) in rules.iter().enumerate() {
                if rule.conditions.is_empty()
                    && self.plainly_match(&rule.patterns, arguments)? == Some(true)
                    && betters(spec, function, rule).next().is_none()
                {
                    rules = &rules[index..];
                    break;
                }
            }
        }
        for rule in rules {
            if let Some(bound) = self.applies(rule, arguments)? {
                return Ok(Some((rule, bound)));
            }
        }
        Ok(None)
    }

    /// The value of a call, by the first rule that applies.
    pub fn enter(&mut self, function: FnId, arguments: &[Open]) -> Step<Open> {
        self.nesting += 1;
        let (rule, mut bound) = self.select(function, arguments)?.ok_or(End::Stuck)?;
        let value = self.term(&rule.right, &mut bound);
        self.nesting -= 1;
        value
    }

    /// Whether a guard says that the call has no value.
    pub fn is_guarded(&mut self, function: FnId, arguments: &[Open]) -> Step<bool> {
        let guards = self.spec.functions[function].guards.iter();
        let mut guards = guards.filter(|guard| guard.right.forbids());
        guards.try_fold(false, |found, guard| Ok(found || self.applies(guard, arguments)?.is_some()))
    }

    /// Takes it that `rule` of `function` applies, and gives its right side.
    pub fn fire(&mut self, function: FnId, rule: &Rule<Term>, arguments: &[Open]) -> Step<Open> {
        let mut bound = self.assume_rule(function, rule, arguments)?;
        self.term(&rule.right, &mut bound)
    }
}
