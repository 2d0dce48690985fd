//! Pairs a target with a second implementation of the same spec.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{Action, Adapter, Binding, Instance, Shape, Target, bind};

impl Target {
    /// Makes every call on `adapter` too. It is fitted to this target's spec, whichever it names.
    pub fn against(&mut self, adapter: Adapter) -> Result<()> {
        let spec = adtfuzz_spec::load_from(self.adapter.spec, self.adapter.folder)?;
        let fit = |raw| bind::instance(&spec, self.reference, &adapter, raw, bind::Strangers::Ignore);
        // C has no `Tagged` elements, and an adapter that `init` wrote has others too.
        let is_tagged =
            |own: &Instance| own.elements.iter().flatten().any(|element| element.rust == "Tagged");
        if adapter.is_c() && !self.instances.iter().all(is_tagged) {
            self.instances.retain(|own| !is_tagged(own));
        }
        let mut instances = Vec::new();
        for (index, own) in self.instances.iter_mut().enumerate() {
            let candidates: Vec<Instance> =
                adapter.instances.iter().map(fit).try_collect().context("cannot use the second adapter")?;
            let best = candidates
                .into_iter()
                .enumerate()
                .filter_map(|(at, other)| Some(((likeness(own, &other)?, at == index), other)));
            let Some((_, other)) = best.rev().max_by_key(|(likeness, _)| *likeness) else {
                bail!("only one of the two adapters has `Tagged` elements, which compare unlike any others");
            };
            pair(own, &other)?;
            instances.push(other);
        }
        let (reference, skipped_moves) = (self.reference, Vec::new());
        self.other =
            Some(Box::new(Target { spec, reference, adapter, instances, skipped_moves, other: None }));
        Ok(())
    }

    /// The open operations that searches leave out, since only one of the two adapters binds them.
    pub fn unpaired(&self) -> Vec<&str> {
        let lacks = |other: &Instance, binding: &Binding| {
            is_unjudged_alone(binding) && partner(binding, other).is_none()
        };
        let pairs = self.instances.iter().zip(self.other.iter().flat_map(|other| &other.instances));
        let sides = pairs.flat_map(|(own, other)| [(own, other), (other, own)]);
        sides
            .flat_map(|(own, other)| own.bindings.iter().filter(move |binding| lacks(other, binding)))
            .map(|binding| binding.name.as_str())
            .unique()
            .collect()
    }
}

/// How many elements and options two instances share, unless they cannot be compared.
fn likeness(own: &Instance, other: &Instance) -> Option<usize> {
    let elements =
        || own.elements.iter().zip(&other.elements).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()));
    let options = own.options.iter().zip(&other.options).filter(|(a, b)| a == b).count();
    elements()
        .all(|(a, b)| (a.rust == "Tagged") == (b.rust == "Tagged"))
        .then(|| elements().filter(|(a, b)| a.rust == b.rust).count() + options)
}

/// Not even a panic of such a binding says anything, when two implementations may both be right to panic.
fn is_unjudged_alone(binding: &Binding) -> bool {
    binding.judging.is_open && !binding.judging.is_check
}

fn partner<'i>(binding: &Binding, other: &'i Instance) -> Option<&'i Binding> {
    let named =
        || other.bindings.iter().filter(|other| other.name == binding.name && other.action == binding.action);
    named().find(|other| other.number == binding.number).or_else(|| named().next())
}

fn pair(own: &mut Instance, other: &Instance) -> Result<()> {
    for binding in own.bindings.iter_mut().filter(|binding| matches!(binding.action, Action::Operation(_))) {
        binding.is_plain = false;
        let Some(partner) = partner(binding, other) else {
            binding.skipped |= is_unjudged_alone(binding);
            continue;
        };
        binding.partner = Some(partner.index);
        let arguments = binding.fields.len() - usize::from(binding.iterates());
        ensure!(
            binding.fields[..arguments]
                .iter_mut()
                .zip(&partner.fields)
                .all(|(own, other)| narrow(own, other)),
            "the two adapters' bindings of `{}` have no argument in common",
            binding.name
        );
    }
    ensure!(
        own.bindings.iter().any(|binding| binding.is_constructor() && binding.partner.is_some()),
        "the two adapters share no operation that makes an object from nothing, such as `new`"
    );
    (own.is_wary, own.call) = (true, bind::any_call(&own.bindings));
    Ok(())
}

/// Keeps the values that `other` has too, and says whether there are any.
fn narrow(own: &mut Shape, other: &Shape) -> bool {
    let all =
        |own: &mut [Shape], other: &[Shape]| own.iter_mut().zip(other).all(|(own, other)| narrow(own, other));
    match (own, other) {
        (Shape::Scalar(own), Shape::Scalar(other)) => {
            (own.min, own.max) = (own.min.max(other.min), own.max.min(other.max));
            i128::from(own.min) <= own.max.into()
        }
        (Shape::Tuple(own), Shape::Tuple(other)) => all(own, other),
        (Shape::List(_, own), Shape::List(_, other)) => narrow(own, other),
        (Shape::Choice(_, own), Shape::Choice(_, other)) => {
            for (own, other) in own.iter_mut().zip(other) {
                own.possible &= all(&mut own.fields, &other.fields) && other.possible;
            }
            own.iter().any(|variant| variant.possible)
        }
        _ => true,
    }
}
