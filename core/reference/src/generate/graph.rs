//! All the rules of one function as one graph of expressions. Equal subterms are one node, within a
//! rule and across rules, and a variable is just the part of a value that it was matched to.

use std::collections::HashMap;

use adtfuzz_spec::ir::*;

use super::layout::{Layout, Layouts};
use super::{Program, Purpose};

/// An index into a [`Graph`]. The function's parameters come first.
pub type Id = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Expr<'a> {
    /// A parameter, or the item of a comprehension.
    Given(Id),
    /// Rust that has no operands, and whether it can be left out if its value is not used.
    Text(String, bool),
    Tuple(Vec<Id>),
    Call(FnId, &'a [Type], Vec<Id>),
    /// A call in a query, where guards apply.
    Guarded(FnId, &'a [Type], Vec<Id>),
    /// A field of a tuple, or of a value that is known to have this constructor.
    Part(Id, Option<FnId>, usize),
    /// A counter with more successors, or with fewer that it is known to have. Without one, zero.
    Offset(Option<Id>, SortId, i64),
    Operator(Operator, [Id; 2]),
    If([Id; 3]),
    /// The source, the item, what the item must pass, and the result for it.
    Each(Id, Id, Vec<Check>, Id),
}

/// A test on a value, and those that can be made only once it has passed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Check {
    pub subject: Id,
    pub test: Test,
    pub inner: Vec<Check>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Test {
    Int(i128),
    Bool(bool),
    Constructor(FnId),
    /// A counter's number.
    Exactly(i64),
    AtLeast(i64),
}

/// One rule.
pub struct Row {
    pub rule: usize,
    pub checks: Vec<Check>,
    /// Each value is evaluated, and then checked, up to the last that can fail.
    pub conditions: Vec<(Id, Vec<Check>)>,
    /// The variables and the other conditions, in order.
    pub bindings: Vec<Id>,
    pub right: Id,
}

pub struct Graph<'a> {
    spec: &'a Spec,
    layouts: &'a Layouts<'a>,
    purpose: Purpose,
    /// Whether calls are those of a query.
    pub guarded: bool,
    pub params: usize,
    nodes: Vec<(Expr<'a>, Type)>,
    ids: HashMap<Expr<'a>, Id>,
    variables: HashMap<VarId, Id>,
    bound: Vec<Id>,
}

impl<'a> std::ops::Index<Id> for Graph<'a> {
    type Output = Expr<'a>;

    fn index(&self, id: Id) -> &Expr<'a> {
        &self.nodes[id].0
    }
}

impl<'a> Graph<'a> {
    pub fn new(program: &'a Program, params: impl IntoIterator<Item = Type>) -> Self {
        let nodes: Vec<_> = params.into_iter().enumerate().map(|(id, ty)| (Expr::Given(id), ty)).collect();
        let (Program { spec, layouts, purpose, .. }, params) = (program, nodes.len());
        let (ids, variables, bound) = Default::default();
        Graph { spec, layouts, purpose: *purpose, guarded: false, params, nodes, ids, variables, bound }
    }

    pub fn ty(&self, id: Id) -> &Type {
        &self.nodes[id].1
    }

    pub fn find(&self, expr: &Expr<'a>) -> Option<Id> {
        self.ids.get(expr).copied()
    }

    /// The parameter that this is, or is a part of.
    pub fn param_of(&self, mut id: Id) -> Option<usize> {
        while let Expr::Part(whole, ..) | Expr::Offset(Some(whole), _, ..0) = self[id] {
            id = whole;
        }
        (id < self.params).then_some(id)
    }

    fn add(&mut self, expr: Expr<'a>, ty: Type) -> Id {
        *self.ids.entry(expr).or_insert_with_key(|expr| {
            self.nodes.push((expr.clone(), ty));
            self.nodes.len() - 1
        })
    }

    pub fn text(&mut self, rust: String, ty: Type) -> Id {
        self.add(Expr::Text(rust, true), ty)
    }

