//! A finding as its user meets it: an explanation, a case file and a Rust test.

mod against;
mod c;
mod derivation;
mod expression;
mod literal;
mod pattern;
mod test;

use std::path::{Path, PathBuf};

use adtfuzz_adapter::Move;
use anyhow::Result;
use itertools::Itertools;

use crate::case::{Value, show_value};
use crate::corpus::write_whole;
use crate::oracle::{Claim, Kind};
use crate::shrink::Finding;
use crate::stable_hash;
use crate::target::{Action, Binding, Form, Instance, ListForm, Output, Scalar, Shape, Target, Variant};

/// Longer values are cut short in an explanation; the test has them whole.
const MAX_SHOWN: usize = 200;
const MAX_LOG_LINES: usize = 25;

/// A finding on a target.
pub struct Report<'a> {
    target: &'a Target,
    instance: &'a Instance,
    finding: &'a Finding,
    binding: &'a Binding,
}

/// The files of a saved finding.
pub struct Saved {
    /// The `.case` file.
    pub case: PathBuf,
    /// The `.rs`, `.c` or `.cpp` file.
    pub test: PathBuf,
}

impl<'a> Report<'a> {
    /// A report on `finding`.
    pub fn new(target: &'a Target, finding: &'a Finding) -> Self {
        let instance = &target.instances[finding.case.instance];
        Report { target, instance, finding, binding: &instance.bindings[finding.failure.binding] }
    }

