//! The first cut: most calls of a search only observe, or concern other objects.

use itertools::Itertools;

use crate::target::{Binding, Instance};
use adtfuzz_spec::ir::Mode;

/// Shorter forms of the calls `words`, shortest first: the calls whose effects reach the last one,
/// and all calls that have an effect.
pub fn slices(instance: &Instance, words: &[u64]) -> [Vec<u64>; 2] {
    let calls = instance.calls(words).collect_vec();
    let slots = |binding: &Binding, call: &[u64], changed: bool| {
        let objects = binding.objects.iter().filter(|object| !changed || object.mode != Mode::Shared);
        objects.fold(0, |bits, object| bits | 1u64 << call[1 + object.field])
    };
    [0, u64::MAX].map(|everything| {
        let (mut needed, mut kept) = (everything, Vec::new());
        for &(binding, call) in calls.iter().rev() {
            let made = if binding.creates() { 1 << call[1] } else { 0 };
            let has_no_object = made == 0 && binding.objects.is_empty();
            if kept.is_empty() || has_no_object || (made | slots(binding, call, true)) & needed != 0 {
                needed = needed & !made | slots(binding, call, false) | everything;
                kept.push(call);
            }
        }
        kept.into_iter().rev().flatten().copied().collect()
    })
}
