//! A spec's structure, after Zhu's "A Note on Test Oracles and Semantics of Algebraic Specifications":
//! which sorts import which, and what each operation does for its sort.

mod conditions;
mod faults;

use std::collections::{BTreeMap, BTreeSet};

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use crate::rules::{holds_sort, is_synthetic};
use crate::scope::{Scope, components};
pub use conditions::Breach;
pub use faults::{ground_terms, observation, protection};

/// A spec's sorts, and how far they are well structured.
#[derive(Debug)]
pub struct Structure {
    /// Each follows those that it imports, unless they import it too. The prelude's are left out.
    pub sorts: Vec<SortSummary>,
    /// For each of Zhu's four conditions, where it does not hold.
    pub conditions: [Vec<Breach>; 4],
}

/// One sort.
#[derive(Debug)]
pub struct SortSummary {
    /// Its name.
    pub name: String,
    /// Whether its values are compared as they are.
    pub observable: bool,
    /// The sorts and parameters that its operations take or give.
    pub imports: Vec<String>,
    /// Its operations by their role. One that changes an object and gives a result has two.
    pub operations: BTreeMap<Role, Vec<String>>,
}

/// What an operation does for its sort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It gives a value of the sort, and takes none.
    Creator,
    /// It takes and gives one, and stands in normal forms.
    Constructor,
    /// It takes and gives one, and is rewritten away.
    Transformer,
    /// It takes one, and gives something else.
    Observer,
}

impl Role {
    /// Its name in reports.
    pub fn plural(self) -> &'static str {
        ["creators", "constructors", "transformers", "observers"][self as usize]
    }
}

/// What a sort can import. `Option`, `Seq` and the prelude's other wrappers stand for what they hold.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Import {
    /// Observable, and importing nothing.
    Basic(String),
    Declared(SortId),
}

/// The sorts under test, and all that they import.
pub struct Sorts<'a> {
    scope: &'a Scope<'a>,
    /// Each sort's functions, hidden ones too.
    functions: BTreeMap<SortId, Vec<FnId>>,
    imports: BTreeMap<SortId, BTreeSet<Import>>,
}

impl<'a> Sorts<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        let spec = scope.spec;
        let mut sorts = Sorts { scope, functions: BTreeMap::new(), imports: BTreeMap::new() };
        let own = scope.own_functions();
        let mut pending =
            own.iter().filter_map(|&id| spec.functions[id].sort).chain([spec.main]).collect_vec();
        if spec.dialect == Dialect::Rec {
            pending = (0..spec.sorts.len()).filter(|&sort| !is_prelude(spec, sort)).collect();
            let depths = field_depths(spec);
            for id in own {
                let function = &spec.functions[id];
                let types = function.params.iter().map(|param| &param.ty).chain([&function.result]);
                let signature =
                    types.filter_map(|ty| if let Type::Sort(sort, _) = ty { Some(*sort) } else { None });
                let owner = function.sort.or(signature.max_by_key(|&sort| (depths[sort], sort)));
                sorts.functions.entry(owner.expect("it has a result")).or_default().push(id);
            }
        }
        while let Some(sort) = pending.pop() {
            if sorts.imports.contains_key(&sort) {
                continue;
            }
            let named = spec.sorts[sort].scope.values().copied().sorted();
            sorts
                .functions
                .entry(sort)
                .or_default()
                .extend(named.filter(|&id| !is_synthetic(&spec.functions[id])));
            let mut imports = BTreeSet::new();
            for function in sorts.operations(sort) {
                let types = function.params.iter().map(|param| &param.ty).chain([&function.result]);
                imports.extend(types.flat_map(|ty| parts(spec, ty, function)));
            }
            imports.remove(&Import::Declared(sort));
            pending.extend(declared(&imports));
            sorts.imports.insert(sort, imports);
        }
        sorts
    }

    fn operations(&self, sort: SortId) -> impl Iterator<Item = &'a Function> {
        let spec = self.scope.spec;
        self.functions[&sort].iter().map(move |&id| &spec.functions[id]).filter(|function| !function.hidden)
    }

    /// All that `sort` imports, however indirectly.
    fn below(&self, sort: SortId) -> BTreeSet<Import> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![sort]);
        while let Some(imports) = pending.pop().map(|sort| self.imports.get(&sort)) {
            let new = imports.into_iter().flatten().filter(|&import| found.insert(import.clone()));
            pending.extend(declared(new));
        }
        found
    }

    fn name(&self, import: &Import) -> String {
        match import {
            Import::Basic(name) => name.clone(),
            Import::Declared(sort) => self.scope.spec.sorts[*sort].name.clone(),
        }
    }

    pub fn describe(&self) -> Structure {
        let spec = self.scope.spec;
        let edges = self.imports.iter().flat_map(|(&from, to)| declared(to).map(move |to| (from, to)));
        let order = components(spec.sorts.len(), edges).into_iter().flatten();
        let summary = |sort: SortId| {
            let mut operations: BTreeMap<Role, Vec<String>> = BTreeMap::new();
            for function in self.operations(sort) {
                roles(function, sort)
                    .for_each(|role| operations.entry(role).or_default().push(function.name.clone()));
            }
            let imports = self.imports[&sort].iter().map(|import| self.name(import)).collect();
            SortSummary {
                name: spec.sorts[sort].name.clone(),
                observable: spec.sorts[sort].observable,
                imports,
                operations,
            }
        };
        let sorts = order.filter(|sort| self.imports.contains_key(sort)).map(summary).collect();
        Structure { sorts, conditions: conditions::check(self) }
    }
}

