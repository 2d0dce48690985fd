//! What a path says of the arguments that take it, for the search for a witness to start from.

use super::arithmetic::difference;
use super::linear::{Atom, Linear};
use super::{End, Head, Open, Path, Step};

/// A value with holes.
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// Holes with one number are to be filled alike. If it is an integer, the second is a good guess.
    Hole(usize, i128),
    Int(i128),
    Node(Head, Vec<Shape>),
}

/// Arguments, and those options that the path read.
#[derive(Debug, Clone, PartialEq)]
pub struct Sketch {
    pub arguments: Vec<Shape>,
    pub options: Vec<Option<Shape>>,
}

impl Sketch {
    /// How many parts of the arguments it fixes.
    pub fn size(&self) -> usize {
        fn parts(shapes: &[Shape]) -> usize {
            let own = |shape: &Shape| {
                if let Shape::Node(_, fields) = shape { fields.len() + parts(fields) } else { 0 }
            };
            shapes.iter().map(own).sum()
        }
        parts(&self.arguments)
    }
}

impl Path<'_> {
    pub(super) fn sketch(&mut self) -> Option<Sketch> {
        // Drawing it is no part of the proof's cost.
        let fuel = std::mem::replace(&mut self.fuel, 10_000);
        let (inputs, options) = (self.inputs.clone(), self.options.clone());
        let arguments: Step<_> = inputs.iter().map(|input| self.shape(input)).collect();
        let options = options.iter().map(|option| option.as_ref().and_then(|value| self.shape(value).ok()));
        let options = options.collect();
        self.fuel = fuel;
        Some(Sketch { arguments: arguments.ok()?, options })
    }

    fn shape(&mut self, value: &Open) -> Step<Shape> {
        Ok(match self.top(value)? {
            Open::Unknown(id) => Shape::Hole(id, self.settle(Atom::Value(id))?),
            Open::Sum(sum) => {
                Shape::Int(sum.terms.iter().try_fold(sum.constant, |total, &(atom, factor)| {
                    self.settle(atom)?
                        .checked_mul(factor)
                        .and_then(|part| part.checked_add(total))
                        .ok_or(End::Exhausted)
                })?)
            }
            Open::Node(head, fields) => {
                Shape::Node(head, fields.iter().map(|field| self.shape(field)).collect::<Step<_>>()?)
            }
        })
    }

    /// Picks a value for `atom`, and holds later picks to it.
    fn settle(&mut self, atom: Atom) -> Step<i128> {
        let value = self.facts.example(atom);
        let (atom, constant) = (Linear::from(atom), Linear::from(value));
        self.facts.add(difference(&atom, &constant)?);
        self.facts.add(difference(&constant, &atom)?);
        Ok(value)
    }
}
