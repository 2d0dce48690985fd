//! How a binding turns a method's result into a spec's value.

use itertools::Itertools;

use super::arguments::{applied, nested, part_names};
use super::integers::Place;
use super::{Crossing, Reader};
use crate::init::source::api::Method;
use crate::init::source::ty::{Named, Ty};

const SEQUENCES: [&str; 5] = ["Vec", "VecDeque", "LinkedList", "BTreeSet", "HashSet"];
const POINTERS: [&str; 8] =
    ["Box", "Rc", "Arc", "Ref", "RefMut", "MutexGuard", "RwLockReadGuard", "RwLockWriteGuard"];

/// What a result has that cannot be compared.
#[derive(Default)]
pub struct BlindSpots {
    /// Why none of it can.
    pub free: Option<String>,
    pub ignored: Vec<String>,
    /// Whether its listings follow a hash table's order.
    is_unordered: bool,
}

/// A type, and whether the value at hand is a reference to one.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub ty: &'a Ty,
    pub is_borrowed: bool,
}

impl<'a> Held<'a> {
    fn new(ty: &'a Ty, is_borrowed: bool) -> Held<'a> {
        Held { ty: ty.referent(), is_borrowed: is_borrowed || ty != ty.referent() }
    }

    /// A field or an item of it.
    pub fn part<'b>(self, ty: &'b Ty) -> Held<'b> {
        Held::new(ty, self.is_borrowed)
    }
}

pub fn given(sort: impl Into<String>, convert: impl Into<String>) -> Crossing {
    Crossing::new(sort, "", convert)
}

