//! From a method to an operation.

use super::integers::Place;
use super::offered::is_operator;
use super::{Crossing, Operation, Reader, promises};
use crate::init::candidate::Candidate;
use crate::init::source::api::Method;
use crate::init::source::ty::Ty;
use crate::init::subject::PLACEHOLDERS;
use crate::init::words::{has_part, mentions};

/// The engine has these of its own.
const TAKEN_OPERATIONS: [&str; 3] = ["drop", "panic_at", "read_back"];
/// Bindings use these names themselves.
const TAKEN_PARAMS: [&str; 4] = ["a", "it", "clock", "instant"];
/// The first words of methods that only read.
const READS: &str = "len size is has get contains peek iter capacity count first last clone eq";

impl Reader<'_> {
    pub(super) fn read_all(&mut self) {
        let Ty::Named(named) = self.subject else { return };
        let written = self.subject.to_string();
        self.outline.params =
            PLACEHOLDERS.iter().filter(|it| mentions(&written, it)).map(|it| it.to_string()).collect();
        self.outline.name = self.free_name(named.name());

        let chance = self.chance;
        let unsteady =
            self.methods.iter().filter(|method| self.changes(method) || self.is_constructor(method));
        let unsteady = unsteady.filter_map(|method| Some((&method.name, chance.in_state(method)?))).next();
        for method in self.methods {
            match self.operation(method) {
                Ok(mut operation) => {
                    let inherited = unsteady.map(|(name, cause)| format!("`{name}` {cause}"));
                    let is_compared =
                        operation.signature.contains("->") && !operation.signature.ends_with("-> Self");
                    operation.free =
                        operation.free.or(inherited).filter(|_| is_compared && !operation.must_hold);
                    self.add(operation)
                }
                Err(reason) => self.outline.skipped.push((method.name.clone(), reason)),
            }
        }
        for advance in self.advances() {
            self.add(advance);
        }
    }

    /// A second method of one name is a further binding, or gets a number if its signature differs.
    fn add(&mut self, mut operation: Operation) {
        let (known, name) = (&self.outline.operations, operation.binding.name.clone());
        let mut names = (1..).map(|n| if n == 1 { name.clone() } else { format!("{name}_{n}") });
        let fits = |name: &String| {
            known.iter().all(|it| it.binding.name != *name || it.signature == operation.signature)
        };
        operation.binding.name = names.find(fits).expect("there is no end of names");
        if known.iter().all(|it| it.binding.to_string() != operation.binding.to_string()) {
            operation.binding.group =
                known.iter().filter(|it| it.binding.name == operation.binding.name).count();
            self.outline.operations.push(operation);
        }
    }

    pub(super) fn is_subject(&self, ty: &Ty) -> bool {
        self.sources.is_same(ty, self.subject)
    }

    pub(super) fn is_constructor(&self, method: &Method) -> bool {
        !method.params.iter().any(|(_, ty)| self.is_subject(ty.referent()))
    }

    /// Whether it may change its receiver, which a type with a cell or a lock can do through `&self`.
    pub(super) fn changes(&self, method: &Method) -> bool {
        let is_reader = || {
            mentions(READS, method.name.split('_').next().unwrap_or_default()) || checks_invariants(method)
        };
        match method.params.first() {
            Some((_, ty)) if !self.is_subject(ty.referent()) => false,
            Some((_, Ty::Mutable(_))) => true,
            Some((_, Ty::Shared(_))) => !is_reader() && self.chance.writes_through_cell(method),
            _ => false,
        }
    }

    fn operation(&mut self, method: &Method) -> Result<Operation, String> {
        let chance = self.chance;
        let flaws = [
            (method.is_unsafe, "it is unsafe"),
            (method.is_async, "it is async"),
            (has_part(&method.name, "unchecked"), "it does not check its arguments"),
            (chance.blocks(method), "it can block"),
        ];
        if let Some((_, flaw)) = flaws.iter().find(|it| it.0) {
            return Err(flaw.to_string());
        }
        let (mut sorts, mut params, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (name, ty)) in method.params.iter().enumerate() {
            if let Some(fixture) = self.fixture(ty) {
                arguments.push(fixture);
                continue;
            }
            let is_receiver = name == "self" && self.is_subject(ty.referent());
            let name = if is_receiver { "a".to_owned() } else { parameter_name(name, at) };
            let crossing = match self.object(ty, is_receiver && self.changes(method)) {
                Some(object) => object,
                None => self
                    .argument(ty, Place { method, name: &name })
                    .map_err(|part| format!("no value of `{part}` can be made for `{name}`"))?,
            };
            if crossing.sort == "()" {
                arguments.push(crossing.apply("()"));
                continue;
            }
            sorts.push(if is_receiver {
                crossing.sort.replace("Self", "self")
            } else {
                format!("{name}: {}", crossing.sort)
            });
            arguments.push(crossing.apply(&name));
            params.push((name, crossing.rust));
        }

        let must_hold = checks_invariants(method) && method.output != Ty::UNIT;
        self.blind_spots = Default::default();
        let result = match method.output.foreign() {
            Some(("Result", _)) if must_hold => Crossing::new("Bool", "", "$.is_ok()"),
            _ => self.result(method, self.lists_in_any_order(method)),
        };
        if self.is_constructor(method) && !mentions(&result.sort, "Self") {
            return Err("it takes no object and makes none".to_owned());
        }
        let body = result.apply(&call(method, &arguments));
        let name = method.name.trim_start_matches("r#");
        let is_hint = ["len", "size"].contains(&name) && (sorts != ["&self"] || result.sort != "Nat");
        let name =
            if is_hint || TAKEN_OPERATIONS.contains(&name) { format!("{name}_of") } else { name.to_owned() };
        let blind_spots = std::mem::take(&mut self.blind_spots);
        Ok(Operation {
            signature: format!("({}) -> {}", sorts.join(", "), result.sort)
                .trim_end_matches(" -> ()")
                .to_owned(),
            binding: self.candidate(name, params, body),
            summary: promises::summary(&method.docs),
            may_panic: promises::panic(self, method, &sorts),
            free: chance.in_result(method).map(|cause| format!("it {cause}")).or(blind_spots.free),
            ignored: blind_spots.ignored,
            must_hold: must_hold && result.sort == "Bool",
        })
    }

    /// Docs often say only of `iter` what holds for all its kin.
    fn lists_in_any_order(&self, method: &Method) -> bool {
        let is_kin = has_part(&method.name, "iter keys values drain") && !has_part(&method.name, "sorted");
        let mut meant = self.methods.iter().filter(|it| is_kin && it.name == "iter").chain([method]);
        meant.any(|it| self.chance.in_order(it))
    }

    pub(super) fn candidate(&self, name: String, params: Vec<(String, String)>, body: String) -> Candidate {
        let fixtures =
            self.outline.fixtures.iter().filter(|fixture| mentions(&body, fixture.name)).cloned().collect();
        Candidate { name, params, body, group: 0, fixtures }
    }

    fn object(&self, ty: &Ty, changes: bool) -> Option<Crossing> {
        let borrow = match ty {
            Ty::Shared(_) if !changes => "&",
            Ty::Shared(_) | Ty::Mutable(_) => "&mut ",
            _ => "",
        };
        self.is_subject(ty.referent())
            .then(|| Crossing::new(format!("{borrow}Self"), format!("{borrow}Subject"), "$"))
    }
}

fn checks_invariants(method: &Method) -> bool {
    matches!(&method.params[..], [(_, Ty::Shared(_))]) && method.is_about_invariants()
}

fn parameter_name(name: &str, position: usize) -> String {
    let name = name.trim_start_matches('_');
    match syn::parse_str::<syn::Ident>(name) {
        Ok(_) if !TAKEN_PARAMS.contains(&name) => name.to_owned(),
        _ => format!("x{position}"),
    }
}

fn call(method: &Method, arguments: &[String]) -> String {
    let name = &method.name;
    match (method.via.as_ref().filter(|via| is_operator(via)), method.params.first()) {
        (Some(via), _) => format!("std::ops::{}::{name}({})", via.name(), arguments.join(", ")),
        (_, Some((first, _))) if first == "self" => {
            format!(
                "{}.{name}({})",
                arguments[0].trim_start_matches("&mut ").trim_start_matches('&'),
                arguments[1..].join(", ")
            )
        }
        _ => format!("Subject::{name}({})", arguments.join(", ")),
    }
}
