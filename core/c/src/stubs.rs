//! A spec to C: the header, and a prototype for each operation in the plainest form that fits.

use adtfuzz_engine::target::c::{Meaning, Tag, declare};
use adtfuzz_spec::Spec;
use adtfuzz_spec::diagnostic::Span;
use adtfuzz_spec::ir::{Function, Guard, IntKind, Integer, Listing, Mode, Setting, Type};
use itertools::Itertools;

use super::kind::{Kind, iterates, kind};
use super::project::HEADER;
use super::scan::{CHECKED, OPTION_PREFIX, PREFIX};

/// Defined while the adapter is scanned, so that its marks are still there.
pub const SCANNING: &str = "ADTF_SCANNING";
/// Words that Rust allows as names, and C or C++ does not.
const KEYWORDS: &str = "auto bool case char class default delete double float int long new operator private public \
    register short signed switch template this union unsigned void";

/// The text of `adtfuzz.h`.
pub fn header(spec: &Spec) -> String {
    format!(
        "// Written by adtfuzz for `{}` whenever it builds this adapter.\n#pragma once\n\n{}\n\
         // While adtfuzz looks for bindings, it must see their marks.\n#ifdef {SCANNING}\n#undef {CHECKED}\n#endif\n",
        spec.name.escape_debug(),
        declarations(spec)
    )
}

/// What the header declares. A test has this in its place.
pub fn declarations(spec: &Spec) -> String {
    let mut sorts = Vec::new();
    let mut types = spec
        .operations()
        .into_iter()
        .map(|id| &spec.functions[id])
        .flat_map(|operation| {
            operation.params.iter().map(|param| param.ty.clone()).chain([operation.result.clone()])
        })
        .filter(|ty| !spec.is_subject(ty))
        .collect_vec();
    while let Some(ty) = types.pop() {
        types.extend_from_slice(ty.arguments());
        if let Kind::Choice(sort, tag, variants) = kind(spec, &ty)
            && !sorts.iter().any(|(name, _)| *name == sort.name)
        {
            let variant =
                |&id: &usize| format!("ADT_{}_{}", shout(&sort.name), shout(&spec.functions[id].name));
            let constants = format!("enum {{ {} }};\n", sort.constructors.iter().map(variant).join(", "));
            sorts.push((sort.name.clone(), Some(constants).filter(|_| tag == Some(Tag::Position))));
            types.extend(variants.into_iter().flatten());
        }
    }
    format!(
        "{}{}",
        include_str!("source/adtfuzz.h"),
        sorts.into_iter().sorted().filter_map(|sort| sort.1).join("")
    )
}

/// `OrderId` as `ORDER_ID`.
fn shout(name: &str) -> String {
    let letter = |(at, c): (usize, char)| {
        format!("{}{}", if at > 0 && c.is_uppercase() { "_" } else { "" }, c.to_uppercase())
    };
    name.chars().enumerate().map(letter).collect()
}

/// The macro that sets an option.
pub fn option_macro(option: &Setting) -> String {
    format!("{OPTION_PREFIX}{}", option.name.to_uppercase())
}

