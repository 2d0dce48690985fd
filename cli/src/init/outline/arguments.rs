//! How a binding makes an argument of a Rust type from a spec's value.

use itertools::Itertools;

use super::integers::{Place, sort_of};
use super::{Crossing, Declaration, Reader};
use crate::init::source::ty::{Named, Ty};

/// The error is the part of the type that no value can be made of.
pub type Made = Result<Crossing, String>;

/// With one of these alone, any integer will do.
const UNDEMANDING: [&str; 9] =
    ["Hash", "Eq", "Ord", "PartialEq", "PartialOrd", "Clone", "Copy", "Debug", "Sized"];

impl Reader<'_> {
    pub(super) fn argument(&mut self, ty: &Ty, place: Place) -> Made {
        let refusal = || ty.to_string();
        match ty {
            _ if self.is_subject(ty) => Err(refusal()),
            Ty::Shared(inner) => Ok(self.argument(inner, place)?.then("&$")),
            Ty::Mutable(inner) => Ok(self.argument(inner, place)?.then("&mut $")),
            Ty::Slice(item) => self.list(item, place),
            Ty::Array(item, _) if item.foreign().is_some_and(|it| sort_of(it.0).is_some()) => {
                let fill = "{ let mut it = $.into_iter(); std::array::from_fn(|_| it.next().unwrap_or(0)) }";
                Ok(self.list(item, place)?.then(fill))
            }
            Ty::Tuple(fields) if fields.len() != 1 => {
                let parts: Vec<_> = fields.iter().map(|field| self.argument(field, place)).try_collect()?;
                Ok(taken_apart(&parts, |values| format!("({})", values.join(", "))))
            }
            Ty::Bounded(bounds) => self.bounded(bounds, place).ok_or_else(refusal)?,
            Ty::Named(named) => match self.of_std(named, place)? {
                Some(known) => Ok(known),
                None => self.own_argument(named, place).ok_or_else(refusal),
            },
            _ => Err(refusal()),
        }
    }

    fn of_std(&mut self, named: &Named, place: Place) -> Result<Option<Crossing>, String> {
        let name = if named.def.is_none() { named.name() } else { "" };
        Ok(Some(match (name, &named.arguments[..]) {
            (name, []) if self.outline.params.iter().any(|param| param == name) => {
                Crossing::new(name, name, "$")
            }
            ("bool", []) => Crossing::new("Bool", "bool", "$"),
            ("char", []) => Crossing::new("Char", "char", "$"),
            ("String" | "str", []) => Crossing::new("Text", "Text", "$"),
            ("f32" | "f64", []) => {
                let sort = self.unit("Sixteenths", "-30_000..=30_000");
                Crossing::new(sort, "i16", format!("({name}::from($) / 16.0)"))
            }
            ("Duration", []) => Crossing::new(self.millis(), "u64", "std::time::Duration::from_millis($)"),
            ("Vec", [item]) => self.list(item, place)?,
            ("VecDeque" | "BTreeSet" | "HashSet", [item]) => {
                self.list(item, place)?.then("$.into_iter().collect()")
            }
            ("Box" | "Rc" | "Arc" | "Cow", [inner]) => self.argument(inner, place)?.then("$.into()"),
            ("Option", [inner]) => {
                let part = self.argument(inner.referent(), place)?;
                let lend = match (inner, inner.referent()) {
                    (Ty::Shared(_), unsized_)
                        if matches!(unsized_, Ty::Slice(_)) || unsized_.to_string() == "str" =>
                    {
                        ".as_deref()"
                    }
                    (Ty::Shared(_), _) => ".as_ref()",
                    (Ty::Mutable(_), _) => ".as_mut()",
                    _ => "",
                };
                within("Option", "Option", &part, format!("${}{lend}", part.mapped("map")))
            }
            ("Range" | "RangeInclusive", [end]) => self.range(name, end, place)?,
            ("Bound", [end]) => {
                let end = self.argument(end, place)?;
                within("Bound", "Bound", &end, format!("${}", end.mapped("map")))
            }
            _ if name.starts_with("NonZero") => {
                let rust =
                    named.arguments.first().map_or(name["NonZero".len()..].to_lowercase(), Ty::to_string);
                self.argument(&Ty::plain(&rust, Vec::new()), place)?
                    .then("std::num::NonZero::new($.max(1)).unwrap()")
            }
            _ => return Ok(named.def.is_none().then(|| self.integer_argument(named, place)).flatten()),
        }))
    }

    /// A sort for a quantity that a binding converts.
    fn unit(&mut self, name: &str, range: &str) -> String {
        let line =
            |name: &str| Declaration { sort: format!("type {name} = {range};"), ..Declaration::default() };
        self.declare(name, range.to_owned(), line).unwrap_or_else(|| range.to_owned())
    }

    pub(super) fn millis(&mut self) -> String {
        self.unit("Millis", "0..=100_000")
    }

    fn list(&mut self, item: &Ty, place: Place) -> Made {
        if item.to_string() == "u8" {
            return Ok(Crossing::new("Bytes", "Bytes", "$"));
        }
        let part = self.argument(item.referent(), place)?;
        let lend = match item {
            Ty::Shared(inner) if inner.to_string() == "str" => {
                "$.iter().map(String::as_str).collect::<Vec<_>>()"
            }
            Ty::Shared(_) => "$.iter().collect::<Vec<_>>()",
            _ => "$",
        };
        let convert = format!("$.into_iter(){}.collect::<Vec<_>>()", part.mapped("map"));
        Ok(within("Seq", "List", &part, if part.is_direct() { "$".to_owned() } else { convert }).then(lend))
    }

    fn range(&mut self, rust: &str, end: &Ty, place: Place) -> Made {
        let part = self.argument(end, Place { name: "start", ..place })?;
        if part.is_direct() {
            Ok(within("Range", rust, &part, "$".to_owned()))
        } else {
            Err(format!("{rust}<{end}>"))
        }
    }

    /// A value of some type that has all of `bounds`.
    fn bounded(&mut self, bounds: &[Named], place: Place) -> Option<Made> {
        let Some(bound) = bounds.iter().find(|bound| !UNDEMANDING.contains(&bound.name())) else {
            return Some(Ok(Crossing::new("Nat", "u32", "$")));
        };
        Some(match (bound.name(), &bound.arguments[..], bound.associated.get("Item")) {
            ("Into" | "AsRef" | "Borrow" | "Equivalent" | "Comparable", [target], _) => {
                self.argument(target, place)
            }
            ("ToString" | "Display", ..) => Ok(Crossing::new("Text", "Text", "$")),
            ("Read" | "BufRead", ..) => Ok(Crossing::new("Bytes", "Bytes", "std::io::Cursor::new($)")),
            ("RangeBounds", [end], _) => self.range("Bounds", end, place),
            ("IntoIterator", _, Some(item)) => self.list(item, place),
            ("Iterator", _, Some(item)) => self.list(item, place).map(|list| list.then("$.into_iter()")),
            ("Fn" | "FnMut" | "FnOnce", inputs, _) => {
                return self.closure(inputs, bound.associated.get("Output")?, place);
            }
            _ => return None,
        })
    }

    /// A closure that tests its first plain argument, gives a value, or does nothing.
    fn closure(&mut self, inputs: &[Ty], output: &Ty, place: Place) -> Option<Made> {
        let params = |used: Option<usize>| {
            (0..inputs.len()).map(move |at| if Some(at) == used { "it" } else { "_" }).join(", ")
        };
        if output.to_string() != "bool" {
            let given = self.argument(output, place).ok()?;
            let convert = match *output == Ty::UNIT {
                true => format!("|{}| ()", params(None)),
                false => {
                    format!("{{ let it = {}; move |{}| Clone::clone(&it) }}", given.convert, params(None))
                }
            };
            return Some(Ok(Crossing { convert, ..given }));
        }
        let is_scalar =
            |name: &str| sort_of(name).is_some() || self.outline.params.iter().any(|param| param == name);
        let at =
            inputs.iter().position(|input| input.referent().foreign().is_some_and(|it| is_scalar(it.0)))?;
        let tested = self.argument(inputs[at].referent(), Place { name: "x", ..place }).ok()?;
        Some(Ok(within("Pred", "Pred", &tested, format!("|{}| $(&it)", params(Some(at))))))
    }
}

