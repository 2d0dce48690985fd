//! The adapter's source.

use adtfuzz_spec::Spec;
use itertools::{Itertools, chain};

use super::candidate::Candidate;
use super::draft::Draft;
use super::elements::Elements;
use super::outline::Declaration;
use super::words::{statements, wrap};

const WIDTH: usize = 110;
/// Of the lines in a section.
const INDENT: usize = 8;

impl Draft {
    /// The spec's operations that have no binding.
    pub fn unbound_operations<'a>(&self, spec: &'a Spec) -> Vec<&'a str> {
        let names = spec.operations().into_iter().map(|id| spec.functions[id].name.as_str());
        names.filter(|name| !self.binds(name)).collect()
    }

    /// The adapter, which calls its spec `name`. One that has a `symbol` to export is a module of the user's crate.
    pub fn source(&self, spec: &Spec, name: &str, symbol: Option<&str>) -> String {
        let declared = |line: fn(&Declaration) -> &String| {
            self.declarations.iter().map(line).filter(|line| !line.is_empty()).cloned().collect_vec()
        };
        let (uses, aliases): (Vec<_>, Vec<_>) =
            declared(|it| &it.item).into_iter().partition(|it| it.starts_with("use "));
        let mut setup = [self.imports.clone(), grouped(&uses)].concat();
        let block = |elements: &Elements| format!("{{ {} }}", elements.items().format(" "));
        let mut instances = self.instances.iter().map(block).collect_vec();
        if !self.spare_instances.is_empty() {
            instances.push("// These compile too, and each adds to the time of a build.".to_owned());
            instances.extend(self.spare_instances.iter().map(|elements| format!("// {}", block(elements))));
        } else if let [only] = &self.instances[..] {
            setup.extend(only.items());
            instances.clear();
        }
        setup.extend(aliases);
        let fixtures = self.bindings.iter().flat_map(|binding| &binding.fixtures).unique();
        let fixtures = fixtures.map(|it| format!("{}: {} = {};", it.name, it.ty, it.start));
        setup.push(format!("type Subject = {};", self.subject.0));
        let sections = [
            ("setup", setup),
            ("instances", instances),
            ("values", declared(|it| &it.value)),
            ("fixtures", fixtures.collect()),
            ("options", self.options(spec)),
            ("bindings", self.lines(spec)),
        ];
        let sections = sections.iter().filter(|(_, lines)| !lines.is_empty()).map(|(name, lines)| {
            let lines = lines.iter().map(|line| format!("{:INDENT$}{line}", "").trim_end().to_owned());
            format!("    {name} {{\n{}\n    }}\n", lines.format("\n"))
        });
        format!(
            "//! `{}` against `{name}`. Written by `adtfuzz init`, and yours to edit.\n\n\
             adtfuzz_adapter::adapter! {{\n{export}    spec = {name:?};\n{}}}\n",
            self.subject.0,
            sections.format(""),
            export = symbol.map_or(String::new(), |symbol| format!("    export = {symbol:?};\n")),
        )
    }

    fn options(&self, spec: &Spec) -> Vec<String> {
        let mut lines = Vec::from_iter(self.limit.map(|limit| format!("limit = {limit};")));
        let is_open = |name: &str| name != "limit" || self.limit.is_none();
        let is_fixture = |at: usize| spec.functions.iter().any(|function| function.sets == Some(at));
        let open = spec.options.iter().enumerate().filter(|(at, it)| is_open(&it.name) && !is_fixture(*at));
        let open = open.map(|(_, option)| option).collect_vec();
        if open.iter().any(|option| option.default.is_none()) {
            lines.push(
                "// An unset option accepts either behaviour. Setting it makes the check stricter."
                    .to_owned(),
            );
        }
        for option in open {
            let value = if option.default.is_some() { "N" } else { "false" };
            lines.extend(comment(&format!(
                "{} = {value}; // {}",
                option.name,
                Draft::description(spec, &option.name)
            )));
        }
        lines
    }

    /// The doc comment above an option.
    fn description(spec: &Spec, option: &str) -> String {
        let declares = |line: &&str| {
            line.strip_prefix("option ").and_then(|rest| rest.split([' ', ';']).next()) == Some(option)
        };
        let described = spec.sources.iter().filter_map(|source| {
            let lines = source.text.lines().map(str::trim).collect_vec();
            let above = lines[..lines.iter().position(declares)?]
                .iter()
                .rev()
                .map_while(|line| line.strip_prefix("///"));
            Some(above.map(str::trim).collect_vec().iter().rev().join(" "))
        });
        described.max_by_key(String::len).unwrap_or_default()
    }

    fn lines(&self, spec: &Spec) -> Vec<String> {
        let mut lines = self.bindings.iter().flat_map(wrapped).collect_vec();
        let operations = self.unbound_operations(spec);
        if operations.contains(&"check_invariants") {
            lines.push(String::new());
            lines.push(
                "// If the type can check its own invariants, and panics when one is broken:".to_owned(),
            );
            lines.push("// check_invariants(a: &Subject) => a.check();".to_owned());
        }
        if !operations.is_empty() {
            lines.push(String::new());
            lines.extend(comment(&format!("Operations without a binding: {}.", operations.join(", "))));
        }
        if !self.unbound_methods.is_empty() {
            lines.push(String::new());
            lines.extend(comment(&format!(
                "Methods that no binding calls: {}.",
                self.unbound_methods.join(", ")
            )));
        }
        lines
    }
}

/// One `use` for each module that `imports` name.
fn grouped(imports: &[String]) -> Vec<String> {
    let split = imports.iter().filter_map(|import| import.trim_end_matches(';').rsplit_once("::"));
    let modules = split.sorted().chunk_by(|(module, _)| *module);
    let line = |(module, names): (&str, Vec<&str>)| match &names[..] {
        [only] => format!("{module}::{only};"),
        _ => format!("{module}::{{{}}};", names.join(", ")),
    };
    modules.into_iter().map(|(module, names)| line((module, names.map(|it| it.1).collect()))).collect()
}

/// A binding on one line if it fits. Otherwise a block has a line for each statement, and any other
/// body a line of its own.
fn wrapped(binding: &Candidate) -> Vec<String> {
    let line = format!("{binding};");
    let (head, body) = (line.split(" => ").next().unwrap_or_default(), binding.expression());
    let indented = |code: &str| format!("    {}", code.trim());
    let moves = binding.body[body.len()..].split(", advance_").skip(1).map(|rest| format!("advance_{rest}"));
    match body.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        _ if INDENT + line.len() <= WIDTH => vec![line.clone()],
        Some(block) if body == binding.body => {
            let statements = statements(block).into_iter().map(indented);
            chain!([format!("{head} => {{")], statements, ["};".to_owned()]).collect()
        }
        _ => {
            let parts = chain!([body.to_owned()], moves).map(|part| indented(&part)).join(",\n") + ";";
            chain!([format!("{head} =>")], parts.lines().map(String::from)).collect()
        }
    }
}

/// `text` as comment lines that fit in a section. Those after the first are indented.
fn comment(text: &str) -> Vec<String> {
    let lines =
        wrap(text.trim_end_matches([' ', '/']), WIDTH - INDENT - "//     ".len()).into_iter().enumerate();
    lines.map(|(at, line)| format!("//{}{line}", if at == 0 { " " } else { "     " })).collect()
}
