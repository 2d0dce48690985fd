//! `left -> right if a = b and-if c <> d` as a [`Rule`].

use super::term::{Reader, Symbol};
use super::tokens::{Parsed, Tokens};
use crate::ir::*;

/// Rules are trees, which every stage walks by recursion. `EVAL` terms are flat, and have no limit.
const MAX_DEPTH: usize = 1000;

/// Returns the rule and the function that it defines.
pub(super) fn read(reader: Reader, tokens: &mut Tokens) -> Parsed<(FnId, Rule<Term>)> {
    let (spec, start) = (reader.spec, tokens.next);
    let mut rule = Builder { reader, variables: Vec::new(), conditions: Vec::new() };
    let (left, sort) = rule.term(tokens, None, true)?;
    let (head, arguments) = match left {
        Term::Call(head, _, arguments) if !spec.functions[head].constructor => (head, arguments),
        _ => {
            let message =
                format!("`{}` is not declared under OPNS, so no rule can give its value", start.text);
            return Err(start.span.problem(message));
        }
    };
    let patterns = arguments.iter().map(|argument| pattern(spec, argument, true)).collect::<Option<_>>();
    let patterns = patterns.expect("the left side was checked as it was read");
    tokens.expect("->")?;
    let (right, _) = rule.term(tokens, Some(sort), false)?;
    let mut keyword = "if";
    while tokens.eat(keyword) {
        keyword = "and-if";
        rule.condition(tokens)?;
    }
    let (id, variables) = (spec.rule_spans.len(), rule.variables.len());
    Ok((head, Rule { id, patterns, conditions: rule.conditions, right, variables }))
}

struct Builder<'a, 't> {
    reader: Reader<'a>,
    variables: Vec<&'t str>,
    conditions: Vec<(Pattern, Term)>,
}

impl<'t> Builder<'_, 't> {
    fn term(&mut self, tokens: &mut Tokens<'t>, sort: Option<SortId>, left: bool) -> Parsed<(Term, SortId)> {
        let mut done = Vec::new();
        let sort = self.reader.term(tokens, sort, &mut |symbol, name, depth| {
            let refuse = |cause: &str| Err(name.span.problem(format!("`{}` {cause}", name.text)));
            if depth > MAX_DEPTH {
                return refuse(&format!("stands more than {MAX_DEPTH} levels deep in a rule"));
            }
            let term = match symbol {
                Symbol::Function(id) => {
                    let function = &self.reader.spec.functions[id];
                    if left && depth > 0 && !function.constructor {
                        return refuse("is not declared under CONS, so it cannot be matched");
                    }
                    Term::Call(id, Vec::new(), done.split_off(done.len() - function.params.len()))
                }
                Symbol::Variable => match self.variables.iter().position(|known| *known == name.text) {
                    Some(known) if !left => Term::Var(known),
                    None if !left => return refuse("does not occur on the rule's left side"),
                    earlier => {
                        let fresh = Term::Var(self.variables.len());
                        self.variables.push(name.text);
                        let same = earlier.map(|known| test(Operator::Eq, Term::Var(known), fresh.clone()));
                        self.conditions.extend(same);
                        fresh
                    }
                },
            };
            done.push(term);
            Ok(())
        })?;
        Ok((done.pop().expect("a term was read"), sort))
    }

    fn condition(&mut self, tokens: &mut Tokens<'t>) -> Parsed<()> {
        let (left, sort) = self.term(tokens, None, false)?;
        let equal = tokens.eat("=");
        if !equal && !tokens.eat("<>") {
            return Err(tokens.unexpected("`=` or `<>`"));
        }
        let (right, _) = self.term(tokens, Some(sort), false)?;
        // To equal a constant is to match it, which lets rules share the test.
        self.conditions.push(match pattern(self.reader.spec, &right, false) {
            Some(constant) if equal => (constant, left),
            _ => test(if equal { Operator::Eq } else { Operator::Ne }, left, right),
        });
        Ok(())
    }
}

fn test(operator: Operator, left: Term, right: Term) -> (Pattern, Term) {
    (Pattern::Bool(true), Term::Operator(operator, Box::new([left, right])))
}

fn pattern(spec: &Spec, term: &Term, binds: bool) -> Option<Pattern> {
    match term {
        Term::Var(id) if binds => Some(Pattern::Var(*id)),
        Term::Call(id, _, fields) if spec.functions[*id].constructor => {
            let fields = fields.iter().map(|field| pattern(spec, field, binds));
            Some(Pattern::Constructor(*id, fields.collect::<Option<_>>()?))
        }
        _ => None,
    }
}
