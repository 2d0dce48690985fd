//! Puts the questions to the compiler in order, and holds the answers.

use adtfuzz_spec::Spec;
use anyhow::{Result, anyhow, ensure};
use itertools::{Itertools, chain};

use super::candidate::Candidate;
use super::elements::{Elements, affordable};
use super::outline::{Declaration, Outline};
use super::probe::Scope;
use super::select::{self, Selection};
use super::site::Site;
use super::subject::Subject;
use super::{limit, methods, templates};
use crate::progress::tell;

/// All that `init` has decided for one adapter.
pub struct Draft {
    pub subject: Subject,
    pub imports: Vec<String>,
    /// The user's types that the bindings need.
    pub declarations: Vec<Declaration>,
    pub instances: Vec<Elements>,
    /// Further instances that compile, which are left as comments.
    pub spare_instances: Vec<Elements>,
    pub limit: Option<u64>,
    pub bindings: Vec<Candidate>,
    pub unbound_methods: Vec<String>,
}

impl Draft {
    /// Binds the type at `site`. Its `outline` offers bindings for the operations that no shipped
    /// spec has, and those that take what one of `partners` does come first.
    pub fn new(site: &Site, spec: &Spec, outline: &Outline, partners: &[Candidate]) -> Result<Draft> {
        let (probe, subject) = (&site.probe, site.subject.with_params(&spec.subject().params));
        let mut candidates = templates::candidates(spec, outline)?;
        for alternatives in candidates.chunk_by_mut(|a, b| (&a.name, a.group) == (&b.name, b.group)) {
            alternatives.sort_by_key(|it| !partners.iter().any(|other| other.takes_the_same(it)));
        }
        tell(format_args!("trying {} bindings on {}", candidates.len(), subject.0));

        let declarations = outline.needed_for(&candidates).into_iter().cloned().collect_vec();
        let plain = |elements: &Elements| setup(&subject, &site.preamble, &declarations, elements);
        let mut elements = usable_elements(site, spec, &subject, plain, &candidates)?;
        let imports_for = |elements: &Elements, candidates: &[Candidate]| match &site.library {
            Some(library) => probe.imports(&library.name, &plain(elements), candidates),
            None => Ok(Vec::new()),
        };
        let all_imports = [site.preamble.clone(), imports_for(&elements, &candidates)?].concat();
        let setup = |elements: &Elements| setup(&subject, &all_imports, &declarations, elements);

        let select =
            |elements: &Elements| select::bindings(probe, spec, &setup(elements), elements, &candidates);
        let mut selection = select(&elements)?;
        if !select::can_fill(spec, &selection.bindings) && !elements.0.is_empty() {
            elements = elements.guess(probe, setup, &candidates)?;
            selection = select(&elements)?;
        }
        let Selection { mut bindings, code_size } = selection;
        ensure!(
            spec.has_no_model() || select::can_fill(spec, &bindings),
            "`{}` has no usual way to add to a `{}`\n  \
             its elements must be written as T, K, V, an integer type or String; `adtfuzz specs` lists the other specs,\n  \
             and without SPEC, `init` drafts one from the type",
            subject.0,
            spec.name
        );

        let mut instances = elements.instances(probe, spec, &subject, setup, &mut bindings)?;
        let spare_instances = instances.split_off(affordable(code_size).min(instances.len()));
        let needs_traits = all_imports.len() > site.preamble.len();
        let traits = if needs_traits { imports_for(&elements, &bindings)? } else { Vec::new() };
        let unbound =
            site.library.as_ref().map(|library| methods::unbound(library, &subject, &traits, &bindings));
        Ok(Draft {
            limit: limit::find(probe, spec, &subject, &setup(&elements))?,
            unbound_methods: unbound.unwrap_or_default(),
            declarations: outline.needed_for(&bindings).into_iter().cloned().collect(),
            imports: [site.preamble.clone(), traits].concat(),
            subject,
            instances,
            spare_instances,
            bindings,
        })
    }

    pub fn binds(&self, name: &str) -> bool {
        self.bindings.iter().any(|binding| binding.name == name)
    }

    /// The operations of `outline` that are not bound, each with rustc's reason if it has one.
    pub fn refusals(&self, site: &Site, outline: &Outline) -> Result<Vec<(String, String)>> {
        let unbound =
            outline.operations.iter().map(|it| it.binding.clone()).filter(|it| !self.binds(&it.name));
        let unbound = unbound.collect_vec();
        let declarations = outline.needed_for(&unbound).into_iter().cloned().collect_vec();
        let setup = setup(&self.subject, &self.imports, &declarations, &self.instances[0]);
        let errors = site.probe.check(&[Scope::of(setup, &unbound)])?.concat();
        let reasons = errors.into_iter().map(|error| match error {
            Some(error) => format!("rustc says: {}", error.lines().next().unwrap_or_default()),
            None => "a binding cannot pass its types".to_owned(),
        });
        Ok(unbound.into_iter().map(|binding| binding.name).zip(reasons).collect())
    }

    /// Leaves both with the instances, and the forms of each operation, that they share.
    pub fn pair(&mut self, other: &mut Draft) -> Result<()> {
        let all = |draft: &Draft| chain(&draft.instances, &draft.spare_instances).cloned().collect_vec();
        let mut shared = all(self).into_iter().filter(|it| all(other).contains(it)).collect_vec();
        ensure!(
            !shared.is_empty(),
            "`{}` and `{}` work with no element types in common; write the same ones in both",
            self.subject.0,
            other.subject.0
        );
        let spare = shared.split_off(self.instances.len().min(other.instances.len()).min(shared.len()));
        let (mine, theirs) = (self.bindings.clone(), other.bindings.clone());
        for (draft, others) in [(self, theirs), (other, mine)] {
            (draft.instances, draft.spare_instances) = (shared.clone(), spare.clone());
            draft.bindings.retain(|it| it.group == 0 || others.iter().any(|other| other.takes_the_same(it)));
        }
        Ok(())
    }
}

/// Element types with which `subject` is a type. Fails with rustc's words if there are none.
fn usable_elements(
    site: &Site,
    spec: &Spec,
    subject: &Subject,
    setup: impl Fn(&Elements) -> String,
    candidates: &[Candidate],
) -> Result<Elements> {
    let complaint = |elements: &Elements| -> Result<Option<String>> {
        let scope = Scope { setup: setup(elements), items: vec![String::new()] };
        Ok(site.probe.check(&[scope])?.concat().remove(0))
    };
    let plainest = Elements::first(spec, subject, candidates);
    let Some(cause) = complaint(&plainest)? else { return Ok(plainest) };
    let guessed = plainest.guess(&site.probe, &setup, candidates)?;
    if complaint(&guessed)?.is_none() {
        return Ok(guessed);
    }
    let stranger = site.library.as_ref().filter(|library| !subject.mentions(&library.name));
    let advice =
        stranger.map(|it| format!("\n  the adapter depends on `{}`; `--dep` names another crate", it.name));
    Err(anyhow!("cannot use the type `{}`: {cause}{}", subject.0, advice.unwrap_or_default()))
}

/// The items that candidates need, on one line. An alias's bounds are checked only where it is used.
fn setup(subject: &Subject, imports: &[String], declarations: &[Declaration], elements: &Elements) -> String {
    let items = imports.iter().cloned().chain(elements.items()).format(" ");
    let declared = Declaration::items(declarations);
    format!("{items} {declared} type Subject = {}; fn exists(_: Subject) {{}}", subject.0)
}
