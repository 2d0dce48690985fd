//! Rust types with aliases expanded, parameters filled in and lifetimes left out.

use std::collections::BTreeMap;

use itertools::Itertools;
use quote::ToTokens;
use syn::{GenericArgument, GenericParam, Generics, Item, PathArguments, ReturnType, Type, TypeParamBound};

use super::names::{Def, segments};
use super::{ModuleId, Sources};

/// Aliases and associated types are followed this far, since they can lead in a circle.
const MOST_STEPS: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub enum Ty {
    Named(Named),
    Shared(Box<Ty>),
    Mutable(Box<Ty>),
    Slice(Box<Ty>),
    Array(Box<Ty>, String),
    Tuple(Vec<Ty>),
    /// `impl Trait`, `dyn Trait` or a method's own type parameter, as its bounds.
    Bounded(Vec<Named>),
    /// A constant, or a type of any other kind, as text.
    Other(String),
}

/// A type or a trait that has a path.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Named {
    /// Only the name, if it has a `def`.
    pub path: Vec<String>,
    pub def: Option<Def>,
    pub arguments: Vec<Ty>,
    /// As in `Item = T`. What a closure gives is its `Output`.
    pub associated: BTreeMap<String, Ty>,
    /// What the source calls it, if that is an alias.
    pub alias: Option<String>,
}

/// Where a type is written.
#[derive(Clone)]
pub struct Scope {
    pub module: ModuleId,
    /// The parameters, `Self`, and such as `Self::Item`.
    pub known: BTreeMap<String, Ty>,
    pub(super) steps: usize,
}

impl Scope {
    pub fn new(module: ModuleId) -> Scope {
        Scope { module, known: BTreeMap::new(), steps: 0 }
    }
}

impl Named {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

impl Ty {
    pub const UNIT: Ty = Ty::Tuple(Vec::new());

    /// A type that needs no path, such as `u32` or `Vec<T>`.
    pub fn plain(name: &str, arguments: Vec<Ty>) -> Ty {
        Ty::Named(Named { path: vec![name.to_owned()], arguments, ..Named::default() })
    }

    /// Its name and arguments, if it comes from std or another crate that was not read.
    pub fn foreign(&self) -> Option<(&str, &[Ty])> {
        match self {
            Ty::Named(named) if named.def.is_none() => Some((named.name(), &named.arguments)),
            _ => None,
        }
    }

    /// What is behind any references.
    pub fn referent(&self) -> &Ty {
        match self {
            Ty::Shared(inner) | Ty::Mutable(inner) => inner.referent(),
            other => other,
        }
    }

    /// The types that have a path in it, itself first.
    pub fn names(&self) -> Vec<&Named> {
        match self {
            Ty::Named(named) => {
                [named].into_iter().chain(named.arguments.iter().flat_map(Ty::names)).collect()
            }
            Ty::Shared(inner) | Ty::Mutable(inner) | Ty::Slice(inner) | Ty::Array(inner, _) => inner.names(),
            Ty::Tuple(fields) => fields.iter().flat_map(Ty::names).collect(),
            Ty::Bounded(bounds) => bounds
                .iter()
                .flat_map(|it| it.arguments.iter().chain(it.associated.values()))
                .flat_map(Ty::names)
                .collect(),
            Ty::Other(_) => Vec::new(),
        }
    }

