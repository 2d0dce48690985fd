//! What a C test does with a call's result: nothing, reading it, or checking a claim about it.
//!
//! The items of a list are looked at as they are given, since they may not outlive the call.

use adtfuzz_adapter::Move;
use itertools::Itertools;

use super::Printer;
use super::arguments::Element;
use super::conditions::{PerItem, all, counters};
use crate::case::{Run, Value};
use crate::oracle::Claim;
use crate::report::test::block;
use crate::target::c::{Call, Feed, ITEM, Meaning, Part, RESULT, Returns};
use crate::target::{Binding, Output};

/// The code around one call.
#[derive(Default)]
pub struct Checks {
    pub before: Vec<String>,
    /// For each list, by its number.
    pub callbacks: Vec<String>,
    pub after: Vec<String>,
    condition: Option<String>,
}

/// Each move of a script, with its number of items or else 0.
fn moves(script: Option<&Value>) -> Vec<(Move, u64)> {
    let Some(Value::List(runs)) = script else { unreachable!("a script is a list") };
    let read = |value: Value| match (&value, value.fields()) {
        (Value::Variant(tag, _), [Value::Number(n)]) => (Move::ALL[*tag], n.at(0) as u64),
        (Value::Variant(tag, _), _) => (Move::ALL[*tag], 0),
        _ => unreachable!("a move is a variant"),
    };
    runs.iter().flat_map(Run::unrolled).map(read).collect()
}

/// How many items the moves consume, if there are that many.
fn consumed(moves: &[(Move, u64)]) -> u64 {
    let items = moves.iter().map(|&(known, n)| match known {
        Move::Next | Move::Nth => n.saturating_add(1),
        Move::Take | Move::SizeHint => n,
        _ => u64::MAX,
    });
    items.fold(0, u64::saturating_add).min(i64::MAX as u64)
}

impl Checks {
    /// The call, and what follows it.
    pub fn conclude(self, call: &Call, invocation: &str, fails: bool) -> Vec<String> {
        if call.returns == Returns::Status && fails {
            let check = self.condition.map(|condition| format!("CHECK({condition});"));
            return [format!("CHECK({invocation});")].into_iter().chain(self.after).chain(check).collect();
        }
        match (self.condition, &call.result) {
            (None, _) if self.after.is_empty() => vec![format!("{invocation};")],
            (Some(condition), Some(Part::Scalar(leaf, _)))
                if self.after.is_empty() && leaf.name == RESULT && condition.matches(RESULT).count() == 1 =>
            {
                vec![format!("CHECK({});", condition.replace(RESULT, invocation))]
            }
            (condition, _) => {
                let check = condition.map(|condition| format!("CHECK({condition});"));
                [call.keep(invocation)].into_iter().chain(self.after).chain(check).collect()
            }
        }
    }
}