    /// The binding to look at: the one that failed, or the last before a drop that did.
    fn culprit(&self) -> &'a Binding {
        let mut calls = self.finding.case.written().map(|call| self.instance.resolve(call).0);
        let last = calls.rfind(|binding| matches!(binding.action, Action::Operation(_)));
        last.filter(|_| self.binding.action == Action::Drop).unwrap_or(self.binding)
    }

    /// The operation that failed. A leak shows only at the end, so for one it is the last.
    pub fn operation(&self) -> &'a str {
        if self.finding.failure.kind == Kind::Leak { &self.culprit().name } else { &self.binding.name }
    }

    /// One line that says who did what.
    pub fn headline(&self) -> String {
        self.paired_headline().unwrap_or_else(|| self.accusation(&self.subject()))
    }

    fn subject(&self) -> String {
        let declared =
            self.instance.setup.split("type Subject =").nth(1).and_then(|rest| rest.split(";\n").next());
        declared.map_or("the type".to_owned(), |ty| ty.trim_end_matches(';').split_whitespace().join(" "))
    }

    fn accusation(&self, subject: &str) -> String {
        let operation = self.operation();
        match self.finding.failure.kind {
            Kind::Mismatch => format!("{subject} disagrees with {} on {operation}", self.target.spec.name),
            Kind::Panic => format!("{subject} panics in {operation}"),
            Kind::Crash => format!("{subject} crashes in {operation}"),
            Kind::Hang => format!("{subject} hangs in {operation}"),
            Kind::Leak if self.target.adapter.is_c() => format!("{subject} leaks memory after {operation}"),
            Kind::Leak => format!("{subject} leaks elements after {operation}"),
        }
    }

    /// The shape of the claim's words, and of the implementation's.
    fn claim_shape(&self) -> Shape {
        let option = |item: &Shape| {
            let variant = |name: &str, fields| Variant { name: name.to_owned(), fields, possible: true };
            Shape::Choice(
                Form::Enum(""),
                vec![variant("None", Vec::new()), variant("Some", vec![item.clone()])],
            )
        };
        let count = Shape::Scalar(Scalar::count());
        match (&self.binding.output, &self.finding.failure.claim, self.finding.failure.last_move()) {
            (Output::Data(shape), ..) => shape.clone(),
            (Output::Object, ..) => self.binding.attempt.clone().unwrap_or(Shape::Tuple(Vec::new())),
            (Output::Iterator { item, .. }, Claim::AtMost(..), _) => item.clone(),
            (Output::Iterator { .. }, Claim::HintAllows(_), _) => Shape::Tuple(vec![count.clone(), count]),
            (Output::Iterator { .. }, Claim::Length(_), _) | (_, _, Some(Move::Len | Move::Count)) => count,
            (
                Output::Iterator { item, .. },
                Claim::Equals(_),
                Some(Move::Take | Move::TakeBack | Move::Fold),
            ) => Shape::List(ListForm::Vec, Box::new(item.clone())),
            (
                Output::Iterator { item, .. },
                Claim::Equals(_) | Claim::ItemAt(..) | Claim::GivesItem(_),
                _,
            ) => option(item),
            _ => Shape::Tuple(Vec::new()),
        }
    }

    fn show(&self, words: &[u64]) -> String {
        let shape = self.claim_shape();
        let text = show_value(&Value::from_words(&shape, words, &mut 0), &shape);
        text.char_indices().nth(MAX_SHOWN).map_or(text.clone(), |(at, _)| format!("{}…", &text[..at]))
    }

    /// Labelled lines: what was expected and why, and what happened.
    fn facts(&self) -> Vec<(&'static str, String)> {
        self.paired_facts().unwrap_or_else(|| self.own_facts())
    }

    fn expected_and_got(&self) -> (Option<String>, Option<String>) {
        let failure = &self.finding.failure;
        let got = || self.show(&failure.actual);
        match &failure.claim {
            Claim::Returns => (None, None),
            Claim::Panics => (Some("a panic".to_owned()), Some("none".to_owned())),
            Claim::Equals(words) => (Some(self.show(words)), Some(got())),
            Claim::Allowed => (Some("a result that is allowed".to_owned()), Some(got())),
            Claim::GivesItem(gives) => {
                (Some(if *gives { "another item" } else { "None" }.to_owned()), Some(got()))
            }
            Claim::Length(len) => (Some(format!("{len} item(s)")), Some(got())),
            Claim::ItemAt(at, words) => (Some(format!("{} as item {at}", self.show(words))), Some(got())),
            Claim::HintAllows(len) => (Some(format!("a size hint that allows {len}")), Some(got())),
            Claim::AtMost(item, most) => (
                Some(format!("{} at most {most} time(s)", self.show(item))),
                Some(format!("it {} time(s)", failure.actual[0])),
            ),
        }
    }

    fn own_facts(&self) -> Vec<(&'static str, String)> {
        let (spec, failure) = (&self.target.spec, &self.finding.failure);
        let (mut facts, (expected, got)) = (Vec::new(), self.expected_and_got());
        if let (Some(expected), Action::Operation(id)) = (expected, self.binding.action) {
            let rules = failure.rule.map_or_else(
                || {
                    spec.functions[id]
                        .rules
                        .iter()
                        .filter(|_| failure.claim == Claim::Allowed)
                        .map(|rule| rule.id)
                        .collect()
                },
                |rule| vec![rule],
            );
            let spans = rules.into_iter().map(|rule| spec.rule_spans[rule]).collect_vec();
            let source =
                spans.first().map_or("what its own `next` gives".to_owned(), |span| spec.place(*span));
            facts.push(("expected", format!("{expected} by {source}")));
            facts.extend(got.map(|got| ("got", got)));
            facts.extend(spans.into_iter().map(|span| ("rule", spec.text(span))));
        }
        let label = if failure.kind == Kind::Panic { "panic at" } else { "cause" };
        facts.extend(Some((label, failure.place.clone())).filter(|_| !failure.place.is_empty()));
        facts.extend(failure.message.lines().take(MAX_LOG_LINES).map(|line| ("", printable(line))));
        facts.extend(self.repeats());
        facts
    }

    fn repeats(&self) -> Option<(&'static str, String)> {
        self.finding.repeats.map(|(failures, runs)| ("repeats", format!("in {failures} of {runs} runs")))
    }

    /// The whole explanation, with `more` labelled lines at its end.
    pub fn explain(&self, more: &[(&'static str, String)]) -> String {
        let binding = self.binding_places().into_iter().map(|place| ("binding", place));
        let code = self.on_blamed_other(|other| other.test_body()).unwrap_or_else(|| self.test_body());
        let code = code.into_iter().map(|line| format!("    {line}"));
        let facts = self
            .facts()
            .into_iter()
            .chain(binding)
            .chain(more.iter().cloned())
            .map(|(label, text)| format!("{label:>10} {text}"));
        std::iter::once(format!("error: {}", self.headline())).chain(code).chain(facts).join("\n")
    }

    /// The headline and the facts, for comments.
    fn summary(&self) -> String {
        let facts = self
            .facts()
            .into_iter()
            .filter(|fact| !fact.0.is_empty())
            .map(|(label, text)| format!("{label} {text}"));
        std::iter::once(self.headline()).chain(facts).map(|line| printable(&line)).join("\n")
    }

    /// The text of the `.case` file.
    pub fn case_text(&self) -> String {
        self.finding.case.to_text(self.target, &self.summary())
    }

    /// The operation and a hash of the calls, so that one case is saved once.
    fn name(&self) -> String {
        let operation = self.operation().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("{operation}-{:08x}", stable_hash(self.finding.case.to_text(self.target, "").as_bytes()))
    }

    /// The names of its files in `folder`.
    pub fn files_in(&self, folder: &Path) -> Saved {
        let path = |extension: &str| folder.join(format!("{}.{extension}", self.name()));
        let adapter = self.on_blamed_other(|other| other.target.adapter).unwrap_or(self.target.adapter);
        Saved { case: path("case"), test: path(adapter.extension()) }
    }

    /// Writes both files into `folder`. Each appears whole or not at all.
    pub fn save(&self, folder: &Path) -> Result<Saved> {
        let saved = self.files_in(folder);
        self.save_as(&saved).map(|()| saved)
    }

    /// Writes both files, or replaces them. The case comes last, so that none is without its test.
    pub fn save_as(&self, files: &Saved) -> Result<()> {
        write_whole(&files.test, self.test_text().as_bytes())?;
        write_whole(&files.case, self.case_text().as_bytes())
    }
}

/// Text from the implementation must not steer a terminal, or end a comment.
pub fn printable(line: &str) -> String {
    let steers = |c: char| {
        c.is_control()
            || c == '\u{fffe}'
            || c == '\u{ffff}'
            || ('\u{2028}'..='\u{202e}').contains(&c)
            || ('\u{2066}'..='\u{2069}').contains(&c)
    };
    line.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}
