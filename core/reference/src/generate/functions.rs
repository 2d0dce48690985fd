//! A function's rules as one Rust function, `f7`, and its guards as another, `g7`. In a query,
//! `h7` is the one after the other.

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use super::code::Held;
use super::decide::Frame;
use super::emit::emit;
use super::graph::{Check, Graph, Row, Test};
use super::layout::Layout;
use super::lower::Lowering;
use super::passing::Passing;
use super::tail::Rules;
use super::types::{bounded, call_expression, construction, names, rust_type, rust_types};
use super::{Program, Purpose};

/// Writes the functions of a program.
pub struct Functions<'a> {
    pub program: &'a Program<'a>,
    pub passing: Vec<Vec<Passing>>,
}

impl Functions<'_> {
    fn define(&self, id: FnId, name: char, params: &[Passing], result: &str, body: &str) -> String {
        let (spec, function) = (self.program.spec, &self.program.spec.functions[id]);
        let types = function.params.iter().map(|param| &param.ty).chain([&function.result]);
        let param = |(index, (how, ty)): (usize, (&Passing, &Type))| match (how, rust_type(ty)) {
            (Passing::Value, ty) => format!("mut v{index}: {ty}"),
            (Passing::Reference, ty) => format!("mut v{index}: &'a {ty}"),
            (Passing::Lent, ty) => format!("mut p{index}: ManuallyDrop<{ty}>"),
        };
        let params = params.iter().zip(types).enumerate().map(param).join(", ");
        let generics = bounded(function.generics.len(), "Value");
        let hint = spec.dialect == Dialect::Adt && !(name == 'f' && self.program.calls.is_cyclic(id));
        let inline = if hint { "#[inline] " } else { "" };
        format!(
            "{inline}fn {name}{id}<'a, {generics}>(cx: &mut Context, {params}) -> {result} {{ unsafe {{\n{body}\n}} }}\n"
        )
    }

    fn define_valued(&self, id: FnId, name: char, body: &str) -> String {
        let result = rust_type(&self.program.spec.functions[id].value_type());
        self.define(id, name, &self.passing[id], &result, body)
    }

    fn own_types(&self, id: FnId) -> Vec<Type> {
        (0..self.program.spec.functions[id].generics.len()).map(Type::Param).collect()
    }

    /// Rules build in place, but an entry point calls a constructor like any operation.
    pub fn constructor(&self, id: FnId) -> String {
        let field = |(index, how): (usize, &Passing)| {
            format!("v{index}{}, ", if *how == Passing::Value { "" } else { ".clone()" })
        };
        let fields: String = self.passing[id].iter().enumerate().map(field).collect();
        let Program { spec, layouts, .. } = self.program;
        self.define_valued(id, 'f', &construction(spec, layouts, id, &self.own_types(id), &fields))
    }

    pub fn rules(&self, rules: &Rules, id: FnId) -> String {
        let (Program { spec, layouts, purpose, calls, .. }, params) = (self.program, &self.passing[id]);
        let (function, spines) = (&spec.functions[id], rules.spines());
        let wraps = spines.iter().any(|spine| !spine.around.is_empty());
        let (mut body, result) = match function.value_type() {
            Type::Sort(sort, _) if wraps && layouts.of(sort) == Layout::Counter => (
                "let mut pending = 0u64;\n".to_owned(),
                format!("let S{sort}(n) = value; return S{sort}(successors(n, pending));"),
            ),
            ty if wraps => (
                format!(
                    "let mut first: {} = Node::constant(0); let mut hole = &raw mut first;\n",
                    rust_type(&ty)
                ),
                "hole.write(value); return first;".to_owned(),
            ),
            _ => (String::new(), "return value;".to_owned()),
        };
        let (entered, left) = self.notes(id, params, "Some(&value)");
        let result = left + &result;
        body += &entered;
        // The outermost operation returns last, so its rule is the one that stays.
        let decides = *purpose == Purpose::Reference && function.sort == Some(spec.main) && !function.hidden;
        if decides && wraps {
            body += "let mut decided = None;\n";
        }
        let frame = |row: &Row| match decides {
            true if wraps => (
                format!("{}decided.get_or_insert({});", self.fire(row), row.rule),
                format!("cx.rule = decided.unwrap_or(0); {result}"),
            ),
            true => (self.fire(row), format!("cx.rule = {}; {result}", row.rule)),
            false => (self.fire(row), result.clone()),
        };
        let mut lowering = Lowering::new(rules, &self.passing, params);
        lowering.measure = rules.measure(&spines);
        let tree = tree(&mut lowering, &frame);

        // A reference counts every round, since the search weighs cases by its work.
        let check = format!("if cx.recurse() {{ {} }}\n", self.fail(id, "Status::Exhausted"));
        let each_round = *purpose == Purpose::Reference && calls.is_cyclic(id);
        let views =
            params.iter().positions(|how| *how == Passing::Lent).map(|at| format!("let v{at} = &*p{at}; "));
        let status = if function.judged && *purpose == Purpose::Reference { "Rejected" } else { "Stuck" };
        if lowering.recurses && !each_round {
            body += &check;
        }
        body += &format!(
            "let status = 'call: loop {{\n{}{}{tree}break 'call Status::{status};\n}};\n{}",
            if each_round { &check } else { "" },
            views.format(""),
            self.fail(id, "status"),
        );
        self.define_valued(id, 'f', &body)
    }

    fn fire(&self, row: &Row) -> String {
        let Program { spec, purpose, traced, .. } = self.program;
        match (*purpose == Purpose::Reference && spec.rule_spans[row.rule].file != 0, traced) {
            (false, _) => String::new(),
            (true, false) => format!("cx.fire({}); ", row.rule),
            (true, true) => format!("note_rule(cx, {}); ", row.rule),
        }
    }

    /// What a traced function says as it starts, and before it returns `value`.
    fn notes(&self, id: FnId, params: &[Passing], value: &str) -> (String, String) {
        let function = &self.program.spec.functions[id];
        if !self.program.traced || function.span.file == 0 {
            return Default::default();
        }
        let (name, method, views) =
            (&function.name, function.is_method(), views(&params[..function.params.len()]));
        (
            format!("note_call(cx, {id}, {name:?}, {method}, &[{views}]);\n"),
            format!("note_value(cx, {value}); "),
        )
    }

    /// Ends the evaluation with `status`, and shows the call. A `.rec` call is only named.
    fn fail(&self, id: FnId, status: &str) -> String {
        let (Program { spec, purpose, .. }, function) = (self.program, &self.program.spec.functions[id]);
        if spec.dialect == Dialect::Rec && *purpose == Purpose::Eval {
            return format!("cx.fail_in({status}, {id}, \"\")");
        }
        let shown =
            self.passing[id][..function.params.len()].iter().enumerate().map(|(index, how)| match how {
                Passing::Value => format!("&shown.{index}"),
                Passing::Reference => format!("shown.{index}"),
                Passing::Lent => format!("&*shown.{index}"),
            });
        let params = self.passing[id].iter().enumerate();
        let params =
            params.map(|(at, how)| format!("{}{at}, ", if *how == Passing::Lent { 'p' } else { 'v' }));
        // The address of a parameter itself would keep it out of registers on every path.
        format!(
            "let shown = ({}); let call = cx.show_call({:?}, {}, &[{}]); cx.{}, &call)",
            params.format(""),
            function.name,
            function.is_method(),
            shown.format(", "),
            if *purpose == Purpose::Eval {
                format!("fail_in({status}, {id}")
            } else {
                format!("fail({status}")
            },
        )
    }

    pub fn guards(&self, id: FnId) -> String {
        let (program, function) = (self.program, &self.program.spec.functions[id]);
        let mut graph = Graph::new(program, function.params.iter().map(|param| param.ty.clone()));
        let guards = function
            .guards
            .iter()
            .filter(|guard| program.purpose == Purpose::Reference || guard.right.forbids());
        let mut rows = Vec::new();
        // A call that must not be made, or must panic, is that however large it is.
        for guard in guards.sorted_by_key(|guard| (guard.right == Guard::Costly, !guard.right.forbids())) {
            let mut row =
                graph.row(guard, |graph| graph.text(format!("Status::{:?}", guard.right), Type::UNIT));
            if guard.right == Guard::Costly {
                let subject = graph.text("cx.frugal".to_owned(), Type::Bool);
                row.checks.insert(0, Check { subject, test: Test::Bool(true), inner: Vec::new() });
            }
            rows.push(row);
        }
        let rules = Rules { program, function: None, graph, rows };
        let params = vec![Passing::Reference; function.params.len()];
        let (entered, left) = self.notes(id, &params, "None");
        let frame = |row: &Row| (self.fire(row), format!("{left}cx.rule = {}; return value;", row.rule));
        let tree = tree(&mut Lowering::new(&rules, &self.passing, &params), &frame);
        let body = format!("{entered}{tree}{left}Status::Done");
        self.define(id, 'g', &params, "Status", &body)
    }

    /// The function as a query calls it.
    pub fn guarded(&self, id: FnId) -> String {
        let (types, views) = (self.own_types(id), views(&self.passing[id]));
        let body = format!(
            "let status = g{id}::<{}>(cx, {views}); if status != Status::Done {{ {} }}\n{}",
            rust_types(&types),
            self.fail(id, "status"),
            call_expression(self.program.spec, id, &types, &names("v", self.passing[id].len()))
        );
        self.guards(id) + &self.define_valued(id, 'h', &body)
    }

    /// `fn query`, which evaluates `term`.
    pub fn query(&self, term: &Term) -> String {
        let mut graph = Graph::new(self.program, []);
        graph.guarded = true;
        let right = graph.term(term);
        let result = rust_type(graph.ty(right));
        let rows = vec![Row { rule: 0, checks: vec![], conditions: vec![], bindings: vec![], right }];
        let rules = Rules { program: self.program, function: None, graph, rows };
        let frame = |_: &Row| (String::new(), "return value;".to_owned());
        let body = tree(&mut Lowering::new(&rules, &self.passing, &[]), &frame);
        format!("fn query(cx: &mut Context) -> {result} {{ unsafe {{\n{body} }} }}\n")
    }
}

/// A reference to each parameter.
fn views(params: &[Passing]) -> String {
    let view = |(index, how): (usize, &Passing)| {
        format!("{}v{index}", if *how == Passing::Value { "&" } else { "" })
    };
    params.iter().enumerate().map(view).join(", ")
}

/// Statements that return if a rule applies.
fn tree(lowering: &mut Lowering, frame: Frame) -> String {
    let params = lowering.locals.iter().copied().positions(Held::owns).collect();
    let block = lowering.block(|this| {
        this.decide(frame);
        None
    });
    emit(&block, Default::default(), &params, &lowering.locals)
}
