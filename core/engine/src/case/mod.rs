//! Cases: literal calls, in which a run of similar calls or items is one loop.
//!
//! A call is a [`Value::Variant`] whose tag is its binding, so a case is a list like any other,
//! and one piece of code folds, prints and shrinks steps, list arguments and iterator scripts.

mod fold;
mod parse;
mod print;
mod value;

use adtfuzz_spec::ir::Mode;
use serde::{Deserialize, Serialize};

use crate::target::{Action, Binding, Instance, Shape, Target};

pub use fold::{fold, fold_calls};
pub use parse::{CaseFile, is_case};
pub use print::show_value;
pub use value::{Number, Run, Value};

/// The most words that a case can take with its loops unrolled.
pub const MAX_WORDS: usize = 6 << 20;

/// Calls on one instance of a target.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case {
    /// An index into [`Target::instances`].
    pub instance: usize,
    /// The calls.
    pub steps: Vec<Run>,
}

impl Case {
    /// The case whose calls are `words`.
    pub fn from_words(target: &Target, instance: usize, words: &[u64]) -> Case {
        let (own, mut at, mut calls) = (&target.instances[instance], 0, Vec::new());
        while at < words.len() {
            calls.push(Value::from_words(&own.call, words, &mut at));
        }
        Case { instance, steps: fold_calls(own, calls) }
    }

    /// Its calls as words, or nothing if there are too many or a type lacks one of the values.
    pub fn to_words(&self, target: &Target) -> Option<Vec<u64>> {
        let mut words = Vec::new();
        self.steps
            .iter()
            .try_for_each(|step| step.write(&target.instances[self.instance].call, 0, &mut words))?;
        Some(words)
    }

    /// How many calls it makes.
    pub fn calls(&self) -> u64 {
        self.steps.iter().map(Run::len).sum()
    }

    /// Each call as it is written: a loop's body once.
    pub fn written(&self) -> impl DoubleEndedIterator<Item = &Value> {
        self.steps.iter().flat_map(|step| &step.body)
    }

    /// Its first `calls` calls, with the last of them on its own.
    pub fn truncated(&self, mut calls: u64) -> Case {
        let mut steps = Vec::new();
        for step in &self.steps {
            if step.len() < calls {
                steps.push(step.clone());
                calls -= step.len();
            } else if let Some(before) = calls.checked_sub(1) {
                let (rounds, rest) = (before / step.body.len() as u64, before as usize % step.body.len());
                steps.extend(Run::repeat(rounds, step.body.clone()));
                steps.extend(step.body[..=rest].iter().map(|call| Run::single(call.at(rounds))));
                break;
            }
        }
        Case { instance: self.instance, steps }
    }
}

impl Instance {
    /// The binding that a call uses, and the call's fields.
    pub fn resolve<'v>(&self, call: &'v Value) -> (&Binding, &'v [Value]) {
        match call {
            Value::Variant(index, fields) => (&self.bindings[*index], fields),
            _ => unreachable!("a call is a variant"),
        }
    }

    /// Whether `calls` can be the body of a loop in Rust: they consume just the objects that they make.
    pub fn can_repeat(&self, calls: &[Value]) -> bool {
        let mut made = Vec::new();
        for (binding, fields) in calls.iter().map(|call| self.resolve(call)) {
            let consumed = binding
                .objects
                .iter()
                .filter(|object| object.mode == Mode::Owned)
                .map(|object| &fields[object.field]);
            for object in consumed {
                let Some(at) = made.iter().position(|known| *known == object) else { return false };
                made.remove(at);
            }
            made.extend(binding.creates().then(|| &fields[0]));
            if binding.action == Action::PanicAt || binding.attempt.is_some() {
                return false;
            }
        }
        made.is_empty()
    }
}

/// The variable that cases and tests use for a slot.
pub fn object_name(slot: usize) -> char {
    (b'a' + slot as u8) as char
}

/// The shapes of the fields of `value`, which is a tuple or a variant of `shape`.
pub fn field_shapes<'s>(shape: &'s Shape, value: &Value) -> &'s [Shape] {
    match (shape.plain(), value) {
        (Shape::Tuple(fields), _) => fields,
        (Shape::Choice(_, variants), Value::Variant(tag, _)) => &variants[*tag].fields,
        _ => &[],
    }
}