/// The source that `init` writes: types, options and a stub for each operation. `headers` are as
/// they stand after `#include`.
pub fn adapter(spec: &Spec, subject: &str, cpp: bool, headers: &[String]) -> String {
    let alias = |name: &str, ty: &str| {
        if cpp { format!("using {name} = {ty};\n") } else { format!("typedef {};\n", declare(ty, name)) }
    };
    let operations = spec.operations().into_iter().map(|id| &spec.functions[id]).collect_vec();
    let mut text = comment([format!("`{subject}` against `{}`.", spec.name), String::new()]);
    text += include_str!("source/guide.txt");
    text += &format!("\n#include \"{HEADER}\"\n\n");
    text.extend(headers.iter().unique().map(|header| format!("#include {header}\n")));
    text += if headers.is_empty() { "// Include the type's header here.\n\n" } else { "\n" };
    if !spec.subject().params.is_empty() {
        text += &format!(
            "// An element is an integer, a `void *` that points to nothing, or a `{}`.\n",
            if cpp { "std::string" } else { "const char *" }
        );
    }
    text.extend(spec.subject().params.iter().map(|name| alias(name, "int")));
    // A C type that is known by a pointer is what that points to, since stubs take `Subject *`.
    text += &alias(
        "Subject",
        if cpp { subject } else { subject.strip_suffix('*').unwrap_or(subject).trim_end() },
    );

    let fixtures = operations.iter().filter_map(|operation| operation.sets).collect_vec();
    let options = spec.options.iter().enumerate().filter(|(index, _)| !fixtures.contains(index));
    let option = |(_, option): (usize, _)| {
        format!(
            "// #define {} {}\n",
            option_macro(option),
            if option.default.is_some() { "1000" } else { "true" }
        )
    };
    let options = options.map(option).join("");
    if !options.is_empty() {
        text +=
            &format!("\n// The spec's options. Each one that you set makes the check stricter.\n{options}");
    }
    text += if cpp { "" } else { "\n// Frees an object.\nvoid adt_drop(Subject *a);\n" };
    if !fixtures.is_empty() {
        text += "// Resets the fixtures.\nvoid adt_begin_case(void);\n";
    }
    text += "\n";
    text += &operations.iter().map(|operation| stub(spec, operation, cpp)).join("");
    text
}

/// The spec's own words on what stands at `span`.
fn documentation(spec: &Spec, span: Span) -> Vec<String> {
    let before = spec.sources[span.file].text[..span.start].rsplit('\n').skip(1);
    let lines = before.map_while(|line| line.trim().strip_prefix("///")).map(|line| line.trim().to_owned());
    lines.collect_vec().into_iter().rev().collect()
}

/// Each line as a comment. None can continue on the next.
fn comment(lines: impl IntoIterator<Item = String>) -> String {
    let line =
        |line: String| format!("// {}", line.replace(char::is_control, " ").trim_end_matches(['\\', ' ']));
    lines.into_iter().map(|text| format!("{}\n", line(text).trim_end())).collect()
}

/// An operation's prototype, under what the spec says of it.
fn stub(spec: &Spec, operation: &Function, cpp: bool) -> String {
    let panics = operation.guards.iter().filter(|guard| guard.right == Guard::Panics);
    let panics = panics.map(|guard| spec.text(spec.rule_spans[guard.id]));
    let stop = (operation.listing == Listing::Members).then(|| "Stop once `yield` returns false.".to_owned());
    let null = spec.attempt(&operation.result).map(|_| "Return NULL if it makes no object.".to_owned());
    let words = documentation(spec, operation.span).into_iter().chain(panics).chain(stop).chain(null);
    format!("{}{};\n", comment(words), prototype(spec, operation, cpp))
}

