//! For one binding, the C that reads its arguments from words, calls it and writes its result as
//! words; and the C that gives its signature, with the types that the compiler finds.

use adtfuzz_engine::target::c::*;
use adtfuzz_spec::Spec;
use adtfuzz_spec::ir::{Function, Mode};
use itertools::Itertools;

use super::kind::iterates;

pub struct Glue<'a> {
    pub spec: &'a Spec,
    pub operation: &'a Function,
    pub call: &'a Call,
    pub objects: &'a Objects,
}

impl Glue<'_> {
    fn name(&self, stem: &str) -> String {
        format!("adtf_{stem}_{}", self.call.function)
    }

    fn iterates(&self) -> bool {
        self.call.result.is_some() && iterates(self.spec, self.operation)
    }

    /// Whether an abort is a panic: the adapter says so, or the spec allows one.
    pub fn catches(&self) -> bool {
        let id = self.spec.subject().scope[&self.operation.name];
        self.call.checked || self.spec.may_panic(id).is_some()
    }

    pub fn parts(&self) -> Vec<&Part> {
        self.call.inputs.iter().chain(&self.call.result).flat_map(Part::all).collect()
    }

    /// Definitions, the last of which is the table's entry. All claim the binding's own line, so
    /// that compilers and sanitizers point there.
    pub fn definitions(&self) -> String {
        let (function, checked) = (&self.call.function, self.catches());
        let (mut items, mut body, mut inputs, mut after) =
            (self.assertions(), Vec::new(), Vec::new(), Vec::new());
        for (index, (part, param)) in self.call.inputs.iter().zip(&self.operation.params).enumerate() {
            match part {
                Part::Object(passing) => {
                    let slot = format!("(*adtf_slot{index})");
                    body.push(format!("Subject **adtf_slot{index} = ADTF_SLOT(*adtf_in++);"));
                    inputs.push(passing.argument(&slot));
                    after.extend(
                        (param.mode == Mode::Owned).then(|| format!("adtf_replace(adtf_slot{index}, NULL);")),
                    );
                }
                Part::Pred { declared, item } => {
                    let (test, words, leaf) = (
                        self.name(&format!("test{index}")),
                        self.name(&format!("words{index}")),
                        item.leaves()[0],
                    );
                    items.push(format!(
                        "static const uint64_t *{words}; static bool {test}({declared}) {{ return adtf_holds({words}, {}, ADTF_SIGNED({})); }}",
                        word(item), leaf.ty
                    ));
                    body.push(format!("{words} = adtf_in; adtf_in = adtf_after_pred(adtf_in);"));
                    inputs.push(test);
                }
                _ => {
                    body.push(read_argument(part, self.objects.cpp));
                    inputs.extend(part.leaves().iter().map(|leaf| leaf.name.clone()));
                }
            }
        }
        for part in self.parts() {
            let Part::List { number, item, feed } = part else { continue };
            let wanted = if self.iterates() { "adtf_consumed(adtf_in)" } else { "UINT64_MAX" };
            body.push(format!("adtf_start_list(&adtf_lists[{number}], {wanted});"));
            if let Feed::Callback { params, stops } = feed {
                let (ty, end) = if *stops { ("bool", "return") } else { ("void", "") };
                let (name, item) = (self.name(&format!("yield{number}")), self.write_item(*number, item));
                items.push(format!(
                    "static {ty} {name}({params}) {{ {item} {end} adtf_end_item(&adtf_lists[{number}]); }}"
                ));
            }
        }
        body.extend(self.call.locals(self.objects));
        let invocation =
            self.call.invoke(&inputs, &|number| self.name(&format!("yield{number}")), "adtf_made");
        if self.spec.is_subject(&self.operation.result) {
            body.push(format!("Subject *adtf_made = {}", self.call.make(self.objects, &invocation)));
            after.push("adtf_replace(ADTF_SLOT(adtf_frame->destination), adtf_made);".to_owned());
        } else {
            body.push(self.call.keep(&invocation));
            after.extend((self.call.returns == Returns::Object).then(|| {
                format!("if ({RESULT}) adtf_replace(ADTF_SLOT(adtf_frame->destination), {RESULT});")
            }));
        }
        if self.call.returns == Returns::Status {
            body.push(format!(
                "if (!{RESULT}) return adtf_fail(adtf_frame, \"{function}\", \"it returns false\", \"\");"
            ));
        }
        body.extend(self.call.result.iter().map(|part| self.write(part)));
        items.push(format!(
            "ADTF_BODY({}) {{ {} {} return true; }}",
            self.name("body"),
            body.join(" "),
            after.join(" ")
        ));
        items.push(format!(
            "ADTF_ENTRY({}, {}, {checked}, \"{function}\")",
            self.name("call"),
            self.name("body")
        ));
        format!("{}{}\n", self.line(), items.join(" "))
    }

    pub fn line(&self) -> String {
        format!("#line {} {}\n", self.call.line, quote(self.call.file.as_bytes()))
    }

    /// What only the compiler can tell of the signature, and would otherwise cause a false alarm.
    fn assertions(&self) -> Vec<String> {
        let assert = |test: String, message: &str| {
            format!("ADTF_ASSERT({test}, \"{}: {message}\");", self.call.function)
        };
        let mut assertions = Vec::new();
        for (part, param) in self.call.inputs.iter().zip(&self.operation.params) {
            if matches!(part, Part::Object(Passing::Copy)) && param.mode == Mode::Mutable {
                assertions.push(assert(
                    "ADTF_IS_POINTER(Subject)".to_owned(),
                    "it would change a copy; take the object by its address",
                ));
            }
        }
        for part in self.parts() {
            assertions.push(match part {
                Part::Scalar(Leaf { ty, .. }, Meaning::Element(_)) => assert(format!("ADTF_IS_ELEMENT({ty})"), "an element must be an integer, a pointer or a string"),
                Part::Scalar(Leaf { ty, .. }, Meaning::Integer) => assert(format!("ADTF_IS_INTEGER({ty})"), "it must have an integer where the spec has one"),
                Part::Scalar(Leaf { ty, .. }, Meaning::Handle(_)) => assert(format!("ADTF_IS_INTEGER({ty}) || ADTF_IS_POINTER({ty})"), "a handle must be an integer or a pointer"),
                Part::Scalar(Leaf { ty, .. }, Meaning::Char) => assert(format!("ADTF_IS_INTEGER({ty}) && sizeof({ty}) >= 4"), "a character is a code point, and needs 32 bits"),
                Part::Choice { tag: Some((tag, _)), variants, .. } if variants.iter().flatten().flat_map(Part::leaves).any(|leaf| leaf.name == tag.name) => {
                    assert(format!("ADTF_IS_POINTER({})", tag.ty), "this type has no NULL for None; return bool, and write the element through a pointer")
                }
                _ => continue,
            });
        }
        assertions.into_iter().unique().collect()
    }

    fn write_item(&self, number: usize, item: &Part) -> String {
        format!("{{ adtf_words *adtf_out = &adtf_lists[{number}].words; {} }}", self.write(item))
    }

    fn write(&self, part: &Part) -> String {
        let put = |word: &dyn std::fmt::Display| format!("adtf_put(adtf_out, {word});");
        let all = |parts: &[Part]| parts.iter().map(|part| self.write(part)).join(" ");
        match part {
            Part::Scalar(..) => put(&word(part)),
            Part::Tuple(fields) => all(fields),
            Part::Choice { tag: None, variants, .. } => format!("{} {}", put(&0), all(&variants[0])),
            Part::Choice { sort, tag: Some((leaf, tag)), variants } => {
                let variant = |(at, fields): (usize, &Vec<Part>)| {
                    format!("if ({}) {{ {} {} }} else", tag.test(&leaf.name, at), put(&at), all(fields))
                };
                let otherwise = if *tag == Tag::Position {
                    format!("adtf_no_variant = \"{sort}\";")
                } else {
                    String::new()
                };
                format!("{} {{ {otherwise} }}", variants.iter().enumerate().map(variant).join(" "))
            }
            Part::Range { inclusive, ends } => {
                [put(&0), put(&0), self.write(&ends[0]), put(&u8::from(!inclusive)), self.write(&ends[1])]
                    .join(" ")
            }
            Part::Text { bytes, len, .. } => {
                format!("adtf_put_text(adtf_out, (const unsigned char *){}, {});", bytes.name, len.name)
            }
            Part::List { number, item, feed } => {
                let list = format!("&adtf_lists[{number}]");
                let fill = match feed {
                    Feed::Range(range) => format!(
                        "for (auto &&{ITEM} : {range}) {{ {} if (!adtf_end_item({list})) break; }}",
                        self.write_item(*number, item)
                    ),
                    Feed::Callback { .. } => String::new(),
                };
                format!(
                    "{fill} adtf_put_list(adtf_out, {list}, {});",
                    if self.iterates() { "adtf_in" } else { "NULL" }
                )
            }
            Part::Object(_) | Part::Arrays { .. } | Part::Pred { .. } => {
                unreachable!("these are only arguments")
            }
        }
    }

    /// An expression for the table's `Binding`.
    pub fn binding(&self) -> String {
        let param = |(param, part): (&adtfuzz_spec::ir::Param, &Part)| {
            let shape = if let Part::Object(_) = part {
                format!("{}Self", param.mode.prefix())
            } else {
                shape(part, false)
            };
            format!("{}: {shape}", if param.name == "self" { "a" } else { &param.name })
        };
        let result = match &self.call.result {
            Some(Part::List { item, .. }) if self.iterates() => format!("Iter<{}>", shape(item, true)),
            Some(part) if self.call.returns == Returns::Object => shape(part, true).replacen("()", "Self", 1),
            Some(part) => shape(part, true),
            None => if self.spec.is_subject(&self.operation.result) { "Self" } else { "()" }.to_owned(),
        };
        let params = self.operation.params.iter().zip(&self.call.inputs).map(param).join(", ");
        let mark = if self.call.can_panic() { "" } else { " unchecked" };
        format!(
            "adtf_bind(\"{}\", adtf_join(\"({params}) -> {result}{mark}\", (char *)NULL), \"{}\", {})",
            self.operation.name,
            self.call.function,
            self.name("call")
        )
    }
}

