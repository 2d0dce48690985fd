//! What a minimized failure is due to: one operation, and what it does wrong.

use std::fmt;

use adtfuzz_adapter::Move;
use anyhow::Result;

use super::{Finding, QUICK_HANG_LIMIT, Runner, Shrinker, Standing};
use crate::case::{Case, Value};
use crate::oracle::{Blame, Claim, Failure, Kind, Verdict};
use crate::platform;
use crate::sandbox::{HANG_LIMIT, OUT_OF_MEMORY, Sandbox};
use crate::target::Binding;

/// What the failures of one bug share, whichever observer shows them. It prints as one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cause {
    /// The operation at fault, which need not be the one that failed.
    pub operation: String,
    pub(super) effect: Effect,
    /// Whether the fault is the second implementation's.
    pub(super) is_others: bool,
    pub(super) instance: usize,
    pub(super) site: Option<Site>,
    /// Whether it is a crash that an object built afresh does not meet, and for which no earlier call could be blamed.
    pub(crate) is_stray_crash: bool,
}

/// A case in which one call damages an object, but only one that has come to its contents in a certain way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Site {
    pub case: Case,
    /// The step of that call, which has one object and is no loop.
    pub at: usize,
}

impl Site {
    /// Whether the case fails as well with the call of `other` in the place of its own.
    fn fails_with_call_of(&self, other: &Site, sandbox: &mut Sandbox) -> Result<bool> {
        let (mut case, mut call) = (self.case.clone(), other.case.steps[other.at].body[0].clone());
        if let Value::Variant(_, fields) = &mut call {
            fields[0] = case.steps[self.at].body[0].fields()[0].clone();
        }
        case.steps[self.at].body[0] = call;
        let Some(words) = case.to_words(sandbox.target) else { return Ok(false) };
        Ok(matches!(sandbox.replay(case.instance, &words)?.verdict, Verdict::Fail(_)))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Effect {
    /// It gives a wrong result, or leaves wrong contents.
    Wrong,
    /// It leaves the right contents, in an object that goes wrong later.
    Hidden,
    /// It drops an element that is still in use, or corrupts memory.
    Corrupts,
    WrongSize,
    NoPanic,
    Panics(String),
    Crashes(String),
    /// Which limit a runaway call meets first, of time or memory, depends on the machine.
    RunsAway {
        iterates: bool,
    },
    Leaks,
}

impl Effect {
    /// The effect of a call that is itself at fault.
    pub(super) fn of(binding: &Binding, failure: &Failure) -> Effect {
        let runs_away = Effect::RunsAway { iterates: binding.iterates() };
        match (failure.kind, &failure.claim) {
            (Kind::Panic, _) => Effect::Panics(failure.place.clone()),
            (Kind::Leak, _) => Effect::Leaks,
            (Kind::Hang, _) => runs_away,
            (Kind::Crash, _) if failure.place == OUT_OF_MEMORY => runs_away,
            (Kind::Crash, _) if failure.place.starts_with("an element was") => Effect::Corrupts,
            (Kind::Crash, _) => Effect::Crashes(failure.place.clone()),
            (Kind::Mismatch, Claim::Panics) => Effect::NoPanic,
            _ if matches!(failure.last_move(), Some(Move::Len | Move::SizeHint)) => Effect::WrongSize,
            (Kind::Mismatch, _) => Effect::Wrong,
        }
    }
}

impl Cause {
    /// Finds the cause of a minimized failure by experiment.
    pub fn of(sandbox: &mut Sandbox, finding: &Finding) -> Result<Cause> {
        let (target, failure) = (sandbox.target, &finding.failure);
        let binding = &target.instances[finding.case.instance].bindings[failure.binding];
        let (effect, is_others) = (Effect::of(binding, failure), failure.blame == Blame::Other);
        let seen = Cause {
            operation: binding.name.clone(),
            effect,
            is_others,
            instance: finding.case.instance,
            site: None,
            is_stray_crash: false,
        };
        if finding.standing != Standing::Confirmed || matches!(finding.repeats, Some((0, _))) {
            return Ok(seen);
        }
        sandbox.hang_limit = QUICK_HANG_LIMIT;
        let mut shrinker = Shrinker::new(Runner::Remote(sandbox), target, finding);
        // Here a pass by chance would change the answer, where in shrinking it only loses a step.
        shrinker.tries *= if finding.repeats.is_some() { 4 } else { 1 };
        let cause = platform::uninterrupted(|| shrinker.blame(seen));
        let error = shrinker.error.take();
        drop(shrinker);
        sandbox.hang_limit = HANG_LIMIT;
        error.map_or(Ok(cause), Err)
    }

    /// Whether the bug may harm other cases in its process.
    pub fn may_corrupt_memory(&self) -> bool {
        matches!(self.effect, Effect::Hidden | Effect::Corrupts | Effect::Crashes(_))
    }

    /// One line that is the same for causes that are alike, for those who group failures by text.
    pub fn group(&self) -> String {
        let effect = match &self.effect {
            Effect::Panics(place) if !place.contains("library/") => return format!("panic at {place}"),
            Effect::WrongSize | Effect::RunsAway { iterates: true } => Effect::Wrong,
            Effect::Crashes(_) => Effect::Corrupts,
            effect => effect.clone(),
        };
        Cause { effect, ..self.clone() }.to_string()
    }

    /// Whether two operations, such as a method and another that calls it, do the same damage to
    /// the same unusual objects. Then they are taken to share the code that is at fault.
    pub fn is_shared_with(&self, other: &Cause, sandbox: &mut Sandbox) -> Result<bool> {
        let is_alike = Cause { operation: other.operation.clone(), ..self.clone() }.is_like(other);
        let (true, Some(own), Some(others)) = (is_alike, &self.site, &other.site) else { return Ok(false) };
        sandbox.hang_limit = QUICK_HANG_LIMIT;
        let mut swap =
            || Ok(own.fails_with_call_of(others, sandbox)? && others.fails_with_call_of(own, sandbox)?);
        let is_shared = swap();
        sandbox.hang_limit = HANG_LIMIT;
        is_shared
    }

    /// Whether two failures are taken for one bug.
    pub fn is_like(&self, other: &Cause) -> bool {
        use Effect::*;
        let same_operation = self.operation == other.operation;
        let follows = |a: &Effect, b: &Effect| {
            // An iterator that gives too much or too little may do so for ever, and has the wrong size.
            matches!(
                (a, b),
                (Corrupts, Crashes(_))
                    | (RunsAway { iterates: true }, Wrong | WrongSize)
                    | (Wrong, WrongSize)
            )
        };
        match (&self.effect, &other.effect) {
            _ if self.is_others != other.is_others => false,
            // A line of the standard library's can fail for many callers' reasons.
            (Panics(a), Panics(b)) => a == b && (same_operation || !a.contains("library/")),
            // What is a wrong number in one instance is a freed element in another.
            (Wrong, Corrupts | Crashes(_)) | (Corrupts | Crashes(_), Wrong) => {
                same_operation && self.instance != other.instance
            }
            (a, b) => same_operation && (a == b || follows(a, b) || follows(b, a)),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let operation =
            format!("{}{}", self.operation, if self.is_others { " of the second side" } else { "" });
        match &self.effect {
            Effect::Wrong => write!(f, "{operation} gives a wrong result or leaves wrong contents"),
            Effect::Hidden => write!(f, "{operation} leaves an object that goes wrong later"),
            Effect::Corrupts => write!(f, "{operation} misuses an element or corrupts memory"),
            Effect::WrongSize => write!(f, "{operation} tells a wrong size"),
            Effect::NoPanic => write!(f, "{operation} does not panic where it must"),
            Effect::Panics(place) => write!(f, "{operation} panics at {place}"),
            Effect::Crashes(how) => write!(f, "{operation} crashes: {how}"),
            Effect::RunsAway { .. } => write!(f, "{operation} does not end"),
            Effect::Leaks => write!(f, "{operation} leaks elements"),
        }
    }
}
