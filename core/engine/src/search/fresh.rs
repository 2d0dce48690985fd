//! Fresh random plans. Each is a swarm: it leaves out a random share of the operations, since
//! with all of them at once, removals keep every object small.

use fastrand::Rng;

use super::catalog::{Catalog, Entry};
use super::entropy::Entropy;
use super::plan::{Header, RECORD, Record, Step};
use super::values::POOLS;

/// What starting and ending a case costs, in plain calls.
pub const CASE_COST: u64 = 100;

/// The kinds of plan among which time is shared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Single calls only.
    Small,
    /// Many single calls, mostly cheap ones.
    Churn,
    /// Bursts of up to a few hundred calls among them.
    Medium,
    /// A few bursts of thousands of calls.
    Large,
    /// A change to a plan that found new coverage.
    Mutated,
}

impl Class {
    pub const ALL: [Class; 5] = [Class::Small, Class::Churn, Class::Medium, Class::Large, Class::Mutated];

    pub fn share(self) -> u64 {
        [2, 2, 2, 6, 2][self as usize]
    }

    pub fn is_small(self) -> bool {
        matches!(self, Class::Small | Class::Churn)
    }

    pub fn has_bursts(self) -> bool {
        matches!(self, Class::Medium | Class::Large)
    }
}

/// A weighted choice of operations that costs one random byte.
struct Swarm {
    any: [u32; 64],
    growing: Vec<u32>,
    shrinking: Vec<u32>,
}

impl Swarm {
    /// A `light` swarm mostly keeps to cheap operations, which get through many more states.
    fn new(catalog: &Catalog, light: bool, rng: &mut Rng) -> Option<Swarm> {
        let (kept, gentle, eager) =
            ([64, 100, 140, 200, 256][rng.usize(..5)], rng.u8(..4) != 0, rng.u32(1..8));
        let allowed = || catalog.entries.iter().filter(|entry| !entry.skipped);
        let mut total = 0;
        let mut weigh = |entry: &Entry| {
            let bits = rng.u32(..);
            let weight = match entry {
                _ if light && (entry.is_heavy() || entry.binding.is_constructor()) => {
                    u32::from(bits >> 24 < 64)
                }
                _ if entry.grows() => 8 * eager,
                _ if gentle && (entry.collapses() || entry.binding.is_constructor()) => 1,
                _ if entry.binding.objects.len() > 1 && !entry.binding.only_reads => 12,
                _ => 8,
            };
            // An operation that grows objects is seldom left out.
            total += if bits & 255 < kept || entry.grows() && bits >> 8 & 1 == 0 {
                weight * (1 + (bits >> 16) % 3)
            } else {
                0
            };
            (entry.hash, total, entry.grows())
        };
        let chosen: Vec<(u32, u32, bool)> = allowed().map(&mut weigh).collect();
        let fallback = chosen.get(rng.usize(..chosen.len().max(1)))?.0;
        let (mut at, offset) = (0, rng.u32(..total.max(1)));
        let any = std::array::from_fn(|index| {
            while chosen.get(at).is_some_and(|entry| entry.1 * 64 <= index as u32 * total + offset) {
                at += 1;
            }
            chosen.get(at).map_or(fallback, |entry| entry.0)
        });
        let shrinking = allowed().filter(|entry| entry.shrinks()).map(|entry| entry.hash).collect();
        Some(Swarm {
            shrinking,
            any,
            growing: chosen.iter().filter(|entry| entry.2).map(|entry| entry.0).collect(),
        })
    }
}

/// A single call of `operation`, mostly on the object in slot `focus`.
#[inline(always)]
pub fn single(operation: u32, focus: u8, bits: u64, entropy: u64) -> Step {
    let flag = |shift: u32, odds: u64, flag: u8| if (bits >> shift).is_multiple_of(odds) { flag } else { 0 };
    let receiver = if (bits >> 8).is_multiple_of(16) { (bits >> 12) as u8 % 2 } else { focus };
    let mode = flag(24, 128, Step::LOOK) | flag(32, 16, Step::CUED) | flag(40, 256, Step::ON_CLONE);
    // Operands and results keep to few slots, so that they meet.
    let (others, wide) = ((bits >> 16) as u8 & 0xfc, (bits >> 48).is_multiple_of(4));
    Step {
        operation,
        objects: receiver | if wide { others } else { others & 0b1101_0100 },
        mode,
        count: 0,
        entropy,
    }
}

