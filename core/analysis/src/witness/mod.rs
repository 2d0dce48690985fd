//! The search for witnesses: calls on values that a user could build, tried on the plain rewriter. It
//! starts from the sketches that a failed proof left, and goes on at random, small values first.

mod heights;
mod objects;
mod values;

use std::collections::HashMap;
use std::rc::Rc;

use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::{Cause, Event, Limits, Rewriter, Value};
use itertools::Itertools;

use crate::proof::{Head, Shape, Sketch};
use crate::rules::{argument_types, guard_terms, terms, visit};
use crate::scope::Scope;
pub use heights::Heights;

/// The most bytes of a term in a message.
pub const MAX_SHOWN: usize = 300;
const LIMITS: Limits = Limits { steps: 4000, depth: 400 };
const MAX_SIZE: usize = 12;
/// What a try costs beyond its steps, in steps.
const TRY_COST: u64 = 25;

/// The steps for each of `searches` searches. Budgets are steps and not time, so that reports repeat.
pub fn share(searches: usize) -> u64 {
    let even = |total: u64| total / searches as u64;
    even(600_000).clamp(even(2_000_000).min(12_000), 80_000)
}

/// A call with ground arguments.
#[derive(Debug, Clone)]
pub struct Call {
    /// What is called.
    pub function: FnId,
    /// A judged function has its result as one more.
    pub arguments: Rc<[Value]>,
    /// The value of each of the spec's options.
    pub options: Rc<[Value]>,
}

/// A call that shows a problem.
#[derive(Debug, Clone)]
pub struct Witness {
    /// The call.
    pub call: Call,
    /// As `eval` reads it. An object with hidden constructors is written as the calls that built it.
    pub term: String,
    /// `name = value` for each option that is not false or at its default.
    pub options: Vec<String>,
}

/// A call that was under way when rewriting stopped.
#[derive(Clone)]
pub struct Frame {
    pub function: FnId,
    pub arguments: Rc<[Value]>,
    /// The rule that it had fired.
    pub rule: Option<usize>,
}

impl Call {
    /// A plain rewriter with this call's options and small limits.
    pub fn rewriter<'a>(&self, spec: &'a Spec) -> Rewriter<'a> {
        self.rewriter_within(spec, LIMITS)
    }

    fn rewriter_within<'a>(&self, spec: &'a Spec, limits: Limits) -> Rewriter<'a> {
        let mut rewriter = Rewriter::new(spec, limits);
        rewriter.options = self.options.to_vec();
        rewriter.keeps_stuck_calls = false;
        rewriter
    }

    /// The calls that are under way when this one stops, outermost first, and why it stops.
    pub(crate) fn stack(&self, spec: &Spec) -> (Vec<Frame>, Option<Cause>) {
        let mut stack: Vec<Frame> = Vec::new();
        let mut observe = |event: Event| match event {
            Event::Enter(_, function, arguments) => {
                stack.push(Frame { function, arguments: arguments.into(), rule: None })
            }
            Event::Fire(rule) => stack.last_mut().into_iter().for_each(|frame| frame.rule = Some(rule)),
            Event::Leave(_) => _ = stack.pop(),
        };
        let mut rewriter = self.rewriter_within(spec, Limits { steps: 5 * LIMITS.steps, ..LIMITS });
        rewriter.observer = Some(&mut observe);
        let cause = rewriter.call(self.function, self.arguments.clone()).err().map(|stop| stop.cause);
        (stack, cause)
    }
}

/// Whether rewriting had not come to an end. Proofs take integers to be unbounded, so an overflow counts.
pub fn is_cut_short(cause: &Cause) -> bool {
    cause.is_limit() || matches!(cause, Cause::Arithmetic(term) if !term.ends_with(" 0"))
}

/// How many parts the values have, unless that is more than `most`. Shared parts can be very many.
pub fn weight<'v>(values: impl IntoIterator<Item = &'v Value>, most: usize) -> Option<usize> {
    values
        .into_iter()
        .try_fold(0, |sum, value| Some(sum + 1 + weight(value.fields(), most.checked_sub(sum + 1)?)?))
}

pub struct Search<'a> {
    scope: &'a Scope<'a>,
    pub heights: Heights,
    random: fastrand::Rng,
    /// The integers that rules mention.
    literals: Vec<i128>,
    defaults: Rc<[Value]>,
    /// The options of the call that is being drawn.
    options: Rc<[Value]>,
    pools: HashMap<(Rc<[Value]>, Type), Vec<objects::Object>>,
    /// How many more parts the value that is being drawn may have.
    room: usize,
}

