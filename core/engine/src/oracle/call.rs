//! One call: the reference goes first, and may decline it; then the implementation makes it.

use std::sync::atomic::Ordering::Relaxed;

use adtfuzz_adapter::abi::{self, SLOTS};
use adtfuzz_reference::abi::Status;
use adtfuzz_spec::ir::Mode;

use super::{Claim, Count, Ended, Failure, Kind, Made, Oracle, Verdict, iterator, journal};
use crate::target::{Action, Binding, Output, Shape};

/// The work after which the reference gives up on one step.
pub(super) const MAX_WORK: u64 = 5_000_000;
/// On objects and arguments up to this size, giving up means that the rules do not stop.
const SMALL: u64 = 64;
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
    fn enter(&mut self, call: abi::Call) -> bool {
        self.count(Count::Pulse);
        // SAFETY: the frame's arguments follow the binding's own signature, its objects come from
        // the same instance, and the caller has seen that they are live and not aliased.
        let returned = unsafe { call(&mut self.frame) };
        self.count(Count::Pulse);
        returned
    }

    fn slots(&self, binding: &Binding) -> impl Iterator<Item = (usize, Mode)> + Clone + use<> {
        let mut slots = [(0, Mode::Shared); SLOTS];
        slots
            .iter_mut()
            .zip(&binding.objects)
            .for_each(|(slot, object)| *slot = (self.pending()[1 + object.field] as usize, object.mode));
        slots.into_iter().take(binding.objects.len())
    }

    #[inline(never)]
    fn any_call(&mut self, binding: &Binding) -> Made {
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
        self.cx.args = self.words[self.made + 1 + usize::from(binding.creates())].as_ptr();
        if binding.creates() {
            self.cx.destination = self.pending()[1] as usize;
        }
        let status = self.step(binding.step);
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
            Status::Panics if self.makes_panics && !binding.unchecked => {}
            Status::Panics | Status::Undefined | Status::Costly => {
                self.discard_call();
                self.count(Count::Declined);
                self.traffic += 4;
                return Ok(false);
            }
            Status::Open | Status::Rejected | Status::Exhausted | Status::Stuck => {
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
            return Err(self.panic_failure(binding));
        }
        if status == Status::NeedsResult {
            self.cx.actual = self.frame.out;
            status = self.step(binding.step);
            self.cx.actual = std::ptr::null();
        }
        match status {
            Status::Done => self.compare(binding)?,
            Status::Panics => return Err(self.mismatch(binding, Claim::Panics)),
            Status::Rejected => return Err(self.mismatch(binding, Claim::Allowed)),
            _ => return Err(self.reference_stopped(binding, status)),
        }

        let observed = matches!(binding.output, Output::Data(_) | Output::Iterator { .. });
        if observed && slots.clone().any(|(slot, _)| self.changed >> slot & 1 == 1) {
            self.count(Count::Observations);
        }
        for (slot, mode) in slots {
            self.changed |= u8::from(mode == Mode::Mutable) << slot;
            if mode == Mode::Owned && Some(slot) != destination {
                self.forget(slot);
            }
        }
        if let Some(slot) = destination {
            self.live |= 1 << slot;
            self.changed = self.changed & !(1 << slot) | u8::from(binding.fields.len() > 1) << slot;
        }
        self.audit(binding)
    }

    fn compare(&mut self, binding: &Binding) -> Result<(), Ended> {
        match &binding.output {
            Output::Data(_) if self.expected() != self.actual() => {
                Err(self.mismatch(binding, Claim::Equals(self.expected().to_vec())))
            }
            Output::Iterator { item, listing, fused } => {
                let call = self.pending();
                let script = binding.fields[..binding.fields.len() - 1]
                    .iter()
                    .fold(1, |at, field| field.skip(call, at));
                iterator::check(&call[script..], self.expected(), self.actual(), item, *listing, *fused)
                    .map_err(|found| {
                        let failure = Failure {
                            rule: Some(self.cx.rule),
                            ..Failure::new(Kind::Mismatch, binding.index)
                        };
                        self.fail(Failure {
                            claim: found.claim,
                            at_move: Some(found.at_move),
                            actual: found.actual,
                            ..failure
                        })
                    })
            }
            _ => Ok(()),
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
    #[cold]
    fn expected_panic(&mut self, binding: &Binding, cued: bool) -> Made {
        self.panicked.push(self.calls - 1);
        self.traffic += 8 * PANIC_COST;
        let destination = binding.creates().then(|| self.pending()[1] as usize).filter(|_| cued);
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

    fn adapter_message(&self) -> (String, String) {
        let text = String::from_utf8_lossy(&self.frame.message[..self.frame.message_len]);
        let (place, message) = text.split_once('\n').unwrap_or(("an unknown place", &text));
        (place.to_owned(), message.to_owned())
    }

    #[cold]
    fn panic_failure(&mut self, binding: &Binding) -> Ended {
        let (place, message) = self.adapter_message();
        let endless = self.frame.out_len == self.frame.out_capacity;
        if let (true, Output::Iterator { item, listing, .. }) = (endless, &binding.output)
            && iterator::len(self.expected(), item, *listing) > self.frame.out_capacity as u64 / 2
        {
            return self.give_up();
        }
        self.fail(Failure {
            place,
            message,
            ..Failure::new(if endless { Kind::Hang } else { Kind::Panic }, binding.index)
        })
    }

    #[cold]
    fn mismatch(&mut self, binding: &Binding, claim: Claim) -> Ended {
        let rule = Some(self.cx.rule).filter(|_| claim != Claim::Allowed);
        self.fail(Failure {
            claim,
            rule,
            actual: self.actual().to_vec(),
            ..Failure::new(Kind::Mismatch, binding.index)
        })
    }

    /// Ends a case that is too large to judge.
    fn give_up(&mut self) -> Ended {
        self.count(Count::Declined);
        self.skipped += 1;
        Ended
    }

    /// The reference has lost the call's objects, so the case ends; the spec may be to blame.
    #[cold]
    fn reference_stopped(&mut self, binding: &Binding, status: Status) -> Ended {
        let term = String::from_utf8_lossy(&self.cx.message[..self.cx.message_len]);
        let mut large_count = false;
        self.instance.call.walk(self.pending(), 0, &mut |scalar, at| {
            large_count |= matches!(scalar.role, crate::target::Role::Int(_))
                && scalar.number(self.pending()[at]).abs() > SMALL.into()
        });
        let small = self.pending().len() as u64 <= SMALL
            && !large_count
            && (self.target.reference.has_size || self.calls <= SMALL)
            && self.slots(binding).all(|(slot, _)| self.size(slot) <= SMALL);
        let cause = match status {
            Status::Exhausted if small && !term.is_empty() => {
                format!("rewriting does not stop; it had reached `{term}`")
            }
            Status::Exhausted => return self.give_up(),
            _ if term.is_empty() => unreachable!("the engine made a call that the reference cannot take"),
            _ => format!("no rule covers `{term}`"),
        };
        let Action::Operation(id) = binding.action else { unreachable!("only operations have rules") };
        let spec = &self.target.spec;
        let problem = spec.functions[id].span.problem(format!("the spec is at fault: {cause}"));
        self.verdict = Verdict::SpecError(
            problem.help(format!("this came up in `{}`", binding.name)).render(&spec.sources).to_string(),
        );
        Ended
    }
}
