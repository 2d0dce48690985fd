//! A checked spec to Rust source: an enum for each sort, a generic function for each function,
//! and a C entry point for each operation.
//!
//! A spec's names appear in the output only inside string literals; everything else is numbered.

mod emit;
mod entries;
mod functions;
mod lower;
mod types;

use adtfuzz_spec::ir::Spec;

const RUNTIME: [(&str, &str); 6] = [
    ("abi", include_str!("../runtime/abi.rs")),
    ("entry", include_str!("../runtime/entry.rs")),
    ("map", include_str!("../runtime/map.rs")),
    ("node", include_str!("../runtime/node.rs")),
    ("seq", include_str!("../runtime/seq.rs")),
    ("value", include_str!("../runtime/value.rs")),
];

/// The source of a module that needs only std, and has `pub static TABLE: abi::Table`.
pub fn generate(spec: &Spec) -> String {
    let mut source = String::new();
    for (name, text) in RUNTIME {
        source += &format!("pub mod {name} {{\n{text}}}\n");
    }
    source += "use self::{abi::*, entry::*, map::*, node::*, seq::*, value::*};\n";
    source += &types::declarations(spec);
    let (entries, roots) = entries::entries(spec);
    for id in spec.reachable(roots) {
        let recursive = spec.reachable(spec.callees(id)).contains(&id);
        source += &functions::function(spec, id, recursive);
    }
    source + &entries
}
