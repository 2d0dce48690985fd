//! Compiled code has one copy of a function or a sort for each list of type arguments, so a spec
//! must need only finitely many.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Problem, Span};
use crate::ir::*;

/// One type parameter, by its owner and its position.
type Slot = (Owner, usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Function(FnId),
    Sort(SortId),
}

#[derive(Default)]
struct Flow {
    /// Where each parameter is passed on to.
    edges: HashMap<Slot, Vec<Slot>>,
    /// The edges on which it is wrapped in another type.
    growing: Vec<(Slot, Slot, Span)>,
}

/// Refuses a type argument that comes back to where it started, wrapped in another type.
pub(crate) fn check(spec: &Spec) -> Result<(), Problem> {
    let mut flow = Flow::default();
    for (id, function) in spec.functions.iter().enumerate().filter(|(_, f)| !f.generics.is_empty()) {
        for rule in &function.rules {
            for term in rule.conditions.iter().map(|condition| &condition.1).chain([&rule.right]) {
                flow.term(id, term, spec.rule_spans[rule.id]);
            }
        }
        if let Some(sort) = function.sort.filter(|_| function.constructor) {
            function.params.iter().for_each(|field| flow.field(sort, &field.ty, function.span));
        }
    }
    let Some(&((owner, _), _, span)) = flow.growing.iter().find(|(from, to, _)| flow.leads(*to, *from))
    else {
        return Ok(());
    };
    let (name, verb) = match owner {
        Owner::Function(id) => (&spec.functions[id].name, "call"),
        Owner::Sort(id) => (&spec.sorts[id].name, "hold"),
    };
    let problem = span.problem(format!("`{name}` comes to {verb} itself with ever larger type arguments"));
    Err(problem.help("recursion must keep its type arguments"))
}

impl Flow {
    fn term(&mut self, caller: FnId, term: &Term, span: Span) {
        if let Term::Call(callee, types, _) = term {
            self.pass(Owner::Function(caller), Owner::Function(*callee), types, span);
        }
        term.children().iter().for_each(|child| self.term(caller, child, span));
    }

    fn field(&mut self, holder: SortId, ty: &Type, span: Span) {
        if let Type::Sort(held, types) = ty {
            self.pass(Owner::Sort(holder), Owner::Sort(*held), types, span);
        }
        ty.arguments().iter().for_each(|ty| self.field(holder, ty, span));
    }

    fn pass(&mut self, from: Owner, to: Owner, types: &[Type], span: Span) {
        for (position, argument) in types.iter().enumerate() {
            let mut pending = vec![argument];
            while let Some(ty) = pending.pop() {
                pending.extend(ty.arguments());
                if let Type::Param(param) = *ty {
                    self.edges.entry((from, param)).or_default().push((to, position));
                    self.growing.extend((ty != argument).then_some(((from, param), (to, position), span)));
                }
            }
        }
    }

    fn leads(&self, start: Slot, goal: Slot) -> bool {
        let (mut pending, mut seen) = (vec![start], HashSet::from([start]));
        while let Some(slot) = pending.pop() {
            pending.extend(self.edges.get(&slot).into_iter().flatten().filter(|&&next| seen.insert(next)));
        }
        seen.contains(&goal)
    }
}
