//! Calls that no rule may decide. The reference then knows nothing of the objects that they change,
//! and what is needed of those is read from the implementation.

use std::sync::atomic::Ordering::Relaxed;

use adtfuzz_adapter::Move;
use adtfuzz_reference::abi::Status;
use adtfuzz_spec::ir::Listing;
use itertools::Itertools;

use super::{Count, Ended, Oracle, iterator, replies};
use crate::target::{Binding, Output};

/// The longest listing that is read from an implementation. One that reaches this may have no end.
pub const MAX_LISTED: u64 = 1 << 19;
/// How often a listing must come out the same before an iterator is held to it.
const RELISTINGS: usize = 32;

impl<'t> Oracle<'t> {
    /// Rebuilds the models that the pending call's rules need. If they cannot be had, or there is
    /// no rule, gives what stands in for the reference's answer.
    pub(super) fn without_rules(&mut self, binding: &Binding) -> Option<Status> {
        let judging = binding.judging;
        if self.instance.observers.are_the_model {
            self.known = 0;
        }
        let mut slots = self.slots(binding).map(|(slot, _)| slot);
        let has_rules = judging.has_rules || !judging.is_open;
        if has_rules && slots.all(|slot| self.known >> slot & 1 == 1 || self.read_back(slot, judging.reads)) {
            return None;
        }
        // No guard can be tested, so each must be feared.
        self.cx.may_panic = judging.can_panic;
        let declines = judging.can_be_undefined
            || judging.can_panic && binding.unchecked
            || judging.can_be_costly && self.cx.frugal;
        Some(if declines { Status::Undefined } else { Status::Open })
    }

    fn read_back(&mut self, slot: usize, needed: u64) -> bool {
        let Some(step) = self.target.reference.read_back.filter(|_| self.unreadable >> slot & 1 == 0) else {
            return false;
        };
        let mut words = std::mem::take(&mut self.listing);
        words.clear();
        let mut read =
            self.instance.observers.read_back.iter().enumerate().all(|(at, (observer, unread))| {
                let given =
                    if needed >> at & 1 == 1 { self.observe(*observer, slot) } else { Some(&unread[..]) };
                given.map(|given| words.extend(given)).is_some()
            });
        if read {
            (self.cx.args, self.cx.destination) = (words.as_ptr(), slot);
            read = self.step(step) == Status::Done;
        }
        self.listing = words;
        *(if read { &mut self.known } else { &mut self.unreadable }) |= 1 << slot;
        read
    }

    /// What an observer gives for the object in `slot`; for an iterator, all its items.
    fn observe(&mut self, observer: Option<usize>, slot: usize) -> Option<&[u64]> {
        let binding = &self.instance.bindings[observer?];
        self.ask(binding, &[binding.index as u64, slot as u64])
    }

    /// Makes a call that only reads, and is no step of the case: it stands in the journal only
    /// while it runs, in case it crashes. A panic is left for the search to find by a step.
    fn ask(&mut self, binding: &Binding, call: &[u64]) -> Option<&[u64]> {
        if binding.skipped || self.room() < call.len() + 3 {
            return None;
        }
        // The pending call stays in the journal only if it has been made.
        let recorded = self.counts[Count::Words as usize].load(Relaxed);
        let (start, mut aside) =
            ((recorded as usize).clamp(self.made, self.written), std::mem::take(&mut self.set_aside));
        self.pending()[start - self.made..].clone_into(&mut aside);
        self.written = start;
        self.extend(call);
        if binding.iterates() {
            self.extend(&[1, Move::Take as u64, MAX_LISTED]);
        }
        self.counts[Count::Words as usize].store(self.written as u64, Relaxed);
        let (out, result) = (self.results[2].as_mut_ptr(), (self.frame.out, self.frame.out_len));
        (self.frame.args, self.frame.out) = (self.words[start + 1].as_ptr(), out);
        let returned = self.enter(binding.call);
        // SAFETY: the adapter has written `out_len` words of a buffer that we own.
        let given = unsafe { std::slice::from_raw_parts(out, self.frame.out_len) };
        (self.frame.out, self.frame.out_len) = result;
        self.traffic += 8 + 2 * given.len() as u64;
        self.written = start;
        self.extend(&aside);
        self.set_aside = aside;
        self.counts[Count::Words as usize].store(recorded, Relaxed);
        (returned && !(binding.iterates() && given[0] == MAX_LISTED)).then_some(given)
    }

