//! What a type is made of, and the code that its methods can run.

use std::collections::BTreeSet;

use itertools::Itertools;
use syn::{Fields, ImplItem, Item};

use super::Sources;
use super::names::Def;
use super::ty::{Named, Ty, text};

/// A type that refers to ever larger instances of itself has no end of parts.
const MOST_PARTS: usize = 500;

/// A struct, or a variant of an enum.
pub struct Variant<'a> {
    pub name: String,
    pub declared: &'a Fields,
    /// Each field's name or number, and its type.
    pub fields: Vec<(String, Ty)>,
}

/// A function's body, and the type that it belongs to.
pub struct Routine {
    pub owner: Option<Def>,
    pub name: String,
    pub body: String,
}

impl Sources {
    /// The variants of an enum, or a struct as its only one.
    pub fn variants(&self, named: &Named) -> Vec<Variant<'_>> {
        let Some(((module, item), scope)) = named.def.and_then(|def| self.item(def)).zip(self.inside(named))
        else {
            return Vec::new();
        };
        let declared = match item {
            Item::Struct(record) => vec![(&record.ident, &record.fields)],
            Item::Enum(choice) => {
                let built = choice.variants.iter().filter(|it| self.is_built(module, &it.attrs));
                built.map(|variant| (&variant.ident, &variant.fields)).collect()
            }
            _ => Vec::new(),
        };
        let variants = declared.into_iter().map(|(name, declared)| {
            let built = declared.iter().filter(|field| self.is_built(module, &field.attrs)).enumerate();
            let fields = built.map(|(at, field)| {
                (
                    field.ident.as_ref().map_or(at.to_string(), ToString::to_string),
                    self.lower(&scope, &field.ty),
                )
            });
            Variant { name: name.to_string(), declared, fields: fields.collect() }
        });
        variants.collect()
    }

    /// The types in `ty` and in its fields, and in theirs, each with the name of the field that it is in.
    pub fn parts(&self, ty: &Ty) -> Vec<(String, Named)> {
        let (mut parts, mut left) = (Vec::<(String, Named)>::new(), vec![(String::new(), ty.clone())]);
        while let Some((field, ty)) = left.pop().filter(|_| parts.len() < MOST_PARTS) {
            for named in ty.names() {
                if parts.iter().all(|(_, known)| known != named) {
                    left.extend(self.variants(named).into_iter().flat_map(|variant| variant.fields));
                }
                parts.push((field.clone(), named.clone()));
            }
        }
        parts
    }

    /// The methods of `parts`, private ones too, and the free functions.
    pub fn routines(&self, parts: &[(String, Named)]) -> Vec<Routine> {
        let mut routines = Vec::new();
        let mut owners = BTreeSet::new();
        for (_, named) in parts.iter().filter(|(_, named)| owners.insert(named.def)) {
            let ty = Ty::Named(named.clone());
            for item in self.blocks(&ty, 0).flat_map(|block| &block.item.items) {
                if let ImplItem::Fn(method) = item {
                    let name = method.sig.ident.to_string();
                    routines.push(Routine { owner: named.def, name, body: text(&method.block) });
                }
            }
        }
        for item in self.modules.iter().flat_map(|module| &module.items) {
            if let Item::Fn(free) = item {
                routines.push(Routine {
                    owner: None,
                    name: free.sig.ident.to_string(),
                    body: text(&free.block),
                });
            }
        }
        routines
    }

    /// The structs and enums among `defs` that need no arguments.
    pub fn simple_types(&self, defs: impl Iterator<Item = Def>) -> Vec<Ty> {
        let named = defs.filter_map(|def| match self.item(def)?.1 {
            Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. }) => {
                Some(Named { path: vec![ident.to_string()], def: Some(def), ..Named::default() })
            }
            _ => None,
        });
        named.filter(|named| self.inside(named).is_some()).map(Ty::Named).collect_vec()
    }

    /// Whether `ty` has an `impl` of the trait that `is_meant`.
    pub fn implements(&self, ty: &Ty, is_meant: impl Fn(&Named) -> bool) -> bool {
        self.blocks(ty, 0).any(|block| block.via.as_ref().is_some_and(&is_meant))
    }
}