    pub fn row<R>(&mut self, rule: &'a Rule<R>, right: impl FnOnce(&mut Self) -> Id) -> Row {
        let (mut checks, mut conditions) = (Vec::new(), Vec::new());
        rule.patterns.iter().enumerate().for_each(|(param, pattern)| self.bind(pattern, param, &mut checks));
        let mut bindings = std::mem::take(&mut self.bound);
        let tests = rule.conditions.iter().rposition(|condition| self.spec.can_fail(&condition.0));
        for (index, (pattern, term)) in rule.conditions.iter().enumerate() {
            let (value, mut checks) = (self.term(term), Vec::new());
            self.bind(pattern, value, &mut checks);
            if let (&Expr::Operator(Operator::Ne, operands), &Pattern::Bool(holds)) = (&self[value], pattern)
            {
                // So that `a == b` in one rule and `a != b` in the next are one test.
                let subject = self.add(Expr::Operator(Operator::Eq, operands), Type::Bool);
                conditions.push((subject, vec![Check { subject, test: Test::Bool(!holds), inner: vec![] }]));
            } else if Some(index) <= tests {
                conditions.push((value, checks));
            } else {
                bindings.push(value);
            }
            bindings.append(&mut self.bound);
        }
        Row { rule: rule.id, checks, conditions, bindings, right: right(self) }
    }

    fn bind(&mut self, pattern: &Pattern, subject: Id, checks: &mut Vec<Check>) {
        let mut inner = Vec::new();
        let test = match pattern {
            Pattern::Any => None,
            Pattern::Var(variable) => {
                self.variables.insert(*variable, subject);
                return self.bound.push(subject);
            }
            Pattern::Int(n) => Some(Test::Int(*n)),
            Pattern::Bool(b) => Some(Test::Bool(*b)),
            Pattern::Tuple(fields) => {
                self.bind_fields(fields, subject, None, &mut inner);
                None
            }
            Pattern::Constructor(id, _) if self.layouts.built_by(*id) == Some(Layout::Counter) => {
                let (mut rest, mut count) = (pattern, 0);
                while let Pattern::Constructor(_, fields) = rest {
                    let Some(field) = fields.first() else { break };
                    (rest, count) = (field, count + 1);
                }
                if let Pattern::Constructor(..) = rest {
                    Some(Test::Exactly(count))
                } else {
                    let part = self.offset(subject, -count);
                    self.bind(rest, part, &mut inner);
                    Some(Test::AtLeast(count))
                }
            }
            Pattern::Constructor(id, fields) => {
                self.bind_fields(fields, subject, Some(*id), &mut inner);
                self.spec.has_rivals(*id).then_some(Test::Constructor(*id))
            }
        };
        match test {
            Some(test) => checks.push(Check { subject, test, inner }),
            None => checks.extend(inner),
        }
    }

    fn bind_fields(&mut self, fields: &[Pattern], whole: Id, of: Option<FnId>, checks: &mut Vec<Check>) {
        for (index, field) in fields.iter().enumerate() {
            let part = self.part(whole, of, index);
            self.bind(field, part, checks);
        }
    }

    pub fn field_types(&self, whole: Id, of: Option<FnId>) -> impl Iterator<Item = Type> {
        let types = self.ty(whole).arguments();
        let fields = of.map(|id| &self.spec.functions[id].params);
        (0..fields.map_or(types.len(), Vec::len)).map(move |index| {
            fields.map_or_else(|| types[index].clone(), |all| all[index].ty.instantiate(types))
        })
    }

    fn part(&mut self, whole: Id, of: Option<FnId>, index: usize) -> Id {
        let types = self.ty(whole).arguments();
        let field = |id: FnId| self.spec.functions[id].params[index].ty.instantiate(types);
        self.add(Expr::Part(whole, of, index), of.map_or_else(|| types[index].clone(), field))
    }

