//! One call: the reference goes first, and may decline it; then the implementation makes it.

use std::sync::atomic::Ordering::Relaxed;

use adtfuzz_adapter::abi::{self, SLOTS};
use adtfuzz_reference::abi::Status;
use adtfuzz_spec::ir::Mode;

use super::{Claim, Count, Ended, Failure, Kind, Made, Oracle, Outcome, iterator, journal};
use crate::target::{Action, Binding, Output, Shape};

/// The work after which the reference gives up on one step.
pub(super) const MAX_WORK: u64 = 5_000_000;
/// A search does not let the implementation build anything larger.
const MAX_SIZE: u64 = 1 << 20;
/// What setting up an iterator and unwinding cost, in plain calls.
const SCRIPT_COST: u64 = 8;
const PANIC_COST: u64 = 200;

impl Oracle<'_> {
    /// Makes the call whose words have been pushed. Its objects must be live, and distinct unless
    /// they are only read.
    #[inline(always)]
    pub fn call(&mut self, binding: &Binding) -> Made {
        if !binding.is_plain {
            return self.any_call(binding);
        }
        let args = self.words[self.made + 1].as_ptr();
        self.cx.args = args;
        let status = self.step(binding.step);
        if status != Status::Done {
            return self.rest_of_call(binding, status);
        }
        self.frame.args = args;
        if !self.make(binding, binding.call) {
            return Err(self.panic_failure(binding));
        }
        let slot = self.pending()[1] as u32;
        if let Output::Data(_) = binding.output {
            let (expected, actual) = (self.expected(), self.actual());
            // Not `==`: libFuzzer intercepts `memcmp`, and these are a few words.
            if expected.len() != actual.len()
                || expected.iter().zip(actual).fold(0, |bits, (a, b)| bits | a ^ b) != 0
            {
                return Err(self.mismatch(binding, Claim::Equals(self.expected().to_vec())));
            }
            journal::add(
                &self.counts[Count::Observations as usize],
                u64::from(self.changed.wrapping_shr(slot) & 1),
            );
        }
        self.changed |= u8::from(binding.changes).wrapping_shl(slot);
        self.made = self.written;
        Ok(true)
    }

    #[inline(always)]
    fn make(&mut self, binding: &Binding, call: abi::Call) -> bool {
        self.counts[Count::Words as usize].store(self.written as u64, Relaxed);
        journal::add(&self.calls_by_operation[binding.operation], 1);
        self.calls += 1;
        self.enter(call)
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, call: abi::Call) -> bool {
        self.count(Count::Pulse);
        // SAFETY: the frame's arguments follow the binding's own signature, its objects come from
        // the same instance, and the caller has seen that they are live and not aliased.
        let returned = unsafe { call(&mut self.frame) };
        self.count(Count::Pulse);
        returned
    }

    pub(super) fn slots(&self, binding: &Binding) -> impl Iterator<Item = (usize, Mode)> + Clone + use<> {
        let mut slots = [(0, Mode::Shared); SLOTS];
        slots
            .iter_mut()
            .zip(&binding.objects)
            .for_each(|(slot, object)| *slot = (self.pending()[1 + object.field] as usize, object.mode));
        slots.into_iter().take(binding.objects.len())
    }

    /// The pending call's script.
    pub(super) fn script(&self, binding: &Binding) -> &[u64] {
        let (call, before) = (self.pending(), &binding.fields[..binding.fields.len() - 1]);
        &call[before.iter().fold(1, |at, field| field.skip(call, at))..]
    }

    #[inline(never)]
    fn any_call(&mut self, binding: &Binding) -> Made {
        if self.instance.is_wary {
            if !self.has_objects_for(binding)
                || binding.judging.takes_handles && !self.has_handles_for(binding)
            {
                return self.decline();
            }
            (self.outcome, self.cx.may_panic) = (Outcome::default(), false);
            if let Some(other) = self.other.take() {
                return self.paired_call(binding, other);
            }
        }
        self.own_call(binding)
    }

    fn decline(&mut self) -> Made {
        self.discard_call();
        self.count(Count::Declined);
        self.traffic += 4;
        Ok(false)
    }

    pub(super) fn own_call(&mut self, binding: &Binding) -> Made {
        match binding.action {
            Action::Operation(_) => {}
            Action::Drop => return self.drop_call(binding),
            Action::PanicAt => {
                self.armed = Some(self.pending()[1]).filter(|&count| count > 0);
                self.calls += 1;
                self.made = self.written;
                return Ok(true);
            }
        }
        // Which of two equal keys a bulk operation keeps is its own business.
        let bulk =
            || binding.objects.len() > 1 || binding.data().any(|shape| matches!(shape, Shape::List(..)));
        if self.instance.watched && (!binding.only_reads || binding.iterates()) && bulk() {
            self.show_tags(0);
        }
        let unruled = if self.instance.has_open { self.without_rules(binding) } else { None };
        self.cx.args = self.words[self.made + 1 + usize::from(binding.creates())].as_ptr();
        if binding.creates() {
            self.cx.destination = self.pending()[1] as usize;
        }
        let status = unruled.unwrap_or_else(|| self.step(binding.step));
        self.rest_of_call(binding, status)
    }

    fn drop_call(&mut self, binding: &Binding) -> Made {
        self.frame.destination = self.pending()[1] as usize;
        self.forget(self.frame.destination);
        if !self.make(binding, binding.call) {
            return Err(self.panic_failure(binding));
        }
        self.audit(binding)
    }

    #[inline(never)]
    fn rest_of_call(&mut self, binding: &Binding, mut status: Status) -> Made {
        match status {
            Status::Done | Status::NeedsResult => {}
            Status::Open => self.outcome.undecided = true,
            Status::Panics if self.makes_panics && !binding.unchecked => {}
            Status::Panics | Status::Undefined | Status::Costly => return self.decline(),
            Status::Rejected | Status::Exhausted | Status::Stuck => {
                return Err(self.reference_stopped(binding, status));
            }
        }
        let (slots, destination) = (self.slots(binding), binding.creates().then_some(self.cx.destination));
        let sizes = slots.clone().map(|(slot, _)| slot).chain(destination).map(|slot| self.size(slot));
        let largest = sizes.max().unwrap_or(0);
        if self.cx.frugal && largest > MAX_SIZE && !binding.only_reads {
            self.count(Count::Declined);
            return Err(Ended);
        }

        let (args, fuse) = (self.cx.args, self.armed.take());
        (self.frame.args, self.frame.destination) = (args, self.cx.destination);
        fuse.map(|count| (self.target.adapter.table.set_fuse)(count));
        let returned = self.make(binding, binding.call);
        let cued = fuse.is_some() && (self.target.adapter.table.set_fuse)(0) == 0;
        self.traffic += 8 * if binding.iterates() { SCRIPT_COST } else { 2 };
        self.traffic += 2 * (self.pending().len() + self.frame.out_len + self.cx.out_len) as u64;
        self.traffic += if binding.creates() || binding.objects.len() > 1 { 16 + largest } else { 0 };
        if cued || status == Status::Panics && !returned {
            return self.expected_panic(binding, cued);
        }
        if !returned {
            let is_unruled =
                status == Status::Open || status == Status::NeedsResult && binding.judging.is_open;
            let is_allowed = self.cx.may_panic || is_unruled && self.is_paired && !binding.judging.is_check;
            if !is_allowed || self.frame.out_len == self.frame.out_capacity {
                return Err(self.panic_failure(binding));
            }
            self.outcome.unruled_panic = self.is_paired.then(|| self.adapter_message());
            return self.expected_panic(binding, status == Status::Done);
        }
        if status == Status::NeedsResult {
            self.cx.actual = self.frame.out;
            status = self.step(binding.step);
            self.cx.actual = std::ptr::null();
        }
        match status {
            Status::Done => self.compare(binding)?,
            Status::Open => self.check_against_itself(binding)?,
            Status::Panics => return Err(self.mismatch(binding, Claim::Panics)),
            Status::Rejected => return Err(self.mismatch(binding, Claim::Allowed)),
            _ => return Err(self.reference_stopped(binding, status)),
        }

        self.settle(binding, slots, status == Status::Open)
    }

    /// Notes what a call that passed has done to its objects.
    fn settle(
        &mut self,
        binding: &Binding,
        slots: impl Iterator<Item = (usize, Mode)> + Clone,
        is_open: bool,
    ) -> Made {
        let gives = matches!(binding.output, Output::Data(_) | Output::Iterator { .. });
        let observed = gives && !is_open || binding.judging.is_check && binding.judging.is_open;
        if observed && slots.clone().any(|(slot, _)| self.changed >> slot & 1 == 1) {
            self.count(Count::Observations);
        }
        let destination = binding.has_created(self.actual()).then_some(self.frame.destination);
        let fed = if self.instance.has_open { self.fed(binding) } else { 0 };
        let mut touched = destination.map_or(0, |slot| 1 << slot);
        for (slot, mode) in slots.clone() {
            touched |= u8::from(mode == Mode::Mutable) << slot;
            if mode == Mode::Owned && Some(slot) != destination {
                self.forget(slot);
            }
        }
        self.changed |= touched;
        if let Some(slot) = destination {
            (self.live, self.known) = (self.live | 1 << slot, self.known | 1 << slot);
            self.changed = self.changed & !(1 << slot) | u8::from(binding.fields.len() > 1) << slot;
        } else if binding.creates() {
            self.unmade.push(self.calls - 1);
        }
        let family = self.earlier.mix(slots.map(|(slot, _)| slot), touched);
        if binding.judging.gives_arguments || binding.judging.gives_handles {
            self.note_result(binding, family);
        }
        if touched != 0 && (is_open || self.instance.observers.are_the_model) {
            self.lose_models(touched, fed);
        }
        self.audit(binding)?;
        Ok(destination.is_some() == binding.creates())
    }

    fn compare(&mut self, binding: &Binding) -> Result<(), Ended> {
        if let Output::Iterator { item, listing, fused } = &binding.output {
            iterator::check(self.script(binding), self.expected(), self.actual(), item, *listing, *fused)
                .map_err(|found| self.script_mismatch(binding, found, Some(self.cx.rule)))
        } else if binding.result().is_some() && self.expected() != self.actual() {
            Err(self.mismatch(binding, Claim::Equals(self.expected().to_vec())))
        } else {
            Ok(())
        }
    }

    /// Ends a call, unless it misused an element.
    fn audit(&mut self, binding: &Binding) -> Made {
        if self.instance.watched && !self.enter(self.target.adapter.table.audit) {
            let message = self.adapter_message().1;
            return Err(self.fail(Failure { place: message, ..Failure::new(Kind::Crash, binding.index) }));
        }
        self.made = self.written;
        Ok(true)
    }

    /// A panic may leave an object in any state, so those that the call could change are dropped.
    /// So is the destination's, if the reference `has_stored` a new one there.
    #[cold]
    fn expected_panic(&mut self, binding: &Binding, has_stored: bool) -> Made {
        self.outcome.panicked = true;
        self.panicked.push(self.calls - 1);
        self.traffic += 8 * PANIC_COST;
        let destination = binding.creates().then(|| self.pending()[1] as usize).filter(|_| has_stored);
        for slot in self
            .slots(binding)
            .filter(|(_, mode)| *mode != Mode::Shared)
            .map(|(slot, _)| slot)
            .chain(destination)
        {
            self.live |= 1 << slot;
            self.forget(slot);
            self.frame.destination = slot;
            self.enter(self.dropper().call);
        }
        self.audit(binding)
    }
}
