//! A type's methods as operations: a signature for a spec, and a binding, for each.
//!
//! [`offered`] picks the methods, and [`operation`] turns each into one. [`arguments`] and
//! [`results`] say how a value crosses between the two, with the help of
//! [`integers`], [`records`] and [`opaque`]. [`promises`] finds the panics that the docs allow,
//! [`chance`] the results that may differ between runs, and [`text`] writes the spec.

mod arguments;
mod chance;
mod integers;
mod offered;
mod opaque;
mod operation;
mod promises;
mod records;
mod results;
#[cfg(test)]
mod tests;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;

use super::candidate::{Candidate, Fixture};
use super::locate::Library;
use super::probe::{Probe, Scope};
use super::source::Sources;
use super::source::api::Method;
use super::source::names::Def;
use super::source::ty::{Named, Ty};
use super::words::{mentions, words};
use chance::Chance;

#[derive(Default)]
pub struct Outline {
    /// The name of the spec's sort, and its parameters.
    pub name: String,
    pub params: Vec<String>,
    pub operations: Vec<Operation>,
    /// Each comes after those that it uses.
    pub declarations: Vec<Declaration>,
    fixtures: Vec<Fixture>,
    /// The methods that are left out, each with the reason.
    pub skipped: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Operation {
    /// As in the spec, from the parameters on.
    pub signature: String,
    pub binding: Candidate,
    /// The first sentence of its docs.
    pub summary: String,
    /// The words that promise a panic.
    pub may_panic: Option<String>,
    /// Why correct types may differ in its result.
    pub free: Option<String>,
    /// The types in its result that are not looked at.
    pub ignored: Vec<String>,
    /// Whether it tells if the invariants hold.
    pub must_hold: bool,
}

/// One of the user's types, under one name in the spec and the adapter.
#[derive(Clone, Default)]
pub struct Declaration {
    pub name: String,
    /// Its line in the spec.
    pub sort: String,
    /// Its line in the adapter's `setup`, if it needs one.
    pub item: String,
    /// Its line in the adapter's `values`, if it needs one.
    pub value: String,
    /// The Rust type, to tell apart those of one name.
    identity: String,
}

/// How a value crosses between a spec and a method.
#[derive(Clone)]
struct Crossing {
    sort: String,
    /// The type of the binding's parameter.
    rust: String,
    /// From the binding's parameter to the method's, or from the method's result to the binding's.
    /// `$` stands for the value, once.
    convert: String,
}

impl Crossing {
    fn new(sort: impl Into<String>, rust: impl Into<String>, convert: impl Into<String>) -> Crossing {
        Crossing { sort: sort.into(), rust: rust.into(), convert: convert.into() }
    }

    fn is_direct(&self) -> bool {
        self.convert == "$"
    }

    fn apply(&self, value: &str) -> String {
        self.convert.replace('$', value)
    }

    /// The same, and then `convert`.
    fn then(self, convert: &str) -> Crossing {
        Crossing { convert: convert.replace('$', &self.convert), ..self }
    }

    /// `.method(|it| …)`, or nothing if no conversion is needed.
    fn mapped(&self, method: &str) -> String {
        let unpacking = self
            .convert
            .strip_prefix("{ let ")
            .and_then(|rest| rest.strip_suffix(" }")?.split_once(" = $; "));
        match (unpacking, self.convert.strip_suffix("($)")) {
            _ if self.is_direct() => String::new(),
            (Some((pattern, body)), _) => format!(".{method}(|{pattern}| {body})"),
            (_, Some(function)) => format!(".{method}({function})"),
            _ => format!(".{method}(|it| {})", self.apply("it")),
        }
    }
}

/// Reads one type's methods.
struct Reader<'a> {
    library: &'a Library,
    sources: &'a Sources,
    paths: BTreeMap<Def, String>,
    subject: &'a Ty,
    methods: &'a [Method],
    chance: &'a Chance<'a>,
    /// The types whose declarations rustc has refused.
    refused: &'a BTreeSet<String>,
    outline: Outline,
    /// The types that are being described, since one may hold itself.
    pending: Vec<Named>,
    /// What the result at hand has that cannot be compared.
    blind_spots: results::BlindSpots,
}

