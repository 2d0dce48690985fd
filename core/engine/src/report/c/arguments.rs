//! Values as the arguments of C functions.

use adtfuzz_adapter::string_for;
use itertools::Itertools;

use super::{Printer, repeat};
use crate::case::{Number, Run, Value, object_name};
use crate::report::test::block;
use crate::target::Binding;
use crate::target::c::{Leaf, Meaning, Part, declare, quote};

/// What an element is in C.
#[derive(PartialEq)]
pub enum Element {
    Integer,
    Pointer,
    String,
}

impl Printer<'_> {
    /// Statements that must come first, and the arguments.
    pub(super) fn inputs(&mut self, binding: &Binding, fields: &[Value]) -> (Vec<String>, Vec<String>) {
        let parts = std::mem::take(&mut self.program.calls[binding.position].inputs);
        let (mut before, values) = (Vec::new(), &fields[usize::from(binding.creates())..]);
        let arguments = parts.iter().zip(values).flat_map(|(part, value)| match (part, value) {
            (Part::Arrays { item, .. }, Value::List(runs)) => self.arrays(item, runs, &mut before),
            (Part::Pred { declared, item }, _) => vec![self.predicate(declared, item, value)],
            _ => self.flat(part, value),
        });
        let arguments = arguments.collect();
        self.program.calls[binding.position].inputs = parts;
        (before, arguments)
    }

    /// Whether a call has a literal or a function that would have to know the loop's counter.
    pub(super) fn needs_constants(&self, call: &Value) -> bool {
        let (binding, fields) = self.report.instance.resolve(call);
        let parts = self.program.calls.get(binding.position).map_or(&[][..], |call| &call.inputs);
        parts.iter().zip(&fields[usize::from(binding.creates())..]).any(|(part, value)| {
            part.all().iter().any(|part| matches!(part, Part::Text { .. } | Part::Pred { .. }))
                && value.at(0) != value.at(1)
        })
    }

    /// One expression for each of the part's leaves.
    fn flat(&self, part: &Part, value: &Value) -> Vec<String> {
        let all = |parts: &[Part]| {
            parts.iter().zip(value.fields()).flat_map(|(part, field)| self.flat(part, field)).collect_vec()
        };
        match (part, value) {
            (Part::Object(passing), Value::Object(slot)) => {
                vec![passing.argument(&object_name(*slot).to_string())]
            }
            (Part::Scalar(leaf, meaning), Value::Number(number)) => {
                vec![self.scalar(leaf, *meaning, *number)]
            }
            (Part::Tuple(fields), _) => all(fields),
            (Part::Range { ends, .. }, _) => ends
                .iter()
                .zip(value.fields())
                .flat_map(|(end, bound)| self.flat(end, &bound.fields()[0]))
                .collect(),
            (Part::Choice { tag, variants, .. }, Value::Variant(position, _)) => {
                let zero = if self.program.objects.cpp { "{}" } else { "0" };
                let fields =
                    variants.iter().enumerate().flat_map(|(index, fields)| match index == *position {
                        true => all(fields),
                        false => fields.iter().flat_map(Part::leaves).map(|_| zero.to_owned()).collect(),
                    });
                let tag = tag.iter().map(|(leaf, tag)| self.cast(leaf, tag.value(*position)));
                tag.chain(fields).collect()
            }
            (Part::Text { string, .. }, Value::List(runs)) => {
                let bytes = utf8(runs);
                let both = vec![quote(&bytes), bytes.len().to_string()];
                if string.is_some() { vec![format!("std::string({})", both.join(", "))] } else { both }
            }
            _ => unreachable!("the value has the shape that the part was fitted by"),
        }
    }

    /// C++ converts neither integers to enums, nor `void *` to other pointers.
    fn cast(&self, leaf: &Leaf, value: String) -> String {
        let is_plain = ["bool", "int"].contains(&&*leaf.ty);
        if self.program.objects.cpp && !is_plain { format!("({}){value}", leaf.ty) } else { value }
    }

    pub(super) fn element(&self, meaning: Meaning) -> Element {
        let Meaning::Element(index) = meaning else { return Element::Integer };
        match &self.report.instance.elements[index] {
            Some(scalar) if scalar.rust == "String" => Element::String,
            _ if self.program.pointers[index] => Element::Pointer,
            _ => Element::Integer,
        }
    }

    pub(super) fn scalar(&self, leaf: &Leaf, meaning: Meaning, number: Number) -> String {
        let (constant, text) = ((number.stride == 0).then(|| number.at(0)), arithmetic(number));
        match (self.element(meaning), meaning, constant) {
            (Element::Pointer, ..) => self.cast(leaf, format!("adtf_pointer({text})")),
            (Element::String, _, None) => format!("adtf_string_for({text})"),
            (Element::String, _, Some(n)) => {
                format!("adtf_string({})", quote(string_for(n as u64).as_bytes()))
            }
            (_, Meaning::Handle(ty), _) => format!("({})adtf_handle({ty}, {text})", leaf.ty),
            (_, Meaning::Truth, Some(n)) => (n != 0).to_string(),
            _ => text,
        }
    }

    /// Declares an array for each leaf of `item`, and gives them and their length.
    fn arrays(&mut self, item: &Part, runs: &[Run], before: &mut Vec<String>) -> Vec<String> {
        let (leaves, len) = (item.leaves(), runs.iter().map(Run::len).sum::<u64>());
        let names = leaves.iter().map(|leaf| self.fresh_name(&leaf.name)).collect_vec();
        let declared = || leaves.iter().zip(&names).map(|(leaf, name)| declare(&leaf.ty, name));
        let is_literal = |run: &Run| run.count == 1 && run.body[0].at(0) == run.body[0].at(1);
        if len > 0 && runs.iter().all(is_literal) {
            let rows = runs.iter().map(|run| self.flat(item, &run.body[0])).collect_vec();
            let column = |index: usize| rows.iter().map(|row| &row[index]).join(", ");
            before.extend(
                declared().enumerate().map(|(index, array)| format!("{array}[] = {{{}}};", column(index))),
            );
        } else {
            before.extend(declared().map(|array| format!("static {array}[{}];", len.max(1))));
            let mut start = 0;
            for run in runs {
                let rows = run.body.iter().zip(start..).map(|(value, at)| {
                    let stride = if run.count > 1 { run.body.len() as i128 } else { 0 };
                    let index = Number::linear(at.into(), stride);
                    let cells = names.iter().zip(self.flat(item, value));
                    cells.map(|(name, value)| format!("{name}[{index}] = {value};")).join(" ")
                });
                before.extend(if run.count > 1 { repeat(run, rows.collect()) } else { rows.collect() });
                start += run.len();
            }
        }
        // No array is empty, but the end of one is.
        let pointers = names.into_iter().map(|name| if len == 0 { format!("{name} + 1") } else { name });
        pointers.chain([len.to_string()]).collect()
    }

    /// Defines a function for a `Pred`, and gives its name.
    fn predicate(&mut self, declared: &str, item: &Part, value: &Value) -> String {
        let (Part::Scalar(leaf, meaning), Value::Variant(tag, fields)) = (item, value) else {
            unreachable!("a predicate tests a scalar")
        };
        let compare = |mark: &str, value: &Value| {
            let Value::Number(number) = value else { unreachable!("a predicate has scalars") };
            self.compare(leaf, *meaning, mark, *number)
        };
        let lines = match &fields[0] {
            Value::List(runs) => {
                let is_one_of = *tag == 2;
                let test = |value: &Value| format!("if ({}) return {is_one_of};", compare("==", value));
                let tests = runs.iter().flat_map(|run| {
                    let tests = run.body.iter().map(test).collect();
                    if run.count > 1 { repeat(run, tests) } else { tests }
                });
                tests.chain([format!("return {};", !is_one_of)]).collect()
            }
            pivot => vec![format!("return {};", compare(["<", ">="][*tag], pivot))],
        };
        let name = self.fresh_name("test");
        self.shown.extend(block(&format!("static bool {name}({declared}) {{"), lines, "}"));
        name
    }
}

