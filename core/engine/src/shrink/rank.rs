//! The one total order on cases.

use itertools::Itertools;

use super::walk::{Node, walk};
use crate::case::{Case, Run, Value};
use crate::target::Instance;

/// A reader takes in this many steps at a glance.
pub const FEW_STEPS: usize = 8;

/// Cases compare by these, in order:
///
/// 1. The steps beyond [`FEW_STEPS`]: a few loops explain more than a page of calls does.
/// 2. The calls and list items, with loops unrolled: the sizes at which a bug starts point to its cause.
/// 3. The steps, and then the list items, as written.
/// 4. The objects.
/// 5. From first to last, each operation, variant and number: earlier in the spec, plainer, nearer 0.
///    This makes different seeds end in the same case.
pub type Rank = (usize, u64, usize, usize, usize, Vec<u128>);

pub fn rank(instance: &Instance, case: &Case) -> Rank {
    let (mut items, mut objects, mut details) = (0, Vec::new(), Vec::new());
    details.extend(
        case.written()
            .map(|call| instance.resolve(call).0)
            .map(|binding| (binding.operation << 16 | binding.index) as u128),
    );
    walk(instance, &mut case.clone(), &mut |node| match node {
        Node::List(runs, _) => items += runs.iter().map(|run| run.body.len()).sum::<usize>(),
        Node::Variant(value, _) => {
            details.extend(if let Value::Variant(tag, _) = value { Some(*tag as u128) } else { None })
        }
        Node::Object(slot) => objects.push(*slot),
        Node::Number(number, _) => {
            let parts = [number.modulus, number.stride, number.base, number.phase];
            details.extend(parts.map(|part| part.unsigned_abs().saturating_mul(2) + u128::from(part < 0)));
        }
    });
    details.extend(objects.iter().map(|&slot| slot as u128));
    let steps = case.written().count();
    (steps.saturating_sub(FEW_STEPS), size(case), steps, items, objects.iter().unique().count(), details)
}

/// The calls and list items, with loops unrolled.
pub fn size(case: &Case) -> u64 {
    fn of_value(value: &Value) -> u64 {
        if let Value::List(runs) = value { of_runs(runs) } else { value.fields().iter().map(of_value).sum() }
    }
    fn of_runs(runs: &[Run]) -> u64 {
        runs.iter()
            .map(|run| run.count.saturating_mul(run.body.iter().map(|item| 1 + of_value(item)).sum()))
            .sum()
    }
    of_runs(&case.steps)
}