/// The part's type as the engine reads it, inside a string literal that is an argument of `adtf_join`.
fn shape<'p>(part: &'p Part, is_result: bool) -> String {
    let shape = |part| shape(part, is_result);
    let inner = || part.children().into_iter().map(shape).join(", ");
    match part {
        Part::Scalar(_, Meaning::Truth) => "bool".to_owned(),
        Part::Scalar(_, Meaning::Char) => "char".to_owned(),
        Part::Scalar(_, Meaning::Handle(_)) => if is_result { "HandleOf" } else { "Handle<_>" }.to_owned(),
        Part::Scalar(leaf, _) => format!("\", ADTF_NAME({}), \"", leaf.ty),
        Part::Tuple(_) => format!("({})", inner()),
        Part::Choice { sort, variants, .. } if sort == "Bound" => {
            format!("Bound<{}>", shape(&variants[0][0]))
        }
        Part::Choice { sort, tag: Some((_, Tag::Truth(_))), .. } => format!("{sort}<{}>", inner()),
        Part::Choice { sort, tag: Some((_, Tag::Sign)), .. } => sort.clone(),
        // Variants and fields are matched by their positions.
        Part::Choice { sort, variants, .. } => {
            let variant = |(at, fields): (usize, &'p Vec<Part>)| {
                let fields = fields
                    .iter()
                    .enumerate()
                    .map(|(at, field)| format!("_{at}<{}>", shape(field)))
                    .join(", ");
                if fields.is_empty() { format!("_{at}") } else { format!("_{at}<{fields}>") }
            };
            format!("Enum_{sort}<{}>", variants.iter().enumerate().map(variant).join(", "))
        }
        Part::Range { inclusive, ends } => {
            format!("Range{}<{}>", if *inclusive { "Inclusive" } else { "" }, shape(&ends[0]))
        }
        Part::Text { .. } => "Text".to_owned(),
        Part::Arrays { .. } | Part::List { .. } => format!("List<{}>", inner()),
        Part::Pred { .. } => format!("Pred<{}>", inner()),
        Part::Object(_) => "Self".to_owned(),
    }
}