/// The bytes of a text. An adapter gives a byte that is not UTF-8 as a number past all characters.
pub fn utf8(runs: &[Run]) -> Vec<u8> {
    let bytes = |value: Value| {
        let Value::Number(number) = value else { unreachable!("a text has characters") };
        let code = number.at(0) as u32;
        char::from_u32(code).map_or(vec![code as u8], |letter| letter.to_string().into_bytes())
    };
    runs.iter().flat_map(Run::unrolled).flat_map(bytes).collect()
}

fn integer(n: i128) -> String {
    const MAX: i128 = i64::MAX as i128;
    match n {
        _ if n.abs() <= MAX => n.to_string(),
        _ if n == -MAX - 1 => "INT64_MIN".to_owned(),
        _ if u64::try_from(n).is_ok() => format!("{n}u"),
        _ => format!("((__int128){} * 4294967296 + {})", integer(n >> 32), n & 0xffff_ffff),
    }
}

/// In terms of `i`, and wide enough that nothing overflows on the way.
pub fn arithmetic(number: Number) -> String {
    let Number { base, phase, stride, modulus } = number;
    if stride == 0 {
        return integer(number.at(0));
    }
    if [base, phase, stride, modulus].iter().all(|part| (0..1 << 32).contains(part)) {
        return number.to_string();
    }
    if modulus == 0 && base.abs() < 1 << 62 && stride.abs() < 1 << 32 {
        return number.to_string();
    }
    let [phase, stride] =
        [phase, stride].map(|part| integer(part.checked_rem_euclid(modulus).unwrap_or(part)));
    let offset = format!("{phase} + {stride} * (__int128)i");
    let offset = if modulus == 0 { offset } else { format!("({offset}) % {}", integer(modulus)) };
    format!("(__int128){} + {offset}", integer(base))
}
