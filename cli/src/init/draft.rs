//! Puts the questions to the compiler in order, and holds the answers.

use adtfuzz_spec::Spec;
use anyhow::{Result, anyhow, ensure};
use cargo_metadata::Target;
use itertools::Itertools;

use super::candidate::Candidate;
use super::elements::{Elements, affordable};
use super::probe::{Probe, Scope};
use super::select::{self, Selection};
use super::subject::Subject;
use super::{limit, methods, templates};
use crate::progress::tell;

/// All that `init` has decided.
pub struct Draft<'a> {
    pub spec: &'a Spec,
    /// The spec, as the adapter names it.
    pub spec_name: String,
    pub subject: Subject,
    pub imports: Vec<String>,
    pub instances: Vec<Elements>,
    /// Further instances that compile, which are left as comments.
    pub spare_instances: Vec<Elements>,
    pub limit: Option<u64>,
    pub bindings: Vec<Candidate>,
    pub unbound_methods: Vec<String>,
}

impl<'a> Draft<'a> {
    /// Binds `subject`, which comes from `library` or else from std.
    pub fn new(probe: &Probe, spec: &'a Spec, subject: &Subject, library: Option<&Target>) -> Result<Self> {
        let subject = subject.qualified(library.map(|library| library.name.as_str()));
        let candidates = templates::candidates(spec)?;
        tell(format_args!("trying {} bindings on {}", candidates.len(), subject.0));

        let mut elements =
            usable_elements(probe, spec, &subject, &candidates).map_err(|error| match library {
                Some(library) if !subject.mentions(&library.name) => {
                    anyhow!(
                        "{error}\n  the adapter depends on `{}`; `--dep` names another crate",
                        library.name
                    )
                }
                _ => error,
            })?;
        let imports_for = |elements: &Elements, candidates: &[Candidate]| match library {
            Some(library) => probe.imports(&library.name, &setup(&subject, &[], elements), candidates),
            None => Ok(Vec::new()),
        };
        let all_imports = imports_for(&elements, &candidates)?;
        let setup = |elements: &Elements| setup(&subject, &all_imports, elements);

        let select =
            |elements: &Elements| select::bindings(probe, spec, &setup(elements), elements, &candidates);
        let mut selection = select(&elements)?;
        if !select::can_fill(spec, &selection.bindings) {
            elements = elements.guess(probe, setup, &candidates)?;
            selection = select(&elements)?;
        }
        let Selection { mut bindings, code_size } = selection;
        ensure!(
            select::can_fill(spec, &bindings),
            "`{}` has no usual way to add to a `{}`\n  \
             its elements must be written as T, K, V, an integer type or String; `adtfuzz specs` lists the other specs",
            subject.0,
            spec.name
        );

        let mut instances = elements.instances(probe, spec, &subject, setup, &mut bindings)?;
        let spare_instances = instances.split_off(affordable(code_size).min(instances.len()));
        let imports = if all_imports.is_empty() { Vec::new() } else { imports_for(&elements, &bindings)? };
        let unbound = library.map(|library| methods::unbound(library, &subject, &imports, &bindings));
        Ok(Draft {
            spec,
            spec_name: spec.name.clone(),
            limit: limit::find(probe, spec, &subject, &setup(&elements))?,
            unbound_methods: unbound.unwrap_or_default(),
            subject,
            imports,
            instances,
            spare_instances,
            bindings,
        })
    }
}

/// Element types with which `subject` is a type. Fails with rustc's words if there are none.
fn usable_elements(
    probe: &Probe,
    spec: &Spec,
    subject: &Subject,
    candidates: &[Candidate],
) -> Result<Elements> {
    let setup = |elements: &Elements| setup(subject, &[], elements);
    let complaint = |elements: &Elements| -> Result<Option<String>> {
        let scope = Scope { setup: setup(elements), items: vec![String::new()] };
        Ok(probe.check(&[scope])?.concat().remove(0))
    };
    let plainest = Elements::first(spec, subject, candidates);
    let Some(cause) = complaint(&plainest)? else { return Ok(plainest) };
    let guessed = plainest.guess(probe, setup, candidates)?;
    ensure!(complaint(&guessed)?.is_none(), "cannot use the type `{}`: {cause}", subject.0);
    Ok(guessed)
}

/// The items that candidates need, on one line. An alias's bounds are checked only where it is used.
fn setup(subject: &Subject, imports: &[String], elements: &Elements) -> String {
    let items = imports.iter().cloned().chain(elements.items()).format(" ");
    format!("{items} type Subject = {}; fn exists(_: Subject) {{}}", subject.0)
}
