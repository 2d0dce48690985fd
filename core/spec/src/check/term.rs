//! Infers the types of terms and patterns, and resolves the names in them.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::unify::Unifier;
use crate::diagnostic::Span;
use crate::ir::*;
use crate::syntax::Parsed;
use crate::syntax::ast::{Expr, ExprKind, Name};

pub(super) struct Checker<'a> {
    pub spec: &'a Spec,
    /// The sort whose body this is, and the names of its functions there.
    sort: Option<SortId>,
    scope: &'a BTreeMap<String, FnId>,
    pub generics: &'a [String],
    types: Unifier,
    /// By [`VarId`]. A variable that has left its scope has no name.
    pub variables: Vec<(String, Type)>,
    /// Tests that stand in for a variable that a pattern repeats.
    pub equalities: Vec<Term>,
}

pub(super) fn children_mut(term: &mut Term) -> &mut [Term] {
    match term {
        Term::Tuple(terms) | Term::Call(_, _, terms) => terms,
        Term::Field(term, ..) => std::slice::from_mut(term),
        Term::Operator(_, terms) => &mut terms[..],
        Term::If(terms) | Term::Each(_, terms) => &mut terms[..],
        Term::Var(_) | Term::Int(_) | Term::Bool(_) | Term::Setting(_) => &mut [],
    }
}

impl<'a> Checker<'a> {
    pub fn new(spec: &'a Spec, sort: Option<SortId>, scope: &'a BTreeMap<String, FnId>) -> Self {
        Checker {
            spec,
            sort,
            scope,
            generics: &[],
            types: Unifier::default(),
            variables: Vec::new(),
            equalities: Vec::new(),
        }
    }

    fn show(&self, ty: &Type) -> String {
        self.spec.show_type(&self.types.known(ty), self.generics)
    }

    fn fit(&mut self, found: &Type, expected: &Type, span: Span) -> Parsed<()> {
        if self.types.unify(found, expected) {
            return Ok(());
        }
        let problem =
            span.problem(format!("expected `{}`, found `{}`", self.show(expected), self.show(found)));
        Err(match (self.types.known(found), self.types.known(expected)) {
            (Type::Tuple(parts), ty) | (ty, Type::Tuple(parts)) if parts.contains(&ty) => {
                problem.help("a `&mut self` call gives the new object, paired with its result if it has one")
            }
            _ => problem,
        })
    }

    /// Replaces the type variables in a finished term. Those that nothing decided are integers.
    pub fn settle(&self, term: &mut Term) {
        if let Term::Call(_, types, _) = term {
            types.iter_mut().for_each(|ty| *ty = self.types.apply(ty, |_| Type::INT));
        }
        children_mut(term).iter_mut().for_each(|child| self.settle(child));
    }

    fn variable(&self, name: &str) -> Option<VarId> {
        self.variables.iter().rposition(|variable| variable.0 == name)
    }

    pub fn bind(&mut self, name: &str, ty: Type) -> VarId {
        self.variables.push((name.to_owned(), ty));
        self.variables.len() - 1
    }

