//! Chooses the Rust types that stand for a spec's parameters.

use adtfuzz_spec::Spec;
use anyhow::Result;
use itertools::Itertools;

use super::candidate::Candidate;
use super::probe::{Probe, Scope};
use super::subject::{CONCRETE, PLACEHOLDERS, Subject};
use super::templates;
use super::words::words;

const ODD_SIZED: &str = "[u8; 3]";
/// Optimizing the instances is most of `init`'s time. This much of their unoptimized code takes
/// about ten seconds.
const CODE_BUDGET: u64 = 2_300_000;
/// What std adds to any library.
const EMPTY_LIBRARY: u64 = 450_000;
/// Elements that watch are worth this many bindings that need `Copy` or an integer.
const PRICE_OF_WATCHING: usize = 3;

/// How many instances to build, if one has this `code_size`. Two always are: a fast one and one that watches.
pub fn affordable(code_size: u64) -> usize {
    (CODE_BUDGET / code_size.saturating_sub(EMPTY_LIBRARY).max(1)).max(2) as usize
}

/// One instantiation: each parameter's name and type.
#[derive(Clone, PartialEq)]
pub struct Elements(pub Vec<(String, String)>);

impl Elements {
    /// The plainest choice. Concrete types in `subject` go to the parameters that it does not name.
    pub fn first(spec: &Spec, subject: &Subject, candidates: &[Candidate]) -> Elements {
        let params = &spec.subject().params;
        let arguments = subject.arguments();
        let mut concrete =
            arguments.iter().flat_map(|argument| words(argument)).filter(|word| CONCRETE.contains(word));
        let is_used = |name: &&str| subject.mentions(name) || candidates.iter().any(|it| it.takes(name));
        let names =
            params.iter().map(String::as_str).chain(PLACEHOLDERS.into_iter().filter(is_used)).unique();
        // Keys and values differ in type, or a binding that swaps them would compile.
        let types = names.zip(["u32", "u16"].into_iter().cycle()).map(|(name, plain)| {
            let ty = if subject.mentions(name) { plain } else { concrete.next().unwrap_or(plain) };
            (name.to_owned(), ty.to_owned())
        });
        Elements(types.collect())
    }

    /// For each parameter in turn, the type under which most candidates compile.
    pub fn guess(
        &self,
        probe: &Probe,
        setup: impl Fn(&Elements) -> String,
        candidates: &[Candidate],
    ) -> Result<Elements> {
        let mut best = self.clone();
        for (position, (name, first)) in self.0.iter().enumerate() {
            let is_known = |it: &&Candidate| !self.0[position + 1..].iter().any(|(later, _)| it.takes(later));
            let takers =
                candidates.iter().filter(|it| it.group == 0 && it.params.iter().any(|(_, ty)| ty == name));
            let sample = takers.filter(is_known).take(24).collect_vec();
            let types = [first.as_str()].into_iter().chain(CONCRETE).chain([ODD_SIZED]).unique();
            let choices = types.map(|ty| best.with(position, ty)).collect_vec();
            let scopes = choices.iter().map(|choice| Scope::of(setup(choice), sample.iter().copied()));
            let errors = probe.check(&scopes.collect_vec())?;
            let fewest = errors.iter().position_min_by_key(|errors| errors.iter().flatten().count());
            best = choices[fewest.unwrap_or(0)].clone();
        }
        Ok(best)
    }

    /// The instances, this one first, under which all of `bindings` compile. The few bindings that
    /// stand in the way of watched elements are taken out.
    pub fn instances(
        &self,
        probe: &Probe,
        spec: &Spec,
        subject: &Subject,
        setup: impl Fn(&Elements) -> String,
        bindings: &mut Vec<Candidate>,
    ) -> Result<Vec<Elements>> {
        let choices = self.variations(spec, subject);
        let scopes = choices.iter().map(|choice| Scope::of(setup(choice), &*bindings));
        let errors = probe.check(&scopes.collect_vec())?;
        let failing =
            errors.iter().map(|errors| errors.iter().positions(Option::is_some).collect_vec()).collect_vec();
        let watching = choices.iter().zip(&failing).filter(|(choice, _)| choice.watches()).map(|it| it.1);
        let is_cheap = |lost: &&Vec<usize>| lost.len() <= PRICE_OF_WATCHING.min(bindings.len() / 10);
        let lost = watching.min_by_key(|lost| lost.len()).filter(is_cheap).cloned().unwrap_or_default();
        lost.iter().rev().for_each(|&position| _ = bindings.remove(position));

        let mut instances = vec![self.clone()];
        for (choice, failing) in choices.into_iter().zip(&failing) {
            // A further instance must bring a new type for the first parameter that varies.
            let varies = self.0.iter().zip(&choice.0).position(|(old, new)| old != new).unwrap_or(0);
            let is_new = instances.iter().all(|known| known.0[varies] != choice.0[varies]);
            if is_new && failing.iter().all(|at| lost.contains(at)) {
                instances.push(choice);
            }
        }
        Ok(instances)
    }

    /// Other choices for the parameters that `subject` leaves open, the most telling first.
    fn variations(&self, spec: &Spec, subject: &Subject) -> Vec<Elements> {
        let has_part = |part: &str| spec.sources.iter().any(|source| source.name.contains(part));
        let integers = templates::integer_keys(spec);
        // Only a spec with this part says which of two equal keys stays.
        let keys: &[&str] = match has_part("equal-keys") {
            _ if !integers.is_empty() => &integers,
            true if has_part("ordered") => &["Tagged", "String", ODD_SIZED],
            true => &["Tagged", "Colliding", "String", ODD_SIZED],
            false => &["Watched", ODD_SIZED, "String"],
        };
        let values = ["Watched", ODD_SIZED, "String"];
        let is_open =
            |position: usize| spec.subject().params.get(position).is_some_and(|name| subject.mentions(name));
        let (key_types, value_types) =
            (if is_open(0) { keys } else { &[] }, if is_open(1) { &values[..] } else { &[] });
        let both = key_types.iter().zip(value_types).map(|(key, value)| self.with(0, key).with(1, value));
        // With a second parameter, only the watched key and one that is `Copy` are tried alone.
        let is_tried = |(at, key): &(usize, &&str)| value_types.is_empty() || *at == 0 || **key == ODD_SIZED;
        let key_only = key_types.iter().enumerate().filter(is_tried).map(|(_, key)| self.with(0, key));
        let value_only = value_types.iter().take(2).map(|value| self.with(1, value));
        both.chain(key_only).chain(value_only).filter(|choice| choice != self).collect()
    }

    fn watches(&self) -> bool {
        self.0.iter().any(|(_, ty)| ["Watched", "Tagged", "Colliding"].contains(&ty.as_str()))
    }

    fn with(&self, position: usize, ty: &str) -> Elements {
        let mut changed = self.clone();
        changed.0[position].1 = ty.to_owned();
        changed
    }

    /// An alias for each parameter.
    pub fn items(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, ty)| format!("type {name} = {ty};"))
    }
}
