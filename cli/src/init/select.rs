//! From all candidates to the bindings of one type.

use adtfuzz_spec::Spec;
use adtfuzz_spec::ir::{Function, IntKind, Mode, Type};
use anyhow::Result;
use itertools::Itertools;

use super::candidate::Candidate;
use super::elements::Elements;
use super::probe::Probe;

pub struct Selection {
    pub bindings: Vec<Candidate>,
    /// The size of an unoptimized build in bytes, which foretells how long an optimized one takes.
    pub code_size: u64,
}

/// The first candidate of each group that compiles under `setup`, fits and means what it says.
pub fn bindings(
    probe: &Probe,
    spec: &Spec,
    setup: &str,
    elements: &Elements,
    candidates: &[Candidate],
) -> Result<Selection> {
    let compiling = keep(candidates, probe.compiles(setup, candidates)?);
    let types = elements.0.iter().map(|(_, ty)| ty.as_str()).collect_vec();
    let (fits, code_size) = probe.fit(spec, setup, &types, &compiling)?;
    let fitting = keep(&compiling, fits);
    let changing = keep(&fitting, change_their_objects(probe, spec, setup, &fitting)?);
    // A concurrent collection changes through `&self`, so there the test tells nothing.
    let is_concurrent =
        !changing.iter().any(|it| stores(spec, it)) && fitting.iter().any(|it| stores(spec, it));
    let left = if is_concurrent || spec.has_no_model() { fitting } else { changing };
    let bindings =
        left.into_iter().unique_by(|candidate| (candidate.name.clone(), candidate.group)).collect();
    Ok(Selection { bindings, code_size })
}

/// Whether each candidate needs every `&mut` that its operation has. One that compiles without is
/// a persistent method or a mere read under the same name.
fn change_their_objects(
    probe: &Probe,
    spec: &Spec,
    setup: &str,
    candidates: &[Candidate],
) -> Result<Vec<bool>> {
    let mut shared = Vec::new();
    let mut owners = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        let params = operation(spec, candidate).params.iter().zip(&candidate.params);
        for position in
            params.positions(|(param, (_, ty))| param.mode == Mode::Mutable && ty == "&mut Subject")
        {
            shared.push(candidate.sharing(position));
            owners.push(index);
        }
    }
    let idle = keep(&owners, probe.compiles(setup, &shared)?);
    Ok((0..candidates.len()).map(|index| !idle.contains(&index)).collect())
}

pub fn operation<'a>(spec: &'a Spec, candidate: &Candidate) -> &'a Function {
    &spec.functions[spec.subject().scope[&candidate.name]]
}

/// Whether it changes an object and takes an element, as `push` and `insert` do.
fn stores(spec: &Spec, candidate: &Candidate) -> bool {
    changes(spec, candidate)
        && operation(spec, candidate).params.iter().any(|it| matches!(it.ty, Type::Param(_)))
}

/// Whether it makes an object from no other.
pub fn constructs(spec: &Spec, candidate: &Candidate) -> bool {
    let result = &operation(spec, candidate).result;
    (spec.is_subject(result) || spec.attempt(result).is_some()) && !candidate.takes("Subject")
}

fn changes(spec: &Spec, candidate: &Candidate) -> bool {
    operation(spec, candidate).params.iter().any(|param| param.mode == Mode::Mutable)
}

/// Whether `bindings` can put something of the search's choice into an object, with an argument
/// of each of the spec's parameters.
pub fn can_fill(spec: &Spec, bindings: &[Candidate]) -> bool {
    let is_data = |ty: &Type| !spec.is_subject(ty) && *ty != Type::Int(IntKind::Count);
    let takes_data = |it: &&Candidate| operation(spec, it).params.iter().any(|param| is_data(&param.ty));
    let builds = |it: &&Candidate| changes(spec, it) || spec.is_subject(&operation(spec, it).result);
    let filling = bindings.iter().filter(takes_data).filter(builds).collect_vec();
    !filling.is_empty() && spec.subject().params.iter().all(|name| filling.iter().any(|it| it.takes(name)))
}

fn keep<T: Clone>(items: &[T], wanted: impl IntoIterator<Item = bool>) -> Vec<T> {
    items.iter().zip(wanted).filter(|(_, wanted)| *wanted).map(|(item, _)| item.clone()).collect()
}