    fn scope_of(&self, sort: SortId) -> &'a BTreeMap<String, FnId> {
        if Some(sort) == self.sort { self.scope } else { &self.spec.sorts[sort].scope }
    }

    fn unqualified(&self, name: &str) -> Option<FnId> {
        let own = self.scope.get(name).filter(|&&id| !self.spec.functions[id].is_method());
        own.or_else(|| self.spec.globals.get(name)).or_else(|| self.scope.get(name)).copied()
    }

    /// The function that `name(…)` or `Sort::name(…)` calls.
    pub fn function(&self, sort: Option<&Name>, name: &Name) -> Parsed<FnId> {
        let Some(sort) = sort else {
            let known = self.scope.keys().chain(self.spec.globals.keys()).map(String::as_str);
            let unknown =
                || name.span.problem(format!("unknown function `{}`", name.text)).near(&name.text, known);
            return self.unqualified(&name.text).ok_or_else(unknown);
        };
        let names = || self.spec.sorts.iter().map(|sort| sort.name.as_str());
        let id = if sort.text == "Self" { self.sort } else { names().position(|known| known == sort.text) };
        self.member(
            id.ok_or_else(|| {
                sort.span.problem(format!("unknown sort `{}`", sort.text)).near(&sort.text, names())
            })?,
            name,
        )
    }

    fn member(&self, sort: SortId, name: &Name) -> Parsed<FnId> {
        let scope = self.scope_of(sort);
        scope.get(&name.text).copied().ok_or_else(|| {
            let message = format!("`{}` has no function `{}`", self.spec.sorts[sort].name, name.text);
            name.span.problem(message).near(&name.text, scope.keys().map(String::as_str))
        })
    }

    /// The method `name` of `receiver`, which is taken to be `Self` if nothing says otherwise.
    pub fn method(&self, receiver: &Type, name: &Name) -> Parsed<FnId> {
        match (self.types.known(receiver), self.sort) {
            (Type::Sort(sort, _), _) | (Type::Unknown(_), Some(sort)) => self.member(sort, name),
            (other, _) => {
                Err(name.span.problem(format!("`{}` has no function `{}`", self.show(&other), name.text)))
            }
        }
    }

    pub fn count_arguments(&self, id: FnId, given: usize, span: Span) -> Parsed<()> {
        if self.spec.functions[id].params.len() == given {
            return Ok(());
        }
        let name = &self.spec.functions[id].name;
        Err(span
            .problem(format!("wrong number of arguments for `{name}`"))
            .help(format!("it is `{}`", self.spec.signature(id))))
    }

    fn type_arguments(&mut self, id: FnId) -> Vec<Type> {
        self.spec.functions[id].generics.iter().map(|_| self.types.fresh()).collect()
    }

    pub fn expect(&mut self, expr: &Expr, expected: &Type) -> Parsed<Term> {
        let (term, found) = self.term(expr)?;
        self.fit(&found, expected, expr.span)?;
        Ok(term)
    }

    pub fn term(&mut self, expr: &Expr) -> Parsed<(Term, Type)> {
        stacker::maybe_grow(64 << 10, 1 << 20, || self.infer(expr))
    }

    fn infer(&mut self, expr: &Expr) -> Parsed<(Term, Type)> {
        Ok(match &expr.kind {
            ExprKind::Int(n) => (Term::Int(*n), Type::INT),
            ExprKind::Bool(b) => (Term::Bool(*b), Type::Bool),
            ExprKind::Name(name) => self.name(name)?,
            ExprKind::Tuple(items) => {
                let (terms, types) = items.iter().map(|item| self.term(item)).try_collect()?;
                (Term::Tuple(terms), Type::Tuple(types))
            }
            ExprKind::Field(tuple, index) => {
                let (term, ty) = self.term(tuple)?;
                match self.types.known(&ty) {
                    Type::Tuple(types) if *index < types.len() => {
                        (Term::Field(Box::new(term), *index, types.len()), types[*index].clone())
                    }
                    _ => return Err(expr.span.problem(format!("`{}` has no field {index}", self.show(&ty)))),
                }
            }
            ExprKind::Call(sort, name, arguments) => {
                self.call(self.function(sort.as_ref(), name)?, None, arguments, name.span)?
            }
            ExprKind::Method(name, arguments) => {
                let receiver = self.receiver(&arguments[0])?;
                self.call(self.method(&receiver.1, name)?, Some(receiver), arguments, name.span)?
            }
            ExprKind::Operator(operator, operands) => {
                let (operand, result) = if operator.compares() {
                    (self.types.fresh(), Type::Bool)
                } else {
                    (Type::INT, Type::INT)
                };
                let operands = [self.expect(&operands[0], &operand)?, self.expect(&operands[1], &operand)?];
                (Term::Operator(*operator, Box::new(operands)), result)
            }
            ExprKind::If(parts) => {
                let (test, (then, ty)) = (self.expect(&parts[0], &Type::Bool)?, self.term(&parts[1])?);
                (Term::If(Box::new([test, then, self.expect(&parts[2], &ty)?])), ty)
            }
            ExprKind::Each(parts) => self.comprehension(parts)?,
        })
    }

    fn name(&mut self, name: &Name) -> Parsed<(Term, Type)> {
        let options = &self.spec.options;
        if let Some(id) = self.variable(&name.text) {
            Ok((Term::Var(id), self.variables[id].1.clone()))
        } else if let Some(id) = options.iter().position(|option| option.name == name.text) {
            Ok((Term::Setting(id), if options[id].default.is_some() { Type::INT } else { Type::Bool }))
        } else if let Some(id) =
            self.unqualified(&name.text).filter(|&id| self.spec.functions[id].params.is_empty())
        {
            self.call(id, None, &[], name.span)
        } else {
            let known = self
                .variables
                .iter()
                .map(|variable| &variable.0)
                .chain(options.iter().map(|option| &option.name));
            let known =
                known.chain(self.spec.globals.keys()).map(String::as_str).filter(|known| !known.is_empty());
            Err(name.span.problem(format!("unknown name `{}`", name.text)).near(&name.text, known))
        }
    }

    /// The next call in a chain takes the object, not the object paired with a result.
    fn receiver(&mut self, expr: &Expr) -> Parsed<(Term, Type)> {
        let (term, ty) = self.term(expr)?;
        let changes_self = |id: FnId| {
            self.spec.functions[id].params.first().is_some_and(|param| param.mode == Mode::Mutable)
        };
        Ok(match (&term, &ty) {
            (Term::Call(id, ..), Type::Tuple(parts)) if changes_self(*id) => {
                (Term::Field(Box::new(term), 0, parts.len()), parts[0].clone())
            }
            _ => (term, ty),
        })
    }

    fn call(
        &mut self,
        id: FnId,
        mut receiver: Option<(Term, Type)>,
        arguments: &[Expr],
        span: Span,
    ) -> Parsed<(Term, Type)> {
        self.count_arguments(id, arguments.len(), span)?;
        let function = &self.spec.functions[id];
        let types = self.type_arguments(id);
        let mut terms = Vec::new();
        for (argument, param) in arguments.iter().zip(&function.params) {
            let (term, found) = receiver.take().map_or_else(|| self.term(argument), Ok)?;
            self.fit(&found, &param.ty.instantiate(&types), argument.span)?;
            terms.push(term);
        }
        let ty = function.value_type().instantiate(&types);
        Ok((Term::Call(id, types, terms), ty))
    }

    fn comprehension(&mut self, [item, pattern, source, filter]: &[Expr; 4]) -> Parsed<(Term, Type)> {
        let element = self.types.fresh();
        let source = self.expect(source, &Type::Sort(SEQ, vec![element.clone()]))?;
        let outer = self.variables.len();
        let pattern = self.pattern(pattern, &element, outer)?;
        let equalities = std::mem::take(&mut self.equalities);
        let filter = self.expect(filter, &Type::Bool)?;
        let filter = equalities
            .into_iter()
            .fold(filter, |rest, test| Term::If(Box::new([test, rest, Term::Bool(false)])));
        let (item, ty) = self.term(item)?;
        self.variables[outer..].iter_mut().for_each(|variable| variable.0.clear());
        Ok((Term::Each(pattern, Box::new([source, filter, item])), Type::Sort(SEQ, vec![ty])))
    }

    /// A name that is bound already must match its value, unless it was bound before
    /// variable number `shadowing`.
    pub fn pattern(&mut self, expr: &Expr, ty: &Type, shadowing: VarId) -> Parsed<Pattern> {
        let constructor =
            |id: FnId| self.spec.functions[id].constructor && self.spec.functions[id].params.is_empty();
        let (id, arguments) = match &expr.kind {
            ExprKind::Int(n) => return self.fit(&Type::INT, ty, expr.span).map(|()| Pattern::Int(*n)),
            ExprKind::Bool(b) => return self.fit(&Type::Bool, ty, expr.span).map(|()| Pattern::Bool(*b)),
            ExprKind::Name(name) if name.text == "_" => return Ok(Pattern::Any),
            ExprKind::Name(name) => match self.unqualified(&name.text).filter(|&id| constructor(id)) {
                Some(id) => (id, &[][..]),
                None if name.text.starts_with(char::is_uppercase) => (self.function(None, name)?, &[][..]),
                None => return self.pattern_variable(name, ty, shadowing),
            },
            ExprKind::Tuple(items) => {
                let types: Vec<Type> = items.iter().map(|_| self.types.fresh()).collect();
                self.fit(&Type::Tuple(types.clone()), ty, expr.span)?;
                return Ok(Pattern::Tuple(
                    items
                        .iter()
                        .zip(&types)
                        .map(|(item, ty)| self.pattern(item, ty, shadowing))
                        .try_collect()?,
                ));
            }
            ExprKind::Call(sort, name, arguments) => (self.function(sort.as_ref(), name)?, &arguments[..]),
            ExprKind::Method(name, arguments) => (self.method(ty, name)?, &arguments[..]),
            _ => {
                return Err(expr
                    .span
                    .problem("this is not a pattern")
                    .help("bind a variable here, and test it after `if`"));
            }
        };
        let function = &self.spec.functions[id];
        if !function.constructor || function.sort == Some(MAP) && expr.span.file != 0 {
            let problem = expr
                .span
                .problem(format!("`{}` is not a constructor, so it cannot be matched", function.name));
            return Err(problem.help("a pattern is made of constructors, literals and variables"));
        }
        self.count_arguments(id, arguments.len(), expr.span)?;
        let types = self.type_arguments(id);
        self.fit(&function.value_type().instantiate(&types), ty, expr.span)?;
        let fields = arguments.iter().zip(&function.params);
        let fields =
            fields.map(|(field, param)| self.pattern(field, &param.ty.instantiate(&types), shadowing));
        Ok(Pattern::Constructor(id, fields.try_collect()?))
    }

    fn pattern_variable(&mut self, name: &Name, ty: &Type, shadowing: VarId) -> Parsed<Pattern> {
        let Some(earlier) = self.variable(&name.text).filter(|&id| id >= shadowing) else {
            return Ok(Pattern::Var(self.bind(&name.text, ty.clone())));
        };
        self.fit(&self.variables[earlier].1.clone(), ty, name.span)?;
        let again = self.bind("", ty.clone());
        self.equalities.push(Term::Operator(Operator::Eq, Box::new([Term::Var(earlier), Term::Var(again)])));
        Ok(Pattern::Var(again))
    }
}
