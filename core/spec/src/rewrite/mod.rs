//! The plain rewriter: innermost, rules in order, nothing native. It is slow and obvious, so that
//! it can check the compiled reference and the std-backed sorts, and say how it got its results.

mod print;
mod stop;
mod trace;
mod value;

use std::rc::Rc;

use crate::ir::*;

pub use stop::{Cause, Stop};
pub use trace::Trace;
pub use value::{Tagged, Value};

/// Each rule adds the depth of its own terms to that of the calls, so the stack is watched too.
const STACK_MARGIN: usize = 128 << 10;

/// When a rewriter gives up.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Calls in all, constructors included.
    pub steps: u64,
    /// Calls within calls. More than a few hundred need [`with_stack`].
    pub depth: usize,
}

impl Limits {
    /// What [`with_stack`] has room for.
    pub const LARGE: Limits = Limits { steps: 5_000_000, depth: 100_000 };
}

/// Runs `work` on a stack that holds [`Limits::LARGE`], and the printing and dropping of any value
/// built within them.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(1 << 30, work)
}

/// What an observer is told. Constructors are no events.
#[derive(Debug, Clone, Copy)]
pub enum Event<'e> {
    /// A call begins, before any of its conditions: its depth from 0, its function and its arguments.
    Enter(usize, FnId, &'e [Value]),
    /// The innermost call has chosen the rule with this id.
    Fire(usize),
    /// The innermost call has this value.
    Leave(&'e Value),
}

/// Evaluates calls and terms.
pub struct Rewriter<'a> {
    spec: &'a Spec,
    limits: Limits,
    /// Each option's value: at first its default, or false.
    pub options: Vec<Value>,
    /// Whether a call that no rule covers is a normal form, as it is at first for a `.rec` file.
    pub keeps_stuck_calls: bool,
    /// Is told of each step.
    pub observer: Option<&'a mut dyn FnMut(Event)>,
    /// The calls so far.
    pub steps: u64,
    depth: usize,
}

/// One application of a rule.
struct Frame<'t> {
    bound: Vec<Value>,
    /// `.rec` specs count on a repeated subterm being evaluated once.
    known: Vec<(&'t Term, Value)>,
}

impl Frame<'_> {
    fn new(variables: usize) -> Self {
        Frame { bound: vec![Value::Int(0); variables], known: Vec::new() }
    }
}

impl<'a> Rewriter<'a> {
    /// A rewriter that has made no step.
    pub fn new(spec: &'a Spec, limits: Limits) -> Self {
        let default = |option: &Setting| option.default.map_or(Value::Bool(false), |n| Value::Int(n.into()));
        let (options, keeps_stuck_calls) = (spec.options.iter().map(default), spec.dialect == Dialect::Rec);
        let options = options.collect();
        Rewriter { spec, limits, options, keeps_stuck_calls, observer: None, steps: 0, depth: 0 }
    }

    /// The normal form of a query.
    pub fn query(&mut self, query: &Query) -> Result<Value, Stop> {
        match query {
            Query::Term(term, variables) => self.term(term, &mut Frame::new(*variables)),
            Query::Goal(goal) => {
                let mut values = Vec::new();
                for &id in &goal.calls {
                    let arguments = values.drain(values.len() - self.spec.functions[id].params.len()..);
                    let arguments = arguments.collect();
                    values.push(self.call(id, arguments)?);
                }
                Ok(values.pop().expect("a goal has a call"))
            }
        }
    }

    /// The value of a call. A judged function takes the result as one more argument.
    pub fn call(&mut self, id: FnId, arguments: Rc<[Value]>) -> Result<Value, Stop> {
        self.steps += 1;
        self.depth += 1;
        let value = self.reduce(id, &arguments);
        self.depth -= 1;
        value.map_err(|stop| Stop { call: stop.call.or(Some((id, arguments))), ..stop })
    }

    /// What one rule gives for these arguments, if it applies. No guard does.
    pub fn try_rule(&mut self, rule: &Rule<Term>, arguments: &[Value]) -> Result<Option<Value>, Stop> {
        self.depth += 1;
        let value = self
            .applies(rule, arguments)
            .and_then(|frame| frame.map(|mut frame| self.term(&rule.right, &mut frame)).transpose());
        self.depth -= 1;
        value
    }

    /// Whether the patterns and conditions of a rule or a guard hold for these arguments.
    pub fn holds<R>(&mut self, rule: &Rule<R>, arguments: &[Value]) -> Result<bool, Stop> {
        self.depth += 1;
        let frame = self.applies(rule, arguments);
        self.depth -= 1;
        Ok(frame?.is_some())
    }

