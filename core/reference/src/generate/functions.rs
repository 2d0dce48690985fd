//! A function's rules as one Rust function, `f7`, and its guards as another, `g7`.

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use super::emit::emit;
use super::lower::{Lowering, Order};
use super::types::{bounded, is_boxed, rust_type, variant};

pub fn function(spec: &Spec, id: FnId, recursive: bool) -> String {
    let function = &spec.functions[id];
    if function.native {
        return String::new();
    }
    let mut params: Vec<(&Type, bool)> =
        function.params.iter().map(|param| (&param.ty, param.mode == Mode::Shared)).collect();
    params.extend(function.judged.then_some((&function.result, false)));
    let body = if function.constructor { construct(spec, id) } else { rules(spec, id, &params, recursive) };
    let inline = if recursive { "" } else { "#[inline] " };
    let mut source = format!(
        "{inline}{} {{\n{body}\n}}\n",
        header(function, &format!("f{id}"), &params, &rust_type(&function.value_type()))
    );
    if !function.guards.is_empty() {
        let params = function.params.iter().map(|param| (&param.ty, true)).collect_vec();
        source += &format!(
            "#[inline] {} {{\n{}Status::Done\n}}\n",
            header(function, &format!("g{id}"), &params, "Status"),
            guards(spec, function)
        );
    }
    source
}

fn header(function: &Function, name: &str, params: &[(&Type, bool)], result: &str) -> String {
    let param = |(index, (ty, borrowed)): (usize, &(&Type, bool))| {
        format!("mut v{index}: {}{}", if *borrowed { "&'a " } else { "" }, rust_type(ty))
    };
    let (generics, params) =
        (bounded(function.generics.len(), "Value"), params.iter().enumerate().map(param).join(", "));
    format!("fn {name}<'a, {generics}>(cx: &mut Context, {params}) -> {result}")
}

fn construct(spec: &Spec, id: FnId) -> String {
    let function = &spec.functions[id];
    let sort = function.sort.expect("a constructor has a sort");
    let field = |(index, param): (usize, &Param)| {
        let value =
            if param.mode == Mode::Shared { format!("v{index}.clone()") } else { format!("v{index}") };
        if sort > MAP && is_boxed(spec, sort, &param.ty) { format!("Node::new({value})") } else { value }
    };
    let fields = function.params.iter().enumerate().map(field).join(", ");
    match sort {
        SEQ if fields.is_empty() => "Seq::nil()".to_owned(),
        SEQ => format!("Seq::cons(cx, {fields})"),
        MAP => format!("Map::from(cx, {fields})"),
        _ => variant(spec, id, &fields),
    }
}

fn rules(spec: &Spec, id: FnId, params: &[(&Type, bool)], recursive: bool) -> String {
    let function = &spec.functions[id];
    let shown = (0..function.params.len())
        .map(|index| format!("{}v{index}", if params[index].1 { "" } else { "&" }))
        .join(", ");
    let fail = |status: &str| {
        format!(
            "let call = cx.show_call({:?}, {}, &[{shown}]); cx.fail(Status::{status}, &call)",
            function.name,
            function.is_method()
        )
    };
    let mut body = String::from("'call: loop {\n");
    if recursive {
        body += &format!("if cx.recurse() {{ {} }}\n", fail("Exhausted"));
    }
    let borrowed = params.iter().map(|param| param.1).collect_vec();
    for rule in &function.rules {
        let mut lowering = Lowering::new(spec, (!function.judged).then_some(id), borrowed.clone());
        let block = lowering.rule(rule, |lowering| lowering.term(&rule.right, true));
        let statements = emit(&block, borrowed.iter().positions(|borrowed| !borrowed).collect(), &lowering);
        // The outermost operation returns last, so its rule is the one that stays.
        let decided = if function.sort == Some(spec.main) && !function.hidden {
            format!("cx.rule = {}; ", rule.id)
        } else {
            String::new()
        };
        body += &format!("'rule: {{ let value = {{\n{statements}\n}}; {decided}return value; }}\n");
        if spec.always_applies(rule) {
            return body + "}";
        }
    }
    body + &fail(if function.judged { "Rejected" } else { "Stuck" }) + "\n}"
}

fn guards(spec: &Spec, function: &Function) -> String {
    let mut body = String::new();
    // A call that must not be made, or must panic, is that however large it is.
    for rule in function.guards.iter().sorted_by_key(|rule| rule.right == Guard::Costly) {
        let mut lowering = Lowering::new(spec, None, vec![true; function.params.len()]);
        let block = lowering.rule(rule, |lowering| {
            lowering.assign(format!("Status::{:?}", rule.right), Vec::new(), Order::Free)
        });
        let only_if = if rule.right == Guard::Costly { "if !cx.frugal { break 'rule; } " } else { "" };
        let statements = emit(&block, Default::default(), &lowering);
        body += &format!(
            "'rule: {{ {only_if}let status = {{\n{statements}\n}}; cx.rule = {}; return status; }}\n",
            rule.id
        );
    }
    body
}
