//! What a check says.

use std::fmt;

use adtfuzz_spec::diagnostic::Span;
use adtfuzz_spec::ir::{FnId, Spec};
use itertools::Itertools;

use crate::structure::Structure;
use crate::witness::Witness;

/// All that is known of a spec.
#[derive(Debug)]
pub struct Report {
    /// One for each [`Kind`], in that order.
    pub properties: Vec<Property>,
    /// What is refuted, by kind and then by place.
    pub problems: Vec<Problem>,
    /// Its sorts and operations, in Zhu's terms.
    pub structure: Structure,
}

impl Report {
    /// The verdict on the property that problems of this kind refute.
    pub fn verdict(&self, kind: Kind) -> Verdict {
        self.properties[kind as usize].verdict
    }
}

/// How far a property is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It holds.
    Proved,
    /// It does not.
    Refuted,
    /// Neither a proof nor a witness was found.
    NotDecided,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["proved", "refuted", "not decided"][*self as usize])
    }
}

/// A way for a spec to be wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A call has no value, and no guard says so.
    Incomplete,
    /// Two rules give one call two values.
    NonConfluent,
    /// Rewriting a call never ends.
    NonTerminating,
    /// A rule can never fire.
    Unreachable,
    /// A sort has no ground term.
    EmptySort,
    /// Nothing observes an opaque sort.
    Unobserved,
    /// A file adds to a sort or a function that it imports.
    ChangesImport,
}

impl Kind {
    const NAMES: [(&str, &str); 7] = [
        ("incomplete", "complete"),
        ("non-confluent", "confluent"),
        ("non-terminating", "terminating"),
        ("unreachable", "rules can fire"),
        ("empty-sort", "sorts have terms"),
        ("unobserved", "sorts are observed"),
        ("changes-import", "imports are protected"),
    ];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The name of the property that it refutes.
    pub fn property(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

/// The verdict on one property.
#[derive(Debug)]
pub struct Property {
    /// The kind of problem that refutes it.
    pub kind: Kind,
    /// Proved only if nothing is left undecided.
    pub verdict: Verdict,
    /// The functions, rules or sorts for which it is neither proved nor refuted.
    pub undecided: Vec<String>,
}

/// Something that is certainly wrong.
#[derive(Debug)]
pub struct Problem {
    /// Which property it refutes.
    pub kind: Kind,
    /// The function to mend, unless it is a sort.
    pub function: Option<FnId>,
    /// The rule or the declaration to mend.
    pub span: Span,
    /// What is wrong, on one line, with the witness.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The call that shows it. A rule that applies to no call has none, nor has a sort with no term.
    pub witness: Option<Witness>,
    /// The rules that it is about: the two that conflict, or the one that loops or never fires.
    pub rules: Vec<usize>,
    /// Whether the reference, which tries rules in order, has no answer or ignores a rule that gives another.
    pub spoils_reference: bool,
}

impl Problem {
    pub(crate) fn new(kind: Kind, function: impl Into<Option<FnId>>, span: Span, message: String) -> Problem {
        let function = function.into();
        Problem {
            kind,
            function,
            span,
            message,
            help: None,
            witness: None,
            rules: vec![],
            spoils_reference: false,
        }
    }

    pub(crate) fn shown_by(mut self, witness: Witness) -> Problem {
        if !witness.options.is_empty() {
            self.message += &format!(", with {}", witness.options.join(" and "));
        }
        Problem { witness: Some(witness), ..self }
    }

    /// The problem with a snippet of its source, to follow `error: `.
    pub fn render(&self, spec: &Spec) -> String {
        let problem = self.span.problem(format!("{}: {}", self.kind.name(), self.message));
        self.help.iter().fold(problem, |problem, help| problem.help(help)).render(&spec.sources).to_string()
    }
}

/// What one analysis found.
#[derive(Default)]
pub(crate) struct Findings {
    pub problems: Vec<Problem>,
    pub undecided: Vec<String>,
}

impl Findings {
    pub fn property(&self, kind: Kind) -> Property {
        let verdict = match (&self.problems[..], &self.undecided[..]) {
            ([], []) => Verdict::Proved,
            ([], _) => Verdict::NotDecided,
            _ => Verdict::Refuted,
        };
        Property { kind, verdict, undecided: self.undecided.iter().unique().cloned().collect() }
    }
}
