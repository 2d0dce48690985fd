//! The plain rewriter: innermost, rules in order, nothing native. It is slow and obvious, so that
//! it can check the compiled reference and the std-backed sorts.

use std::fmt::{self, Write};
use std::rc::Rc;

use crate::diagnostic::Error;
use crate::ir::*;

const MAX_STEPS: u64 = 5_000_000;
const MAX_DEPTH: usize = 100_000;
/// Enough for [`MAX_DEPTH`] calls, and to print and drop the deepest value that the steps can build.
const STACK_BYTES: usize = 1 << 30;
const MAX_SHOWN: usize = 300;

/// A normal form. The derived order is the one that `<` has in specs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Int(i128),
    Bool(bool),
    Tuple(Rc<[Value]>),
    Constructor(FnId, Rc<[Value]>),
}

/// Why a term has no normal form.
#[derive(Debug)]
pub struct Stop {
    message: String,
    at: Option<crate::diagnostic::Span>,
}

impl Stop {
    /// The message, with the declaration or rule that is to blame.
    pub fn explain(self, spec: &Spec) -> Error {
        match self.at {
            Some(span) => span.problem(self.message).render(&spec.sources),
            None => Error::new(self.message),
        }
    }
}

/// Rewrites `term`, which binds `variables` variables, and prints its normal form.
/// Options have their defaults, or are false.
pub fn normal_form(spec: &Spec, term: &Term, variables: usize) -> Result<String, Stop> {
    stacker::grow(STACK_BYTES, || {
        let mut rewriter = Rewriter { spec, steps: 0, depth: 0 };
        let value = rewriter.term(term, &mut vec![Value::Int(0); variables])?;
        let mut printer = Printer { spec, text: String::new(), limit: usize::MAX };
        printer.value(&value).expect("there is no limit");
        Ok(printer.text)
    })
}

struct Rewriter<'a> {
    spec: &'a Spec,
    steps: u64,
    depth: usize,
}

impl Rewriter<'_> {
    fn terms(&mut self, terms: &[Term], bound: &mut [Value]) -> Result<Rc<[Value]>, Stop> {
        terms.iter().map(|term| self.term(term, bound)).collect()
    }

    fn term(&mut self, term: &Term, bound: &mut [Value]) -> Result<Value, Stop> {
        Ok(match term {
            Term::Var(id) => bound[*id].clone(),
            Term::Int(n) => Value::Int(*n),
            Term::Bool(b) => Value::Bool(*b),
            Term::Setting(id) => {
                self.spec.options[*id].default.map_or(Value::Bool(false), |n| Value::Int(n.into()))
            }
            Term::Tuple(items) => Value::Tuple(self.terms(items, bound)?),
            Term::Field(tuple, index, _) => fields(&self.term(tuple, bound)?)[*index].clone(),
            Term::Call(id, _, arguments) => {
                let arguments = self.terms(arguments, bound)?;
                self.call(*id, arguments)?
            }
            Term::Operator(operator, operands) => {
                apply(*operator, self.term(&operands[0], bound)?, self.term(&operands[1], bound)?)?
            }
            Term::If(parts) => {
                let branch = if self.term(&parts[0], bound)? == Value::Bool(true) { 1 } else { 2 };
                self.term(&parts[branch], bound)?
            }
            Term::Each(pattern, parts) => {
                let (mut rest, mut items) = (self.term(&parts[0], bound)?, Vec::new());
                while let [first, tail] = fields(&rest) {
                    if matches(pattern, first, bound) && self.term(&parts[1], bound)? == Value::Bool(true) {
                        items.push(self.term(&parts[2], bound)?);
                    }
                    rest = tail.clone();
                }
                let cons = self.spec.sorts[SEQ].constructors[1];
                items.into_iter().rfold(rest, |rest, item| Value::Constructor(cons, Rc::new([item, rest])))
            }
        })
    }

    fn call(&mut self, id: FnId, arguments: Rc<[Value]>) -> Result<Value, Stop> {
        let (spec, function) = (self.spec, &self.spec.functions[id]);
        let stop = |before: &str, after: &str, at| {
            let mut printer = Printer { spec, text: String::new(), limit: MAX_SHOWN };
            let more = if printer.call(id, &arguments).is_err() { "…" } else { "" };
            Err(Stop { message: format!("{before}`{}{more}`{after}", printer.text), at: Some(at) })
        };
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            return stop("rewriting does not stop; it had reached ", "", function.span);
        }
        if function.judged {
            return stop("the spec only judges the result of ", ", and gives none", function.span);
        }
        // Guards speak to an operation's callers, and rules call operations as mere functions.
        let outermost = self.depth == 0;
        self.depth += 1;
        for guard in function.guards.iter().filter(|guard| outermost && guard.right != Guard::Costly) {
            if self.applies(guard, &arguments)?.is_some() {
                let verdict = if guard.right == Guard::Panics { " panics" } else { " must not be called" };
                return stop("", verdict, spec.rule_spans[guard.id]);
            }
        }
        let mut value = function.constructor.then(|| Value::Constructor(id, arguments.clone()));
        for rule in &function.rules {
            if let Some(mut bound) = self.applies(rule, &arguments)? {
                value = Some(self.term(&rule.right, &mut bound)?);
                break;
            }
        }
        self.depth -= 1;
        value.map_or_else(|| stop("no rule covers ", "", function.span), Ok)
    }

    fn applies<R>(&mut self, rule: &Rule<R>, arguments: &[Value]) -> Result<Option<Vec<Value>>, Stop> {
        let mut bound = vec![Value::Int(0); rule.variables];
        if !rule.patterns.iter().zip(arguments).all(|(pattern, value)| matches(pattern, value, &mut bound)) {
            return Ok(None);
        }
        for (pattern, term) in &rule.conditions {
            if !matches(pattern, &self.term(term, &mut bound)?, &mut bound) {
                return Ok(None);
            }
        }
        Ok(Some(bound))
    }
}

