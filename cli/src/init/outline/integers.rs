//! Which kind of integer a parameter is. The kind decides what the search passes, and a huge size
//! would exhaust the memory of a correct type.

use itertools::Itertools;

use super::{Crossing, Declaration, Reader};
use crate::init::source::api::Method;
use crate::init::source::ty::{Named, Ty};
use crate::init::words::has_part;

const IDS: &str = "id ids handle token ticket";
const GIVES_IDS: &str = "insert add push alloc allocate create open register submit place schedule intern";
const SIZES: &str = "capacity cap size len length n num count additional nodes edges \
    bits buckets slots width height rows cols columns depth items times";
const POSITIONS: &str = "index idx i j pos position at start end offset mid rank";
const GROWS: &str = "reserve resize grow insert set put add extend entry";

/// A parameter, a field or a result, in a method.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub method: &'a Method,
    pub name: &'a str,
}

/// `Nat` or `Int`, if `name` is an integer type's.
pub fn sort_of(name: &str) -> Option<&'static str> {
    let (sign, bits) = name.split_at_checked(1)?;
    let sort = [("u", "Nat"), ("i", "Int")].into_iter().find(|it| it.0 == sign)?.1;
    ["8", "16", "32", "64", "128", "size"].contains(&bits).then_some(sort)
}

impl Reader<'_> {
    /// An integer as a result, or as an argument that is neither a size nor a position.
    pub(super) fn plain_integer(&mut self, named: &Named, place: Place) -> Option<Crossing> {
        let (rust, sort) = (named.name(), sort_of(named.name())?);
        let takes_as_id = |method: &Method| {
            method.params.iter().any(|(name, ty)| self.is_id(name, rust) && ty.referent().to_string() == rust)
        };
        let is_id = match place.name {
            "" => {
                has_part(&place.method.name, GIVES_IDS)
                    && self.changes(place.method)
                    && self.methods.iter().any(takes_as_id)
            }
            name => self.is_id(name, rust),
        };
        let Some(name) = named.alias.as_deref().or(is_id.then_some("Id")) else {
            return Some(Crossing::new(sort, rust, "$"));
        };
        let line =
            |name: &str| Declaration { sort: format!("type {name} = {sort};"), ..Declaration::default() };
        Some(Crossing::new(self.declare(name, format!("{name} = {sort}"), line)?, rust, "$"))
    }

    /// A `key` is an id only if the type gives out integers of its kind.
    fn is_id(&self, name: &str, rust: &str) -> bool {
        let gives = |method: &Method| has_part(&method.name, GIVES_IDS) && method.output.to_string() == rust;
        has_part(name, IDS) || name == "key" && self.methods.iter().any(gives)
    }

    pub(super) fn integer_argument(&mut self, named: &Named, place: Place) -> Option<Crossing> {
        let plain = self.plain_integer(named, place)?;
        let is_constructor = self.is_constructor(place.method);
        let has_len =
            self.methods.iter().any(|it| it.name == "len" && it.params.len() == 1 && it.output != Ty::UNIT);
        let is_position = has_part(place.name, POSITIONS) && !has_part(&place.method.name, GROWS);
        let integers =
            place.method.params.iter().filter(|it| it.1.foreign().is_some_and(|it| sort_of(it.0).is_some()));
        let integers = integers.map(|(name, _)| name.as_str());
        let sort = match named.name() {
            "u32" | "u64" | "usize" if self.chance.grows_with(place.method, place.name) => "Count",
            _ if plain.sort != "Nat" => return Some(plain),
            // Such a number is often an exponent.
            "u8" if is_constructor && !place.name.ends_with('s') => "0..=16",
            "u8" | "u16" => "Nat",
            _ if is_position && has_len && !is_constructor => "Index",
            "usize" => "Count",
            _ if self.chance.loops_by(place.method, &integers.collect_vec()) => "Count",
            _ if has_part(place.name, SIZES)
                && (is_constructor || has_part(&place.method.name, "reserve resize grow")) =>
            {
                "Count"
            }
            _ => "Nat",
        };
        Some(Crossing { sort: sort.to_owned(), ..plain })
    }
}