impl<'a> Search<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        let (spec, mut literals) = (scope.spec, std::collections::BTreeSet::new());
        for function in scope.functions().map(|id| &spec.functions[id]) {
            for term in function.rules.iter().flat_map(terms).chain(guard_terms(function)) {
                visit(term, &mut |part| {
                    literals.extend(if let Term::Int(n) = part { Some(*n) } else { None })
                });
            }
        }
        let defaults: Rc<[Value]> = Rewriter::new(spec, LIMITS).options.into();
        Search {
            scope,
            heights: Heights::new(spec),
            random: fastrand::Rng::with_seed(0),
            literals: literals.into_iter().collect(),
            options: defaults.clone(),
            defaults,
            pools: HashMap::new(),
            room: 0,
        }
    }

    /// The first call of `function` that passes `test`, within about `budget` steps and each sketch once.
    pub fn find<T>(
        &mut self,
        function: FnId,
        sketches: &[Sketch],
        budget: u64,
        mut test: impl FnMut(&mut Rewriter, &Call) -> Option<T>,
    ) -> Option<(Witness, T)> {
        let sketches = sketches.iter().sorted_by_cached_key(|sketch| sketch.size()).collect_vec();
        let mut spent = 0;
        let mut tried = std::collections::HashSet::new();
        for turn in 0_usize.. {
            let (size, sketch) = match turn.checked_sub(sketches.len()) {
                None => (0, Some(sketches[turn])),
                Some(_) if spent > budget => break,
                Some(later) => {
                    let size = (later / 4).min(self.random.usize(1..=MAX_SIZE));
                    (size, self.random.choice(&sketches).copied().filter(|_| later % 2 == 1))
                }
            };
            spent += TRY_COST;
            self.options = self.options_for(sketch, size);
            let Some(call) = self.call(function, sketch, size) else { continue };
            spent += weight(&*call.arguments, usize::MAX).unwrap_or(0) as u64 / 4;
            if !tried.insert((call.arguments.clone(), call.options.clone())) {
                continue;
            }
            let mut rewriter = call.rewriter(self.scope.spec);
            if let Some(found) = test(&mut rewriter, &call) {
                return Some((self.witness(call), found));
            }
            spent += rewriter.steps;
        }
        None
    }

    /// The defaults, changed as the sketch says, or else now and then all the other way.
    fn options_for(&mut self, sketch: Option<&Sketch>, size: usize) -> Rc<[Value]> {
        let is_flipped = size > 1 && self.random.u8(..4) == 0;
        let option = |(index, default): (usize, &Value)| match (sketch.map(|it| &it.options[index]), default)
        {
            (Some(Some(Shape::Node(Head::Bool(truth), _))), _) => Value::Bool(*truth),
            (Some(Some(Shape::Int(n) | Shape::Hole(_, n))), Value::Int(_)) if !is_flipped => {
                Value::Int((*n).clamp(0, u64::MAX.into()))
            }
            (None, Value::Bool(_)) => Value::Bool(is_flipped),
            (_, Value::Int(_)) if is_flipped => Value::Int(2),
            _ => default.clone(),
        };
        let set = |index: usize| {
            let value = (*self.scope.set_options.get(index)?)?;
            let is_number = self.scope.spec.options[index].default.is_some();
            Some(if is_number { Value::Int(value.into()) } else { Value::Bool(value != 0) })
        };
        self.defaults.iter().enumerate().map(|entry| set(entry.0).unwrap_or_else(|| option(entry))).collect()
    }

    fn call(&mut self, function: FnId, sketch: Option<&Sketch>, size: usize) -> Option<Call> {
        let declared = &self.scope.spec.functions[function];
        let (elements, mut holes) = (vec![Type::Param(0); declared.generics.len()], HashMap::new());
        let arguments = argument_types(declared).enumerate().map(|(index, ty)| {
            self.room = values::MAX_PARTS;
            match sketch {
                Some(sketch) => {
                    self.fill(&sketch.arguments[index], &ty.instantiate(&elements), size, &mut holes)
                }
                None => self.draw(&ty.instantiate(&elements), size),
            }
        });
        Some(Call { function, arguments: arguments.collect::<Option<_>>()?, options: self.options.clone() })
    }

    fn witness(&self, call: Call) -> Witness {
        let spec = self.scope.spec;
        let options = itertools::izip!(&spec.options, &*call.options, &*self.defaults);
        let changed = options.filter(|(_, value, default)| value != default);
        let options = changed
            .map(|(option, value, _)| format!("{} = {}", option.name, spec.show_value(value, MAX_SHOWN)));
        Witness { term: self.write(call.function, &call.arguments), options: options.collect(), call }
    }
}
