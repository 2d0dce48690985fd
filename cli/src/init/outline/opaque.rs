//! The user's types whose fields are hidden: handles, values with a constructor or getters, and clocks.

use itertools::Itertools;

use super::arguments::{nested, taken_apart};
use super::integers::{Place, sort_of};
use super::results::{Held, given};
use super::{Crossing, Declaration, Fixture, Operation, Reader};
use crate::init::source::api::Method;
use crate::init::source::ty::{Named, Ty};
use crate::init::words::has_part;

const ADVANCES: [&str; 4] = ["advance", "advance_by", "forward", "tick"];

impl Reader<'_> {
    /// `named` as a handle, if the type under test gives out values of it and takes them back.
    pub(super) fn handle(&mut self, named: &Named, convert: &str) -> Option<Crossing> {
        let ty = Ty::Named(named.clone());
        let has = |whole: &Ty| {
            whole.names().into_iter().any(|part| self.sources.is_same(&Ty::Named(part.clone()), &ty))
        };
        let takes =
            |method: &Method| method.params.iter().any(|(_, ty)| !self.is_subject(ty.referent()) && has(ty));
        let gives = |method: &&Method| {
            !takes(method) && !self.is_subject(method.output.referent()) && has(&method.output)
        };
        let is_optional = |method: &Method| method.output.foreign().is_some_and(|it| it.0 == "Option");
        let mut givers = self.methods.iter().filter(gives);
        // A price is given and taken too, but no change gives out a new one.
        let is_issued = match self.constructors(&ty).is_empty() {
            true => givers.next().is_some(),
            false => givers.any(|method| self.changes(method) && !is_optional(method)),
        };
        if !is_issued || !self.methods.iter().any(takes) {
            return None;
        }
        let line =
            |name: &str| Declaration { sort: format!("type {name} = Handle;"), ..Declaration::default() };
        let name = self.declare_type(named, "handle", line)?;
        Some(Crossing::new(&name, format!("Handle<{name}>"), convert))
    }

    fn public_methods(&self, ty: &Ty) -> impl Iterator<Item = Method> + use<> {
        let methods = self.sources.methods(ty, self.library.vantage).into_iter();
        methods.filter(|it| !it.is_unsafe && !it.is_async && !it.docs.to_lowercase().contains("panic"))
    }

    /// The functions that make a `ty`, the likeliest first.
    fn constructors(&self, ty: &Ty) -> Vec<Method> {
        let makes =
            |it: &Method| self.sources.is_same(&it.output, ty) && it.params.iter().all(|it| it.0 != "self");
        let mut all =
            self.public_methods(ty).filter(|it| makes(it) && !has_part(&it.name, "unchecked")).collect_vec();
        if matches!(ty, Ty::Named(named) if self.sources.derives(named, "Default")) {
            all.push(Method { name: "default".to_owned(), ..Method::default() });
        }
        all.sort_by_key(|it| (it.params.is_empty(), it.name != "new"));
        all
    }

    /// An argument that one of its own constructors makes.
    pub(super) fn constructed(&mut self, named: &Named, place: Place) -> Option<Crossing> {
        let ty = Ty::Named(named.clone());
        let path = self.spell(&ty)?.replacen('<', "::<", 1);
        self.constructors(&ty).iter().find_map(|made| {
            let parts = made.params.iter().map(|(name, ty)| self.argument(ty, Place { name, ..place }).ok());
            let parts = parts.collect::<Option<Vec<_>>>()?;
            Some(taken_apart(&parts, |values| format!("{path}::{}({})", made.name, values.join(", "))))
        })
    }

    /// A result, as what its getters give.
    pub(super) fn inspected(&mut self, named: &Named, place: Place) -> Option<Crossing> {
        let ty = Ty::Named(named.clone());
        let fields =
            self.sources.variants(named).into_iter().flat_map(|it| it.fields).map(|it| it.0).collect_vec();
        // A getter only reads a field, so it neither panics nor depends on anything else.
        let is_getter = |it: &Method| {
            let read = it.body.trim_matches(['{', '}', ' ']).strip_prefix("self . ");
            it.params.len() == 1
                && it.via.is_none()
                && read.is_some_and(|field| fields.iter().any(|it| it == field))
        };
        let getters =
            self.public_methods(&ty).filter(is_getter).unique_by(|it| it.body.clone()).collect_vec();
        let (sorts, values): (Vec<_>, Vec<_>) = (getters.iter())
            .filter(|getter| {
                getter
                    .output
                    .foreign()
                    .is_some_and(|it| sort_of(it.0).is_some() || ["bool", "Duration"].contains(&it.0))
            })
            .map(|getter| {
                let part = self.part(
                    Held { ty: &getter.output, is_borrowed: false },
                    Place { name: &getter.name, ..place },
                );
                (part.sort.clone(), part.apply(&format!("it.{}()", getter.name)))
            })
            .unzip();
        (!sorts.is_empty()).then(|| given(nested(&sorts), format!("{{ let it = $; {} }}", nested(&values))))
    }

    pub(super) fn has_fixture(&self, name: &str) -> bool {
        self.outline.fixtures.iter().any(|fixture| fixture.name == name)
    }

    /// The argument for a parameter that takes the time or a clock, which the adapter then owns.
    pub(super) fn fixture(&mut self, ty: &Ty) -> Option<String> {
        let (fixture, owned) = match ty.referent().foreign() {
            Some(("Instant", [])) => {
                let ty = "std::time::Instant".to_owned();
                (Fixture { name: "instant", start: format!("{ty}::now()"), ty }, "*instant")
            }
            _ => (self.clock(ty.referent())?, "clock.clone()"),
        };
        let argument = if ty == ty.referent() { owned } else { fixture.name };
        match self.outline.fixtures.iter().find(|known| known.name == fixture.name) {
            Some(known) if *known != fixture => return None,
            Some(_) => {}
            None => self.outline.fixtures.push(fixture),
        }
        Some(argument.to_owned())
    }

    fn clock(&self, ty: &Ty) -> Option<Fixture> {
        if let Some((pointer @ ("Rc" | "Arc"), [inner])) = ty.foreign() {
            let (clock, module) = (self.clock(inner)?, if pointer == "Rc" { "rc" } else { "sync" });
            let (ty, start) =
                (format!("std::{module}::{pointer}<{}>", clock.ty), format!("{}.into()", clock.start));
            return Some(Fixture { ty, start, ..clock });
        }
        let ty = match ty {
            Ty::Bounded(bounds) => {
                self.library.fake_clock(bounds.iter().find(|bound| bound.def.is_some())?)?
            }
            _ if self.is_subject(ty) => return None,
            _ => self.library.advance_of(ty).map(|_| ty.clone())?,
        };
        let made = self.constructors(&ty).into_iter().find(|made| made.params.is_empty())?;
        let ty = self.spell(&ty)?;
        Some(Fixture { name: "clock", start: format!("{}::{}()", ty.replacen('<', "::<", 1), made.name), ty })
    }

    /// An operation for each fixture, which lets time pass.
    pub(super) fn advances(&mut self) -> Vec<Operation> {
        let mut operations = Vec::new();
        for fixture in self.outline.fixtures.clone() {
            let clocks = self.sources.simple_types(self.paths.keys().copied());
            let clock = clocks
                .iter()
                .find(|ty| self.spell(ty).is_some_and(|path| fixture.start.starts_with(&(path + "::"))));
            let by = "std::time::Duration::from_millis(ms)";
            let body = match clock.and_then(|clock| self.library.advance_of(clock)) {
                Some(it) if it.params[1].1.to_string() == "Duration" => {
                    format!("_ = clock.{}({by})", it.name)
                }
                Some(it) => format!("_ = clock.{}(ms as {})", it.name, it.params[1].1),
                None if fixture.name == "instant" => format!("*instant += {by}"),
                None => continue,
            };
            operations.push(Operation {
                signature: format!("(ms: {})", self.millis()),
                binding: self.candidate(
                    "advance".to_owned(),
                    vec![("ms".to_owned(), "u64".to_owned())],
                    body.replace("(ms as u64)", "(ms)"),
                ),
                summary: "Lets time pass.".to_owned(),
                may_panic: None,
                free: None,
                ignored: Vec::new(),
                must_hold: false,
            });
        }
        operations
    }
}

impl crate::init::locate::Library {
    /// The method that moves `ty` on in time, if it is a clock for tests.
    fn advance_of(&self, ty: &Ty) -> Option<Method> {
        let is_amount =
            |ty: &Ty| ty.foreign().is_some_and(|it| it.0 == "Duration" || sort_of(it.0).is_some());
        let advances = |it: &Method| {
            ADVANCES.contains(&it.name.as_str())
                && matches!(&it.params[..], [(_, Ty::Shared(_) | Ty::Mutable(_)), (_, by)] if is_amount(by))
        };
        let is_clock = ["Clock", "Time"].iter().any(|word| ty.to_string().contains(word));
        is_clock.then(|| self.sources.methods(ty, self.vantage).into_iter().find(advances))?
    }

    /// A clock for tests that has the trait `bound`.
    pub fn fake_clock(&self, bound: &Named) -> Option<Ty> {
        let types = self.sources.simple_types(self.sources.paths(self.vantage).into_keys());
        types.into_iter().find(|ty| {
            self.advance_of(ty).is_some() && self.sources.implements(ty, |via| via.def == bound.def)
        })
    }
}
