//! Declares sorts, options and signatures. A sort gets its own copy of all that it inherits.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::types::{TypeScope, Types};
use crate::ir::*;
use crate::syntax::Parsed;
use crate::syntax::ast::{Body, File, FnDecl, Name, SortDecl, TypeExpr};

/// One body of rules, and the names that it sees. A parent's rules keep the parent's names.
pub(super) struct Layer<'a> {
    pub sort: Option<SortId>,
    pub scope: BTreeMap<String, FnId>,
    pub body: &'a Body,
}

pub(super) fn declare<'a>(spec: &mut Spec, files: &'a [File]) -> Parsed<Vec<Layer<'a>>> {
    let decls: Vec<&SortDecl> = files.iter().flat_map(|file| &file.sorts).collect();
    let mut types = Types::default();
    for SortDecl { name, params, observable, .. } in &decls {
        types.check_unused(&spec.sorts, name)?;
        if params.len() > MAX_PARAMS {
            return Err(name.span.problem(format!("a sort can have at most {MAX_PARAMS} parameters")));
        }
        let params = params.iter().map(|param| param.text.clone()).collect();
        spec.sorts.push(Sort {
            name: name.text.clone(),
            span: name.span,
            params,
            observable: *observable,
            constructors: Vec::new(),
            scope: BTreeMap::new(),
        });
    }
    for (name, ty) in files.iter().flat_map(|file| &file.aliases) {
        types.alias(&spec.sorts, name, ty)?;
    }
    let mut declarer = Declarer { spec, decls: &decls, layers: Vec::new(), types, fixtures: Vec::new() };
    for file in files {
        declarer.body(&file.body, &TypeScope::default())?;
    }
    for (sort, decl) in decls.iter().enumerate() {
        declarer.inherit(sort, sort, (0..decl.params.len()).map(Type::Param).collect(), &mut Vec::new())?;
    }
    declarer.spec.integers = declarer.types.integers.into_inner();
    Ok(declarer.layers)
}

struct Declarer<'a, 'b> {
    spec: &'b mut Spec,
    decls: &'b [&'a SortDecl],
    layers: Vec<Layer<'a>>,
    types: Types,
    fixtures: Vec<&'a String>,
}