    /// As source text. None if `path_of` has no path for a part of it.
    pub fn spell(&self, path_of: &dyn Fn(&Named) -> Option<String>) -> Option<String> {
        let list = |types: &[Ty]| {
            Some(types.iter().map(|ty| ty.spell(path_of)).collect::<Option<Vec<_>>>()?.join(", "))
        };
        Some(match self {
            Ty::Named(named) if named.arguments.is_empty() => path_of(named)?,
            Ty::Named(named) => format!("{}<{}>", path_of(named)?, list(&named.arguments)?),
            Ty::Shared(inner) => format!("&{}", inner.spell(path_of)?),
            Ty::Mutable(inner) => format!("&mut {}", inner.spell(path_of)?),
            Ty::Slice(item) => format!("[{}]", item.spell(path_of)?),
            Ty::Array(item, len) => format!("[{}; {len}]", item.spell(path_of)?),
            Ty::Tuple(fields) => format!("({}{})", list(fields)?, if fields.len() == 1 { "," } else { "" }),
            Ty::Bounded(bounds) if bounds.is_empty() => "impl Sized".to_owned(),
            Ty::Bounded(bounds) => format!("impl {}", bounds.iter().map(Named::name).format(" + ")),
            Ty::Other(text) => text.clone(),
        })
    }
}

impl Default for Ty {
    fn default() -> Ty {
        Ty::UNIT
    }
}

impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.spell(&|named| Some(named.name().to_owned())).unwrap_or_default())
    }
}

impl Sources {
    pub fn lower(&self, scope: &Scope, ty: &Type) -> Ty {
        let inner = |ty: &Type| Box::new(self.lower(scope, ty));
        match ty {
            Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => {
                *inner(elem)
            }
            Type::Reference(to) if to.mutability.is_some() => Ty::Mutable(inner(&to.elem)),
            Type::Reference(to) => Ty::Shared(inner(&to.elem)),
            Type::Slice(slice) => Ty::Slice(inner(&slice.elem)),
            Type::Array(array) => Ty::Array(inner(&array.elem), constant(scope, &array.len).to_string()),
            Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|field| *inner(field)).collect()),
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
                Ty::Bounded(self.bounds(scope, bounds))
            }
            Type::Path(path) => self.lower_path(scope, path).unwrap_or_else(|| Ty::Other(text(ty))),
            _ => Ty::Other(text(ty)),
        }
    }

    pub fn lower_output(&self, scope: &Scope, output: &ReturnType) -> Ty {
        match output {
            ReturnType::Default => Ty::UNIT,
            ReturnType::Type(_, ty) => self.lower(scope, ty),
        }
    }

    fn lower_path(&self, scope: &Scope, ty: &syn::TypePath) -> Option<Ty> {
        let path = segments(&ty.path);
        if let Some(known) = scope.known.get(&path.join("::")) {
            return Some(known.clone());
        }
        let owner = ty.qself.as_ref().map(|owner| self.lower(scope, &owner.ty));
        if let Some(owner) = owner.as_ref().or_else(|| scope.known.get(&path[0])) {
            return self.associated(
                owner,
                path.last()?,
                (scope.steps < MOST_STEPS).then_some(scope.steps + 1)?,
            );
        }
        let named = self.named(scope, &ty.path);
        match named.def.and_then(|def| self.item(def)) {
            Some((_, Item::Type(alias))) => {
                let steps = (scope.steps < MOST_STEPS).then_some(scope.steps + 1)?;
                Some(match self.lower(&self.inside_at(&named, steps)?, &alias.ty) {
                    Ty::Named(meant) if meant.def.is_none() => {
                        Ty::Named(Named { alias: Some(alias.ident.to_string()), ..meant })
                    }
                    other => other,
                })
            }
            _ => Some(Ty::Named(named)),
        }
    }

    pub fn named(&self, scope: &Scope, written: &syn::Path) -> Named {
        let path = segments(written);
        let def = self.resolve(scope.module, &path).filter(|&def| self.item(def).is_some());
        let path = match def.and_then(|def| declaration(self.item(def)?.1)) {
            Some((name, _)) => vec![name.to_string()],
            None => self.foreign_path(scope.module, &path),
        };
        let mut named = Named { path, def, ..Named::default() };
        match written.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(list)) => {
                for argument in &list.args {
                    match argument {
                        GenericArgument::Type(ty) => named.arguments.push(self.lower(scope, ty)),
                        GenericArgument::Const(value) => named.arguments.push(constant(scope, value)),
                        GenericArgument::AssocType(pair) => {
                            named.associated.insert(pair.ident.to_string(), self.lower(scope, &pair.ty));
                        }
                        _ => {}
                    }
                }
            }
            Some(PathArguments::Parenthesized(call)) => {
                named.arguments = call.inputs.iter().map(|input| self.lower(scope, &input.ty)).collect();
                named.associated.insert("Output".to_owned(), self.lower_output(scope, &call.output));
            }
            _ => {}
        }
        named
    }

    /// The traits among `bounds`, but for `?Sized`.
    pub fn bounds<'a>(
        &self,
        scope: &Scope,
        bounds: impl IntoIterator<Item = &'a TypeParamBound>,
    ) -> Vec<Named> {
        let traits = bounds.into_iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(bound) if bound.maybe.is_none() => Some(self.named(scope, &bound.path)),
            _ => None,
        });
        traits.collect()
    }

    /// The scope of the declaration of `named`, with its arguments or their defaults filled in.
    pub fn inside(&self, named: &Named) -> Option<Scope> {
        self.inside_at(named, 0)
    }

    fn inside_at(&self, named: &Named, steps: usize) -> Option<Scope> {
        let (module, item) = self.item(named.def?)?;
        let mut scope = Scope { steps, ..Scope::new(module) };
        scope.known.insert("Self".to_owned(), Ty::Named(named.clone()));
        for (at, param) in parameters(declaration(item)?.1).enumerate() {
            let default = || match param {
                GenericParam::Type(param) => Some(self.lower(&scope, &param.default.as_ref()?.1)),
                GenericParam::Const(param) => Some(constant(&scope, &param.default.as_ref()?.1)),
                GenericParam::Lifetime(_) => None,
            };
            let ty = named.arguments.get(at).cloned().or_else(default)?;
            scope.known.insert(parameter_name(param), ty);
        }
        Some(scope)
    }

    /// The arguments of `named`, with the defaults that it leaves out.
    pub fn all_arguments(&self, named: &Named) -> Vec<Ty> {
        let filled = || {
            let (scope, (_, generics)) = (self.inside(named)?, declaration(self.item(named.def?)?.1)?);
            Some(parameters(generics).map(|param| scope.known[&parameter_name(param)].clone()).collect())
        };
        filled().unwrap_or_else(|| named.arguments.clone())
    }

    /// Whether two types are one, though only one of them may spell out its defaults.
    pub fn is_same(&self, one: &Ty, other: &Ty) -> bool {
        match (one, other) {
            (Ty::Named(one), Ty::Named(other)) if one.def.is_some() && one.def == other.def => {
                let spelled = |named| self.all_arguments(named).into_iter().join(",");
                spelled(one) == spelled(other)
            }
            _ => one == other,
        }
    }
}