    fn offset(&mut self, counter: Id, by: i64) -> Id {
        let ty @ Type::Sort(sort, _) = self.ty(counter).clone() else { unreachable!("a counter is a sort") };
        match self[counter] {
            Expr::Offset(Some(base), _, before) if before + by == 0 => base,
            Expr::Offset(base, _, before) => self.add(Expr::Offset(base, sort, before + by), ty),
            _ => self.add(Expr::Offset(Some(counter), sort, by), ty),
        }
    }

    fn terms(&mut self, terms: &'a [Term]) -> Vec<Id> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    pub fn term(&mut self, term: &'a Term) -> Id {
        match term {
            Term::Var(variable) => self.variables[variable],
            Term::Int(n) => self.text(format!("{n}i128"), Type::INT),
            Term::Bool(b) => self.text(b.to_string(), Type::Bool),
            Term::Setting(index) => {
                let default = self.spec.options[*index].default;
                let word = match self.purpose {
                    Purpose::Reference => format!("cx.option({index})"),
                    Purpose::Eval => format!("{}u64", default.unwrap_or(0)),
                };
                let (convert, ty) =
                    if default.is_some() { ("as i128", Type::INT) } else { ("!= 0", Type::Bool) };
                self.add(Expr::Text(format!("{word} {convert}"), false), ty)
            }
            Term::Tuple(items) => {
                let items = self.terms(items);
                let ty = Type::Tuple(items.iter().map(|&item| self.ty(item).clone()).collect());
                self.add(Expr::Tuple(items), ty)
            }
            Term::Field(tuple, index, _) => {
                let tuple = self.term(tuple);
                self.part(tuple, None, *index)
            }
            Term::Call(id, types, arguments) => {
                let arguments = self.terms(arguments);
                self.call(*id, types, arguments)
            }
            Term::Operator(operator, operands) => {
                let operands = operands.each_ref().map(|operand| self.term(operand));
                let ty = if operator.compares() { Type::Bool } else { Type::INT };
                self.add(Expr::Operator(*operator, operands), ty)
            }
            Term::If(parts) => {
                let parts = parts.each_ref().map(|part| self.term(part));
                self.add(Expr::If(parts), self.ty(parts[1]).clone())
            }
            Term::Each(pattern, parts) => {
                let (source, outer, mut checks) = (self.term(&parts[0]), self.bound.len(), Vec::new());
                let item = self.add(Expr::Given(self.nodes.len()), self.ty(source).arguments()[0].clone());
                self.bind(pattern, item, &mut checks);
                self.bound.truncate(outer);
                checks.push(Check { subject: self.term(&parts[1]), test: Test::Bool(true), inner: vec![] });
                let result = self.term(&parts[2]);
                self.add(
                    Expr::Each(source, item, checks, result),
                    Type::Sort(SEQ, vec![self.ty(result).clone()]),
                )
            }
        }
    }

    fn call(&mut self, id: FnId, types: &'a [Type], arguments: Vec<Id>) -> Id {
        let (function, layout) = (&self.spec.functions[id], self.layouts.built_by(id));
        let ty = function.value_type().instantiate(types);
        match (layout, arguments.first().map(|&first| (first, &self[first]))) {
            _ if self.guarded && function.guards.iter().any(|guard| guard.right.forbids()) => {
                self.add(Expr::Guarded(id, types, arguments), ty)
            }
            (Some(Layout::Counter), None) => self.add(Expr::Offset(None, function.sort.unwrap_or(0), 0), ty),
            (Some(Layout::Counter), Some((counter, _))) => self.offset(counter, 1),
            // A term that was matched is not built again. An `.adt` enum is, for it may hold a
            // collection, which must not have two owners.
            (Some(layout), Some((_, &Expr::Part(whole, ..))))
                if (layout == Layout::Cell || self.spec.dialect == Dialect::Rec)
                    && *self.ty(whole) == ty
                    && (0..)
                        .zip(&arguments)
                        .all(|(at, &field)| self[field] == Expr::Part(whole, Some(id), at)) =>
            {
                whole
            }
            _ => self.add(Expr::Call(id, types, arguments), ty),
        }
    }
}
