//! Fresh random plans, of several classes.

use fastrand::Rng;

use super::catalog::Catalog;
use super::phases::{Phase, Phases};
use super::plan::{Header, RECORD, Step};
use super::swarm::Swarm;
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
    /// A change to a plan that found new coverage.
    Mutated,
    /// Bursts of up to two to this power calls among the single ones.
    Bursts(u32),
}

/// Each class, and its share of the time. Nothing says at which size a bug starts, so each scale
/// has a share of its own; drawn by chance, the largest would take nearly all.
pub const SHARES: [(Class, u64); 10] = [
    (Class::Small, 7),
    (Class::Churn, 3),
    (Class::Mutated, 4),
    (Class::Bursts(5), 1),
    (Class::Bursts(7), 2),
    (Class::Bursts(9), 2),
    (Class::Bursts(11), 5),
    (Class::Bursts(13), 8),
    (Class::Bursts(14), 3),
    (Class::Bursts(16), 1),
];
/// From this scale on, a plan has a few long bursts and not many short ones.
const LARGE_BITS: u32 = 12;

impl Class {
    pub fn has_bursts(self) -> bool {
        matches!(self, Class::Bursts(_))
    }

    /// What the class counts as having spent at the start. One large case takes as long as the small
    /// ones that find most bugs, so those go first.
    pub fn handicap(self) -> u64 {
        if let Class::Bursts(bits) = self { 16 << bits } else { 0 }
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

pub fn header(instance: usize, class: Class, rng: &mut Rng) -> Header {
    let odds = [
        (Header::PANICS, if class == Class::Small { 4 } else { 32 }),
        (Header::CUES, 4),
        (Header::SHIFTED, 3),
        (Header::TWIN, if class == Class::Small { 2 } else { 5 }),
        (Header::QUIZ, if class.has_bursts() { 1 } else { 4 }),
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
    let is_large = matches!(class, Class::Bursts(LARGE_BITS..));
    let light = class == Class::Churn || class.has_bursts() && rng.u8(..if is_large { 8 } else { 3 }) == 0;
    let (Some((first, records)), Some(swarm)) =
        (buffer.as_chunks_mut().0.split_first_mut(), Swarm::new(catalog, light, rng))
    else {
        return 0;
    };
    let (mut header, rewinds) =
        (header(instance, class, rng), is_large && catalog.cloner.is_some() && rng.bool());
    header.extras |= if rewinds { Header::REWINDS } else { 0 };
    *first = header.encode();
    // A brief plan has one object, and few steps that could spoil it.
    let is_brief = class.has_bursts() && !rewinds && rng.u8(..3) != 0;
    let len = match class {
        Class::Churn => rng.usize(128..512),
        Class::Bursts(_) if rewinds => rng.usize(3..160),
        Class::Bursts(_) if is_brief => rng.usize(4..8),
        Class::Bursts(_) => rng.usize(3..if is_large { 32 } else { 64 }),
        _ => [8, 16, 32, 64, 128][rng.usize(..5)],
    };
    let len = len.min(records.len());
    let stirs = is_brief && rng.u8(..4) != 0;
    let mut phases = match class {
        Class::Bursts(bits) => Some(Phases {
            catalog,
            swarm: &swarm,
            bits,
            odds: rng.u64(2..if is_large || is_brief { 4 } else { 12 }),
            shortness: if rewinds {
                8
            } else if is_large && rng.bool() {
                7
            } else {
                0
            },
            coming: if stirs { vec![Phase::Stir, Phase::Grow] } else { vec![Phase::Grow] },
        }),
        _ => None,
    };
    // Half of the churn goes round a motif of a few operations, as a queue's or a cache's user does.
    let (motif, period) =
        (rng.u64(..), if class == Class::Churn && rng.bool() { rng.usize(3..=10) } else { 0 });
    let mut focus = 0;
    for (index, record) in records[..len].iter_mut().enumerate() {
        let bits = rng.u64(..);
        let choice = if index == 0 || period == 0 { bits } else { motif >> (6 * (index % period)) };
        let mut step = single(swarm.any[choice as usize % 64], focus, bits, rng.u64(..));
        if class == Class::Churn && bits >> 56 != 0 {
            (step.mode, step.objects) = (0, step.objects & !3 | focus);
        }
        if let Some(phases) = &mut phases {
            step.objects &= if is_brief { !3 } else { !0 };
            phases.lengthen(&mut step, rng);
        }
        if class != Class::Churn && bits >> 58 == 0 || class.has_bursts() && bits >> 61 == 0 {
            focus = (bits >> 52) as u8 % 2;
        }
        *record = step.encode();
    }
    (len + 1) * RECORD
}