fn fields(value: &Value) -> &[Value] {
    match value {
        Value::Tuple(fields) | Value::Constructor(_, fields) => fields,
        Value::Int(_) | Value::Bool(_) => &[],
    }
}

fn matches(pattern: &Pattern, value: &Value, bound: &mut [Value]) -> bool {
    match (pattern, value) {
        (Pattern::Any, _) => true,
        (Pattern::Var(id), _) => {
            bound[*id] = value.clone();
            true
        }
        (Pattern::Int(n), _) => *value == Value::Int(*n),
        (Pattern::Bool(b), _) => *value == Value::Bool(*b),
        (Pattern::Constructor(wanted, _), Value::Constructor(found, _)) if wanted != found => false,
        (Pattern::Tuple(patterns) | Pattern::Constructor(_, patterns), _) => {
            patterns.iter().zip(fields(value)).all(|(pattern, field)| matches(pattern, field, bound))
        }
    }
}

fn apply(operator: Operator, left: Value, right: Value) -> Result<Value, Stop> {
    let arithmetic = match operator {
        Operator::Eq => return Ok(Value::Bool(left == right)),
        Operator::Ne => return Ok(Value::Bool(left != right)),
        Operator::Lt => return Ok(Value::Bool(left < right)),
        Operator::Le => return Ok(Value::Bool(left <= right)),
        Operator::Gt => return Ok(Value::Bool(left > right)),
        Operator::Ge => return Ok(Value::Bool(left >= right)),
        Operator::Add => i128::checked_add,
        Operator::Sub => i128::checked_sub,
        Operator::Mul => i128::checked_mul,
        Operator::Div => i128::checked_div,
        Operator::Rem => i128::checked_rem,
    };
    let (Value::Int(left), Value::Int(right)) = (left, right) else {
        unreachable!("the term is well sorted")
    };
    let undefined =
        || Stop { message: format!("`{left} {} {right}` has no value", operator.mark()), at: None };
    arithmetic(left, right).map(Value::Int).ok_or_else(undefined)
}

struct Printer<'a> {
    spec: &'a Spec,
    text: String,
    limit: usize,
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        if self.text.len() > self.limit { Err(fmt::Error) } else { Ok(()) }
    }
}

impl Printer<'_> {
    fn value(&mut self, value: &Value) -> fmt::Result {
        match value {
            Value::Int(n) => write!(self, "{n}"),
            Value::Bool(b) => write!(self, "{b}"),
            Value::Tuple(items) => self.list("(", items.iter(), ")"),
            Value::Constructor(id, arguments) => match self.spec.functions[*id].sort {
                Some(SEQ) => {
                    let cells = std::iter::successors(Some(value), |cell| fields(cell).get(1));
                    self.list("[", cells.filter_map(|cell| fields(cell).first()), "]")
                }
                Some(MAP) => self.list("Map::from(", arguments.iter(), ")"),
                Some(sort) if self.spec.sorts[sort].observable && arguments.is_empty() => {
                    self.write_str(&self.spec.functions[*id].name)
                }
                _ => self.call(*id, arguments),
            },
        }
    }

    fn call(&mut self, id: FnId, mut arguments: &[Value]) -> fmt::Result {
        let function = &self.spec.functions[id];
        if function.is_method() {
            self.value(&arguments[0])?;
            self.write_str(".")?;
            arguments = &arguments[1..];
        }
        self.list(&format!("{}(", function.name), arguments.iter(), ")")
    }

    fn list<'v>(&mut self, open: &str, items: impl Iterator<Item = &'v Value>, close: &str) -> fmt::Result {
        self.write_str(open)?;
        for (index, item) in items.enumerate() {
            self.write_str(if index == 0 { "" } else { ", " })?;
            self.value(item)?;
        }
        self.write_str(close)
    }
}
