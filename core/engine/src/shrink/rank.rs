//! The one total order on cases.

use adtfuzz_spec::ir::IntKind;
use itertools::Itertools;

use super::walk::{Node, walk};
use crate::case::{Case, Run, Value};
use crate::target::{Instance, Role};

/// A reader takes in this many steps at a glance.
pub const FEW_STEPS: usize = 12;
/// A case of few steps and no more than this size is shrunk with its loops written out.
const FLAT_SIZE: u64 = 40;

/// Cases compare by these fields, in order.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// A few loops explain more than a page of calls does.
    steps_beyond_few: usize,
    /// Calls that carry items from one object to another. They hide how many items a bug needs.
    transfers: u64,
    /// A long list should be a loop too, though not one that counts through characters.
    written_beyond_flat: u64,
    /// Calls and list items, with loops unrolled: the sizes at which a bug starts point to its cause.
    size: u64,
    steps: usize,
    written_size: u64,
    objects: usize,
    /// The rest makes different seeds end in the same case: operations that come earlier in the
    /// spec; then variants that do, and numbers nearer 0, in sum and then from first to last.
    operations: Vec<(usize, usize)>,
    magnitude: u128,
    details: Vec<u128>,
}

pub fn rank(instance: &Instance, case: &Case) -> Rank {
    let (mut counted_chars, mut slots, mut details) = (0, Vec::new(), Vec::new());
    walk(instance, &mut case.clone(), &mut |node| match node {
        Node::Variant(Value::Variant(tag, _), _) => details.push(*tag as u128),
        Node::Variant(..) | Node::List(..) => {}
        Node::Object(slot) => slots.push(*slot),
        Node::Number(number, scalar) => {
            counted_chars += u64::from(number.stride != 0 && scalar.role == Role::Int(IntKind::Char));
            let parts = [number.modulus, number.stride, number.base, number.phase];
            details.extend(parts.map(|part| part.unsigned_abs().saturating_mul(2) + u128::from(part < 0)));
        }
    });
    let magnitude = details.iter().fold(0, |sum: u128, &detail| sum.saturating_add(detail));
    details.extend(slots.iter().map(|&slot| slot as u128));
    let bindings = || case.written().map(|call| instance.resolve(call).0);
    let transfers = |call: &&Value| {
        let binding = instance.resolve(call).0;
        !binding.only_reads && binding.objects.len() + usize::from(binding.creates()) > 1
    };
    let steps = bindings().count();
    Rank {
        steps_beyond_few: steps.saturating_sub(FEW_STEPS),
        transfers: case
            .steps
            .iter()
            .map(|run| run.count * run.body.iter().filter(transfers).count() as u64)
            .sum(),
        written_beyond_flat: written_size(case).saturating_sub(FLAT_SIZE) + counted_chars,
        size: size(case),
        steps,
        written_size: written_size(case),
        objects: slots.iter().unique().count(),
        operations: bindings().map(|binding| (binding.operation, binding.index)).collect(),
        magnitude,
        details,
    }
}

/// Whether a case is shrunk without loops, so that it has one form only.
pub fn is_flat(case: &Case) -> bool {
    case.calls() <= FEW_STEPS as u64 && size(case) <= FLAT_SIZE
}

/// The calls and list items, with loops unrolled.
pub fn size(case: &Case) -> u64 {
    count_items(&case.steps, |run| run.count)
}

/// The calls and list items, as written.
pub fn written_size(case: &Case) -> u64 {
    count_items(&case.steps, |_| 1)
}

fn count_items(runs: &[Run], rounds: fn(&Run) -> u64) -> u64 {
    fn inside(value: &Value, rounds: fn(&Run) -> u64) -> u64 {
        match value {
            Value::List(runs) => count_items(runs, rounds),
            _ => value.fields().iter().map(|field| inside(field, rounds)).sum(),
        }
    }
    runs.iter()
        .map(|run| rounds(run).saturating_mul(run.body.iter().map(|item| 1 + inside(item, rounds)).sum()))
        .sum()
}