impl Outline {
    /// The outline of `subject`, with only such declarations as compile after `setup`.
    pub fn checked(probe: &Probe, setup: &str, library: &Library, subject: &Ty) -> Result<Outline> {
        let mut refused = BTreeSet::new();
        loop {
            let outline = Outline::read(library, subject, &refused);
            let checked = outline.declarations.iter().filter(|it| !it.item.is_empty()).collect_vec();
            let scopes = checked.iter().map(|it| Scope {
                setup: format!("{setup} {}", Declaration::items(outline.needed_by(&it.name))),
                items: vec![it.test()],
            });
            let errors = probe.check(&scopes.collect_vec())?.concat();
            let failing =
                checked.iter().zip(errors).filter_map(|(it, error)| error.and(Some(it))).collect_vec();
            // One that fails for another's sake gets a new chance.
            let is_at_fault = |it: &&&&Declaration| {
                failing.iter().all(|other| other.name == it.name || !mentions(&it.sort, &other.name))
            };
            let before = refused.len();
            refused.extend(failing.iter().filter(is_at_fault).map(|it| it.identity.clone()));
            if refused.len() == before {
                return Ok(outline);
            }
        }
    }

    fn read(library: &Library, subject: &Ty, refused: &BTreeSet<String>) -> Outline {
        let (sources, paths) = (&library.sources, library.sources.paths(library.vantage));
        let methods = &offered::methods(sources, subject, library.vantage, &paths);
        let chance = &Chance::new(sources, subject);
        let (outline, pending, blind_spots) = Default::default();
        let mut reader = Reader {
            library,
            sources,
            paths,
            subject,
            methods,
            chance,
            refused,
            outline,
            pending,
            blind_spots,
        };
        reader.read_all();
        reader.outline
    }

    /// Leaves out the operations for which there is a `reason`.
    pub fn skip(&mut self, reason: impl Fn(&Operation) -> Option<String>) {
        self.operations.retain(|operation| {
            let reason = reason(operation).map(|reason| (operation.binding.name.clone(), reason));
            reason.map(|entry| self.skipped.push(entry)).is_none()
        });
    }

    /// The declarations that `code` needs.
    pub fn needed_by(&self, code: &str) -> Vec<&Declaration> {
        let mut names: BTreeSet<&str> = words(code).collect();
        let mut needed = Vec::new();
        for declaration in self.declarations.iter().rev() {
            if names.contains(declaration.name.as_str()) {
                names.extend(words(&declaration.sort));
                needed.insert(0, declaration);
            }
        }
        needed
    }

    /// The declarations that `bindings` need, in the signatures or in their own text.
    pub fn needed_for(&self, bindings: &[Candidate]) -> Vec<&Declaration> {
        let own =
            self.operations.iter().filter(|it| bindings.iter().any(|bound| bound.body == it.binding.body));
        self.needed_by(&own.map(|it| format!("{} {}", it.signature, it.binding)).join(" "))
    }
}

impl Declaration {
    /// What a scope of probes needs, to use all of `declarations`.
    pub fn items<'a>(declarations: impl IntoIterator<Item = &'a Declaration>) -> String {
        let (items, values): (String, String) =
            declarations.into_iter().map(|it| (&*it.item, &*it.value)).unzip();
        if values.is_empty() { items } else { format!("{items} adtfuzz_adapter::values! {{ {values} }}") }
    }

    /// An item that compiles if it can play its part.
    fn test(&self) -> String {
        let body = if mentions(&self.sort, "Handle") { "Handle::of(it);" } else { "" };
        format!("fn takes(it: {}) {{ {body} }}", self.name)
    }
}
