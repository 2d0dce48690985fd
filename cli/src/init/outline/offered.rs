//! Which of a type's methods could be operations.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::init::source::Sources;
use crate::init::source::api::Method;
use crate::init::source::names::{Def, Vantage};
use crate::init::source::ty::{Named, Ty};
use crate::init::words::mentions;

/// The traits of std whose methods are operations, beside the operators.
const TRAITS: &str = "Default Clone PartialEq Extend FromIterator IntoIterator Iterator From TryFrom";
const OPERATORS: &str = "Add Sub Mul BitAnd BitOr BitXor Not Neg Index";

pub fn is_operator(via: &Named) -> bool {
    via.def.is_none() && mentions(OPERATORS, via.name().trim_end_matches("Assign"))
}

/// The type's own, and any that another type has to make one.
pub(super) fn methods(
    sources: &Sources,
    subject: &Ty,
    vantage: Vantage,
    paths: &BTreeMap<Def, String>,
) -> Vec<Method> {
    let is_wanted = |via: &Named| match via.def {
        Some(def) => paths.contains_key(&def),
        None => mentions(TRAITS, via.name()) || is_operator(via),
    };
    let mut all = sources.methods(subject, vantage);
    let of_references = sources.methods(&Ty::Shared(subject.clone().into()), vantage).into_iter();
    all.extend(of_references.filter(|method| method.name != "into_iter"));
    all.iter_mut()
        .flat_map(|method| &mut method.params)
        .for_each(|(_, ty)| *ty = narrowed(sources, ty, subject));
    let inherent = all.iter().filter(|it| it.via.is_none()).map(|it| it.name.clone()).collect_vec();
    all.retain(|it| it.via.as_ref().is_none_or(|via| is_wanted(via) && !inherent.contains(&it.name)));
    all.retain(|method| !["clone_from", "ne", "size_hint"].contains(&method.name.as_str()));

    let derives = |name| matches!(subject, Ty::Named(named) if sources.derives(named, name));
    let derived = |name: &str, params| Method {
        name: name.to_owned(),
        params,
        output: subject.clone(),
        ..Method::default()
    };
    all.extend(derives("Default").then(|| derived("default", Vec::new())));
    all.extend(
        derives("Clone").then(|| derived("clone", vec![("self".into(), Ty::Shared(subject.clone().into()))])),
    );

    let makes = |method: &Method| {
        let gives = |ty: &Ty| sources.is_same(ty, subject);
        let tried = method.output.foreign().and_then(|(_, arguments)| arguments.first());
        (gives(&method.output) || tried.is_some_and(gives))
            && !method.params.iter().any(|it| gives(it.1.referent()))
    };
    if !all.iter().any(makes) {
        let others = sources.simple_types(paths.keys().copied());
        let builders = others.iter().flat_map(|other| sources.methods(other, vantage));
        all.extend(
            builders.filter(|method| method.params.first().is_some_and(|it| it.0 == "self") && makes(method)),
        );
    }
    all
}

/// `ty`, with the type under test in place of what that would do for, such as `impl Borrow<Self>`.
fn narrowed(sources: &Sources, ty: &Ty, subject: &Ty) -> Ty {
    match (ty, subject) {
        (Ty::Shared(inner), _) => Ty::Shared(narrowed(sources, inner, subject).into()),
        (Ty::Bounded(bounds), _) => {
            let lends = |it: &Named| {
                mentions("Borrow AsRef", it.name())
                    && it.arguments.iter().any(|it| sources.is_same(it, subject))
            };
            if bounds.iter().any(lends) { Ty::Shared(subject.clone().into()) } else { ty.clone() }
        }
        (Ty::Named(named), Ty::Named(own))
            if named.def == own.def && named.arguments.iter().any(|it| matches!(it, Ty::Bounded(_))) =>
        {
            subject.clone()
        }
        _ => ty.clone(),
    }
}