/// Makes `step` a burst of up to `most_bits` bits of calls.
pub fn make_burst(step: &mut Step, most_bits: u32, rng: &mut Rng) {
    let entropy = &mut Entropy::new(rng.u64(..));
    let least_bits = if entropy.one_in(3) { 2 } else { most_bits.saturating_sub(2) };
    step.mode = step.mode & !7 | Step::BURST | if entropy.one_in(8) { Step::JOINED } else { 0 };
    step.count = Step::count_for(entropy.size(least_bits, most_bits));
}

pub fn header(instance: usize, class: Class, rng: &mut Rng) -> Header {
    let odds = [
        (Header::PANICS, if class == Class::Small { 4 } else { 32 }),
        (Header::CUES, 4),
        (Header::SHIFTED, 3),
        (Header::TWIN, 6),
        (Header::DRAIN, 4),
        (Header::SWEEP, 4),
    ];
    let mut extras = odds
        .into_iter()
        .filter(|&(_, odds)| rng.u8(..odds) == 0)
        .fold(Header::PROBES, |extras, (extra, _)| extras | extra);
    if class.has_bursts() && rng.u8(..4) != 0 {
        extras |= Header::SWEEP;
    }
    Header { instance: instance as u8, extras, spreads: rng.u32(..1 << (4 * POOLS)), seed: rng.u64(..) }
}

/// Writes a plan of `class` into `buffer`, and returns its length.
pub fn write(catalog: &Catalog, instance: usize, class: Class, buffer: &mut [u8], rng: &mut Rng) -> usize {
    let light = class == Class::Churn
        || class.has_bursts() && rng.u8(..if class == Class::Large { 8 } else { 3 }) == 0;
    let (Some((first, records)), Some(swarm)) =
        (buffer.as_chunks_mut().0.split_first_mut(), Swarm::new(catalog, light, rng))
    else {
        return 0;
    };
    let (mut header, rewinds) =
        (header(instance, class, rng), class == Class::Large && catalog.cloner.is_some() && rng.bool());
    header.extras |= if rewinds { Header::REWINDS } else { 0 };
    *first = header.encode();
    let (len, burst_bits, burst_odds) = match class {
        Class::Medium => (rng.usize(4..64), rng.u32(4..=10), rng.u64(2..12)),
        Class::Large => (
            rng.usize(3..if rewinds { 160 } else { 32 }),
            [11, 12, 12, 13, 13, 13, 14, 16][rng.usize(..8)],
            rng.u64(2..4),
        ),
        Class::Churn => (rng.usize(128..512), 0, 0),
        _ => ([16, 32, 64, 128][rng.usize(..4)], 0, 0),
    };
    let (len, mut focus) = (len.min(records.len()), 0);
    // Half of the churn goes round a motif of a few operations, as a queue's or a cache's user does.
    let (motif, period) =
        (rng.u64(..), if class == Class::Churn && rng.bool() { rng.usize(3..=10) } else { 0 });
    let brief = rewinds || rng.bool();
    let records: &mut [Record] = &mut records[..len];
    for (index, record) in records.iter_mut().enumerate() {
        let bits = rng.u64(..);
        let choice = if index == 0 || period == 0 { bits } else { motif >> (6 * (index % period)) };
        let mut step = single(swarm.any[choice as usize % 64], focus, bits, rng.u64(..));
        if class == Class::Churn && bits >> 56 != 0 {
            (step.mode, step.objects) = (0, step.objects & !3 | focus);
        }
        if class.has_bursts() && (index == 0 || rng.u64(..burst_odds) == 0) {
            // In a brief plan most later bursts are short, so that one large object sees many changes.
            let short = index > 0 && class == Class::Large && brief && (rewinds || rng.u8(..8) != 0);
            make_burst(&mut step, if short { 9 } else { burst_bits }, rng);
            // Nodes split as an object grows, and merge and rebalance only as it drains.
            let kind = if index == 0 { 0 } else { rng.u8(..8) };
            let purposeful = if kind < 3 { &swarm.growing } else { &swarm.shrinking };
            step.operation = rng.choice(purposeful).filter(|_| kind < 6).map_or(step.operation, |hash| *hash);
            if kind >= 3 && !short && rng.u8(..3) != 0 {
                step.mode = step.mode & !7 | Step::BURST_BY_SIZE;
            }
        }
        if step.is_burst() {
            let most = catalog.entries[catalog.find(step.operation)].limit.most_rounds;
            if step.rounds(1 << burst_bits) > most && rng.u8(..32) != 0 {
                (step.mode, step.count) = (step.mode | Step::BURST, Step::count_for(rng.u64(1..=most)));
            }
        }
        if class != Class::Churn && bits >> 58 == 0 || class.has_bursts() && bits >> 61 == 0 {
            focus = (bits >> 52) as u8 % 2;
        }
        *record = step.encode();
    }
    (len + 1) * RECORD
}
