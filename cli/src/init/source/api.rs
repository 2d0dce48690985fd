//! A type's `impl` blocks and methods.

use std::collections::BTreeMap;

use itertools::Itertools;
use syn::ext::IdentExt;
use syn::{Attribute, FnArg, ImplItem, Item, ItemImpl, Pat, ReceiverKind, Safety, TraitItem, WherePredicate};

use super::names::Vantage;
use super::ty::{Named, Scope, Ty, parameter_name, parameters, text};
use super::{Sources, attributes, docs};
use crate::init::words::{has_part, mentions};

#[derive(Default)]
pub struct Method {
    pub name: String,
    /// Each parameter's name and type. The receiver is `self`.
    pub params: Vec<(String, Ty)>,
    pub output: Ty,
    /// The trait that it belongs to.
    pub via: Option<Named>,
    pub docs: String,
    /// Its tokens, as text.
    pub body: String,
    pub is_unsafe: bool,
    pub is_async: bool,
}

impl Method {
    /// Whether its name says that it checks the type's invariants.
    pub fn is_about_invariants(&self) -> bool {
        is_about_invariants(&self.name)
    }
}

fn is_about_invariants(name: &str) -> bool {
    has_part(name, "invariant invariants consistent consistency sanity integrity")
}

/// An `impl` block that applies to a type, and the scope in it.
pub(super) struct Block<'a> {
    pub item: &'a ItemImpl,
    scope: Scope,
    pub via: Option<Named>,
}

impl Sources {
    /// The methods of `ty` that its docs show and `vantage` can call, those of no trait first.
    pub fn methods(&self, ty: &Ty, vantage: Vantage) -> Vec<Method> {
        let blocks = self.blocks(ty, 0).sorted_by_key(|block| block.via.is_some()).collect_vec();
        let is_marked = |item: &ImplItem| matches!(item, ImplItem::Fn(it) if !matches!(it.vis, syn::Visibility::Inherited));
        // Beside marked methods, the unmarked ones are helpers that may leave an invariant broken.
        let has_helpers = blocks.iter().flat_map(|block| &block.item.items).any(is_marked);
        let mut methods = Vec::new();
        for Block { item: block, mut scope, via } in blocks {
            for item in &block.items {
                if let ImplItem::Type(own) = item {
                    scope.known.insert(format!("Self::{}", own.ident), self.lower(&scope, &own.ty));
                }
            }
            let first = methods.len();
            for item in &block.items {
                let ImplItem::Fn(own) = item else { continue };
                let is_helper =
                    has_helpers && !is_marked(item) && !is_about_invariants(&own.sig.ident.to_string());
                let is_offered = self.is_visible(scope.module, &own.vis, vantage) && !is_helper;
                if (via.is_some() || is_offered) && self.is_shown(&scope, &own.attrs) {
                    methods.push(self.method(&scope, &via, &own.sig, &own.attrs, text(&own.block)));
                }
            }
            if let Some(via) = &via {
                let provided = self.provided(via, &scope, &mut methods[first..]);
                methods.extend(provided);
            }
        }
        methods
    }

    /// The methods that a trait has beside the `written` ones, to which it adds its docs.
    fn provided(&self, via: &Named, block: &Scope, written: &mut [Method]) -> Vec<Method> {
        let declared = via.def.and_then(|def| self.item(def)).zip(self.inside(via));
        let Some(((_, Item::Trait(declared)), mut scope)) = declared else { return Vec::new() };
        scope.known.extend(block.known.clone().into_iter().filter(|(name, _)| name.starts_with("Self")));
        let mut provided = Vec::new();
        for item in &declared.items {
            let TraitItem::Fn(own) = item else { continue };
            match (written.iter_mut().find(|method| own.sig.ident == method.name), &own.default) {
                (Some(method), _) => method.docs += &docs(&own.attrs),
                (None, Some(body)) if self.is_shown(&scope, &own.attrs) => {
                    provided.push(self.method(&scope, &Some(via.clone()), &own.sig, &own.attrs, text(body)))
                }
                _ => {}
            }
        }
        provided
    }

    fn is_shown(&self, scope: &Scope, attributes: &[Attribute]) -> bool {
        let hides = |attribute: &Attribute| {
            attribute.path().is_ident("doc")
                && attribute.parse_args::<syn::Ident>().is_ok_and(|it| it == "hidden")
        };
        self.is_built(scope.module, attributes) && !attributes.iter().any(hides)
    }

    fn method(
        &self,
        block: &Scope,
        via: &Option<Named>,
        signature: &syn::Signature,
        attributes: &[Attribute],
        body: String,
    ) -> Method {
        let scope = self.with_generics(block, &signature.generics);
        let own = || Box::new(scope.known["Self"].clone());
        let params = signature.inputs.iter().enumerate().map(|(at, input)| match input {
            FnArg::Receiver(receiver) => {
                let ty = match &receiver.kind {
                    ReceiverKind::Reference(_, _, Some(_)) => Ty::Mutable(own()),
                    ReceiverKind::Reference(..) => Ty::Shared(own()),
                    ReceiverKind::Typed(_, ty) => self.lower(&scope, ty),
                    _ => *own(),
                };
                ("self".to_owned(), ty)
            }
            FnArg::Typed(param) => {
                let name = match &*param.pat {
                    Pat::Ident(name) => name.ident.unraw().to_string(),
                    _ => format!("x{at}"),
                };
                (name, self.lower(&scope, &param.ty))
            }
        });
        Method {
            name: signature.ident.to_string(),
            params: params.collect(),
            output: self.lower_output(&scope, &signature.output),
            via: via.clone(),
            docs: docs(attributes),
            body,
            is_unsafe: matches!(signature.safety, Safety::Unsafe(_)),
            is_async: signature.asyncness.is_some(),
        }
    }

