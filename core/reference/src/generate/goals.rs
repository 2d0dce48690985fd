//! The entry point of a library for `eval`.

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use super::functions::Functions;
use super::passing::Passing;
use super::types::{call_expression, construction, rust_type};

/// Exports `body`, which has the `Context` `cx` and prints to `p`.
pub fn export(body: &str) -> String {
    format!(
        "#[global_allocator] static ALLOCATOR: pool::Counted = pool::Counted;
#[unsafe(no_mangle)] pub unsafe extern \"C\" fn adtfuzz_evaluate(job: &Job) {{ unsafe {{ run(job, |cx, p| {{\n{body}\n}}) }} }}\n"
    )
}

/// An entry point that makes any of the calls of a `.rec` spec, whose functions are `ids`.
pub fn reducer(functions: &Functions, ids: &[FnId]) -> String {
    let (spec, layouts) = (functions.program.spec, &functions.program.layouts);
    let mut source = String::new();
    for &id in ids {
        let function = &spec.functions[id];
        let pop =
            |(index, param): (usize, &Param)| format!("let a{index}: {} = s.pop(); ", rust_type(&param.ty));
        let pass = |(index, how): (usize, &Passing)| match how {
            Passing::Lent => format!("lend(&a{index}), "),
            _ => format!("a{index}, "),
        };
        let arguments: String = functions.passing[id].iter().enumerate().map(pass).collect();
        let value = match function.constructor {
            true => construction(spec, layouts, id, &[], &arguments),
            false => call_expression(spec, id, &[], &arguments),
        };
        let pops = function.params.iter().enumerate().rev().map(pop).format("");
        source += &format!(
            "unsafe fn e{id}(cx: &mut Context, s: &mut Operands) {{ unsafe {{ {pops}s.push({value}) }} }}\n"
        );
    }
    let by_sort = ids.iter().map(|&id| (rust_type(&spec.functions[id].result), id)).into_group_map();
    let by_sort = by_sort.into_iter().sorted().collect_vec();
    let show =
        by_sort.iter().map(|(ty, ids)| format!("{} => s.pop::<{ty}>().show(p),\n", ids.iter().join(" | ")));
    let sizes = by_sort.iter().map(|(ty, _)| format!(".max(size_of::<{ty}>())"));
    let (table, first) = (ids.iter().map(|id| format!("e{id}")).join(", "), ids.first().unwrap_or(&0));
    source
        + &export(&format!(
            "static TABLE: &[Apply] = &[{table}];\nreduce(cx, ({first}, TABLE), 0usize{}, |last, s| match last {{\n{}_ => impossible() }})",
            sizes.format(""),
            show.format("")
        ))
}