    /// A guess at the size of an object that the pending call has changed: that of all it was given.
    pub(super) fn fed(&self, binding: &Binding) -> u64 {
        let objects = self.slots(binding).fold(0, |sum: u64, (slot, _)| sum.saturating_add(self.size(slot)));
        match (binding.data().count(), self.pending().len().saturating_sub(1 + binding.fields.len())) {
            (0, _) if binding.changes && binding.objects.len() == 1 => objects.saturating_sub(1),
            (0, _) => objects,
            (_, more_words) => objects.saturating_add(1 + more_words as u64 / 2),
        }
    }

    /// After a call that changed the objects in `changed`, of which the reference knows nothing now.
    pub(super) fn lose_models(&mut self, changed: u8, fed: u64) {
        (self.known, self.unreadable, self.has_lost_models) =
            (self.known & !changed, self.unreadable & !changed, true);
        for slot in super::slots_in(changed & self.live) {
            self.cx.sizes[slot] =
                self.observe(self.instance.observers.size, slot).map_or(fed, |size| size[0]);
        }
    }

    /// What stands in for the spec's `contents` of an object whose model is unknown.
    pub(super) fn list_contents(&mut self, slot: usize) -> Option<&[u64]> {
        let lister = &self.instance.bindings[self.instance.observers.contents?];
        let mut listing = std::mem::take(&mut self.listing);
        let words = self.observe(Some(lister.index), slot)?;
        words.clone_into(&mut listing);
        // A plan's calls must not depend on the order of a hash table.
        if let (Listing::Unordered, Some(item)) = (lister.listing(), lister.listed()) {
            listing.truncate(1);
            listing.extend(item.split(&words[1..]).sorted().flatten());
        }
        self.listing = listing;
        Some(&self.listing)
    }

    /// Makes the model of the object in `slot` known, if that can be done.
    pub(super) fn knows(&mut self, slot: usize) -> bool {
        self.known >> slot & 1 == 1 || self.read_back(slot, u64::MAX)
    }

    /// Holds an iterator that no rule speaks of to its own items: whatever its script, it must
    /// agree with one that is only asked for `next`.
    pub(super) fn check_against_itself(&mut self, binding: &Binding) -> Result<(), Ended> {
        let Output::Iterator { item, listing, fused } = &binding.output else { return Ok(()) };
        let (script, judging) = (self.script(binding), binding.judging);
        let only_lists = script[0] == 0 || script[1] == Move::Take as u64;
        if only_lists
            || self.is_paired
            || !binding.only_reads
            || !judging.is_determined
            || judging.gives_handles
        {
            return Ok(());
        }
        let call = self.pending()[..self.pending().len() - script.len()].to_vec();
        let Some(items) = self.ask(binding, &call).map(<[u64]>::to_vec) else { return Ok(()) };
        match iterator::check(
            self.script(binding),
            &items,
            self.actual(),
            item,
            replies::as_given(*listing),
            *fused,
        ) {
            // An iterator may sample or shuffle.
            Err(found) if self.is_steady(binding, &call, &items) => {
                Err(self.script_mismatch(binding, found, None))
            }
            _ => Ok(()),
        }
    }

    fn is_steady(&mut self, binding: &Binding, call: &[u64], items: &[u64]) -> bool {
        let in_any_order = binding.listing() == Listing::Unordered;
        let same = |again: &[u64]| {
            if in_any_order { again.iter().sorted().eq(items.iter().sorted()) } else { again == items }
        };
        (0..RELISTINGS).all(|_| self.ask(binding, call).is_some_and(same))
    }
}
