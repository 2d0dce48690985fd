//! Draws values of a type, freely or to fit a shape.

use std::collections::HashMap;

use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::Value;

use super::Search;
use crate::proof::{Head, Shape};

/// The most parts of one value.
pub const MAX_PARTS: usize = 3000;

/// The value of each hole that has been filled.
type Holes = HashMap<usize, Value>;

fn field_types(spec: &Spec, head: Head, ty: &Type) -> Vec<Type> {
    match head {
        Head::Constructor(id) => {
            spec.functions[id].params.iter().map(|it| it.ty.instantiate(ty.arguments())).collect()
        }
        _ => ty.arguments().to_vec(),
    }
}

fn build(head: Head, fields: impl Iterator<Item = Option<Value>>) -> Option<Value> {
    Some(match head {
        Head::Bool(truth) => Value::Bool(truth),
        Head::Tuple => Value::Tuple(fields.collect::<Option<_>>()?),
        Head::Constructor(id) => Value::Constructor(id, fields.collect::<Option<_>>()?),
    })
}

impl Search<'_> {
    /// Size 0 gives the smallest value.
    pub(super) fn draw(&mut self, ty: &Type, size: usize) -> Option<Value> {
        self.room = self.room.checked_sub(1)?;
        let spec = self.scope.spec;
        let head = match ty {
            Type::Int(_) | Type::Param(_) => return Some(Value::Int(self.integer(ty, size))),
            Type::Bool => Head::Bool(size > 0 && self.random.bool()),
            Type::Sort(..) if self.is_sealed(ty) => return self.object(ty, size, |_| true),
            Type::Sort(sort, _) => {
                let height =
                    |id: &FnId| self.heights.tallest(&field_types(spec, Head::Constructor(*id), ty), 0);
                let all = spec.sorts[*sort].constructors.iter().filter_map(|id| Some((height(id)?, *id)));
                let all: Vec<(usize, FnId)> = all.collect();
                // The taller of two picks, so that lists are often as long as the size allows.
                let picks = [self.random.choice(&all), self.random.choice(&all)];
                let pick = if size == 0 {
                    all.iter().min()
                } else {
                    picks.into_iter().flatten().rev().max_by_key(|it| it.0)
                };
                Head::Constructor(pick?.1)
            }
            Type::Tuple(_) | Type::Unknown(_) => Head::Tuple,
        };
        let types = field_types(spec, head, ty);
        let branches = types.iter().filter(|field| *field == ty).count().max(1);
        let size_of = |field: &Type| match field {
            _ if field == ty => size.saturating_sub(1) / branches,
            Type::Sort(..) if head != Head::Tuple => size * 2 / 3,
            _ => size,
        };
        build(head, types.iter().map(|field| self.draw(field, size_of(field))))
    }

    fn integer(&mut self, ty: &Type, size: usize) -> i128 {
        let small = self.random.i128(0..=size.min(6) as i128);
        let Type::Int(kind) = ty else { return small };
        let (least, greatest) = self.scope.spec.bounds(*kind);
        let drawn = match (self.random.u8(..8), self.random.choice(&self.literals)) {
            (0, _) => -small,
            (1 | 2, Some(literal)) if size > 1 => literal.saturating_add(self.random.i128(-1..=1)),
            _ => small + i128::from(least.max(0)),
        };
        Some(drawn.clamp(least.into(), greatest.into())).filter(|&n| self.is_within(n, ty)).unwrap_or(0)
    }

    fn is_within(&self, n: i128, ty: &Type) -> bool {
        let (least, greatest) =
            self.scope.spec.bounds(if let Type::Int(kind) = ty { *kind } else { IntKind::Int });
        (least.into()..=greatest.into()).contains(&n)
            && (*ty != Type::Int(IntKind::Char) || char::from_u32(n as u32).is_some())
    }

    /// A value of that shape. The larger the size, the less it keeps to the shape's integers.
    pub(super) fn fill(&mut self, shape: &Shape, ty: &Type, size: usize, holes: &mut Holes) -> Option<Value> {
        let keeps_integers = size < 2 || self.random.bool();
        match shape {
            Shape::Hole(id, _) if holes.contains_key(id) => Some(holes[id].clone()),
            Shape::Hole(id, guess) => {
                let is_integer = matches!(ty, Type::Int(_) | Type::Param(_));
                let value = match is_integer && keeps_integers && self.is_within(*guess, ty) {
                    true => Value::Int(*guess),
                    // Holes that a proof ranked apart are to differ.
                    false => self.draw(ty, size + usize::from(*guess != 0))?,
                };
                holes.insert(*id, value.clone());
                Some(value)
            }
            Shape::Int(n) if self.is_within(*n, ty) => Some(Value::Int(*n)),
            Shape::Int(_) => self.draw(ty, size),
            Shape::Node(..) if self.is_sealed(ty) => {
                let exact = self.object(ty, size, |object| fits(shape, object, true, &mut holes.clone()));
                let exact = exact.filter(|_| keeps_integers);
                let object = exact
                    .or_else(|| self.object(ty, size, |it| fits(shape, it, false, &mut holes.clone())))?;
                fits(shape, &object, false, holes);
                Some(object)
            }
            Shape::Node(head, shapes) => {
                let types = field_types(self.scope.spec, *head, ty);
                build(*head, shapes.iter().zip(&types).map(|(shape, ty)| self.fill(shape, ty, size, holes)))
            }
        }
    }
}

/// Whether `value` has that shape, and if `exactly`, its integers too. Fills the holes.
fn fits(shape: &Shape, value: &Value, exactly: bool, holes: &mut Holes) -> bool {
    match (shape, value) {
        (Shape::Hole(_, n) | Shape::Int(n), Value::Int(found)) if exactly && n != found => false,
        (Shape::Hole(id, _), _) => holes.insert(*id, value.clone()).is_none_or(|earlier| earlier == *value),
        (Shape::Int(_), _) => true,
        (Shape::Node(head, shapes), _) => {
            Head::of(value) == Some(*head)
                && shapes.iter().zip(value.fields()).all(|(shape, field)| fits(shape, field, exactly, holes))
        }
    }
}
