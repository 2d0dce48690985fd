//! The adapter's source.

use adtfuzz_spec::Spec;
use itertools::Itertools;

use super::candidate::Candidate;
use super::elements::Elements;
use super::subject::Subject;

const WIDTH: usize = 100;

/// All that `init` has decided.
pub struct Draft<'a> {
    pub spec: &'a Spec,
    /// The spec, as the adapter names it.
    pub spec_name: String,
    pub subject: Subject,
    pub imports: Vec<String>,
    pub instances: Vec<Elements>,
    pub limit: Option<u64>,
    pub bindings: Vec<Candidate>,
    pub unbound_methods: Vec<String>,
}

impl Draft<'_> {
    /// The spec's operations that have no binding.
    pub fn unbound_operations(&self) -> Vec<&str> {
        let names = self.spec.operations().into_iter().map(|id| self.spec.functions[id].name.as_str());
        names.filter(|name| !self.binds(name)).collect()
    }

    pub fn source(&self) -> String {
        let mut setup = self.imports.clone();
        let mut instances = Vec::new();
        match &self.instances[..] {
            [only] => setup.extend(only.items()),
            all => {
                instances.extend(all.iter().map(|elements| format!("{{ {} }}", elements.items().format(" "))))
            }
        }
        setup.push(format!("type Subject = {};", self.subject.0));
        let sections = [
            ("setup", setup),
            ("instances", instances),
            ("options", self.options()),
            ("bindings", self.lines()),
        ];
        let sections = sections.iter().filter(|(_, lines)| !lines.is_empty()).map(|(name, lines)| {
            let lines = lines.iter().map(|line| format!("        {line}").trim_end().to_owned());
            format!("    {name} {{\n{}\n    }}\n", lines.format("\n"))
        });
        format!(
            "//! `{}` against `{name}`. Written by `adtfuzz init`, and yours to edit.\n\n\
             adtfuzz_adapter::adapter! {{\n    spec = {name:?};\n{}}}\n",
            self.subject.0,
            sections.format(""),
            name = self.spec_name,
        )
    }

    fn binds(&self, name: &str) -> bool {
        self.bindings.iter().any(|binding| binding.name == name)
    }

    fn options(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.limit.map(|limit| format!("limit = {limit};")));
        let is_open = |name: &str| name != "limit" || self.limit.is_none();
        let open = self.spec.options.iter().filter(|option| is_open(&option.name)).collect_vec();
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
                self.description(&option.name)
            )));
        }
        lines
    }

    /// The doc comment above an option.
    fn description(&self, option: &str) -> String {
        let declares = |line: &&str| {
            line.strip_prefix("option ").and_then(|rest| rest.split([' ', ';']).next()) == Some(option)
        };
        let described = self.spec.sources.iter().filter_map(|source| {
            let lines = source.text.lines().map(str::trim).collect_vec();
            let above = lines[..lines.iter().position(declares)?]
                .iter()
                .rev()
                .map_while(|line| line.strip_prefix("///"));
            Some(above.map(str::trim).collect_vec().iter().rev().join(" "))
        });
        described.max_by_key(String::len).unwrap_or_default()
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = self.bindings.iter().map(|binding| format!("{binding};")).collect_vec();
        let operations = self.unbound_operations();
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

/// `text` as comment lines that fit in a section. Those after the first are indented.
fn comment(text: &str) -> Vec<String> {
    let mut lines = vec!["//".to_owned()];
    for word in text.trim_end_matches([' ', '/']).split_whitespace() {
        match lines.last_mut().filter(|line| 8 + line.len() + word.len() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("//     {word}")),
        }
    }
    lines
}