pub fn prototype(spec: &Spec, operation: &Function, cpp: bool) -> String {
    let mut writer = Writer { spec, cpp, names: Vec::new(), depth: 0 };
    let mut params = Vec::new();
    for param in &operation.params {
        let name = if param.name == "self" { "a" } else { &param.name };
        params.extend(match (spec.is_subject(&param.ty), cpp, param.mode) {
            (true, false, _) => vec![writer.leaf("Subject *", name)],
            (true, true, Mode::Shared) => vec![writer.leaf("const Subject &", name)],
            (true, true, _) => vec![writer.leaf("Subject &", name)],
            _ => writer.leaves(&param.ty, name, false),
        });
    }
    let ty = &operation.result;
    let returns = if spec.is_subject(ty) {
        if cpp && !can_fail(spec) { "Subject" } else { "Subject *" }.to_owned()
    } else if operation.sets.is_some() {
        "void".to_owned()
    } else if operation.listing == Listing::Members {
        params.push(("bool".to_owned(), "yield(uint64_t member)".to_owned()));
        "void".to_owned()
    } else if iterates(spec, operation) {
        params.push(writer.callback("void", "yield", &ty.arguments()[0]));
        "void".to_owned()
    } else if let Some(whole) = writer.whole(ty).filter(|_| cpp) {
        whole
    } else {
        let attempt = spec.attempt(ty);
        let mut leaves = writer.leaves(attempt.as_ref().unwrap_or(ty), "", true).into_iter().peekable();
        let first = leaves.next_if(|(_, name)| !name.contains('('));
        params
            .extend(leaves.map(|(ty, name)| (if name.contains('(') { ty } else { declare(&ty, "*") }, name)));
        attempt.map(|_| "Subject *".to_owned()).or(first.map(|first| first.0)).unwrap_or("void".to_owned())
    };
    let params = params.iter().map(|(ty, name)| declare(ty, name)).join(", ");
    declare(
        &returns,
        &format!("{PREFIX}{}({})", operation.name, if params.is_empty() && !cpp { "void" } else { &params }),
    )
}

/// Whether some constructor can fail. It gives NULL then, so all must give pointers.
fn can_fail(spec: &Spec) -> bool {
    spec.operations().into_iter().any(|id| spec.attempt(&spec.functions[id].result).is_some())
}

/// A type and a declarator.
type Param = (String, String);

struct Writer<'s> {
    spec: &'s Spec,
    cpp: bool,
    /// Those that are taken.
    names: Vec<String>,
    depth: usize,
}