fn within(sort: &str, rust: &str, part: &Crossing, convert: String) -> Crossing {
    Crossing::new(format!("{sort}<{}>", part.sort), format!("{rust}<{}>", part.rust), convert)
}

/// Items as one tuple, nested since a binding's tuples have three fields at most.
pub fn nested(items: &[String]) -> String {
    match items {
        [only] => only.clone(),
        [first, second, rest @ ..] if rest.len() > 1 => format!("({first}, {second}, {})", nested(rest)),
        _ => format!("({})", items.join(", ")),
    }
}

/// A name for each of so many parts.
pub fn part_names(count: usize) -> Vec<String> {
    (0..count).map(|at| format!("it{at}")).collect()
}

/// Each of `parts`, converted from under its name.
pub fn applied(parts: &[Crossing]) -> Vec<String> {
    parts.iter().zip(part_names(parts.len())).map(|(part, name)| part.apply(&name)).collect()
}

/// One argument that holds `parts`, which `assemble` gets once they are converted.
pub fn taken_apart(parts: &[Crossing], assemble: impl Fn(&[String]) -> String) -> Crossing {
    let names = part_names(parts.len());
    let whole = assemble(&applied(parts));
    let convert = match parts {
        [only] => assemble(std::slice::from_ref(&only.convert)),
        _ if whole == nested(&names) => "$".to_owned(),
        [] => whole,
        _ => format!("{{ let {} = $; {whole} }}", nested(&names)),
    };
    let each = |text: fn(&Crossing) -> &String| nested(&parts.iter().map(text).cloned().collect_vec());
    Crossing::new(each(|part| &part.sort), each(|part| &part.rust), convert)
}
