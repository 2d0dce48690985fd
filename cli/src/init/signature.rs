//! The obvious candidates for an operation of the user's own: the method of the same name.

use adtfuzz_spec::Spec;
use adtfuzz_spec::ir::{Function, IntKind, Mode, SEQ, Type};
use itertools::Itertools;

use super::candidate::Candidate;

/// An operation with many parameters is offered only its likeliest forms.
const MOST_CALLS: usize = 32;
const INTEGERS: [&str; 5] = ["usize", "u32", "u64", "i64", "i32"];

pub fn candidates(spec: &Spec, function: &Function) -> Vec<Candidate> {
    let forms = INTEGERS.iter().flat_map(|integer| with_integer(spec, function, integer));
    forms.unique().collect()
}

fn with_integer(spec: &Spec, function: &Function, integer: &str) -> Vec<Candidate> {
    let is_free = |name: &&str| function.params.iter().all(|param| param.name != *name);
    let receiver = ["a", "this"].into_iter().find(is_free).unwrap_or("subject");
    // For each parameter: its name, the types that it may have and how each is passed on.
    let forms = function.params.iter().map(|param| {
        let name = if param.name == "self" { receiver } else { &param.name };
        let (plain, borrowed) = (name.to_owned(), format!("&{name}"));
        let forms: Vec<(String, String)> = if spec.is_subject(&param.ty) {
            let types: &[&str] = match param.mode {
                Mode::Owned => &["Subject"],
                Mode::Shared => &["&Subject", "&mut Subject", "Subject"],
                Mode::Mutable if param.name == "self" => &["&mut Subject"],
                Mode::Mutable => &["&mut Subject", "Subject"],
            };
            types.iter().map(|ty| (ty.to_string(), plain.clone())).collect()
        } else {
            let types = rust_types(spec, &param.ty, integer);
            types.into_iter().cartesian_product([plain, borrowed]).collect()
        };
        forms.into_iter().map(move |(ty, argument)| ((name.to_owned(), ty), argument)).collect_vec()
    });
    let changes_only = function.is_method() && function.outputs().len() == 1 && function.result == Type::UNIT;
    let calls = forms.multi_cartesian_product().take(MOST_CALLS).flat_map(|form| {
        let (params, arguments): (Vec<_>, Vec<_>) = form.into_iter().unzip();
        let call = match function.is_method() {
            true => format!("{receiver}.{}({})", function.name, arguments[1..].join(", ")),
            false => format!("Subject::{}({})", function.name, arguments.join(", ")),
        };
        let persistent = changes_only.then(|| format!("*{receiver} = {call}"));
        let bodies = [call].into_iter().chain(persistent);
        bodies.map(move |body| Candidate {
            name: function.name.clone(),
            params: params.clone(),
            body,
            group: 0,
            fixtures: Vec::new(),
        })
    });
    calls.collect()
}

/// The types that a binding can give a parameter of type `ty`.
fn rust_types(spec: &Spec, ty: &Type, integer: &str) -> Vec<String> {
    let inner = ty.arguments().iter().map(|ty| rust_types(spec, ty, integer)).multi_cartesian_product();
    let inner = inner.map(|types| types.join(", "));
    match ty {
        Type::Bool => vec!["bool".to_owned()],
        Type::Int(IntKind::Char) => vec!["char".to_owned()],
        Type::Int(_) => vec![integer.to_owned()],
        Type::Param(index) => vec![spec.subject().params[*index].clone()],
        Type::Tuple(_) => inner.map(|fields| format!("({fields})")).collect(),
        Type::Sort(SEQ, item) if item[0] == Type::Int(IntKind::Char) => vec!["Text".to_owned()],
        Type::Sort(sort, _) => {
            let names: &[&str] = match spec.sorts[*sort].name.as_str() {
                "Seq" => &["List"],
                "Range" => &["Bounds", "Range", "RangeInclusive"],
                name => &[name],
            };
            inner.cartesian_product(names).map(|(inner, name)| format!("{name}<{inner}>")).collect()
        }
        Type::Unknown(_) => Vec::new(),
    }
}