impl Writer<'_> {
    fn leaf(&mut self, ty: &str, name: &str) -> Param {
        let is_free =
            |name: &String| !self.names.contains(name) && !KEYWORDS.split(' ').contains(&name.as_str());
        let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}{number}")));
        let name = names.find(is_free).expect("there is no end of names");
        self.names.push(name.clone());
        (ty.to_owned(), name)
    }

    fn scalar(&self, ty: &Type, is_result: bool) -> String {
        match ty {
            Type::Bool => "bool",
            Type::Param(index) => &self.spec.subject().params[*index],
            Type::Int(IntKind::Index | IntKind::Count) => "size_t",
            Type::Int(IntKind::Nat) if is_result => "size_t",
            Type::Int(IntKind::Char) => "uint32_t",
            Type::Int(IntKind::Int) => "int64_t",
            Type::Int(IntKind::Named(index)) => match self.spec.integers[usize::from(*index)] {
                Integer { is_handle: true, .. } => "void *",
                Integer { min: ..0, .. } => "int64_t",
                Integer { min: 0, max: 255, .. } => "uint8_t",
                _ => "uint64_t",
            },
            _ => "uint64_t",
        }
        .to_owned()
    }

    /// Where `name` is empty, the type suggests one.
    fn leaves(&mut self, ty: &Type, name: &str, is_result: bool) -> Vec<Param> {
        let or = |other: &str| if name.is_empty() { other.to_owned() } else { name.to_owned() };
        // A sort that holds itself has no form in C, and is refused if it is bound.
        if self.depth > 3 {
            return Vec::new();
        }
        match kind(self.spec, ty) {
            Kind::Scalar(meaning) => {
                let ty = self.scalar(ty, is_result);
                let usual = match (meaning, ty.as_str()) {
                    (_, "K") => "key",
                    (_, "V") => "value",
                    (Meaning::Element(_), _) => "item",
                    _ => "n",
                };
                vec![self.leaf(&ty, &or(usual))]
            }
            Kind::Tuple(fields) => fields.iter().flat_map(|ty| self.leaves(ty, "", is_result)).collect(),
            Kind::Text if self.cpp && !is_result => vec![self.leaf("std::string_view", &or("text"))],
            Kind::Text => vec![self.leaf("const char *", &or("text")), self.leaf("size_t", "len")],
            Kind::Range(end) => {
                ["start", "end"].iter().flat_map(|name| self.leaves(end, name, is_result)).collect()
            }
            Kind::Pred(item) => vec![self.callback("bool", name, item)],
            Kind::List(item) if is_result => vec![self.callback("void", "yield", item)],
            Kind::List(item) => {
                let is_scalar = matches!(kind(self.spec, item), Kind::Scalar(_));
                let arrays = self.leaves(item, if is_scalar { name } else { "" }, false).into_iter();
                let arrays = arrays.map(|(ty, name)| {
                    (
                        if ty.ends_with('*') { format!("{ty}*") } else { format!("const {ty} *") },
                        if is_scalar { name } else { name + "s" },
                    )
                });
                arrays.collect_vec().into_iter().chain([self.leaf("size_t", "len")]).collect()
            }
            Kind::Choice(sort, tag, variants) => {
                let mut leaves = Vec::from_iter(tag.map(|tag| match tag {
                    Tag::Truth(1) => self.leaf("bool", &format!("has_{}", or("value"))),
                    Tag::Truth(_) => self.leaf("bool", "ok"),
                    _ => self.leaf("int", &or(&shout(&sort.name).to_lowercase())),
                }));
                self.depth += 1;
                for (&id, fields) in sort.constructors.iter().zip(&variants) {
                    let variant = &self.spec.functions[id];
                    for (field, ty) in variant.params.iter().zip(fields) {
                        let is_named = field.name.starts_with(char::is_alphabetic)
                            && !matches!(tag, Some(Tag::Truth(_)));
                        let name = if is_named {
                            &field.name
                        } else if variant.name == "Err" {
                            "error"
                        } else {
                            name
                        };
                        leaves.extend(self.leaves(ty, name, is_result));
                    }
                }
                self.depth -= 1;
                leaves
            }
        }
    }

    fn callback(&mut self, returns: &str, name: &str, item: &Type) -> Param {
        let params = Writer { names: Vec::new(), depth: self.depth + 1, ..*self }.leaves(item, "", false);
        let (returns, name) = self.leaf(returns, name);
        (returns, format!("{name}({})", params.iter().map(|(ty, name)| declare(ty, name)).join(", ")))
    }

    /// The C++ type that holds all of a result, if there is a usual one.
    fn whole(&self, ty: &Type) -> Option<String> {
        let inner = || {
            ty.arguments()
                .iter()
                .map(|ty| self.whole(ty))
                .collect::<Option<Vec<_>>>()
                .map(|types| types.join(", "))
        };
        Some(match kind(self.spec, ty) {
            _ if self.spec.is_subject(ty) => return None,
            Kind::Scalar(_) => self.scalar(ty, true),
            Kind::Text => "std::string".to_owned(),
            Kind::Tuple(fields @ [_, _, ..]) => {
                format!("std::{}<{}>", if fields.len() == 2 { "pair" } else { "tuple" }, inner()?)
            }
            Kind::Choice(_, Some(Tag::Truth(1)), _) => format!("std::optional<{}>", inner()?),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stub_of_every_shipped_spec_fits_and_has_its_whole_result() {
        for (name, cpp) in
            adtfuzz_spec::library::list().into_iter().map(|entry| entry.0).cartesian_product([false, true])
        {
            let spec = adtfuzz_spec::load(name).unwrap();
            for operation in spec.operations().into_iter().map(|id| &spec.functions[id]) {
                let text = prototype(&spec, operation, cpp);
                let call = crate::layout::fit(
                    &spec,
                    operation,
                    &crate::scan(&format!("{text} {{}}")).functions[0],
                    cpp,
                );
                let call = call.unwrap_or_else(|cause| panic!("{name}: {text}: {cause}"));
                let has_data = operation.result != Type::UNIT && !spec.is_subject(&operation.result);
                assert_eq!((call.result.is_some(), call.can_panic()), (has_data, false), "{name}: {text}");
            }
        }
    }
}
