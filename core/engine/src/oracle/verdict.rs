//! How a case ended.

use adtfuzz_adapter::Move;
use serde::{Deserialize, Serialize};

/// How a case ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// No call disagreed.
    Pass,
    /// The implementation is at fault.
    Fail(Box<Failure>),
    /// The spec is at fault; the message shows the term.
    SpecError(String),
}

/// What the implementation did wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It gave a wrong result, or did not panic when it had to.
    Mismatch,
    /// It panicked.
    Panic,
    /// It killed its process, or misused an element.
    Crash,
    /// A call did not return.
    Hang,
    /// It never dropped an element.
    Leak,
}

/// Whose a failure is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Blame {
    /// The implementation under test.
    #[default]
    Subject,
    /// The second implementation.
    Other,
    /// They differ where no rule decides. The claim is what the second gave.
    Neither,
}

/// What one of two implementations did in the call in which the other failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// It gave these words.
    Gives(Vec<u64>),
    /// Its iterator did what the spec says.
    AsExpected,
    /// Its iterator did not.
    Wrong,
    /// It returned.
    Returns,
    /// It panicked.
    Panics,
}

/// A fault in the last call of the journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// What went wrong.
    pub kind: Kind,
    /// Whose it is.
    pub blame: Blame,
    /// What the side that is not blamed did, if there are two and that is known.
    pub other: Option<Answer>,
    /// The binding of that call.
    pub binding: usize,
    /// Where a panic happened, or how a crash did.
    pub place: String,
    /// A panic's message, or a crash's last words.
    pub message: String,
    /// What should have held.
    pub claim: Claim,
    /// The move of the call's script that the claim is about: its position and its tag.
    pub at_move: Option<(usize, usize)>,
    /// What the implementation gave, in the form of the claim.
    pub actual: Vec<u64>,
    /// The rule that decided.
    pub rule: Option<usize>,
    /// The earlier calls, by position, that panicked as they should.
    pub panicked: Vec<u64>,
    /// The earlier calls, by position, that could have made an object and did not.
    pub unmade: Vec<u64>,
    /// Whether equal keys were told apart by their tags.
    pub shows_tags: bool,
}

/// What should have held of a result. Values are words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Claim {
    /// The call returns, and harms no element.
    Returns,
    /// The call panics.
    Panics,
    /// The call or the move gives this.
    Equals(Vec<u64>),
    /// The result is one that a rule allows.
    Allowed,
    /// The move gives an item, or does not.
    GivesItem(bool),
    /// The move gives this many items.
    Length(u64),
    /// The move's item at this position is this `Option`.
    ItemAt(u64, Vec<u64>),
    /// The size hint allows this many items.
    HintAllows(u64),
    /// The script so far gives this item at most this often.
    AtMost(Vec<u64>, u64),
}

impl Failure {
    /// The move that the claim is about, if it is about one.
    pub fn last_move(&self) -> Option<Move> {
        self.at_move.map(|(_, tag)| Move::ALL[tag])
    }

    /// A failure about which nothing else is known.
    pub fn new(kind: Kind, binding: usize) -> Failure {
        let (place, message, actual, panicked, unmade) = Default::default();
        Failure {
            kind,
            blame: Blame::Subject,
            other: None,
            unmade,
            binding,
            place,
            message,
            claim: Claim::Returns,
            at_move: None,
            actual,
            rule: None,
            panicked,
            shows_tags: false,
        }
    }
}
