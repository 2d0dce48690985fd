//! How the values of each sort are held.

use adtfuzz_spec::ir::*;

use super::cycles::Cycles;

/// Beyond this many bytes, sharing a `.rec` value is cheaper than copying it.
const MAX_INLINE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// An enum.
    Inline,
    /// One constant and one successor: the number of successors, in 32 bits.
    Counter,
    /// A `Node`.
    Cell,
}

pub struct Layouts<'a> {
    spec: &'a Spec,
    cycles: Cycles,
    sorts: Vec<Option<Held>>,
}

#[derive(Clone, Copy)]
struct Held {
    layout: Layout,
    /// It owns no memory, and Rust knows.
    copy: bool,
    /// Roughly, and only for a `.rec` sort.
    bytes: usize,
}

impl<'a> Layouts<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let held = |sort| fields(spec, sort).flat_map(mentioned).collect();
        let edges: Vec<Vec<SortId>> = (0..spec.sorts.len()).map(held).collect();
        let mut layouts = Layouts { spec, cycles: Cycles::new(&edges), sorts: vec![None; edges.len()] };
        let mut pending: Vec<SortId> = (0..edges.len()).collect();
        while let Some(&sort) = pending.last() {
            let before = pending.len();
            if layouts.sorts[sort].is_none() && !layouts.cycles.is_cyclic(sort) {
                pending.extend(edges[sort].iter().filter(|&&field| layouts.sorts[field].is_none()));
            }
            if pending.len() == before {
                layouts.sorts[sort] = layouts.sorts[sort].or_else(|| Some(layouts.choose(sort)));
                pending.pop();
            }
        }
        layouts
    }

    /// The sorts of its fields have been chosen, unless it is recursive.
    fn choose(&self, id: SortId) -> Held {
        let (spec, sort) = (self.spec, &self.spec.sorts[id]);
        let cell = Held { layout: Layout::Cell, copy: false, bytes: 8 };
        if id <= MAP {
            return Held { layout: Layout::Inline, ..cell };
        } else if sort.constructors.len() == 2 && fields(spec, id).eq([&Type::Sort(id, Vec::new())]) {
            return Held { layout: Layout::Counter, copy: true, bytes: 4 };
        } else if self.cycles.is_cyclic(id) {
            return cell;
        }
        let size = |&constructor: &FnId| {
            let sorts = spec.functions[constructor].params.iter().flat_map(|field| mentioned(&field.ty));
            sorts.fold(0, |sum: usize, sort| sum.saturating_add(self.held(sort).bytes))
        };
        let tag = usize::from(sort.constructors.len() > 1);
        let bytes = sort.constructors.iter().map(size).max().unwrap_or(0).saturating_add(tag).max(1);
        let copy = sort.params.is_empty() && fields(spec, id).all(|ty| self.is_copy(ty));
        let large = spec.dialect == Dialect::Rec && bytes > MAX_INLINE;
        if large { cell } else { Held { layout: Layout::Inline, copy, bytes } }
    }

    fn held(&self, sort: SortId) -> Held {
        self.sorts[sort].expect("fields are laid out first")
    }

    pub fn of(&self, sort: SortId) -> Layout {
        self.held(sort).layout
    }

    /// The layout of the sort that a function is a constructor of, if it is one.
    pub fn built_by(&self, id: FnId) -> Option<Layout> {
        let function = &self.spec.functions[id];
        function.sort.filter(|_| function.constructor).map(|sort| self.of(sort))
    }

    pub fn is_copy(&self, ty: &Type) -> bool {
        match ty {
            Type::Bool | Type::Int(_) => true,
            Type::Tuple(fields) | Type::Sort(OPTION, fields) => fields.iter().all(|ty| self.is_copy(ty)),
            Type::Sort(sort, _) => self.held(*sort).copy,
            Type::Param(_) | Type::Unknown(_) => false,
        }
    }

    /// Whether a field of this type can hold another term of the sort `owner`.
    pub fn leads_back(&self, owner: SortId, field: &Type) -> bool {
        mentioned(field).into_iter().any(|sort| self.cycles.together(sort, owner))
    }
}

fn fields(spec: &Spec, sort: SortId) -> impl Iterator<Item = &Type> {
    spec.sorts[sort].constructors.iter().flat_map(|&id| &spec.functions[id].params).map(|param| &param.ty)
}

fn mentioned(ty: &Type) -> Vec<SortId> {
    let own = if let Type::Sort(sort, _) = ty { Some(*sort) } else { None };
    ty.arguments().iter().flat_map(mentioned).chain(own).collect()
}