impl<'a> Declarer<'a, '_> {
    /// Gives `sort` the declarations of `ancestor`, after those of its parents.
    fn inherit(
        &mut self,
        sort: SortId,
        ancestor: SortId,
        arguments: Vec<Type>,
        seen: &mut Vec<SortId>,
    ) -> Parsed<()> {
        if seen.contains(&ancestor) {
            return Ok(());
        }
        seen.push(ancestor);
        let decl = self.decls[ancestor];
        let params = decl.params.iter().map(|param| param.text.clone()).zip(arguments).collect();
        let scope = TypeScope { sort: Some(sort), params };
        for (name, arguments) in &decl.parents {
            match self.named(name, arguments, &scope)? {
                Type::Sort(parent, arguments) if parent > MAP && parent < ancestor => {
                    self.inherit(sort, parent, arguments, seen)?
                }
                _ => {
                    return Err(name.span.problem(
                        "a spec can extend only one that is declared before it, outside the prelude",
                    ));
                }
            }
        }
        self.body(&decl.body, &scope)
    }

    fn scope(&mut self, sort: Option<SortId>) -> &mut BTreeMap<String, FnId> {
        match sort {
            Some(sort) => &mut self.spec.sorts[sort].scope,
            None => &mut self.spec.globals,
        }
    }

    fn inherited(&mut self, sort: Option<SortId>, name: &Name) -> Parsed<FnId> {
        let scope = self.scope(sort);
        let unknown = || {
            name.span
                .problem(format!("no function `{}` is inherited", name.text))
                .near(&name.text, scope.keys().map(String::as_str))
        };
        scope.get(&name.text).copied().ok_or_else(unknown)
    }

    fn body(&mut self, body: &'a Body, types: &TypeScope) -> Parsed<()> {
        let sort = types.sort;
        // All old names go before any new one comes, so that two names can be exchanged.
        let renamed: Vec<FnId> =
            body.renames.iter().map(|(old, _)| self.inherited(sort, old)).try_collect()?;
        self.scope(sort).retain(|_, id| !renamed.contains(id));
        for (id, (_, new)) in renamed.into_iter().zip(&body.renames) {
            self.spec.functions[id].name = new.text.clone();
            self.scope(sort).insert(new.text.clone(), id);
        }
        for name in &body.hides {
            let id = self.inherited(sort, name)?;
            self.spec.functions[id].hidden = true;
        }
        for (name, default) in &body.options {
            self.option(name, *default)?;
        }
        self.fixtures.extend(&body.fixtures);
        let first = self.spec.functions.len();
        for decl in &body.functions {
            let (name, id) = (&decl.name, self.spec.functions.len());
            let function = self.function(decl, types)?;
            self.spec.functions.push(function);
            let shadowed = self.scope(sort).insert(name.text.clone(), id);
            let variant = decl.constructor && sort.is_some_and(|sort| self.spec.sorts[sort].observable);
            if shadowed.is_some_and(|old| old >= first || sort.is_none()) {
                return Err(name.span.problem(format!("`{}` is declared twice", name.text)));
            }
            // Of two variants with one name, the later is written with its sort.
            if variant {
                self.spec.globals.entry(name.text.clone()).or_insert(id);
            }
            if let Some(sort) = sort.filter(|_| decl.constructor) {
                self.spec.sorts[sort].constructors.push(id);
            }
        }
        let scope = self.scope(sort).clone();
        self.layers.push(Layer { sort, scope, body });
        Ok(())
    }

    fn option(&mut self, name: &Name, default: Option<i128>) -> Parsed<()> {
        let default = default
            .map(u64::try_from)
            .transpose()
            .map_err(|_| name.span.problem("an option must fit in 64 bits"))?;
        match self.spec.options.iter().find(|option| option.name == name.text) {
            Some(known) if known.default == default => {}
            Some(_) => {
                return Err(name.span.problem(format!("option `{}` is declared in two ways", name.text)));
            }
            None if self.spec.options.len() == MAX_OPTIONS => {
                return Err(name.span.problem(format!("a spec can have at most {MAX_OPTIONS} options")));
            }
            None => self.spec.options.push(Setting { name: name.text.clone(), default }),
        }
        Ok(())
    }

    fn function(&self, decl: &FnDecl, outer: &TypeScope) -> Parsed<Function> {
        let mut generics = outer.sort.map_or(Vec::new(), |sort| self.spec.sorts[sort].params.clone());
        let mut types = outer.clone();
        for name in &decl.generics {
            types.params.push((name.text.clone(), Type::Param(generics.len())));
            generics.push(name.text.clone());
        }
        let param = |(name, ty): &(Name, TypeExpr)| {
            let (mode, ty) = match ty {
                TypeExpr::Reference(mode, ty, _) => (*mode, &**ty),
                ty => (Mode::Owned, ty),
            };
            Ok(Param { name: name.text.clone(), mode, ty: self.resolve(ty, &types)? })
        };
        let (listing, result) = match &decl.result {
            None if decl.sets.is_some() => (Listing::Ordered, Type::Int(IntKind::Nat)),
            None => (Listing::Ordered, Type::UNIT),
            Some(TypeExpr::Named(name, arguments)) if name.text == "Unordered" => (
                Listing::Unordered,
                self.named(&Name { text: "Seq".to_owned(), span: name.span }, arguments, &types)?,
            ),
            Some(TypeExpr::Named(name, arguments)) if name.text == "Members" && arguments.is_empty() => {
                (Listing::Members, Type::Sort(SEQ, vec![Type::Tuple(vec![Type::Int(IntKind::Nat); 2])]))
            }
            Some(ty) => (Listing::Ordered, self.resolve(ty, &types)?),
        };
        let function = Function {
            name: decl.name.text.clone(),
            span: decl.name.span,
            sort: outer.sort,
            generics,
            params: decl.params.iter().map(param).collect::<Parsed<_>>()?,
            result,
            listing,
            hidden: decl.hidden,
            constructor: decl.constructor,
            native: decl.native,
            judged: false,
            open: decl.open || decl.free,
            free: decl.free,
            sets: decl.sets.as_ref().map(|name| self.fixture(name)).transpose()?,
            rules: Vec::new(),
            guards: Vec::new(),
        };
        let builds_self = matches!(function.value_type(), Type::Sort(sort, _) if Some(sort) == outer.sort);
        if decl.constructor && !(builds_self && decl.generics.is_empty()) {
            return Err(function
                .span
                .problem("a constructor gives `Self` and nothing else, and has no generics of its own"));
        }
        if function.open && (decl.hidden || decl.constructor || decl.sets.is_some()) {
            return Err(function
                .span
                .problem("a helper, a constructor or a function that sets a fixture cannot be open"));
        }
        if decl.native && function.span.file != 0 {
            return Err(function.span.problem("only the prelude has native functions"));
        }
        Ok(function)
    }

    /// The option that `name` is, if that is a fixture.
    fn fixture(&self, name: &Name) -> Parsed<usize> {
        let index = self.spec.options.iter().position(|option| option.name == name.text);
        index.filter(|_| self.fixtures.contains(&&name.text)).ok_or_else(|| {
            let problem = name.span.problem(format!("there is no fixture `{}`", name.text));
            problem.help(format!("declare it as `fixture {} = 0;`", name.text))
        })
    }

    fn resolve(&self, ty: &TypeExpr, scope: &TypeScope) -> Parsed<Type> {
        self.types.resolve(&self.spec.sorts, ty, scope)
    }

    fn named(&self, name: &Name, arguments: &[TypeExpr], scope: &TypeScope) -> Parsed<Type> {
        self.types.named(&self.spec.sorts, name, arguments, scope)
    }
}
