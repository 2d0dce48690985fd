//! The operations of one fresh plan. It leaves out a random share of them, since with all at once,
//! removals keep every object small.

use fastrand::Rng;

use super::catalog::{Catalog, Entry};

/// A weighted choice of operations that costs one random byte.
pub struct Swarm {
    pub any: [u32; 64],
    /// Those for bursts that add items, take items out, and make an object of a list.
    pub growing: Vec<u32>,
    pub shrinking: Vec<u32>,
    pub making: Vec<u32>,
    /// Those that add one item.
    pub restoring: Vec<u32>,
}

impl Swarm {
    /// A `light` swarm mostly keeps to cheap operations, which get through many more states.
    pub fn new(catalog: &Catalog, light: bool, rng: &mut Rng) -> Option<Swarm> {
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
                _ if light => 8,
                _ => entry.weight,
            };
            // An operation that grows objects is seldom left out.
            total += if bits & 255 < kept || entry.grows() && bits >> 8 & 1 == 0 {
                weight * (1 + (bits >> 16) % 3)
            } else {
                0
            };
            (entry.hash, total, entry.grows() && entry.binding.objects.len() == 1)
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
        // One that takes a key or an index reaches every part of an object, and not only its ends.
        let times = |entry: &Entry| {
            std::iter::repeat_n(entry.hash, if entry.binding.fields.len() > 1 { 3 } else { 1 })
        };
        let shrinking = allowed().filter(|entry| entry.shrinks()).flat_map(times).collect();
        Some(Swarm {
            shrinking,
            restoring: allowed()
                .filter(|entry| entry.grows() && entry.binding.objects.len() == 1 && !entry.takes_list())
                .map(|entry| entry.hash)
                .collect(),
            making: allowed()
                .filter(|entry| entry.binding.is_constructor() && entry.takes_list())
                .map(|entry| entry.hash)
                .collect(),
            any,
            growing: chosen.iter().filter(|entry| entry.2).map(|entry| entry.0).collect(),
        })
    }
}