impl Printer<'_> {
    /// `claim` is there for the call that fails.
    pub(super) fn checks(&mut self, binding: &Binding, fields: &[Value], claim: Option<&Claim>) -> Checks {
        let Some(result) = self.program.calls[binding.position].result.take() else {
            return Checks::default();
        };
        let lists = result.all().into_iter().filter(|part| matches!(part, Part::List { .. })).collect_vec();
        let (mut checks, mut per_item) = (Checks::default(), vec![Vec::new(); lists.len()]);
        let script = binding.iterates().then(|| moves(fields.last()));
        checks.condition = claim.filter(|claim| **claim != Claim::Returns).map(|claim| match &script {
            Some(script) => self.iterator_claim(binding, &result, script, claim, &mut per_item[0]),
            None => self.data_claim(&result, claim, &mut per_item),
        });
        let reads = claim == Some(&Claim::Returns);
        for (list, mut lines) in lists.iter().zip(per_item.clone()) {
            let Part::List { number, item, feed } = list else { unreachable!("they were chosen so") };
            if checks.condition.is_some() {
                let [seen, hits] = counters(*number);
                self.unshown.push(format!("static uint64_t {seen}, {hits};"));
                checks.before.extend(self.report.finding.repeats.map(|_| format!("{seen} = {hits} = 0;")));
                lines.push(format!("{seen}++;"));
            }
            lines.splice(..0, self.visit(item, reads, &PerItem::new(), None));
            per_item[*number] = lines.clone();
            let Feed::Callback { params, stops } = feed else { continue };
            if *stops {
                let wanted = consumed(script.as_deref().unwrap_or(&[(Move::Fold, 0)]));
                checks.before.push(format!("adtf_wanted = {wanted};"));
                lines.push("return --adtf_wanted > 0;".to_owned());
            }
            let name = if checks.condition.is_some() {
                "check"
            } else if claim.is_some() {
                "read"
            } else {
                "ignore"
            };
            let name = self.fresh_name(name);
            let open = format!("static {} {name}({params}) {{", if *stops { "bool" } else { "void" });
            let place = if checks.condition.is_some() { &mut self.shown } else { &mut self.unshown };
            place.extend(block(&open, lines, "}"));
            checks.callbacks.push(name);
        }
        if claim.is_some() || binding.judging.gives_handles {
            let wanted = script.as_deref().map(consumed).filter(|wanted| *wanted < i64::MAX as u64);
            checks.after = self.visit(&result, reads, &per_item, wanted);
        }
        self.program.calls[binding.position].result = Some(result);
        checks
    }

    /// Numbers the handles in `part`, and loops over its C++ ranges. If `reads`, also reads all that may dangle, as the table did.
    fn visit(&self, part: &Part, reads: bool, per_item: &PerItem, wanted: Option<u64>) -> Vec<String> {
        let each = |parts: Vec<&Part>| {
            parts.into_iter().flat_map(|part| self.visit(part, reads, per_item, wanted)).collect_vec()
        };
        match part {
            Part::Scalar(leaf, Meaning::Handle(ty)) => {
                vec![format!("adtf_handle_number({ty}, (uint64_t){});", leaf.name)]
            }
            Part::Scalar(leaf, meaning) if reads => match self.element(*meaning) {
                Element::String => vec![format!("adtf_read = {};", self.string_number(leaf))],
                _ if leaf.ty.starts_with("ADTF_") => vec![format!("adtf_read = (uint64_t){};", leaf.name)],
                _ => Vec::new(),
            },
            Part::Text { bytes, len, .. } if reads => {
                vec![format!("for (size_t i = 0; i < {}; i++) adtf_read = {}[i];", len.name, bytes.name)]
            }
            Part::Choice { tag: Some((leaf, tag)), variants, .. } => {
                let variants = variants.iter().map(|fields| each(fields.iter().collect())).enumerate();
                let variants = variants.filter(|(_, lines)| !lines.is_empty());
                variants
                    .flat_map(|(at, lines)| {
                        block(&format!("if ({}) {{", tag.test(&leaf.name, at)), lines, "}")
                    })
                    .collect()
            }
            Part::List { number, feed: Feed::Range(range), .. } => {
                let stop = wanted.map(|_| "if (--adtf_wanted <= 0) break;".to_owned());
                let lines = per_item[*number].iter().cloned().chain(stop).collect();
                let start = wanted.map(|wanted| format!("adtf_wanted = {wanted};"));
                start
                    .into_iter()
                    .chain(block(&format!("for (auto &&{ITEM} : {range}) {{"), lines, "}"))
                    .collect()
            }
            Part::List { .. } => Vec::new(),
            _ => each(part.children()),
        }
    }

    fn data_claim(&self, result: &Part, claim: &Claim, per_item: &mut PerItem) -> String {
        let mut holds = |words: &[u64]| {
            all(self.equals(result, &Value::from_words(&self.report.claim_shape(), words, &mut 0), per_item))
        };
        match claim {
            Claim::Equals(words) => holds(words),
            _ => format!("!({})", holds(&self.report.finding.failure.actual)),
        }
    }

    /// Turns a claim about one move into one about the whole listing.
    fn iterator_claim(
        &self,
        binding: &Binding,
        result: &Part,
        script: &[(Move, u64)],
        claim: &Claim,
        lines: &mut Vec<String>,
    ) -> String {
        let (Part::List { item, .. }, Output::Iterator { item: shape, .. }) = (result, &binding.output)
        else {
            unreachable!("an iterator is a list")
        };
        let at = self.report.finding.failure.at_move.map_or(0, |(at, _)| at);
        let ((known, n), start, [seen, hits]) = (script[at], consumed(&script[..at]), counters(0));
        let is =
            |words: &[u64]| all(self.equals(item, &Value::from_words(shape, words, &mut 0), &mut Vec::new()));
        let has = |position: u64, has: bool| format!("{seen} {} {position}u", if has { ">" } else { "<=" });
        let counts = |len: u64| {
            format!("{seen} {} {}", if known == Move::Take && len == n { ">=" } else { "==" }, start + len)
        };
        let mut item_at = |position: u64, option: &[u64]| match option {
            [1, words @ ..] => {
                lines.push(format!("if ({seen} == {position}) {hits} += {};", is(words)));
                format!("{hits} == 1")
            }
            _ => has(position, false),
        };
        match (claim, known) {
            (Claim::ItemAt(index, option), _) => item_at(start + index, option),
            (Claim::Equals(option), Move::Next | Move::Nth) => item_at(start.saturating_add(n), option),
            (Claim::GivesItem(gives), _) => has(start.saturating_add(n), *gives),
            (Claim::Length(len), _) => counts(*len),
            (Claim::Equals(count), Move::Count) => counts(count[0]),
            (Claim::Equals(option), Move::Last) if option[0] == 0 => has(start, false),
            (Claim::Equals(option), Move::Last) => {
                lines.push(format!("{hits} = {};", is(&option[1..])));
                format!("{} && {hits} == 1", has(start, true))
            }
            (Claim::Equals(list), _) => {
                let Value::List(runs) = Value::from_words(&self.report.claim_shape(), list, &mut 0) else {
                    unreachable!("the other moves give lists")
                };
                *lines = self.count_hits(item, &runs, start, 0);
                format!("{} && {hits} == {}", counts(list[0]), list[0])
            }
            (Claim::AtMost(words, most), _) => {
                lines.push(format!("{hits} += {};", is(words)));
                format!("{hits} <= {most}")
            }
            _ => unreachable!("a C adapter's size hint allows any length"),
        }
    }
}
