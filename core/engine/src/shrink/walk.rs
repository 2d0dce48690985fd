//! Visits the parts of a case, so that a pass treats steps, list arguments and scripts alike.

use crate::case::{Case, Number, Run, Value, field_shapes};
use crate::target::{Instance, Scalar, Shape};

pub enum Node<'v, 's> {
    /// A list, with the shape of its items. The steps are the first.
    List(&'v mut Vec<Run>, &'s Shape),
    /// A variant, which may be a call.
    Variant(&'v mut Value, &'s Shape),
    Number(&'v mut Number, &'s Scalar),
    Object(&'v mut usize),
}

/// Visits each part before the parts inside it.
pub fn walk<'s>(instance: &'s Instance, case: &mut Case, visit: &mut impl FnMut(Node<'_, 's>)) {
    walk_list(&mut case.steps, &instance.call, visit);
}

fn walk_list<'s>(runs: &mut Vec<Run>, item: &'s Shape, visit: &mut impl FnMut(Node<'_, 's>)) {
    visit(Node::List(runs, item));
    runs.iter_mut().flat_map(|run| &mut run.body).for_each(|value| walk_value(value, item, visit));
}

fn walk_value<'s>(value: &mut Value, shape: &'s Shape, visit: &mut impl FnMut(Node<'_, 's>)) {
    if let Value::Variant(..) = value {
        visit(Node::Variant(value, shape));
    }
    let shapes = field_shapes(shape, value);
    match (value, shape) {
        (Value::Object(slot), _) => visit(Node::Object(slot)),
        (Value::Number(number), Shape::Scalar(scalar)) => visit(Node::Number(number, scalar)),
        (Value::List(runs), Shape::List(_, item)) => walk_list(runs, item, visit),
        (Value::Tuple(fields) | Value::Variant(_, fields), _) => {
            fields.iter_mut().zip(shapes).for_each(|(field, shape)| walk_value(field, shape, visit))
        }
        _ => {}
    }
}

/// Without loops of no round or one, and without counters that no longer count.
pub fn normalized(instance: &Instance, mut case: Case) -> Case {
    walk(instance, &mut case, &mut |node| match node {
        Node::List(runs, _) => {
            let plain = |run: Run| {
                if run.count == 1 && run.body.len() == 1 {
                    vec![run]
                } else {
                    Run::repeat(run.count, run.body)
                }
            };
            *runs = std::mem::take(runs).into_iter().flat_map(plain).collect();
        }
        Node::Number(number, _) if number.stride == 0 => *number = Number::linear(number.at(0), 0),
        _ => {}
    });
    case.steps.iter_mut().filter(|step| step.count == 1).for_each(|step| step.body[0] = step.body[0].at(0));
    case
}

/// A copy of list number `index`, and the shape of its items.
pub fn list<'s>(instance: &'s Instance, case: &Case, index: usize) -> Option<(Vec<Run>, &'s Shape)> {
    let (mut found, mut seen) = (None, 0..);
    walk(instance, &mut case.clone(), &mut |node| match node {
        Node::List(runs, item) if seen.next() == Some(index) => found = Some((std::mem::take(runs), item)),
        _ => {}
    });
    found
}

/// `case` with list number `index` changed.
pub fn with_list(instance: &Instance, case: &Case, index: usize, change: impl FnOnce(&mut Vec<Run>)) -> Case {
    let (mut case, mut change, mut seen) = (case.clone(), Some(change), 0..);
    walk(instance, &mut case, &mut |node| match node {
        Node::List(runs, _) if seen.next() == Some(index) => change.take().map_or((), |change| change(runs)),
        _ => {}
    });
    case
}

/// Every number, with its type.
pub fn numbers<'s>(instance: &'s Instance, case: &Case) -> Vec<(Number, &'s Scalar)> {
    let mut found = Vec::new();
    walk(instance, &mut case.clone(), &mut |node| {
        if let Node::Number(number, scalar) = node {
            found.push((*number, scalar));
        }
    });
    found
}

/// `case` with `change` applied to each number, which it is given with its position.
pub fn with_numbers(
    instance: &Instance,
    case: &Case,
    mut change: impl FnMut(usize, &mut Number, &Scalar),
) -> Case {
    let (mut case, mut seen) = (case.clone(), 0..);
    walk(instance, &mut case, &mut |node| {
        if let Node::Number(number, scalar) = node {
            change(seen.next().unwrap_or_default(), number, scalar);
        }
    });
    case
}

/// The first scalar that a value of `shape` can hold.
pub fn first_scalar(shape: &Shape) -> Option<&Scalar> {
    match shape {
        Shape::Scalar(scalar) => Some(scalar),
        Shape::Tuple(fields) => fields.iter().find_map(first_scalar),
        Shape::Choice(_, variants) => {
            variants.iter().flat_map(|variant| &variant.fields).find_map(first_scalar)
        }
        Shape::List(_, item) | Shape::Reference(_, item) => first_scalar(item),
        Shape::Object => None,
    }
}
