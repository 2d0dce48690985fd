//! A changed object is wrong at another key or index, or after another number of pops. So where a
//! smaller case passes, its last call is made again in a loop.

use itertools::Itertools;

use super::attempt::Culprit;
use super::{Shrinker, rank, walk};
use crate::case::{Case, Number, Run, Value};
use crate::target::Shape;

const MAX_SWEEP: i128 = 1 << 17;
/// A sweep of calls that cost more than this each keeps near the place that failed.
const DEAR_CALL: u64 = 64;
const SHORT_SWEEP: i128 = 12;

impl Shrinker<'_, '_> {
    /// Like [`Self::attempt`], but if `candidate` passes, looks for the failure nearby.
    pub(super) fn attempt_nearby(&mut self, candidate: Case) -> bool {
        if self.is_spent() {
            return false;
        }
        let mut candidate = walk::normalized(self.instance, candidate);
        if self.attempt(candidate.clone()) {
            return true;
        }
        let is_worth_it = self.bug.watchers.is_empty() && self.is_smaller(&candidate);
        let Some(sweep) = self.sweep(&candidate).filter(|_| is_worth_it) else { return false };
        let (before, work) = (candidate.steps.len() - 1, self.work);
        candidate.steps[before] = sweep;
        let failing = self.reproduce_new(&candidate, Culprit::Same);
        let size = rank::size(&candidate);
        self.sweep_is_dear |= size > 500 && self.work - work > DEAR_CALL * size;
        let Some((case, failure)) = failing else { return false };
        let mut direct = case.clone();
        direct.steps.drain(before.min(case.steps.len() - 1)..case.steps.len() - 1);
        self.attempt(direct) || self.keep((case, failure))
    }

    pub(super) fn attempt_with(&mut self, nearby: bool, candidate: Case) -> bool {
        if nearby { self.attempt_nearby(candidate) } else { self.attempt(candidate) }
    }

    /// A loop to put in the place of the last call of `case`.
    fn sweep(&self, case: &Case) -> Option<Run> {
        let Run { count: 1, body } = case.steps.last()? else { return None };
        let (binding, size) = (self.instance.resolve(&body[0]).0, i128::from(rank::size(case)));
        let data = binding.fields.len() - usize::from(binding.iterates());
        let with_numbers = |change: &mut dyn FnMut(&mut Number)| {
            let mut fields = body[0].fields().to_vec();
            fields[..data].iter_mut().for_each(|field| field.change_numbers(&mut |number| change(number)));
            Value::Variant(binding.index, fields)
        };
        let mut bases = Vec::new();
        with_numbers(&mut |number| bases.push(number.base));
        let ends =
            bases.first().zip(bases.last()).filter(|_| binding.only_reads || binding.data().count() == 1);
        let sweep = match ends {
            None if binding.only_reads => return None,
            None => Run { count: size as u64 + 1, body: body.clone() },
            Some((_, &last)) if self.sweep_is_dear => {
                let (mut seen, top) = (1.., last.min(size) + 2);
                let call = with_numbers(&mut |number| {
                    if seen.next() == Some(bases.len()) {
                        *number = Number::linear(top, -1);
                    }
                });
                Run { count: top.clamp(2, SHORT_SWEEP) as u64, body: vec![call] }
            }
            Some((&first, &last)) => {
                let greatest = binding
                    .data()
                    .next()
                    .and_then(walk::first_scalar)
                    .map_or(i128::MAX, |scalar| scalar.max.into());
                let rounds = if first > MAX_SWEEP { 2 * size } else { first.max(2 * size) } + 2;
                let count = rounds.min(greatest - (last - first).max(0)).clamp(2, MAX_SWEEP) as u64;
                let call = with_numbers(&mut |number| *number = Number::linear(number.base - first, 1));
                let undo = self.undoing(&call).filter(|_| !binding.only_reads);
                Run { count, body: [call].into_iter().chain(undo).collect() }
            }
        };
        binding.repeats().then_some(sweep)
    }

    /// The call that adds an item with the key that `call` takes, so that a sweep which removes
    /// items meets the object in the same shape at each of them.
    fn undoing(&self, call: &Value) -> Option<Value> {
        let ((binding, fields), item) = (self.instance.resolve(call), self.instance.item.as_ref()?);
        let (Shape::Scalar(key), [object, value]) = (binding.data().exactly_one().ok()?, fields) else {
            return None;
        };
        let adder = self.builders(item).into_iter().find(|adder| match &adder.fields[1..] {
            [Shape::Scalar(first), rest @ ..] => {
                first.role == key.role && rest.iter().all(|field| matches!(field, Shape::Scalar(_)))
            }
            _ => false,
        })?;
        let fields =
            [object.clone(), value.clone()].into_iter().pad_using(adder.fields.len(), |_| Value::number(0));
        (adder.operation != binding.operation).then(|| Value::Variant(adder.index, fields.collect()))
    }
}
