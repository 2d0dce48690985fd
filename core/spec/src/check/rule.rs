//! Checks rules, and files each under the function that it defines.

use super::declare::Layer;
use super::term::Checker;
use crate::diagnostic::Problem;
use crate::ir::*;
use crate::syntax::Parsed;
use crate::syntax::ast::{ExprKind, RuleDecl};

pub(super) fn add(spec: &mut Spec, layer: &Layer, decl: &RuleDecl) -> Parsed<()> {
    let mut checker = Checker::new(spec, layer.sort, &layer.scope);
    let (head, arguments) = match (&decl.left.kind, layer.sort) {
        (ExprKind::Call(sort, name, arguments), _) => {
            (checker.function(sort.as_ref(), name)?, &arguments[..])
        }
        (ExprKind::Method(name, arguments), Some(sort)) => {
            (checker.method(&Type::Sort(sort, Vec::new()), name)?, &arguments[..])
        }
        (ExprKind::Name(name), _) => (checker.function(None, name)?, &[][..]),
        _ => return Err(decl.left.span.problem("a rule starts with a call of the function that it defines")),
    };
    let function = &spec.functions[head];
    if function.sort != layer.sort {
        return Err(decl
            .left
            .span
            .problem(format!("the rules of `{}` belong where it is declared", function.name)));
    }
    if function.constructor && decl.right.is_ok() {
        return Err(decl
            .left
            .span
            .problem(format!("`{}` is a constructor, so no rule can give its value", function.name)));
    }
    checker.count_arguments(head, arguments.len(), decl.left.span)?;
    checker.generics = &function.generics;
    let mut patterns = Vec::new();
    for (argument, param) in arguments.iter().zip(&function.params) {
        patterns.push(checker.pattern(argument, &param.ty, 0)?);
    }
    let named = checker.variables.iter().any(|variable| variable.0 == "result");
    let result = (decl.right.is_ok() && !named).then(|| checker.bind("result", function.result.clone()));

    let mut conditions = Vec::new();
    let mut written = decl.conditions.iter();
    loop {
        conditions.extend(checker.equalities.drain(..).map(|test| (Pattern::Bool(true), test)));
        conditions.push(match written.next() {
            None => break,
            Some((None, test)) => (Pattern::Bool(true), checker.expect(test, &Type::Bool)?),
            Some((Some(pattern), expr)) => {
                let (term, ty) = checker.term(expr)?;
                (checker.pattern(pattern, &ty, 0)?, term)
            }
        });
    }
    let mut right = match &decl.right {
        Ok(expr) => Ok(checker.expect(expr, &function.value_type())?),
        Err(guard) => Err(*guard),
    };
    let mut judged = false;
    for term in conditions.iter_mut().map(|condition| &mut condition.1).chain(&mut right) {
        checker.settle(term);
        judged |= result.is_some_and(|result| mentions(term, result));
    }
    patterns.extend(result.filter(|_| judged).map(Pattern::Var));

    let (id, variables) = (spec.rule_spans.len(), checker.variables.len());
    spec.rule_spans.push(decl.span);
    spec.fallbacks.extend(decl.fallback.then_some(id));
    if decl.only_allows {
        super::open::allow_panic(
            spec,
            head,
            Rule { id, patterns, conditions, right: Term::Bool(true), variables },
        );
        return Ok(());
    }
    let function = &mut spec.functions[head];
    function.judged |= judged;
    match right {
        Ok(right) => function.rules.push(Rule { id, patterns, conditions, right, variables }),
        Err(right) => function.guards.push(Rule { id, patterns, conditions, right, variables }),
    }
    Ok(())
}

pub(super) fn mentions(term: &Term, variable: VarId) -> bool {
    *term == Term::Var(variable) || term.children().iter().any(|child| mentions(child, variable))
}

/// Gives every rule of a judged function the extra pattern, and refuses calls of such a function.
pub(super) fn finish_judged(spec: &mut Spec) -> Vec<Problem> {
    for function in spec.functions.iter_mut().filter(|function| function.judged) {
        function
            .rules
            .iter_mut()
            .for_each(|rule| rule.patterns.resize(function.params.len() + 1, Pattern::Any));
    }
    let mut problems = Vec::new();
    for function in &spec.functions {
        let rules = function.rules.iter().map(|rule| (rule.id, &rule.conditions, Some(&rule.right)));
        for (id, conditions, right) in
            rules.chain(function.guards.iter().map(|rule| (rule.id, &rule.conditions, None)))
        {
            let mut callees = Vec::new();
            conditions
                .iter()
                .map(|condition| &condition.1)
                .chain(right)
                .for_each(|term| term.callees(&mut callees));
            if let Some(judged) =
                callees.into_iter().map(|id| &spec.functions[id]).find(|callee| callee.judged)
            {
                let problem = spec.rule_spans[id]
                    .problem(format!("`{}` judges a `result`, so no rule can call it", judged.name));
                problems.push(
                    problem.help("move what the two share into a hidden function that takes the result"),
                );
            }
        }
    }
    problems
}
