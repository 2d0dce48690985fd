//! The C entry points: each reads its arguments from words, calls a function on the objects in
//! their slots, and writes the result as words.

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use super::layout::Layouts;
use super::types::{call_expression, cases, rust_type, rust_types, variant};

/// The source of the entry points and the table, and the functions that it calls.
pub fn entries(spec: &Spec) -> (String, Vec<FnId>) {
    let params = (0..spec.subject().params.len()).map(Type::Param).collect_vec();
    let mut entries = Entries { spec, params, source: String::new(), roots: Vec::new() };
    entries.table();
    (entries.source, entries.roots)
}

struct Entries<'a> {
    spec: &'a Spec,
    params: Vec<Type>,
    source: String,
    roots: Vec<FnId>,
}

impl Entries<'_> {
    fn table(&mut self) {
        for index in 0..self.params.len() {
            self.source += &format!("type T{index} = Element<{index}>;\n");
        }
        let subject = rust_type(&Type::Sort(self.spec.main, self.params.clone()));
        let size = self.size();
        let has_size = size != "0" && !self.spec.has_no_model();
        self.source += &format!(
            "type Subject = {subject};
#[inline(always)] fn store(cx: &mut Context, objects: &mut Objects<Subject>, slot: usize, object: Subject) {{
if {has_size} {{ let rule = cx.rule; let size: i128 = {size}; cx.sizes[slot % SLOTS] = size as u64; cx.rule = rule; }} objects.put(slot, Some(object)); }}\n"
        );
        let mut arms = String::new();
        for (index, id) in self.spec.operations().into_iter().enumerate() {
            let body = self.operation(id);
            arms += &format!("{index} => {}, ", self.entry(&format!("step{id}"), &body));
        }
        let discard = self.entry("discard", "objects.put(cx.destination, None);");
        let slot = "objects.get(w.word() as usize)";
        let contents = self.observer("contents").map(|id| self.call(id, slot) + ".emit(cx);");
        let contents = self.optional_entry("contents", contents);
        let calls = self.constructor_calls().then(|| format!("emit_calls(cx, {slot});"));
        let calls = self.optional_entry("constructor_calls", calls);
        let read_back = self.spec.read_back().map(|id| self.operation(id));
        let read_back = self.optional_entry("read_back", read_back);
        self.source += &format!(
            "extern \"C\" fn step(index: usize) -> Step {{ match index {{ {arms}_ => discard }} }}
pub static TABLE: Table = Table {{ open: open::<Subject>, close: close::<Subject>, discard: {discard}, contents: {contents}, constructor_calls: {calls}, read_back: {read_back}, has_size: {has_size}, step }};\n"
        );
    }

    fn entry(&mut self, name: &str, body: &str) -> String {
        self.source += &format!(
            "unsafe extern \"C\" fn {name}(cx: &mut Context) -> Status {{ unsafe {{ enter::<Subject>(cx, |cx, objects| {{
let mut w = Words(cx.args);\n{body}\nStatus::Done }}) }} }}\n"
        );
        name.to_owned()
    }

    fn optional_entry(&mut self, name: &str, body: Option<String>) -> String {
        body.map_or("None".to_owned(), |body| format!("Some({})", self.entry(name, &body)))
    }

    fn call(&mut self, id: FnId, arguments: &str) -> String {
        self.roots.push(id);
        call_expression(self.spec, id, &self.params, arguments)
    }

    /// The function `name`, if it takes only `&self` and rules give its value.
    fn observer(&self, name: &str) -> Option<FnId> {
        let id = *self.spec.subject().scope.get(name)?;
        let function = &self.spec.functions[id];
        (self.spec.reads_only_self(function)
            && !function.open
            && !function.judged
            && !function.rules.is_empty()
            && function.generics.len() == self.params.len())
        .then_some(id)
    }

    fn size(&mut self) -> String {
        let counts = |id: &FnId| matches!(self.spec.functions[*id].result, Type::Int(_));
        match (
            ["size", "len"].into_iter().filter_map(|name| self.observer(name)).find(counts),
            self.observer("contents"),
        ) {
            (Some(size), _) => self.call(size, "&object"),
            (None, Some(contents)) => self.call(contents, "&object") + ".count() as i128",
            (None, None) => "0".to_owned(),
        }
    }

    fn operation(&mut self, id: FnId) -> String {
        let (spec, function) = (self.spec, &self.spec.functions[id]);
        let (mut body, mut takes, mut views, mut arguments) =
            (String::new(), String::new(), String::new(), String::new());
        let (mut outputs, mut stores) = (Vec::new(), String::new());
        for (index, Param { mode, ty, .. }) in function.params.iter().enumerate() {
            let object = spec.is_subject(ty);
            body += &format!(
                "let a{index} = {};\n",
                if object { "w.word() as usize".to_owned() } else { self.read(ty) }
            );
            let view = if object { format!("objects.get(a{index}), ") } else { format!("&a{index}, ") };
            arguments += &match mode {
                Mode::Shared => view.clone(),
                _ if object => format!("o{index}, "),
                _ => format!("a{index}, "),
            };
            views += &view;
            if object && *mode != Mode::Shared {
                takes += &format!("let o{index} = objects.take(a{index});\n");
            }
            if *mode == Mode::Mutable {
                outputs.push(format!("o{index}"));
                stores += &format!("store(cx, objects, a{index}, o{index});\n");
            }
        }
        if !function.guards.is_empty() {
            let types = rust_types(&self.params);
            body += &format!(
                "let status = g{id}::<{types}>(cx, {views}); if status != Status::Done {{ return status; }}\n"
            );
        }
        if let Some(test) = spec.may_panic(id) {
            body += &format!("cx.may_panic = {};\n", self.call(test, &views));
        }
        if let Some(covers) = spec.covers(id) {
            body += &format!("if !{} {{ return Status::Open; }}\n", self.call(covers, &views));
        }
        if function.judged {
            body += "if cx.actual.is_null() { return Status::NeedsResult; }\n";
            body += &format!("w = Words(cx.actual); let actual = {};\n", self.read(&function.result));
            arguments += "actual";
        }
        if function.result != Type::UNIT {
            outputs.push("result".to_owned());
            stores += &self.finish(function);
        }
        format!("{body}{takes}let ({}) = {};\n{stores}", outputs.join(", "), self.call(id, &arguments))
    }

    /// Statements that put `result` where it belongs.
    fn finish(&self, function: &Function) -> String {
        let store = "store(cx, objects, cx.destination, result);";
        match (&function.result, function.sets) {
            (_, Some(fixture)) => format!(
                "cx.options[{fixture}] = u64::try_from(result).unwrap_or_else(|_| cx.fail(Status::Exhausted, \"\"));"
            ),
            (ty, _) if self.spec.is_subject(ty) => store.to_owned(),
            (ty @ Type::Sort(sort, _), _) if self.spec.attempt(ty).is_some() => {
                let arm = |(tag, &id): (usize, &FnId)| {
                    let (field, then) = match &self.spec.functions[id].params[..] {
                        [] => ("", ""),
                        [Param { ty: Type::Param(0), .. }] => ("result", store),
                        _ => ("error", "error.emit(cx);"),
                    };
                    format!("{} => {{ cx.emit({tag}); {then} }} ", variant(self.spec, id, field))
                };
                let arms = self.spec.sorts[*sort].constructors.iter().enumerate().map(arm).join("");
                format!("match result {{ {arms}_ => {{}} }}")
            }
            _ => "result.emit(cx);".to_owned(),
        }
    }

    /// An expression that reads a value of an observable type from `w`.
    fn read(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => "w.word() != 0".to_owned(),
            Type::Int(kind) if self.spec.bounds(*kind).0 < 0 => "w.word() as i64 as i128".to_owned(),
            Type::Int(_) => "w.word() as i128".to_owned(),
            Type::Param(index) => format!("T{index}::from_word(cx, w.word())"),
            Type::Tuple(fields) => format!("({})", fields.iter().map(|field| self.read(field)).join(", ")),
            Type::Sort(SEQ, item) => {
                format!("Seq::of((0..w.word()).map(|_| {}).collect())", self.read(&item[0]))
            }
            Type::Sort(sort, types) => {
                let mut arms = String::new();
                for (tag, &id) in self.spec.sorts[*sort].constructors.iter().enumerate() {
                    let fields = self.spec.functions[id]
                        .params
                        .iter()
                        .map(|field| self.read(&field.ty.instantiate(types)))
                        .join(", ");
                    arms += &format!("{tag} => {}, ", variant(self.spec, id, &fields));
                }
                format!(
                    "{{ let value: {} = match w.word() {{ {arms}_ => unreachable!() }}; value }}",
                    rust_type(ty)
                )
            }
            Type::Unknown(_) => unreachable!("the spec is checked"),
        }
    }

    /// Defines `emit_calls`, if every normal form is a chain of operations.
    fn constructor_calls(&mut self) -> bool {
        let mut bodies = Vec::new();
        for &id in &self.spec.subject().constructors {
            let function = &self.spec.functions[id];
            let objects =
                function.params.iter().positions(|param| self.spec.is_subject(&param.ty)).collect_vec();
            if function.hidden
                || !(objects.is_empty() || objects == [0] && function.params[0].mode == Mode::Mutable)
            {
                return false;
            }
            let before = if objects.is_empty() { "" } else { "emit_calls(cx, a0);" };
            let fields =
                (objects.len()..function.params.len()).map(|index| format!("a{index}.emit(cx); ")).join("");
            bodies.push(format!("{before} cx.emit({id}); {fields}"));
        }
        let arms = cases(self.spec, &Layouts::new(self.spec), self.spec.main, "object", |_| bodies.remove(0));
        self.source += &format!(
            "fn emit_calls(cx: &mut Context, object: &Subject) {{
if cx.recurse() {{ cx.fail(Status::Exhausted, \"a very deep term\") }} {arms} }}\n"
        );
        true
    }
}