/// The name and the generics of a type or a trait.
pub fn declaration(item: &Item) -> Option<(&syn::Ident, &Generics)> {
    match item {
        Item::Struct(syn::ItemStruct { ident, generics, .. })
        | Item::Enum(syn::ItemEnum { ident, generics, .. })
        | Item::Trait(syn::ItemTrait { ident, generics, .. })
        | Item::Type(syn::ItemType { ident, generics, .. }) => Some((ident, generics)),
        _ => None,
    }
}

/// Those that are not lifetimes.
pub fn parameters(generics: &Generics) -> impl Iterator<Item = &GenericParam> {
    generics.params.iter().filter(|param| !matches!(param, GenericParam::Lifetime(_)))
}

pub fn parameter_name(param: &GenericParam) -> String {
    match param {
        GenericParam::Type(syn::TypeParam { ident, .. })
        | GenericParam::Const(syn::ConstParam { ident, .. }) => ident.to_string(),
        GenericParam::Lifetime(param) => param.lifetime.to_string(),
    }
}

fn constant(scope: &Scope, value: &syn::Expr) -> Ty {
    scope.known.get(&text(value)).cloned().unwrap_or_else(|| Ty::Other(text(value)))
}

pub(super) fn text(code: &impl ToTokens) -> String {
    code.to_token_stream().to_string().replace(" :: ", "::")
}
