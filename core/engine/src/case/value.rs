//! Values that may depend on a loop's counter, and their words.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{MAX_WORDS, field_shapes};
use crate::target::Shape;

/// `base + (phase + stride * i) % modulus`, or `base + stride * i` if the modulus is 0, where `i`
/// counts the rounds of the innermost loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Number {
    pub base: i128,
    pub phase: i128,
    pub stride: i128,
    pub modulus: i128,
}

impl Number {
    /// `base + stride * i`.
    pub fn linear(base: i128, stride: i128) -> Number {
        Number { base, stride, ..Number::default() }
    }

    /// Its value in round `i`. What overflows is a value that no type has.
    pub fn at(self, i: u64) -> i128 {
        let offset = self.stride.saturating_mul(i.into()).saturating_add(self.phase);
        self.base.saturating_add(offset.checked_rem_euclid(self.modulus).unwrap_or(offset))
    }

    /// The same values without the first `rounds`.
    pub fn advanced(self, rounds: u64) -> Number {
        match self.modulus {
            0 => Number::linear(self.at(rounds), self.stride),
            _ => Number { phase: self.at(rounds).saturating_sub(self.base), ..self },
        }
    }
}

/// In a form that both cases and Rust read.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Number { base, phase, stride, modulus } = *self;
        let step = if stride.abs() == 1 { "i".to_owned() } else { format!("{} * i", stride.abs()) };
        match (base, stride.signum(), modulus) {
            (_, 0, _) => write!(f, "{}", self.at(0)),
            (0, 1, 0) => write!(f, "{step}"),
            (_, 1, 0) => write!(f, "{base} + {step}"),
            (_, _, 0) => write!(f, "{base} - {step}"),
            (0, ..) => write!(f, "({}) % {modulus}", Number::linear(phase, stride)),
            _ => write!(f, "{base} + {}", Number { base: 0, ..*self }),
        }
    }
}

/// An argument, a result or a call.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// An object's slot.
    Object(usize),
    /// An integer, a truth value, or the number of an element.
    Number(Number),
    /// A tuple.
    Tuple(Vec<Value>),
    /// A tag and its fields.
    Variant(usize, Vec<Value>),
    /// A list.
    List(Vec<Run>),
}

/// One item of a list, or a loop: its body at least twice, with a counter of its own.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    /// How many rounds there are.
    pub count: u64,
    /// What each round adds to the list.
    pub body: Vec<Value>,
}

#[allow(clippy::len_without_is_empty)]
impl Run {
    /// One item.
    pub fn single(item: Value) -> Run {
        Run { count: 1, body: vec![item] }
    }

    /// `count` rounds of `body`: nothing, its items, or a loop.
    pub fn repeat(count: u64, body: Vec<Value>) -> Vec<Run> {
        match count {
            _ if count == 0 || body.is_empty() => Vec::new(),
            1 => body.iter().map(|item| Run::single(item.at(0))).collect(),
            _ => vec![Run { count, body }],
        }
    }

    /// How many items it stands for.
    pub fn len(&self) -> u64 {
        self.count.saturating_mul(self.body.len() as u64)
    }

    /// The items that it stands for.
    pub fn unrolled(&self) -> impl Iterator<Item = Value> {
        (0..self.count).flat_map(move |i| {
            self.body.iter().map(move |item| if self.count == 1 { item.clone() } else { item.at(i) })
        })
    }

    pub(super) fn write(&self, item: &Shape, outer: u64, words: &mut Vec<u64>) -> Option<()> {
        if self.len() > MAX_WORDS as u64 {
            return None;
        }
        for round in 0..self.count {
            self.body.iter().try_for_each(|value| {
                value.write(item, if self.count == 1 { outer } else { round }, words)
            })?;
        }
        (words.len() <= MAX_WORDS).then_some(())
    }
}

impl Value {
    /// A constant.
    pub fn number(value: i128) -> Value {
        Value::Number(Number::linear(value, 0))
    }

    /// The fields of a tuple or a variant.
    pub fn fields(&self) -> &[Value] {
        match self {
            Value::Tuple(fields) | Value::Variant(_, fields) => fields,
            _ => &[],
        }
    }

    /// Calls `change` with each number that the enclosing loop's counter can reach.
    pub fn change_numbers(&mut self, change: &mut impl FnMut(&mut Number)) {
        match self {
            Value::Object(_) => {}
            Value::Number(number) => change(number),
            Value::Tuple(fields) | Value::Variant(_, fields) => {
                fields.iter_mut().for_each(|field| field.change_numbers(change))
            }
            Value::List(runs) => runs
                .iter_mut()
                .filter(|run| run.count == 1)
                .for_each(|run| run.body[0].change_numbers(change)),
        }
    }

    /// Its value in round `i` of the enclosing loop.
    pub fn at(&self, i: u64) -> Value {
        let mut value = self.clone();
        value.change_numbers(&mut |number| *number = Number::linear(number.at(i), 0));
        value
    }

    /// Reads the value at `words[*at]`, and moves past it.
    pub fn from_words(shape: &Shape, words: &[u64], at: &mut usize) -> Value {
        let fields = |shapes: &[Shape], at: &mut usize| {
            shapes.iter().map(|shape| Value::from_words(shape, words, at)).collect()
        };
        if let Shape::Tuple(shapes) = shape.plain() {
            return Value::Tuple(fields(shapes, at));
        }
        let word = words[*at];
        *at += 1;
        match shape.plain() {
            Shape::Scalar(scalar) => Value::number(scalar.number(word)),
            Shape::List(_, item) => Value::List(super::fold(
                (0..word).map(|_| Value::from_words(item, words, at)).collect(),
                |_| true,
            )),
            Shape::Choice(_, variants) => {
                Value::Variant(word as usize, fields(&variants[word as usize].fields, at))
            }
            _ => Value::Object(word as usize),
        }
    }

    /// Writes its value in round `i`, unless `shape` lacks that value.
    pub(crate) fn write(&self, shape: &Shape, i: u64, words: &mut Vec<u64>) -> Option<()> {
        match (self, shape.plain()) {
            (Value::Object(slot), _) => words.push(*slot as u64),
            (Value::Number(number), Shape::Scalar(scalar)) => {
                words.push(Some(number.at(i)).filter(|&n| scalar.holds(n))? as u64)
            }
            (Value::List(runs), Shape::List(_, item)) => {
                words.push(runs.iter().try_fold(0u64, |len, run| len.checked_add(run.len()))?);
                runs.iter().try_for_each(|run| run.write(item, i, words))?;
            }
            (Value::Variant(tag, _), Shape::Choice(_, variants)) => {
                words.push(variants[*tag].possible.then_some(*tag as u64)?)
            }
            _ => {}
        }
        self.fields()
            .iter()
            .zip(field_shapes(shape, self))
            .try_for_each(|(field, shape)| field.write(shape, i, words))
    }
}
