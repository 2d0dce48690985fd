//! How types and constructors are written in Rust.

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use super::layout::{Layout, Layouts};

pub fn rust_type(ty: &Type) -> String {
    let arguments = rust_types(ty.arguments());
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Int(_) => "i128".to_owned(),
        Type::Param(index) => format!("T{index}"),
        Type::Tuple(_) => format!("({arguments})"),
        Type::Sort(sort, _) => format!("{}<{arguments}>", sort_name(*sort)),
        Type::Unknown(_) => unreachable!("the spec is checked"),
    }
}

pub fn rust_types(types: &[Type]) -> String {
    types.iter().map(rust_type).join(", ")
}

pub fn sort_name(sort: SortId) -> String {
    match sort {
        OPTION => "Option".to_owned(),
        SEQ => "Seq".to_owned(),
        MAP => "Map".to_owned(),
        _ => format!("S{sort}"),
    }
}

/// `T0: Value, T1: Value` for two parameters.
pub fn bounded(count: usize, bound: &str) -> String {
    (0..count).map(|index| format!("T{index}: {bound}")).join(", ")
}

/// A constructor's sort, and its tag within it.
pub fn tagged(spec: &Spec, id: FnId) -> (SortId, usize) {
    let sort = spec.functions[id].sort.expect("a constructor has a sort");
    (sort, spec.sorts[sort].constructors.iter().position(|&other| other == id).expect("the sort lists it"))
}

/// A constructor of an enum applied to `fields`, as a pattern or an expression.
pub fn variant(spec: &Spec, id: FnId, fields: &str) -> String {
    let function = &spec.functions[id];
    match function.sort.expect("a constructor has a sort") {
        OPTION if function.params.is_empty() => "None".to_owned(),
        OPTION => format!("Some({fields})"),
        sort => format!("S{sort}::C{id}({fields})"),
    }
}

/// `a0, a1, `, for the letter `a` and two fields.
pub fn names(letter: &str, count: usize) -> String {
    (0..count).map(|index| format!("{letter}{index}, ")).collect()
}

/// A `match` on the reference `value`, with `body` for each constructor of its sort. In it, `a0`,
/// `a1`, … refer to the fields.
pub fn cases(
    spec: &Spec,
    layouts: &Layouts,
    sort: SortId,
    value: &str,
    mut body: impl FnMut(FnId) -> String,
) -> String {
    let layout = layouts.of(sort);
    let arm = |(tag, &id): (usize, &FnId)| {
        let (fields, body) = (names("a", spec.functions[id].params.len()), body(id));
        match (layout, fields.is_empty()) {
            (Layout::Inline, _) => format!("{} => {{ {body} }}", variant(spec, id, &fields)),
            (Layout::Counter, true) => format!("0 => {{ {body} }}"),
            (Layout::Counter, false) => format!("n @ 1.. => {{ let a0 = &S{sort}(n - 1); {body} }}"),
            (Layout::Cell, true) => format!("{tag} => {{ {body} }}"),
            (Layout::Cell, false) => {
                format!("{tag} => {{ let ({fields}) = unsafe {{ {value}.fields::<{tag}>() }}; {body} }}")
            }
        }
    };
    let arms = spec.sorts[sort].constructors.iter().enumerate().map(arm).join("\n");
    let subject = ["", ".0", ".tag()"][layout as usize];
    format!("match {value}{subject} {{\n{arms}\n_ => unsafe {{ impossible() }} }}")
}

/// A call of a function with rules, a native one, or a constructor that has been given a function.
pub fn call_expression(spec: &Spec, id: FnId, types: &[Type], arguments: &str) -> String {
    let (function, types) = (&spec.functions[id], rust_types(types));
    match function.sort {
        Some(sort) if function.native => {
            format!("{}::<{types}>::{}(cx, {arguments})", sort_name(sort), function.name)
        }
        _ => format!("f{id}::<{types}>(cx, {arguments})"),
    }
}

/// A constructor applied to `fields` by value, each followed by a comma.
pub fn construction(spec: &Spec, layouts: &Layouts, id: FnId, types: &[Type], fields: &str) -> String {
    let (sort, tag) = tagged(spec, id);
    let name = format!("{}::<{}>", sort_name(sort), rust_types(types));
    match (sort, layouts.of(sort), fields.is_empty()) {
        (OPTION, _, true) => format!("{name}::None"),
        (OPTION, ..) => format!("{name}::Some({fields})"),
        (SEQ, _, true) => format!("{name}::nil()"),
        (SEQ, ..) => format!("{name}::cons(cx, {fields})"),
        (MAP, ..) => format!("{name}::from(cx, {fields})"),
        (_, Layout::Inline, _) => format!("{name}::C{id}({fields})"),
        (_, Layout::Counter, true) => format!("{name}(0)"),
        (_, Layout::Counter, false) => format!("{name}(successors(({fields}).0.0, 1))"),
        (_, Layout::Cell, true) => format!("{name}::constant({tag})"),
        (_, Layout::Cell, false) => format!("{name}::build::<{tag}>(({fields}))"),
    }
}
