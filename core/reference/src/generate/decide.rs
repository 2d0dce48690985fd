//! Rules to a decision tree. Neighbouring rules that test one value share a `match`, and a rule
//! that fails falls through to the next, so no code is repeated and the rules keep their order.

use adtfuzz_spec::ir::*;

use super::code::{Action, Order, Use};
use super::graph::{Check, Id, Row, Test};
use super::layout::Layout;
use super::lower::Lowering;
use super::types::{tagged, variant};

/// A rule, and what is left to test.
struct Candidate<'a> {
    row: &'a Row,
    checks: Vec<&'a Check>,
    conditions: &'a [(Id, Vec<Check>)],
}

impl Candidate<'_> {
    fn test_of(&self, subject: Id) -> Option<Test> {
        self.checks.iter().find(|check| check.subject == subject).map(|check| check.test)
    }
}

/// The text before a rule's right side, and the text that returns its `value`.
pub type Frame<'f> = &'f dyn Fn(&Row) -> (String, String);

impl<'a> Lowering<'a> {
    /// Tries all the rules. What follows runs if none applies.
    pub fn decide(&mut self, frame: Frame) {
        let candidate = |row: &'a Row| Candidate {
            row,
            checks: row.checks.iter().collect(),
            conditions: &row.conditions,
        };
        self.try_all(self.rules.rows.iter().map(candidate).collect(), frame)
    }

    fn try_all(&mut self, mut all: Vec<Candidate<'a>>, frame: Frame) {
        let mut next = 0;
        while let rest @ [_, ..] = &mut all[next..] {
            self.advance(&mut rest[0], true);
            if rest[0].checks.is_empty() {
                return self.commit(rest[0].row, frame);
            }
            let subjects: Vec<Id> = rest[0].checks.iter().map(|check| check.subject).collect();
            let groups = subjects.into_iter().rev().map(|subject| (self.group(rest, subject), subject));
            let (len, subject) = groups.max_by_key(|group| group.0).expect("there is a check");
            self.switch(&rest[..len], subject, frame);
            next += len;
        }
    }

    /// Once its patterns have passed, moves a rule on to its conditions: those that have been
    /// evaluated, and more if it is the rule's `turn`.
    fn advance(&mut self, candidate: &mut Candidate<'a>, turn: bool) {
        while candidate.checks.is_empty()
            && let [(value, checks), rest @ ..] = candidate.conditions
            && (turn || self.scope.available.contains_key(value))
        {
            if turn {
                self.value(*value);
            }
            (candidate.checks, candidate.conditions) = (checks.iter().collect(), rest);
        }
    }

    /// How many of the first candidates one `match` on `subject` can tell apart.
    fn group(&mut self, candidates: &mut [Candidate<'a>], subject: Id) -> usize {
        let mut tests: Vec<Test> = Vec::new();
        for (index, candidate) in candidates.iter_mut().enumerate() {
            self.advance(candidate, false);
            match candidate.test_of(subject) {
                Some(test) if tests.contains(&test) => {}
                Some(test) if tests.iter().all(|&other| excludes(test, other)) => tests.push(test),
                _ => return index,
            }
        }
        candidates.len()
    }

    fn switch(&mut self, candidates: &[Candidate<'a>], subject: Id, frame: Frame) {
        let mut arms: Vec<(Test, Vec<Candidate>)> = Vec::new();
        for Candidate { row, checks, conditions } in candidates {
            let mut checks = checks.clone();
            let made =
                checks.remove(checks.iter().position(|c| c.subject == subject).expect("it is in the group"));
            checks.extend(&made.inner);
            let candidate = Candidate { row, checks, conditions };
            match arms.iter_mut().find(|arm| arm.0 == made.test) {
                Some(arm) => arm.1.push(candidate),
                None => arms.push((made.test, vec![candidate])),
            }
        }
        let (operand, expression) = (self.value(subject), self.spell(arms[0].0).0.to_owned());
        let arm = |(test, candidates): (Test, Vec<Candidate<'a>>)| {
            let tests = self.block(|this| {
                match &candidates[..] {
                    [only] => this.try_one(only, frame),
                    _ => this.try_all(candidates, frame),
                }
                None
            });
            (self.spell(test).1, tests)
        };
        let action = Action::Switch(expression, arms.into_iter().map(arm).collect());
        self.push(Vec::new(), vec![(operand, Use::Borrow)], action, Order::Fixed);
    }

    /// A rule with no rival needs no nesting, however deep its patterns are.
    fn try_one(&mut self, candidate: &Candidate, frame: Frame) {
        candidate.checks.iter().for_each(|check| self.require(check, "break 'rule"));
        for (value, checks) in candidate.conditions {
            self.value(*value);
            checks.iter().for_each(|check| self.require(check, "break 'rule"));
        }
        self.commit(candidate.row, frame);
    }

    pub fn require(&mut self, check: &Check, failure: &str) {
        let (operand, (expression, pattern)) = (self.value(check.subject), self.spell(check.test));
        self.statement(
            format!("let ({pattern}) = {expression} else {{ {failure} }};"),
            vec![(operand, Use::Borrow)],
        );
        check.inner.iter().for_each(|inner| self.require(inner, failure));
    }

    fn commit(&mut self, row: &Row, frame: Frame) {
        let (before, finish) = frame(row);
        let block = self.block(|this| {
            // No reference into an owned value may outlive the tests.
            let locals = &this.locals;
            this.scope.available.retain(|_, local| locals[*local].root.is_none());
            this.scope.committed = true;
            this.statement(before, Vec::new());
            row.bindings.iter().for_each(|&binding| _ = this.value(binding));
            Some(this.result(row.right))
        });
        self.push(Vec::new(), Vec::new(), Action::Commit(Box::new(block), finish), Order::Fixed);
    }

    /// What is matched, given a reference `$0` to the value, and the pattern for it.
    fn spell(&self, test: Test) -> (&'static str, String) {
        let (spec, layouts) = (self.rules.program.spec, &self.rules.program.layouts);
        match test {
            Test::Int(n) => ("*$0", format!("{n}i128")),
            Test::Bool(b) => ("*$0", b.to_string()),
            Test::Exactly(n) => ("($0).0", n.to_string()),
            Test::AtLeast(n) => ("($0).0", format!("{n}..")),
            Test::Constructor(id) => match tagged(spec, id) {
                (SEQ, tag) => ("($0).count()", ["0", "1.."][tag].to_owned()),
                (sort, tag) if layouts.of(sort) == Layout::Cell => ("($0).tag()", tag.to_string()),
                _ => ("$0", variant(spec, id, "..")),
            },
        }
    }
}

/// Whether no value passes both of two different tests.
fn excludes(a: Test, b: Test) -> bool {
    match (a, b) {
        (Test::Exactly(n), Test::AtLeast(least)) | (Test::AtLeast(least), Test::Exactly(n)) => n < least,
        (Test::AtLeast(_), Test::AtLeast(_)) => false,
        _ => true,
    }
}
