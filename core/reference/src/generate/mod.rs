//! A checked spec to Rust source: an enum for each sort, a generic function for each function,
//! and a C entry point for each operation.
//!
//! A spec's names appear in the output only inside string literals; everything else is numbered.

mod emit;
mod entries;
mod functions;
mod lower;
mod types;

use std::collections::BTreeSet;

use adtfuzz_spec::ir::{FnId, Spec};

const RUNTIME: [(&str, &str); 5] = [
    ("abi", include_str!("../runtime/abi.rs")),
    ("entry", include_str!("../runtime/entry.rs")),
    ("map", include_str!("../runtime/map.rs")),
    ("seq", include_str!("../runtime/seq.rs")),
    ("value", include_str!("../runtime/value.rs")),
];

/// The source of a module that needs only std, and has `pub static TABLE: abi::Table`.
pub fn generate(spec: &Spec) -> String {
    let mut source = String::new();
    for (name, text) in RUNTIME {
        source += &format!("pub mod {name} {{\n{text}}}\n");
    }
    source += "use self::{abi::*, entry::*, map::*, seq::*, value::*};\nuse std::rc::Rc;\n";
    source += &types::declarations(spec);
    let (entries, roots) = entries::entries(spec);
    for id in reachable(spec, roots) {
        let recursive = reachable(spec, callees(spec, id)).contains(&id);
        source += &functions::function(spec, id, recursive);
    }
    source + &entries
}

fn callees(spec: &Spec, id: FnId) -> Vec<FnId> {
    let function = &spec.functions[id];
    let rules = if function.native { &[][..] } else { &function.rules };
    let conditions =
        rules.iter().map(|rule| &rule.conditions).chain(function.guards.iter().map(|rule| &rule.conditions));
    let mut found = Vec::new();
    conditions
        .flatten()
        .map(|condition| &condition.1)
        .chain(rules.iter().map(|rule| &rule.right))
        .for_each(|term| term.callees(&mut found));
    found
}

fn reachable(spec: &Spec, mut pending: Vec<FnId>) -> BTreeSet<FnId> {
    let mut seen = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            pending.extend(callees(spec, id));
        }
    }
    seen
}
