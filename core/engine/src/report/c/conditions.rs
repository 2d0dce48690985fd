//! C conditions that hold if a result is a given value.

use adtfuzz_adapter::string_for;
use itertools::Itertools;

use super::Printer;
use super::arguments::{Element, arithmetic, utf8};
use crate::case::{Number, Run, Value};
use crate::report::test::block;
use crate::target::c::{Leaf, Meaning, Part, quote};

/// For each list, by its number, what is done with each item.
pub type PerItem = Vec<Vec<String>>;

/// The variable that counts the items of a list, and the one that counts those that matter.
pub fn counters(list: usize) -> [String; 2] {
    ["seen", "hits"]
        .map(|stem| format!("adtf_{stem}{}", if list == 0 { String::new() } else { list.to_string() }))
}

pub fn all(conditions: Vec<String>) -> String {
    if conditions.is_empty() { "true".to_owned() } else { conditions.join(" && ") }
}

impl Printer<'_> {
    /// Statements that count the items from `start` on which are as `runs` have them.
    pub(super) fn count_hits(&self, item: &Part, runs: &[Run], mut start: u64, list: usize) -> Vec<String> {
        let ([seen, hits], mut lines) = (counters(list), Vec::new());
        for run in runs {
            let has_text = item.all().iter().any(|part| matches!(part, Part::Text { .. }));
            let is = |value: &Value| all(self.equals(item, value, &mut Vec::new()));
            if run.count == 1 || has_text {
                lines.extend(
                    run.unrolled()
                        .zip(start..)
                        .map(|(value, at)| format!("if ({seen} == {at}) {hits} += {};", is(&value))),
                );
            } else {
                let (offset, period) = (format!("({seen} - {start})"), run.body.len());
                let tests =
                    run.body.iter().enumerate().map(|(at, value)| {
                        format!("if ({offset} % {period} == {at}) {hits} += {};", is(value))
                    });
                let tests = [format!("int64_t i = {offset} / {period};")].into_iter().chain(tests);
                lines.extend(block(&format!("if ({offset} < {}) {{", run.len()), tests.collect(), "}"));
            }
            start += run.len();
        }
        lines
    }

    /// Conditions that all hold if `part` is `value`.
    pub(super) fn equals(&self, part: &Part, value: &Value, per_item: &mut PerItem) -> Vec<String> {
        let mut each = |parts: &[Part], values: &mut dyn Iterator<Item = &Value>| {
            parts
                .iter()
                .zip(values)
                .flat_map(|(part, value)| self.equals(part, value, per_item))
                .collect_vec()
        };
        match (part, value) {
            (Part::Scalar(leaf, meaning), Value::Number(number)) => {
                vec![self.compare(leaf, *meaning, "==", *number)]
            }
            (Part::Tuple(fields), _) => each(fields, &mut value.fields().iter()),
            (Part::Range { ends, .. }, _) => {
                each(&ends[..], &mut value.fields().iter().flat_map(Value::fields))
            }
            (Part::Choice { tag, variants, .. }, Value::Variant(position, fields)) => {
                let tag = tag.iter().map(|(leaf, tag)| tag.test(&leaf.name, *position));
                tag.chain(each(&variants[*position], &mut fields.iter())).collect()
            }
            (Part::Text { bytes, len, .. }, Value::List(runs)) => {
                let text = utf8(runs);
                let same = format!("!memcmp({}, {}, {})", bytes.name, quote(&text), text.len());
                [format!("{} == {}", len.name, text.len())]
                    .into_iter()
                    .chain((!text.is_empty()).then_some(same))
                    .collect()
            }
            (Part::List { number, item, .. }, Value::List(runs)) => {
                per_item[*number] = self.count_hits(item, runs, 0, *number);
                let len: u64 = runs.iter().map(Run::len).sum();
                counters(*number).map(|counter| format!("{counter} == {len}")).into()
            }
            _ => unreachable!("the value has the shape that the part was fitted by"),
        }
    }

    pub(super) fn string_number(&self, Leaf { name, .. }: &Leaf) -> String {
        match self.program.objects.cpp {
            true => format!(
                "adtf_string_number(std::string_view({name}).data(), std::string_view({name}).size())"
            ),
            false => format!("adtf_string_number({name}, strlen({name}))"),
        }
    }

    /// `leaf mark number`, for a scalar of any kind.
    pub(super) fn compare(&self, leaf: &Leaf, meaning: Meaning, mark: &str, number: Number) -> String {
        let (name, constant) = (&leaf.name, (number.stride == 0).then(|| number.at(0)));
        match (self.element(meaning), meaning, constant) {
            (Element::String, _, Some(n)) if n <= adtfuzz_adapter::MAX_STRING_WORD.into() => {
                let text = quote(string_for(n as u64).as_bytes());
                match self.program.objects.cpp {
                    true => format!("std::string_view({name}) {mark} {text}"),
                    false => format!("strcmp({name}, {text}) {mark} 0"),
                }
            }
            (Element::String, ..) => format!("{} {mark} {}", self.string_number(leaf), arithmetic(number)),
            (Element::Pointer, _, Some(n)) if mark == "==" && n <= u32::MAX.into() => {
                format!("{name} == adtf_pointer({n})")
            }
            (Element::Pointer, ..) => {
                format!("adtf_pointer_number((uintptr_t){name}) {mark} {}", arithmetic(number))
            }
            (_, Meaning::Handle(ty), _) => {
                format!("adtf_handle_number({ty}, (uint64_t){name}) {mark} {}", arithmetic(number))
            }
            (_, Meaning::Truth, Some(n)) if mark == "==" => {
                format!("{}{name}", if n == 0 { "!" } else { "" })
            }
            (_, Meaning::Truth, _) => format!("!!{name} {mark} {}", arithmetic(number)),
            _ => format!("{name} {mark} {}", arithmetic(number)),
        }
    }
}