impl Reader<'_> {
    /// The whole result, which alone may be an object or an iterator.
    pub(super) fn result(&mut self, method: &Method, is_unordered: bool) -> Crossing {
        let (place, whole) = (Place { method, name: "" }, Held::new(&method.output, false));
        self.blind_spots.is_unordered = is_unordered;
        match whole.ty.foreign() {
            _ if self.is_subject(whole.ty) => {
                return if whole.is_borrowed { given("()", "_ = $") } else { given("Self", "$") };
            }
            Some(("Option", [made])) if self.is_subject(made) => return given("Option<Self>", "$"),
            Some(("Result", [made, rest @ ..])) if self.is_subject(made) => {
                let error = self.error(whole, rest, place);
                return given(
                    format!("Result<Self, {}>", error.sort),
                    format!("${}", error.mapped("map_err")),
                );
            }
            _ => {}
        }
        let Some((item, is_borrowed, start)) = self.listing(whole) else {
            let result = self.part(whole, place);
            return if result.convert == "drop($)" { given("()", "_ = $") } else { result };
        };
        let item = self.part(Held::new(&item, is_borrowed), place);
        let items = format!("{start}{}", item.mapped("map"));
        match (self.blind_spots.is_unordered, start) {
            _ if item.sort == "()" => given("Nat", format!("{start}.count()")),
            (true, _) => given(format!("Unordered<{}>", item.sort), items),
            (false, "$") => given(format!("Iter<{}>", item.sort), items),
            (false, _) => self.part(whole, place),
        }
    }

    /// For a sequence or an iterator: its items, whether they are borrowed, and how to get an iterator.
    fn listing(&mut self, held: Held) -> Option<(Ty, bool, &'static str)> {
        let start = if held.is_borrowed { "$.iter()" } else { "$.into_iter()" };
        let named = match held.ty {
            Ty::Slice(item) | Ty::Array(item, _) => return Some(((**item).clone(), held.is_borrowed, start)),
            Ty::Bounded(bounds) => {
                let bound = bounds
                    .iter()
                    .find(|bound| bound.name().ends_with("Iterator") && !bound.associated.is_empty())?;
                let start = if bound.name() == "IntoIterator" { start } else { "$" };
                return Some((bound.associated.get("Item")?.clone(), false, start));
            }
            Ty::Named(named) if named.def.is_some() => {
                return Some((self.sources.item_of(held.ty)?, false, "$"));
            }
            Ty::Named(named) => named,
            _ => return None,
        };
        self.blind_spots.is_unordered |=
            named.path.iter().any(|step| step.to_lowercase().starts_with("hash"));
        let is_of_map = named.path.iter().any(|step| step.ends_with("_map"));
        let lent = |ty: &Ty| Ty::Shared(ty.clone().into());
        Some(match (named.name(), &named.arguments[..]) {
            (name, [item, ..]) if SEQUENCES.contains(&name) => (item.clone(), held.is_borrowed, start),
            ("BTreeMap" | "HashMap", [key, value, ..]) => {
                let [key, value] =
                    [key, value].map(|ty| if held.is_borrowed { lent(ty) } else { ty.clone() });
                (Ty::Tuple(vec![key, value]), false, start)
            }
            ("Box", [inner @ Ty::Bounded(_)]) => self.listing(held.part(inner))?,
            ("Keys", [item, _]) | ("Values" | "ValuesMut", [_, item]) => (item.clone(), true, "$"),
            ("Iter" | "IterMut" | "Range", [key, value]) if is_of_map => {
                (Ty::Tuple(vec![lent(key), lent(value)]), false, "$")
            }
            ("IntoIter" | "Drain", [key, value]) if is_of_map => {
                (Ty::Tuple(vec![key.clone(), value.clone()]), false, "$")
            }
            ("Iter" | "IterMut", [item]) => (item.clone(), true, "$"),
            ("IntoIter" | "Drain", [item]) => (item.clone(), false, "$"),
            _ => return None,
        })
    }

    /// Any value but an object. What cannot be observed is dropped.
    pub(super) fn part(&mut self, held: Held, place: Place) -> Crossing {
        self.observed(held, place).unwrap_or_else(|| {
            let name = held.ty.to_string();
            self.blind_spots.ignored.extend((!self.blind_spots.ignored.contains(&name)).then_some(name));
            given("()", "drop($)")
        })
    }

    fn observed(&mut self, held: Held, place: Place) -> Option<Crossing> {
        if let Some((item, is_borrowed, start)) = self.listing(held) {
            if self.blind_spots.is_unordered {
                self.blind_spots.free = Some("it lists in no fixed order".to_owned());
            }
            let part = self.part(Held::new(&item, is_borrowed), place);
            let is_slice =
                matches!(held.ty, Ty::Slice(_)) || held.ty.foreign().is_some_and(|it| it.0 == "Vec");
            let collected = format!("{start}{}.collect::<Vec<_>>()", part.mapped("map"));
            let sort =
                if item.to_string() == "u8" { "Bytes".to_owned() } else { format!("Seq<{}>", part.sort) };
            return Some(match part.sort.as_str() {
                "()" => given("Nat", format!("{start}.count()")),
                _ => given(sort, if is_slice && part.is_direct() { "$".to_owned() } else { collected }),
            });
        }
        match held.ty {
            _ if self.is_subject(held.ty) => None,
            Ty::Tuple(fields) if fields.len() != 1 => {
                let parts = fields.iter().map(|field| self.part(held.part(field), place)).collect_vec();
                Some(put_together(&parts, |names| format!("({})", names.join(", "))))
            }
            Ty::Named(named) => {
                self.observed_of_std(named, held, place).or_else(|| self.own_result(named, held, place))
            }
            _ => None,
        }
    }

    fn observed_of_std(&mut self, named: &Named, held: Held, place: Place) -> Option<Crossing> {
        let (name, arguments) = held.ty.foreign()?;
        let lend = |maps: String| {
            if held.is_borrowed && !maps.is_empty() {
                format!("$.as_ref(){maps}")
            } else {
                format!("${maps}")
            }
        };
        Some(match (name, arguments) {
            (name, []) if self.outline.params.iter().any(|param| param == name) => given(name, "$"),
            ("bool", []) => given("Bool", "$"),
            ("char", []) => given("Char", "$"),
            ("Ordering", []) => given("Ordering", "$"),
            ("str", []) => given("Text", "$"),
            ("String", []) if held.is_borrowed => given("Text", "$.as_str()"),
            ("String", []) => given("Text", "std::borrow::Cow::<str>::from($)"),
            ("Cow", [inner]) if inner.to_string() == "str" => given("Text", "$"),
            ("f32" | "f64", []) => {
                self.blind_spots.free = Some("correct types may round differently".to_owned());
                given("Nat", "$.to_bits()")
            }
            ("Duration", []) => given("Nat", "$.as_nanos()"),
            ("Instant", []) if self.has_fixture("instant") => {
                given("Nat", "$.duration_since(*instant).as_nanos()")
            }
            ("Option", [inner]) => {
                let part = self.part(held.part(inner), place);
                given(format!("Option<{}>", part.sort), lend(part.mapped("map")))
            }
            ("Result", [value, rest @ ..]) => {
                let (value, error) = (self.part(held.part(value), place), self.error(held, rest, place));
                given(
                    format!("Result<{}, {}>", value.sort, error.sort),
                    lend(value.mapped("map") + &error.mapped("map_err")),
                )
            }
            ("Range" | "RangeInclusive", [end]) => {
                let end = self.observed(held.part(end), place).filter(Crossing::is_direct)?;
                given(format!("Range<{}>", end.sort), "$")
            }
            (name, [inner])
                if POINTERS.contains(&name) && matches!(inner, Ty::Named(it) if it.name() != "str") =>
            {
                let part = self.observed(Held::new(inner, false), place)?;
                given(&part.sort, part.apply(if held.is_borrowed { "(**$).clone()" } else { "(*$).clone()" }))
            }
            _ if name.starts_with("NonZero") => {
                given(if name.starts_with("NonZeroI") { "Int" } else { "Nat" }, "$.get()")
            }
            _ => self.plain_integer(named, place)?,
        })
    }

    /// The error of a `Result`, which an alias in another crate may hide.
    fn error(&mut self, whole: Held, rest: &[Ty], place: Place) -> Crossing {
        match rest.first() {
            Some(error) => self.part(whole.part(error), Place { name: "error", ..place }),
            None => given("()", "drop($)"),
        }
    }
}

/// One result that holds `parts`, which `pattern` takes out of the method's.
pub fn put_together(parts: &[Crossing], pattern: impl Fn(&[String]) -> String) -> Crossing {
    let names = part_names(parts.len());
    let values = nested(&applied(parts));
    let sort = nested(&parts.iter().map(|part| part.sort.clone()).collect_vec());
    match pattern(&names) {
        pattern if pattern == values => given(sort, "$"),
        pattern => given(sort, format!("{{ let {pattern} = $; {values} }}")),
    }
}
