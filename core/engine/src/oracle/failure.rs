//! How a case ends early: by the implementation's fault, by the spec's, or for being too large.

use adtfuzz_reference::abi::Status;

use super::iterator::Disagreement;
use super::{Claim, Count, Ended, Failure, Kind, Oracle, Verdict, iterator};
use crate::target::{Action, Binding, Output};

/// On objects and arguments up to this size, giving up means that the rules do not stop.
const SMALL: u64 = 64;

impl Oracle<'_> {
    #[cold]
    pub(super) fn fail(&mut self, failure: Failure) -> Ended {
        let (panicked, shows_tags) = (self.panicked.clone(), self.cx.shown_tags != 0);
        let unmade = self.unmade.clone();
        self.verdict = Verdict::Fail(Box::new(Failure { panicked, unmade, shows_tags, ..failure }));
        Ended
    }

    #[cold]
    pub(super) fn script_mismatch(
        &mut self,
        binding: &Binding,
        found: Disagreement,
        rule: Option<usize>,
    ) -> Ended {
        let Disagreement { claim, at_move, actual } = found;
        self.fail(Failure {
            claim,
            at_move: Some(at_move),
            actual,
            rule,
            ..Failure::new(Kind::Mismatch, binding.index)
        })
    }

    pub(super) fn adapter_message(&self) -> (String, String) {
        let text = String::from_utf8_lossy(&self.frame.message[..self.frame.message_len]);
        let (place, message) = text.split_once('\n').unwrap_or(("an unknown place", &text));
        (place.to_owned(), message.to_owned())
    }

    #[cold]
    pub(super) fn panic_failure(&mut self, binding: &Binding) -> Ended {
        let (place, message) = self.adapter_message();
        let endless = self.frame.out_len == self.frame.out_capacity;
        if let (true, Output::Iterator { item, listing, .. }) = (endless, &binding.output)
            && (self.outcome.undecided
                || iterator::len(self.expected(), item, *listing) > self.frame.out_capacity as u64 / 2)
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
    pub(super) fn mismatch(&mut self, binding: &Binding, claim: Claim) -> Ended {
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
    pub(super) fn reference_stopped(&mut self, binding: &Binding, status: Status) -> Ended {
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