fn roles(function: &Function, sort: SortId) -> impl Iterator<Item = Role> {
    let takes = function.params.iter().any(|param| holds_sort(&param.ty, sort));
    let gives = holds_sort(&function.value_type(), sort);
    let builds = match (takes, function.constructor) {
        (false, _) => Role::Creator,
        (true, true) => Role::Constructor,
        (true, false) => Role::Transformer,
    };
    let observes =
        takes && function.result != Type::UNIT && !matches!(function.result, Type::Sort(id, _) if id == sort);
    gives.then_some(builds).into_iter().chain(observes.then_some(Role::Observer))
}

fn is_prelude(spec: &Spec, sort: SortId) -> bool {
    spec.sorts[sort].span.file == 0
}

/// What a type in the signature of `function` is made of.
fn parts(spec: &Spec, ty: &Type, function: &Function) -> Vec<Import> {
    let own = match ty {
        Type::Sort(sort, _) if !is_prelude(spec, *sort) => Some(Import::Declared(*sort)),
        Type::Sort(_, arguments) if !arguments.is_empty() => None,
        Type::Tuple(_) => None,
        Type::Int(_) => Some(Import::Basic("Int".to_owned())),
        _ => Some(Import::Basic(spec.show_type(ty, &function.generics))),
    };
    own.into_iter().chain(ty.arguments().iter().flat_map(|ty| parts(spec, ty, function))).collect()
}

fn declared<'i>(imports: impl IntoIterator<Item = &'i Import>) -> impl Iterator<Item = SortId> {
    imports
        .into_iter()
        .filter_map(|import| if let Import::Declared(sort) = import { Some(*sort) } else { None })
}

/// How many layers of sorts each sort's constructors are built on. A `.rec` function belongs to the
/// sort in its signature with the most, since the format does not say.
fn field_depths(spec: &Spec) -> Vec<usize> {
    let fields = |sort: SortId| {
        let params = spec.sorts[sort].constructors.iter().flat_map(|&id| &spec.functions[id].params);
        params.filter_map(|param| if let Type::Sort(field, _) = param.ty { Some(field) } else { None })
    };
    let mut depths = vec![0; spec.sorts.len()];
    let edges = (0..spec.sorts.len()).flat_map(|sort| fields(sort).map(move |field| (sort, field)));
    for group in components(spec.sorts.len(), edges) {
        let depth = group.iter().flat_map(|&sort| fields(sort)).map(|field| depths[field] + 1).max();
        group.iter().for_each(|&sort| depths[sort] = depth.unwrap_or(0));
    }
    depths
}
