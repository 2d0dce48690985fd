//! Visits the parts of a case, so that a pass treats steps, list arguments and scripts alike.

use adtfuzz_adapter::Move;

use super::rank::is_flat;
use crate::case::{Case, Number, Run, Value, field_shapes, fold, fold_calls};
use crate::target::{Instance, Scalar, Shape};

/// Lists of up to this many items are written out before calls are folded, so that a loop's counter reaches them.
const SHORT_LIST: u64 = 24;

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

/// The same for one value.
pub fn walk_value<'s>(value: &mut Value, shape: &'s Shape, visit: &mut impl FnMut(Node<'_, 's>)) {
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

/// Without loops of no round or one, counters that no longer count, and moves that are never
/// reached. A small case has no loops at all.
pub fn normalized(instance: &Instance, mut case: Case) -> Case {
    if is_flat(&case) {
        case = flattened(instance, case, u64::MAX);
    }
    walk(instance, &mut case, &mut |node| match node {
        Node::List(runs, _)
            if runs.iter().any(|run| run.count < 2 && run.len() != 1 || run.body.is_empty()) =>
        {
            let plain = |run: Run| if run.len() == 1 { vec![run] } else { Run::repeat(run.count, run.body) };
            *runs = std::mem::take(runs).into_iter().flat_map(plain).collect();
        }
        Node::Variant(Value::Variant(tag, fields), shape)
            if std::ptr::eq(shape, &instance.call) && instance.bindings[*tag].iterates() =>
        {
            let consumes =
                |item: &Value| matches!(item, Value::Variant(tag, _) if Move::ALL[*tag] >= Move::Take);
            if let Some(Value::List(moves)) = fields.last_mut() {
                moves.truncate(
                    moves.iter().position(|run| consumes(&run.body[0])).map_or(usize::MAX, |at| at + 1),
                );
            }
        }
        Node::Number(number, _) if number.stride == 0 => *number = Number::linear(number.at(0), 0),
        _ => {}
    });
    for step in case.steps.iter_mut().filter(|step| step.count == 1) {
        step.body[0].change_numbers(&mut |number| *number = Number::linear(number.at(0), 0));
    }
    case
}

/// With the loops written out in each list of up to `most` items, and in the steps.
pub fn flattened(instance: &Instance, mut case: Case, most: u64) -> Case {
    walk(instance, &mut case, &mut |node| match node {
        Node::List(runs, item)
            if runs.iter().any(|run| run.count != 1)
                && (std::ptr::eq(item, &instance.call) || runs.iter().map(Run::len).sum::<u64>() <= most) =>
        {
            *runs = runs.iter().flat_map(Run::unrolled).map(Run::single).collect();
        }
        _ => {}
    });
    case
}

/// With its loops found afresh. The last call stays on its own.
pub fn folded(instance: &Instance, case: &Case) -> Case {
    let mut case = flattened(instance, case.clone(), SHORT_LIST);
    let last = case.steps.pop();
    case.steps = fold_calls(instance, case.steps.into_iter().flat_map(|step| step.body).collect());
    case.steps.extend(last);
    walk(instance, &mut case, &mut |node| match node {
        Node::List(runs, item) if !std::ptr::eq(item, &instance.call) && !uses_outer_counter(runs) => {
            *runs = fold(runs.iter().flat_map(Run::unrolled).collect(), |_| true);
        }
        _ => {}
    });
    case
}

fn uses_outer_counter(runs: &[Run]) -> bool {
    let mut found = false;
    let singles = runs.iter().filter(|run| run.count == 1);
    singles.for_each(|run| run.body[0].clone().change_numbers(&mut |number| found |= number.stride != 0));
    found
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