    fn reduce(&mut self, id: FnId, arguments: &Rc<[Value]>) -> Result<Value, Stop> {
        let function = &self.spec.functions[id];
        if self.steps > self.limits.steps {
            return Err(Cause::Steps(self.limits.steps).into());
        } else if self.depth > self.limits.depth {
            return Err(Cause::Depth(self.limits.depth).into());
        }
        if !function.constructor {
            self.tell(Event::Enter(self.depth - 1, id, arguments));
        }
        // Guards speak to an operation's callers, and rules call operations as mere functions.
        let outermost = self.depth == 1;
        for guard in function.guards.iter().filter(|guard| outermost && guard.right.forbids()) {
            if self.applies(guard, arguments)?.is_some() {
                if !function.constructor {
                    self.tell(Event::Fire(guard.id));
                }
                return Err(Cause::Guarded(guard.right, guard.id).into());
            }
        }
        if function.constructor {
            return Ok(Value::Constructor(id, arguments.clone()));
        } else if function.judged && arguments.len() == function.params.len() {
            return Err(Cause::Judged.into());
        }
        let mut value = self.keeps_stuck_calls.then(|| Value::Constructor(id, arguments.clone()));
        for rule in &function.rules {
            if let Some(mut frame) = self.applies(rule, arguments)? {
                self.tell(Event::Fire(rule.id));
                value = Some(self.term(&rule.right, &mut frame)?);
                break;
            }
        }
        let value = value.ok_or(Cause::Uncovered)?;
        self.tell(Event::Leave(&value));
        Ok(value)
    }

    fn tell(&mut self, event: Event) {
        if let Some(observer) = &mut self.observer {
            observer(event);
        }
    }

    fn applies<'t, R>(&mut self, rule: &'t Rule<R>, arguments: &[Value]) -> Result<Option<Frame<'t>>, Stop> {
        let mut frame = Frame::new(rule.variables);
        if !rule
            .patterns
            .iter()
            .zip(arguments)
            .all(|(pattern, value)| value.matches(pattern, &mut frame.bound))
        {
            return Ok(None);
        }
        for (pattern, term) in &rule.conditions {
            if !self.term(term, &mut frame)?.matches(pattern, &mut frame.bound) {
                return Ok(None);
            }
        }
        Ok(Some(frame))
    }

    fn terms<'t>(&mut self, terms: &'t [Term], frame: &mut Frame<'t>) -> Result<Rc<[Value]>, Stop> {
        terms.iter().map(|term| self.term(term, frame)).collect()
    }

    fn term<'t>(&mut self, term: &'t Term, frame: &mut Frame<'t>) -> Result<Value, Stop> {
        if let Some((_, value)) = frame.known.iter().find(|known| known.0 == term) {
            return Ok(value.clone());
        }
        Ok(match term {
            Term::Var(id) => frame.bound[*id].clone(),
            Term::Int(n) => Value::Int(*n),
            Term::Bool(b) => Value::Bool(*b),
            Term::Setting(id) => self.options[*id].clone(),
            Term::Tuple(items) => Value::Tuple(self.terms(items, frame)?),
            Term::Field(tuple, index, _) => self.term(tuple, frame)?.fields()[*index].clone(),
            Term::Call(id, _, arguments) => {
                if stacker::remaining_stack().is_some_and(|bytes| bytes < STACK_MARGIN) {
                    return Err(Cause::Depth(self.depth).into());
                }
                let arguments = self.terms(arguments, frame)?;
                let value = self.call(*id, arguments)?;
                if self.spec.dialect == Dialect::Rec && !self.spec.functions[*id].constructor {
                    frame.known.push((term, value.clone()));
                }
                value
            }
            Term::Operator(operator, operands) => {
                self.term(&operands[0], frame)?.apply(*operator, self.term(&operands[1], frame)?)?
            }
            Term::If(parts) => {
                let branch = if self.term(&parts[0], frame)? == Value::Bool(true) { 1 } else { 2 };
                self.term(&parts[branch], frame)?
            }
            Term::Each(pattern, parts) => {
                let mut items = Vec::new();
                for item in self.term(&parts[0], frame)?.items() {
                    if item.matches(pattern, &mut frame.bound)
                        && self.term(&parts[1], frame)? == Value::Bool(true)
                    {
                        items.push(self.term(&parts[2], frame)?);
                    }
                }
                Value::seq(self.spec, items)
            }
        })
    }
}
