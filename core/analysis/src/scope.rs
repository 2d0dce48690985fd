//! Which functions are checked, which of them can be called from outside, and who calls whom.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use adtfuzz_spec::diagnostic::Span;
use adtfuzz_spec::ir::*;
use adtfuzz_spec::library;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::rules::{calls, guard_terms, in_force, is_synthetic, terms};

/// The part of a spec that is checked.
#[derive(Clone)]
pub struct Scope<'a> {
    pub spec: &'a Spec,
    /// What can be called with any arguments. Other functions need only handle what these pass on.
    pub roots: Vec<FnId>,
    /// The operations that may build objects of the sort under test.
    pub operations: Vec<FnId>,
    /// The options that witnesses must keep to, if any.
    pub set_options: &'a [Option<u64>],
    /// All that the roots reach, in groups that call each other. Each group follows those that it calls.
    pub groups: Vec<Vec<FnId>>,
    callees: BTreeMap<FnId, Vec<FnId>>,
    is_shipped: Vec<bool>,
}

/// Whether each of a spec's sources is a shipped one, unchanged.
pub fn shipped_sources(spec: &Spec) -> Vec<bool> {
    let original = |name: &str| library::source(name.strip_suffix(".adt")?).ok();
    spec.sources
        .iter()
        .map(|source| original(&source.name).is_some_and(|it| it.text == source.text))
        .collect()
}

impl<'a> Scope<'a> {
    /// What `operations` reach, or else the whole spec.
    pub fn new(spec: &'a Spec, operations: Option<&[FnId]>) -> Self {
        let chosen = operations.map_or_else(|| spec.operations(), <[FnId]>::to_vec);
        let mut scope = Scope {
            spec,
            roots: Vec::new(),
            operations: chosen.clone(),
            set_options: &[],
            groups: Vec::new(),
            callees: BTreeMap::new(),
            is_shipped: shipped_sources(spec),
        };
        let own = scope.own_functions();
        if spec.dialect == Dialect::Rec {
            scope.add_roots(own.into_iter().filter(|&id| !spec.functions[id].constructor));
        } else {
            scope.add_roots(chosen);
            // The search calls its hints, whether or not an operation does.
            let hints = ["contents", "size", "len"].iter().filter_map(|name| spec.subject().scope.get(*name));
            scope.add_roots(hints.copied().filter(|&id| spec.reads_only_self(&spec.functions[id])));
            if operations.is_none() {
                scope.add_own_roots(&own);
            }
        }
        scope.group();
        scope
    }

    /// The functions that the author declared, less the copies that are there only to be inherited.
    pub fn own_functions(&self) -> Vec<FnId> {
        let functions =
            || self.spec.functions.iter().enumerate().filter(|(_, function)| !is_synthetic(function));
        let heirs: HashMap<Span, Option<SortId>> = functions().map(|(_, it)| (it.span, it.sort)).collect();
        let parents: BTreeSet<_> =
            functions().filter(|(_, it)| heirs[&it.span] != it.sort).map(|it| it.1.sort).collect();
        let is_own = |function: &Function| self.is_own(function.span) && !parents.contains(&function.sort);
        functions().filter(|(_, function)| is_own(function)).map(|(id, _)| id).collect()
    }

    /// Adds the operations of the other sorts, and then the helpers that nothing calls.
    fn add_own_roots(&mut self, own: &[FnId]) {
        let spec = self.spec;
        let is_operation = |id: &FnId| {
            let Function { sort, hidden, name, .. } = &spec.functions[*id];
            !hidden && sort.is_some_and(|sort| spec.sorts[sort].scope.get(name) == Some(id))
        };
        self.add_roots(own.iter().copied().filter(is_operation));
        let called_by = |&id: &FnId| self.direct_callees(id).into_iter().filter(move |&callee| callee != id);
        let called: BTreeSet<FnId> = own.iter().flat_map(called_by).collect();
        for is_last_resort in [false, true] {
            for &id in own.iter().filter(|&&id| !spec.functions[id].constructor) {
                if !self.callees.contains_key(&id) && (is_last_resort || !called.contains(&id)) {
                    self.add_roots([id]);
                }
            }
        }
    }

    fn direct_callees(&self, id: FnId) -> Vec<FnId> {
        let rules = in_force(self.spec, id).iter().flat_map(terms);
        let mut callees = calls(self.spec, rules.chain(guard_terms(&self.spec.functions[id])));
        callees.extend(self.spec.may_panic(id));
        callees
    }

    fn add_roots(&mut self, roots: impl IntoIterator<Item = FnId>) {
        let mut pending: Vec<FnId> = roots.into_iter().collect();
        self.roots.extend(&pending);
        while let Some(id) = pending.pop() {
            if !self.callees.contains_key(&id) {
                let callees = self.direct_callees(id);
                pending.extend(&callees);
                self.callees.insert(id, callees);
            }
        }
    }

    fn group(&mut self) {
        self.roots.sort_unstable();
        self.roots.dedup();
        let edges = self.callees.iter().flat_map(|(&from, to)| to.iter().map(move |&to| (from, to)));
        self.groups = components(self.spec.functions.len(), edges);
        self.groups.retain(|group| self.callees.contains_key(&group[0]));
    }

    /// Every function in scope.
    pub fn functions(&self) -> impl Iterator<Item = FnId> {
        self.callees.keys().copied()
    }

    pub fn callees(&self, id: FnId) -> &[FnId] {
        self.callees.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The functions for which `is_target` holds, and all that call one, however indirectly.
    pub fn leading_to(&self, is_target: impl Fn(FnId) -> bool) -> BTreeSet<FnId> {
        let mut found = BTreeSet::new();
        for group in &self.groups {
            if group.iter().any(|&id| is_target(id) || self.callees(id).iter().any(|it| found.contains(it))) {
                found.extend(group);
            }
        }
        found
    }

    /// Whether this place is in the author's files, and not in a shipped one.
    pub fn is_own(&self, span: Span) -> bool {
        !self.is_shipped[span.file]
    }
}

/// The strongly connected components of a graph on `0..nodes`. Each follows those that it points to.
pub fn components(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::new();
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.into_iter().map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))));
    let indices = |group: Vec<NodeIndex>| group.into_iter().map(NodeIndex::index).collect();
    petgraph::algo::tarjan_scc(&graph).into_iter().map(indices).collect()
}
