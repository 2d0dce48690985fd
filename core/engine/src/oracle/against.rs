//! Repeats each call on a second implementation, which has an oracle and a reference of its own.
//!
//! So rules judge each side with its own options and its own choices. Where no rule decides, the
//! two results must be the same. That is sound only while the two objects are in the same state:
//! once they may rightly differ, the second one is dropped, and the first goes on alone.

use std::sync::atomic::Ordering::Relaxed;

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::Mode;

use super::open::MAX_LISTED;
use super::{
    Answer, Blame, Claim, Count, Ended, Failure, Kind, Made, Oracle, Verdict, iterator, replies, slots_in,
};
use crate::target::{Action, Binding, Output};

/// The second implementation.
pub(super) struct Other<'t> {
    pub oracle: Oracle<'t>,
    /// Whether it is out of the case, since it numbers its handles differently by now.
    pub is_out: bool,
}

/// How one side's last call went, if it went well.
#[derive(Default)]
pub(super) struct Outcome {
    /// No rule gave the result.
    pub undecided: bool,
    pub panicked: bool,
    /// The place and the message of a panic that no rule asked for.
    pub unruled_panic: Option<(String, String)>,
}

impl<'t> Oracle<'t> {
    #[inline(never)]
    pub(super) fn paired_call(&mut self, binding: &Binding, mut other: Box<Other<'t>>) -> Made {
        let (start, calls, cued) = (self.made, self.calls, self.armed.is_some());
        let consulted = [&mut self.cx, &mut other.oracle.cx].map(|cx| std::mem::take(&mut cx.consulted));
        let mut made = self.own_call(binding);
        if self.calls > calls && binding.action != Action::PanicAt {
            // Whatever the second side does now, the parent must see a call under way, and whose it is.
            self.counts[Count::Other as usize].store(1, Relaxed);
            self.count(Count::Pulse);
            let (end, cost) = (std::mem::replace(&mut self.made, start), other.oracle.cost());
            let followed = self.follow(binding, &mut other, cued, made.is_err());
            made = followed.and(made);
            self.made = end;
            self.traffic += 8 * (other.oracle.cost() - cost);
            self.count(Count::Pulse);
            self.counts[Count::Other as usize].store(0, Relaxed);
        }
        self.cx.consulted |= consulted[0];
        other.oracle.cx.consulted |= consulted[1];
        self.other = Some(other);
        made
    }

    /// The pending call is the one that this side has just made.
    fn follow(
        &mut self,
        binding: &Binding,
        other: &mut Other<'t>,
        cued: bool,
        ended: bool,
    ) -> Result<(), Ended> {
        if ended {
            if matches!(&self.verdict, Verdict::Fail(failure) if matches!(failure.kind, Kind::Mismatch | Kind::Panic))
            {
                self.add_answer(binding, other);
            }
            return Ok(());
        }
        let partner = if cued { None } else { self.repeat_on(binding, other) };
        if other.oracle.verdict != Verdict::Pass {
            return Err(self.take_failure(binding, &mut other.oracle));
        }
        let in_step = match partner {
            Some(partner) => self.compare_sides(binding, partner, &other.oracle)?,
            None => false,
        };
        let mut lost = !self.live;
        if !in_step {
            let changed = self.slots(binding).filter(|(_, mode)| *mode != Mode::Shared).map(|(slot, _)| slot);
            let created = binding.creates().then(|| self.pending()[1] as usize);
            lost |= changed.chain(created).fold(0, |slots, slot| slots | 1 << slot);
            // It has missed a change to the fixtures, or has numbered a handle differently.
            other.is_out |= binding.judging.gives_handles || binding.objects.is_empty() && !binding.creates();
        }
        for slot in slots_in(other.oracle.live & if other.is_out { u8::MAX } else { lost }) {
            (other.oracle.made, other.oracle.written) = (0, 0);
            if other.oracle.drop_object(slot).is_err() {
                return Err(self.take_failure(binding, &mut other.oracle));
            }
        }
        Ok(())
    }