fn word(scalar: &Part) -> String {
    match scalar {
        Part::Scalar(leaf, Meaning::Truth) => format!("!!{}", leaf.name),
        Part::Scalar(leaf, Meaning::Handle(ty)) => {
            format!("adtf_handle_number({ty}, (uint64_t){})", leaf.name)
        }
        _ => format!("ADTF_WORD({})", scalar.leaves()[0].name),
    }
}

/// Declares an argument's leaves, and reads them.
fn read_argument(part: &Part, cpp: bool) -> String {
    let Part::Arrays { item, len } = part else {
        let zero = if cpp { "{}" } else { " = 0" };
        let declarations =
            part.leaves().into_iter().map(|leaf| format!("{}{zero};", declare(&leaf.ty, &leaf.name)));
        return declarations.chain([read(part, "")]).join(" ");
    };
    let array = |leaf: &Leaf| format!("{} *{} = ADTF_ARRAY(*adtf_in, {0});", leaf.ty, leaf.name);
    format!(
        "{} {} = *adtf_in; for (size_t adtf_at = 0, adtf_len = *adtf_in++; adtf_at < adtf_len; adtf_at++) {{ {} }}",
        item.leaves().into_iter().map(array).join(" "),
        declare(&len.ty, &len.name),
        read(item, "[adtf_at]")
    )
}

