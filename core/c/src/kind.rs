//! A spec's types, sorted by the forms that they take in C.

use adtfuzz_engine::target::c::{Meaning, Tag};
use adtfuzz_spec::Spec;
use adtfuzz_spec::ir::{self, IntKind, Listing, SEQ, Type};

/// A spec's type, as far as C cares.
pub enum Kind<'t> {
    Scalar(Meaning),
    Tuple(&'t [Type]),
    Text,
    List(&'t Type),
    Range(&'t Type),
    Pred(&'t Type),
    /// A sort, and each variant's fields.
    Choice(&'t ir::Sort, Option<Tag>, Vec<Vec<Type>>),
}

pub fn kind<'t>(spec: &'t Spec, ty: &'t Type) -> Kind<'t> {
    let (sort, arguments) = match ty {
        Type::Bool => return Kind::Scalar(Meaning::Truth),
        Type::Int(IntKind::Char) => return Kind::Scalar(Meaning::Char),
        &Type::Int(IntKind::Named(index)) if spec.integers[usize::from(index)].is_handle => {
            let before = spec.integers[..usize::from(index)].iter().filter(|integer| integer.is_handle);
            return Kind::Scalar(Meaning::Handle(before.count()));
        }
        Type::Int(_) => return Kind::Scalar(Meaning::Integer),
        Type::Param(index) => return Kind::Scalar(Meaning::Element(*index)),
        Type::Tuple(_) | Type::Unknown(_) => return Kind::Tuple(ty.arguments()),
        Type::Sort(SEQ, item) if item[0] == Type::Int(IntKind::Char) => return Kind::Text,
        Type::Sort(SEQ, item) => return Kind::List(&item[0]),
        Type::Sort(sort, arguments) => (&spec.sorts[*sort], arguments),
    };
    let tag = match sort.name.as_str() {
        "Range" => return Kind::Range(&arguments[0]),
        "Pred" => return Kind::Pred(&arguments[0]),
        "Option" => Some(Tag::Truth(1)),
        "Result" => Some(Tag::Truth(0)),
        "Ordering" => Some(Tag::Sign),
        _ => (sort.constructors.len() > 1).then_some(Tag::Position),
    };
    let fields =
        |&id: &usize| spec.functions[id].params.iter().map(|field| field.ty.instantiate(arguments)).collect();
    Kind::Choice(sort, tag, sort.constructors.iter().map(fields).collect())
}

/// Whether it gives an object, or may.
pub fn makes(spec: &Spec, operation: &ir::Function) -> bool {
    spec.is_subject(&operation.result) || spec.attempt(&operation.result).is_some()
}

/// Whether Rust would give the result as an iterator. Saved cases then have a script for it.
pub fn iterates(spec: &Spec, operation: &ir::Function) -> bool {
    let declaration = spec.sources[operation.span.file].text[operation.span.end..].split(';').next();
    let result = declaration.and_then(|text| text.rsplit_once("->")).unwrap_or_default().1;
    !operation.judged && (operation.listing != Listing::Ordered || result.trim_start().starts_with("Iter"))
}
