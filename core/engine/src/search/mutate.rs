//! Changes plans step by step, so that a mutation keeps most of what its parent reached.

use fastrand::Rng;

use super::catalog::Catalog;
use super::fresh::{self, Class};
use super::phases::make_burst;
use super::plan::{Header, MAX_PLAN_BYTES, Plan, RECORD, Record, Step};

/// Writes a mutation of `parent`, and returns its length.
pub fn mutate(catalogs: &[Catalog], parent: &[u8], buffer: &mut [u8], bursts: bool, rng: &mut Rng) -> usize {
    let plan = Plan::decode(parent);
    let (mut header, mut steps) = (plan.header, plan.steps.to_vec());
    let entries = &catalogs[usize::from(header.instance) % catalogs.len()].entries;
    for _ in 0..1 << rng.u32(..3) {
        let at = rng.usize(..=steps.len());
        let end = (at + (1 << rng.u32(..4))).min(steps.len());
        let model = steps.get(at).map(Step::decode);
        let operation = match steps.get(rng.usize(..=2 * steps.len())) {
            Some(record) => Step::decode(record).operation,
            None => entries[rng.usize(..entries.len())].hash,
        };
        match (rng.u8(..12), model) {
            (0, _) => header = mutate_header(header, catalogs.len(), rng),
            (1, _) => _ = steps.drain(at..end),
            (2, _) => {
                let (copy, to) = (steps[at..end].to_vec(), rng.usize(..=steps.len()));
                steps.splice(to..to, copy);
            }
            (3, Some(_)) => {
                let other = rng.usize(..steps.len());
                steps.swap(at, other);
            }
            (4..=8, Some(step)) => steps[at] = mutate_step(step, operation, bursts, rng).encode(),
            (kind, _) => {
                let step = fresh::single(
                    operation,
                    model.map_or(0, |step| step.objects & 3),
                    rng.u64(..),
                    rng.u64(..),
                );
                steps.insert(if kind == 11 { steps.len() } else { at }, step.encode());
            }
        }
    }
    write(header, steps.iter(), buffer)
}

fn mutate_header(header: Header, instances: usize, rng: &mut Rng) -> Header {
    let fresh = fresh::header(rng.usize(..instances), Class::Mutated, rng);
    match rng.u8(..6) {
        0 => Header { instance: fresh.instance, ..header },
        1 => Header { spreads: fresh.spreads, ..header },
        2 | 3 => Header { seed: fresh.seed, ..header },
        _ => Header { extras: fresh.extras, ..header },
    }
}

fn mutate_step(mut step: Step, operation: u32, bursts: bool, rng: &mut Rng) -> Step {
    match rng.u8(..if step.is_burst() { 12 } else { 7 }) {
        0 => step.operation = operation,
        1 => step.objects ^= rng.u8(1..4) << (2 * rng.u8(..4)),
        2 => step.entropy ^= u64::from(rng.u32(..)),
        3 => step.entropy ^= u64::from(rng.u32(..)) << 32,
        4 => step.mode ^= [Step::JOINED, Step::LOOK, Step::CUED, Step::ON_CLONE][rng.usize(..4)],
        5 if bursts => make_burst(&mut step, 2, [4, 6, 8, 10, 13][rng.usize(..5)], rng),
        5..=7 => step.entropy = rng.u64(..),
        8 => step.count = step.count.saturating_add_signed(rng.i16(-2..=2)),
        9 => step.count = step.count.saturating_add_signed(64 * rng.i16(-4..=4)),
        10 => step.count = rng.u16(step.count / 2..=step.count.saturating_mul(2)),
        _ => step.set_kind(0),
    }
    step
}

/// The start of one plan, then a stretch of another, and at times the end of the first.
pub fn cross(first: &[u8], second: &[u8], buffer: &mut [u8], rng: &mut Rng) -> usize {
    let (first, second) = (Plan::decode(first), Plan::decode(second));
    let (before, after) = first.steps.split_at(rng.usize(..=first.steps.len()));
    let start = rng.usize(..=second.steps.len());
    let (end, after) = if rng.bool() {
        (second.steps.len(), &[][..])
    } else {
        (rng.usize(start..=second.steps.len()), after)
    };
    write(first.header, before.iter().chain(&second.steps[start..end]).chain(after), buffer)
}

fn write<'a>(header: Header, steps: impl Iterator<Item = &'a Record>, buffer: &mut [u8]) -> usize {
    let records = std::iter::once(header.encode()).chain(steps.copied()).take(MAX_PLAN_BYTES / RECORD);
    buffer.as_chunks_mut().0.iter_mut().zip(records).map(|(place, record)| *place = record).count() * RECORD
}