fn read(part: &Part, index: &str) -> String {
    let all = |parts: &[Part]| parts.iter().map(|part| read(part, index)).join(" ");
    match part {
        Part::Scalar(Leaf { name, ty }, Meaning::Handle(kind)) => {
            format!("{name}{index} = ({ty})adtf_handle({kind}, *adtf_in++);")
        }
        Part::Scalar(Leaf { name, ty }, _) => format!("{name}{index} = ADTF_VALUE(*adtf_in++, {ty});"),
        Part::Tuple(fields) => all(fields),
        Part::Choice { tag, variants, .. } => {
            let case = |(at, fields): (usize, &Vec<Part>)| {
                let tag = tag
                    .iter()
                    .map(|(Leaf { name, ty }, tag)| format!("{name}{index} = ({ty}){};", tag.value(at)))
                    .join("");
                format!("case {at}: {tag} {} break;", all(fields))
            };
            format!("switch (*adtf_in++) {{ {} }}", variants.iter().enumerate().map(case).join(" "))
        }
        Part::Range { ends, .. } => {
            format!("adtf_in += 2; {} adtf_in++; {}", read(&ends[0], index), read(&ends[1], index))
        }
        Part::Text { bytes, len, string } => {
            let keep = match string {
                Some(Leaf { name, ty }) => format!("{name} = {ty}(adtf_text, adtf_len);"),
                None => format!("{} = ({})adtf_text; {} = adtf_len;", bytes.name, bytes.ty, len.name),
            };
            format!("{{ size_t adtf_len; char *adtf_text = adtf_take_text(&adtf_in, &adtf_len); {keep} }}")
        }
        _ => unreachable!("the others are whole arguments, or results"),
    }
}