    /// A method's own parameter stands for its bounds. Under `K: Borrow<Q>`, `Q` stands for `K`.
    fn with_generics(&self, block: &Scope, generics: &syn::Generics) -> Scope {
        let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let clauses = clauses.filter_map(|clause| match clause {
            WherePredicate::Type(clause) => Some((text(&clause.bounded_ty), &clause.bounds)),
            _ => None,
        });
        let bounded = generics.type_params().map(|param| (param.ident.to_string(), &param.bounds));
        let bounded = bounded.chain(clauses).collect_vec();
        let mut scope = block.clone();
        // Twice, since a bound may name a later parameter.
        for name in [generics; 2].iter().flat_map(|it| it.type_params()).map(|param| param.ident.to_string())
        {
            let lends = |bounds| {
                let bounds = self.bounds(&Scope::new(block.module), bounds);
                bounds
                    .iter()
                    .any(|it| it.name() == "Borrow" && it.arguments == [Ty::plain(&name, Vec::new())])
            };
            let lender = bounded
                .iter()
                .filter(|(_, bounds)| lends(*bounds))
                .find_map(|(owner, _)| block.known.get(owner));
            let own = bounded.iter().filter(|(owner, _)| *owner == name).flat_map(|(_, bounds)| *bounds);
            let ty = lender.cloned().unwrap_or_else(|| Ty::Bounded(self.bounds(&scope, own)));
            scope.known.insert(name, ty);
        }
        scope
    }

    /// The type `name` in one of the traits of `owner`.
    pub(super) fn associated(&self, owner: &Ty, name: &str, steps: usize) -> Option<Ty> {
        if let Ty::Bounded(bounds) = owner {
            return bounds.iter().find_map(|bound| bound.associated.get(name).cloned());
        }
        self.blocks(owner, steps).find_map(|block| self.declared_in(&block, name))
    }

    fn declared_in(&self, block: &Block, name: &str) -> Option<Ty> {
        block.item.items.iter().find_map(|item| match item {
            ImplItem::Type(own) if own.ident == name => Some(self.lower(&block.scope, &own.ty)),
            _ => None,
        })
    }

    /// What `ty` gives, if it is one of the crate's iterators.
    pub fn item_of(&self, ty: &Ty) -> Option<Ty> {
        let mut blocks = self.blocks(ty, 0);
        self.declared_in(
            &blocks.find(|block| block.via.as_ref().is_some_and(|via| via.name() == "Iterator"))?,
            "Item",
        )
    }

    /// Whether the declaration of `named` derives the trait `name`.
    pub fn derives(&self, named: &Named, name: &str) -> bool {
        let own = named.def.and_then(|def| self.item(def)).map_or(&[][..], |(_, item)| attributes(item));
        let mut lists = own.iter().filter(|attribute| attribute.path().is_ident("derive"));
        lists.any(|list| mentions(&text(list), name))
    }

    /// The doc comment on the declaration of `named`, and those of the modules around it.
    pub fn docs_of(&self, named: &Named) -> (String, String) {
        let Some((module, item)) = named.def.and_then(|def| self.item(def)) else {
            return Default::default();
        };
        (docs(attributes(item)), self.ancestors(module).map(|id| &self.modules[id].docs).join("\n"))
    }

    pub(super) fn blocks(&self, ty: &Ty, steps: usize) -> impl Iterator<Item = Block<'_>> {
        let is_read = matches!(ty.referent(), Ty::Named(Named { def: Some(_), .. }));
        let modules = self.modules.iter().enumerate().filter(move |_| is_read);
        let items = modules.flat_map(|(id, module)| module.items.iter().map(move |item| (id, item)));
        items.filter_map(move |(module, item)| {
            let Item::Impl(item) = item else { return None };
            let mut open = Scope { steps, ..Scope::new(module) };
            let names = parameters(&item.generics).map(parameter_name);
            open.known.extend(names.map(|name| (name.clone(), Ty::Other(format!("?{name}")))));
            let mut scope = Scope { steps, ..Scope::new(module) };
            let pattern = self.lower(&open, &item.self_ty);
            // A block for every type is no part of this one.
            if !matches!(pattern.referent(), Ty::Named(_)) || !self.unify(&pattern, ty, &mut scope.known) {
                return None;
            }
            scope.known.insert("Self".to_owned(), ty.clone());
            let known = scope.known.clone();
            scope = self.with_generics(&scope, &item.generics);
            scope.known.extend(known);
            let via = item.trait_.as_ref().map(|(path, _)| self.named(&scope, path));
            Some(Block { item, scope, via })
        })
    }

    /// Whether `ty` is an instance of `pattern`, whose `?name`s are then added to `known`.
    fn unify(&self, pattern: &Ty, ty: &Ty, known: &mut BTreeMap<String, Ty>) -> bool {
        let mut each = |patterns: &[Ty], types: &[Ty]| {
            patterns.iter().zip(types).all(|(pattern, ty)| self.unify(pattern, ty, known))
        };
        match (pattern, ty) {
            (Ty::Named(one), Ty::Named(other)) => {
                (one.def, one.name()) == (other.def, other.name())
                    && each(&self.all_arguments(one), &self.all_arguments(other))
            }
            (Ty::Tuple(patterns), Ty::Tuple(types)) => each(patterns, types),
            (Ty::Other(name), _) if name.starts_with('?') => {
                known.insert(name[1..].to_owned(), ty.clone());
                true
            }
            (Ty::Array(pattern, _), Ty::Array(ty, _)) | (Ty::Shared(pattern), Ty::Shared(ty)) => {
                self.unify(pattern, ty, known)
            }
            _ => pattern == ty,
        }
    }
}
