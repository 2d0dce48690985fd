//! Why a term has no normal form.

use std::rc::Rc;

use super::Value;
use crate::diagnostic::Error;
use crate::ir::*;

const MAX_SHOWN: usize = 300;

/// Why a term has no normal form, and where that came out.
#[derive(Debug, Clone)]
pub struct Stop {
    /// What happened.
    pub cause: Cause,
    /// The innermost call, unless it happened outside any.
    pub call: Option<(FnId, Rc<[Value]>)>,
}

/// What stops rewriting.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// No rule applies.
    Uncovered,
    /// The guard with this rule id applies.
    Guarded(Guard, usize),
    /// The function only judges a result, and was given none.
    Judged,
    /// This many steps were not enough.
    Steps(u64),
    /// Calls this deep were not enough.
    Depth(usize),
    /// Compiled rules have used up this much of something.
    Spent(String),
    /// This overflows, or divides by zero.
    Arithmetic(String),
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Stop {
        Stop { cause, call: None }
    }
}

impl Stop {
    /// The message, with the declaration or rule that is to blame.
    pub fn explain(&self, spec: &Spec) -> Error {
        let call = self.call.as_ref().map(|(id, arguments)| (*id, spec.show_call(*id, arguments, MAX_SHOWN)));
        self.cause.explain(spec, call.as_ref().map(|(id, text)| (*id, text.as_str())))
    }
}

impl Cause {
    /// Whether higher limits might have let rewriting go on.
    pub fn is_limit(&self) -> bool {
        matches!(self, Cause::Steps(_) | Cause::Depth(_) | Cause::Spent(_))
    }

    /// The message for this cause in a call, which is given as its function and its text.
    pub fn explain(&self, spec: &Spec, call: Option<(FnId, &str)>) -> Error {
        let (mut span, text) = call.map_or((None, "…"), |(id, text)| (Some(spec.functions[id].span), text));
        let reached = call.map_or(String::new(), |_| format!("; it had reached `{text}`"));
        let message = match self {
            Cause::Uncovered => format!("no rule covers `{text}`"),
            Cause::Guarded(guard, rule) => {
                span = Some(spec.rule_spans[*rule]);
                format!("`{text}` {}", if *guard == Guard::Panics { "panics" } else { "must not be called" })
            }
            Cause::Judged => format!("the spec only judges the result of `{text}`, and gives none"),
            Cause::Steps(steps) => format!("rewriting does not stop within {steps} steps{reached}"),
            Cause::Depth(depth) => format!("rewriting does not stop within {depth} nested calls{reached}"),
            Cause::Spent(budget) => format!("rewriting does not stop within {budget}{reached}"),
            Cause::Arithmetic(term) => return Error::new(format!("`{term}` has no value")),
        };
        span.map_or_else(|| Error::new(&message), |span| span.problem(&message).render(&spec.sources))
    }
}