    /// Gives the binding that made the call on the second side, if one did.
    fn repeat_on(&self, binding: &Binding, other: &mut Other<'t>) -> Option<&'t Binding> {
        let (side, partner) = (&mut other.oracle, binding.partner.filter(|_| !other.is_out)?);
        let partner = &side.instance.bindings[partner];
        let script = if binding.iterates() { self.script(binding) } else { &[] };
        (side.made, side.written, side.makes_panics, side.outcome) = (0, 0, true, Outcome::default());
        side.show_tags(self.cx.shown_tags);
        side.push(partner.index as u64);
        side.extend(&self.pending()[1..self.pending().len() - script.len()]);
        match partner.fields.last().filter(|_| partner.iterates()) {
            Some(moves) if binding.iterates() && moves.admits(script, &mut 0) => side.extend(script),
            // It lacks a move. Its whole listing takes long, and is of use only where no rule decides.
            Some(_) if binding.iterates() && !self.is_unruled(binding) => return None,
            Some(_) => side.extend(&[1, Move::Take as u64, MAX_LISTED]),
            None => {}
        }
        let calls = side.calls;
        if side.has_objects_for(partner) && side.call(partner).is_err() {
            // It may have given up, and then its reference has lost the objects.
            other.is_out = true;
            return None;
        }
        side.made = 0;
        (side.calls > calls).then_some(partner)
    }

    /// Whether the second side's result could tell more than the rules have. A model that was read
    /// back agrees with its own side, whatever the other's says.
    fn is_unruled(&self, binding: &Binding) -> bool {
        binding.judging.is_open || self.outcome.undecided || self.has_lost_models
    }

    /// A bit for each option that this call has read, and on which the two sides differ.
    fn options_that_differ(&self, side: &Oracle) -> u64 {
        let options = self.cx.options.iter().zip(&side.cx.options).take(self.instance.options.len());
        options.rfold(0, |bits, (ours, theirs)| bits << 1 | u64::from(ours != theirs))
            & (self.cx.consulted | side.cx.consulted)
    }

    /// Says whether the two sides are sure to be in the same state.
    fn compare_sides(&mut self, binding: &Binding, partner: &Binding, side: &Oracle) -> Result<bool, Ended> {
        let (ours, theirs) = (&self.outcome, &side.outcome);
        let is_open = binding.judging.is_open || ours.undecided || theirs.undecided;
        let differing = self.options_that_differ(side);
        let is_unruled = binding.judging.is_open || (is_open || self.has_lost_models) && differing == 0;
        let decides = binding.judging.is_determined && is_unruled;
        let panic = |blame, (place, message): &(String, String), other| Failure {
            place: place.clone(),
            message: message.clone(),
            blame,
            other: Some(other),
            ..Failure::new(Kind::Panic, binding.index)
        };
        match (&ours.unruled_panic, &theirs.unruled_panic) {
            (Some(ours), _) if is_open && !theirs.panicked => {
                return Err(self.fail_at_panic(panic(Blame::Subject, ours, side.answer(partner))));
            }
            (_, Some(theirs)) if is_open && !ours.panicked => {
                return Err(self.fail(panic(Blame::Other, theirs, self.answer(binding))));
            }
            _ if ours.panicked || theirs.panicked => return Ok(ours.panicked == theirs.panicked),
            _ => {}
        }
        let same_script =
            binding.iterates() && partner.iterates() && self.script(binding) == side.script(partner);
        let is_cut = partner.iterates() && !same_script && side.actual()[0] == MAX_LISTED;
        let gives = |binding: &Binding| binding.result().is_some() || binding.iterates();
        let compares = gives(binding) && gives(partner) && !is_cut;
        let mut same = true;
        if let Output::Iterator { item, listing, fused } = &binding.output {
            let (script, listing) = (self.script(binding), replies::as_given(*listing));
            let checked = match same_script {
                _ if !decides || !compares => Ok(()),
                true => replies::compare(script, side.actual(), self.actual(), item, listing),
                false => iterator::check(script, side.actual(), self.actual(), item, listing, *fused),
            };
            if let Err(found) = checked {
                self.script_mismatch(binding, found, None);
                return Err(self.blame_neither());
            }
            // What an iterator leaves behind may depend on how far it ran, and on its order.
            same = !is_open || binding.only_reads || same_script;
        } else if compares && self.actual() != side.actual() {
            if decides {
                self.mismatch(binding, Claim::Equals(side.actual().to_vec()));
                return Err(self.blame_neither());
            }
            same = false;
        }
        if decides && compares && self.slots(binding).any(|(slot, _)| self.changed >> slot & 1 == 1) {
            self.count(Count::Observations);
        }
        // A number, such as a limit, is read by most calls, and shows in results and sizes where it matters.
        let mut options = self.target.spec.options.iter().enumerate();
        let other_options =
            options.any(|(index, option)| option.default.is_none() && differing >> index & 1 == 1);
        let other_size = self.slots(binding).any(|(slot, _)| self.size(slot) != side.size(slot));
        Ok(same && (decides || !other_options && !other_size))
    }

    /// A failure of the call whose panic has just been noted as an expected one.
    fn fail_at_panic(&mut self, failure: Failure) -> Ended {
        self.panicked.pop();
        self.fail(failure)
    }

    fn blame_neither(&mut self) -> Ended {
        if let Verdict::Fail(failure) = &mut self.verdict {
            (failure.blame, failure.rule) = (Blame::Neither, None);
        }
        Ended
    }

    /// What this side gave in a call that passed.
    fn answer(&self, binding: &Binding) -> Answer {
        match &self.outcome {
            Outcome { panicked: true, .. } => Answer::Panics,
            _ if binding.result().is_some() => Answer::Gives(self.actual().to_vec()),
            Outcome { undecided: false, .. } if binding.iterates() => Answer::AsExpected,
            _ => Answer::Returns,
        }
    }

    /// This side has failed by the spec; the report is to show what the second does.
    #[cold]
    fn add_answer(&mut self, binding: &Binding, other: &mut Other<'t>) {
        let answer = self.repeat_on(binding, other).map(|partner| other.oracle.answer(partner));
        let answer = match std::mem::replace(&mut other.oracle.verdict, Verdict::Pass) {
            Verdict::Fail(theirs) if theirs.kind == Kind::Panic => Some(Answer::Panics),
            Verdict::Fail(theirs) if binding.result().is_some() => Some(Answer::Gives(theirs.actual)),
            Verdict::Fail(_) => Some(Answer::Wrong),
            _ => answer,
        };
        if let Verdict::Fail(failure) = &mut self.verdict {
            failure.other = answer;
        }
    }

    /// Makes the second side's verdict the case's.
    #[cold]
    fn take_failure(&mut self, binding: &Binding, side: &mut Oracle) -> Ended {
        match std::mem::replace(&mut side.verdict, Verdict::Pass) {
            Verdict::Fail(failure) => {
                let other = Some(self.answer(binding)).filter(|_| binding.action != Action::Drop);
                let failure = Failure { binding: binding.index, blame: Blame::Other, other, ..*failure };
                if self.outcome.panicked { self.fail_at_panic(failure) } else { self.fail(failure) }
            }
            verdict => {
                self.verdict = verdict;
                Ended
            }
        }
    }
}
