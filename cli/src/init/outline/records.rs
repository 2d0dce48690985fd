//! The user's structs and enums whose fields an adapter can see.

use itertools::{Itertools, chain};
use syn::{Fields, Item, Visibility};

use super::arguments::{applied, nested, part_names, taken_apart};
use super::integers::Place;
use super::results::{Held, given, put_together};
use super::{Crossing, Declaration, Reader};
use crate::init::source::ROOT;
use crate::init::source::names::Def;
use crate::init::source::parts::Variant;
use crate::init::source::ty::{Named, Ty};
use crate::init::words::{mentions, words};

/// These mean something else in a spec or in an adapter.
const TAKEN: &str = "Self Subject Adapter Bool Int Nat Index Count Char Text Byte Bytes Handle Iter Unordered Members Seq Set \
    Map Option Result Ordering Bound Bounds Range RangeInclusive Pred List Watched Tagged Colliding Binding Probe Vec String Box T K V";
/// Types within types are followed this far.
const MOST_PENDING: usize = 8;

impl Reader<'_> {
    /// `wanted`, or something like it that has no meaning yet.
    pub(super) fn free_name(&self, wanted: &str) -> String {
        let is_free = |name: &String| {
            !mentions(TAKEN, name)
                && *name != self.outline.name
                && self.outline.declarations.iter().all(|it| it.name != *name)
        };
        let prefix = if self.outline.name.is_empty() { "Own" } else { &self.outline.name };
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        [wanted.to_owned(), format!("{prefix}{wanted}")]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .expect("there is no end of names")
    }

    /// The name of the declaration with this `identity`. If there is none yet, `make` is given its name.
    pub(super) fn declare(
        &mut self,
        wanted: &str,
        identity: String,
        make: impl FnOnce(&str) -> Declaration,
    ) -> Option<String> {
        if let Some(known) = self.outline.declarations.iter().find(|it| it.identity == identity) {
            return Some(known.name.clone());
        }
        let name = Some(self.free_name(wanted)).filter(|_| !self.refused.contains(&identity))?;
        self.outline.declarations.push(Declaration { name: name.clone(), identity, ..make(&name) });
        Some(name)
    }

    /// The same for a Rust type, which `setup` then brings in scope.
    pub(super) fn declare_type(
        &mut self,
        named: &Named,
        role: &str,
        make: impl FnOnce(&str) -> Declaration,
    ) -> Option<String> {
        let path =
            self.spell(&Ty::Named(Named { arguments: self.sources.all_arguments(named), ..named.clone() }));
        let path = path.or_else(|| self.spell(&Ty::Named(named.clone())))?;
        self.declare(named.name(), format!("{role} {path}"), |name| {
            let is_import = !path.contains('<') && path.ends_with(&format!("::{name}"));
            let item = if is_import { format!("use {path};") } else { format!("type {name} = {path};") };
            Declaration { item, ..make(name) }
        })
    }

    /// As the adapter must write it.
    pub(super) fn spell(&self, ty: &Ty) -> Option<String> {
        ty.spell(&|named| match (named.def, &named.path[..]) {
            (Some(def), _) => self.paths.get(&def).cloned(),
            (_, [root, rest @ ..]) if root == "crate" => {
                Some(format!("{}::{}", self.library.name, rest.join("::")))
            }
            (_, [name]) if name.starts_with(char::is_uppercase) && !mentions(TAKEN, name) => {
                // A macro may have declared it, beside the type under test or at the root.
                let Ty::Named(Named { def: Some(Def::Item(module, _)), .. }) = *self.subject else {
                    return None;
                };
                let module = self.library.vantage.map_or(ROOT, |_| module);
                Some(self.sources.module_path(module).replacen("crate", &self.library.name, 1) + "::" + name)
            }
            (_, path) => Some(path.join("::")),
        })
    }

    /// Runs `describe`, unless `named` is being described already.
    pub(super) fn once<T>(
        &mut self,
        named: &Named,
        describe: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.pending.contains(named) || self.pending.len() == MOST_PENDING {
            return None;
        }
        self.pending.push(named.clone());
        let described = describe(self);
        self.pending.pop();
        described
    }

    fn item(&self, named: &Named) -> Option<&Item> {
        Some(self.sources.item(named.def?)?.1)
    }

    /// Whether every field may be set. Inside its crate, an adapter could set private ones too, and so forge a value.
    pub(super) fn is_open(&self, named: &Named) -> bool {
        match named.def.and_then(|def| self.sources.item(def)) {
            Some((module, Item::Struct(record))) => record.fields.iter().all(|field| {
                let is_unmarked = |visibility| matches!(visibility, &Visibility::Inherited);
                self.sources.is_visible(module, &field.vis, self.library.vantage)
                    && (!is_unmarked(&field.vis) || is_unmarked(&record.vis))
            }),
            item => matches!(item, Some((_, Item::Enum(choice))) if !choice.variants.is_empty()),
        }
    }

    /// Declares `named` as a value, if none of its fields needs converting.
    fn value(&mut self, named: &Named, place: Place) -> Option<Crossing> {
        let variants = self.sources.variants(named);
        let mut fields = Vec::new();
        for variant in &variants {
            let each = variant.fields.iter().map(|(name, ty)| {
                let is_owned = !matches!(ty.foreign(), Some(("str", _))) && !matches!(ty, Ty::Slice(_));
                let is_plain = |it: &Crossing| {
                    is_owned
                        && it.is_direct()
                        && !words(&it.rust)
                            .any(|word| mentions("Handle Pred Bound Range RangeInclusive T K V", word))
                };
                self.argument(ty, Place { name, ..place }).ok().filter(is_plain)
            });
            fields.push(each.collect::<Option<Vec<_>>>()?);
        }
        let bodies = |text: fn(&Crossing) -> String| {
            let each = variants.iter().zip(&fields);
            each.map(move |(variant, fields)| written(variant, &fields.iter().map(text).collect_vec()))
                .collect_vec()
        };
        let (sorts, types) = (bodies(|it| it.sort.clone()), bodies(|it| it.rust.clone()));
        let more = match self.item(named)? {
            Item::Enum(choice) if choice.attrs.iter().any(|it| it.path().is_ident("non_exhaustive")) => {
                Some(", ..")
            }
            Item::Enum(_) => Some(""),
            _ => None,
        };
        let line = |name: &str, bodies: &[String], more: Option<&str>| match more {
            Some(more) => {
                let each =
                    variants.iter().zip(bodies).map(|(variant, body)| format!("{}{body}", variant.name));
                format!("enum {name} {{ {}{more} }}", each.format(", "))
            }
            None => format!("struct {name}{}{}", bodies[0], if bodies[0].ends_with('}') { "" } else { ";" }),
        };
        let scalar = match &fields[..] {
            [only]
                if more.is_none()
                    && matches!(variants[0].declared, Fields::Unnamed(_))
                    && only.len() == 1 =>
            {
                super::integers::sort_of(&only[0].rust)
            }
            _ => None,
        };
        let name = self.declare_type(named, "value", |name| Declaration {
            sort: scalar
                .map_or(line(name, &sorts, more.map(|_| "")), |sort| format!("type {name} = {sort};")),
            value: line(name, &types, more),
            ..Declaration::default()
        })?;
        Some(Crossing::new(&name, &name, "$"))
    }

    /// The path that starts a struct's literal or pattern.
    fn bare_path(&self, named: &Named) -> Option<String> {
        self.paths.get(&named.def?).cloned()
    }

    pub(super) fn own_argument(&mut self, named: &Named, place: Place) -> Option<Crossing> {
        self.once(named, |this| {
            if !this.is_open(named) {
                return this.handle(named, "$").or_else(|| this.constructed(named, place));
            }
            this.value(named, place).or_else(|| this.handle(named, "$")).or_else(|| {
                let (path, variants) = (this.bare_path(named)?, this.sources.variants(named));
                let (Item::Struct(_), [record]) = (this.item(named)?, &variants[..]) else { return None };
                let parts =
                    record.fields.iter().map(|(name, ty)| this.argument(ty, Place { name, ..place }).ok());
                let parts = parts.collect::<Option<Vec<_>>>()?;
                Some(taken_apart(&parts, |values| format!("{path}{}", written(record, values))))
            })
        })
    }

    pub(super) fn own_result(&mut self, named: &Named, held: Held, place: Place) -> Option<Crossing> {
        let as_handle = if held.is_borrowed { "Handle::of($.clone())" } else { "Handle::of($)" };
        self.once(named, |this| {
            if !this.is_open(named) {
                return this.handle(named, as_handle).or_else(|| this.inspected(named, place));
            }
            this.value(named, place).or_else(|| this.handle(named, as_handle)).or_else(|| {
                let (path, variants) = (this.bare_path(named)?, this.sources.variants(named));
                if let (Item::Struct(_), [record]) = (this.item(named)?, &variants[..]) {
                    let parts = record
                        .fields
                        .iter()
                        .map(|(name, ty)| this.part(held.part(ty), Place { name, ..place }));
                    return Some(put_together(&parts.collect_vec(), |names| {
                        format!("{path}{}", written(record, names))
                    }));
                }
                Some(this.by_variant(&path, &variants, held, place))
            })
        })
    }

    /// An enum as its variant's number, and an `Option` for the fields of each variant that shows any.
    fn by_variant(&mut self, path: &str, variants: &[Variant], held: Held, place: Place) -> Crossing {
        let mut fields = |variant: &Variant| {
            let parts =
                variant.fields.iter().map(|(name, ty)| self.part(held.part(ty), Place { name, ..place }));
            Some(parts.collect_vec()).filter(|parts| parts.iter().any(|part| part.sort != "()"))
        };
        let shown = variants.iter().enumerate().filter_map(|(at, it)| Some((at, fields(it)?))).collect_vec();
        let value = |number: String, own: Option<usize>| {
            let each = shown.iter().map(|(at, parts)| match Some(*at) == own {
                true => format!("Some({})", nested(&applied(parts))),
                false => "None".to_owned(),
            });
            nested(&chain([number], each).collect_vec())
        };
        let arms = variants.iter().enumerate().map(|(at, variant)| {
            let pattern = match shown.iter().find(|it| it.0 == at) {
                Some((_, parts)) => written(variant, &part_names(parts.len())),
                None => " { .. }".to_owned(),
            };
            format!("{path}::{}{pattern} => {}, ", variant.name, value(format!("{at}u32"), Some(at)))
        });
        let sorts = shown.iter().map(|(_, parts)| {
            format!("Option<{}>", nested(&parts.iter().map(|it| it.sort.clone()).collect_vec()))
        });
        let convert = format!("match $ {{ {}_ => {} }}", arms.format(""), value("u32::MAX".to_owned(), None));
        given(nested(&chain(["Nat".to_owned()], sorts).collect_vec()), convert)
    }
}

/// What follows the name of `variant`, with these `parts` for its fields.
fn written(variant: &Variant, parts: &[String]) -> String {
    let named = variant.fields.iter().zip(parts).map(|((name, _), part)| format!("{name}: {part}"));
    match variant.declared {
        Fields::Named(_) => format!(" {{ {} }}", named.format(", ")),
        Fields::Unnamed(_) => format!("({})", parts.join(", ")),
        Fields::Unit => String::new(),
    }
}
