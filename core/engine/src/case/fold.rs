//! Finds the loops in a flat list. The search records only literal calls, and this recovers its
//! bursts from their arguments.

use super::{Number, Run, Value};
use crate::target::Instance;

const MAX_PERIOD: usize = 4;
/// Fewer rounds read better written out.
const MIN_ROUNDS: usize = 4;
/// Any three numbers fit some modulus, and a few more do by chance.
const MIN_ROUNDS_WITH_MODULUS: usize = 8;

/// Folds calls into loops that a test can print.
pub fn fold_calls(instance: &Instance, calls: Vec<Value>) -> Vec<Run> {
    fold(calls, |body| instance.can_repeat(body))
}

/// The same items, with runs of them as loops. The items must not use a counter.
pub fn fold(items: Vec<Value>, can_repeat: impl Fn(&[Value]) -> bool) -> Vec<Run> {
    let (mut runs, mut at) = (Vec::new(), 0);
    while at < items.len() {
        let periods = (1..=MAX_PERIOD.min((items.len() - at) / MIN_ROUNDS))
            .rev()
            .filter(|period| can_repeat(&items[at..at + period]));
        let loops = periods.filter_map(|period| longest_loop(&items[at..], period));
        // Items that take turns also fit one modulus, but say less that way.
        let run = loops
            .max_by_key(|run| run.len() + if wraps(run) { 0 } else { MAX_PERIOD as u64 })
            .unwrap_or_else(|| Run::single(items[at].clone()));
        at += run.len() as usize;
        runs.push(run);
    }
    runs
}

fn wraps(run: &Run) -> bool {
    let mut found = false;
    run.body.iter().for_each(|item| item.clone().change_numbers(&mut |number| found |= number.modulus != 0));
    found
}

/// The numbers seen so far at one place in a loop's body.
#[derive(Clone, Copy)]
struct Progression {
    first: i128,
    last: i128,
    least: i128,
    greatest: i128,
    stride: Option<i128>,
    /// The other difference between neighbours, where the numbers wrap round.
    jump: Option<i128>,
}

impl Progression {
    fn modulus(&self) -> i128 {
        self.stride.zip(self.jump).map_or(0, |(stride, jump)| (stride - jump).abs())
    }

    fn accepts(&mut self, number: i128) -> bool {
        let difference = number - self.last;
        (self.last, self.least, self.greatest) = (number, self.least.min(number), self.greatest.max(number));
        let stride = *self.stride.get_or_insert(difference);
        let regular = difference == stride || *self.jump.get_or_insert(difference) == difference;
        regular && (self.jump.is_none() || self.greatest - self.least < self.modulus())
    }

    fn number(&self) -> Number {
        match (self.stride.unwrap_or(0), self.modulus()) {
            (stride, 0) => Number::linear(self.first, stride),
            (stride, modulus) => {
                let base = if self.least >= 0 && self.greatest < modulus { 0 } else { self.least };
                Number { base, phase: self.first - base, stride: stride.rem_euclid(modulus), modulus }
            }
        }
    }
}

/// Whether two values differ only in numbers that a counter can reach, which go to `found`.
fn is_alike(model: &Value, value: &Value, found: &mut Vec<i128>) -> bool {
    match (model, value) {
        (Value::Number(_), Value::Number(number)) => {
            found.push(number.base);
            true
        }
        (Value::List(models), Value::List(runs)) => {
            let alike = |(model, run): (&Run, &Run)| {
                if model.count == 1 && run.count == 1 {
                    is_alike(&model.body[0], &run.body[0], found)
                } else {
                    model == run
                }
            };
            models.len() == runs.len() && models.iter().zip(runs).all(alike)
        }
        (Value::Variant(a, _), Value::Variant(b, _)) if a != b => false,
        (Value::Object(_), _) => model == value,
        _ => model.fields().iter().zip(value.fields()).all(|(model, value)| is_alike(model, value, found)),
    }
}

fn longest_loop(items: &[Value], period: usize) -> Option<Run> {
    let (model, mut numbers) = (&items[..period], Vec::new());
    let mut progressions: Vec<Progression> = Vec::new();
    // The rounds so far and their progressions, and the same before the first wrap.
    let (mut rounds, mut accepted, mut before_wrap) = (0, Vec::new(), None);
    for round in items.chunks_exact(period) {
        numbers.clear();
        if !model.iter().zip(round).all(|(model, value)| is_alike(model, value, &mut numbers)) {
            break;
        }
        if rounds == 0 {
            let start = |&first: &i128| Progression {
                first,
                last: first,
                least: first,
                greatest: first,
                stride: None,
                jump: None,
            };
            progressions.extend(numbers.iter().map(start));
        } else if !progressions
            .iter_mut()
            .zip(&numbers)
            .all(|(progression, &number)| progression.accepts(number))
        {
            break;
        }
        if before_wrap.is_none() && progressions.iter().any(|progression| progression.jump.is_some()) {
            before_wrap = Some((rounds, accepted.clone()));
        }
        rounds += 1;
        accepted.clone_from(&progressions);
    }
    let (rounds, accepted) = before_wrap
        .filter(|(linear, _)| rounds < MIN_ROUNDS_WITH_MODULUS.max(linear + 3))
        .unwrap_or((rounds, accepted));
    (rounds >= MIN_ROUNDS).then(|| {
        let (mut body, mut numbers) = (model.to_vec(), accepted.iter().map(Progression::number));
        body.iter_mut().for_each(|item| {
            item.change_numbers(&mut |number| *number = numbers.next().expect("one for each number"))
        });
        Run { count: rounds as u64, body }
    })
}
