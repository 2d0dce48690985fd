//! Which of a function's calls of itself can be jumps: those in tail position, and those that only
//! constructors of its result's sort stand around.

use std::collections::HashSet;

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use super::Program;
use super::graph::{Expr, Graph, Id, Row};
use super::layout::Layout;

/// A function's rules.
pub struct Rules<'a> {
    pub program: &'a Program<'a>,
    /// The function, unless these are its guards or a query.
    pub function: Option<FnId>,
    pub graph: Graph<'a>,
    pub rows: Vec<Row>,
}

/// A result that is a call of the function itself, within constructors.
pub struct Spine {
    /// From the outside in: each constructor, and which of its fields goes on.
    pub around: Vec<(Id, usize)>,
    pub call: Id,
}

impl<'a> Rules<'a> {
    pub fn of(program: &'a Program, id: FnId) -> Self {
        let function = &program.spec.functions[id];
        let params = function.params.iter().map(|param| &param.ty);
        let mut graph =
            Graph::new(program, params.chain(function.judged.then_some(&function.result)).cloned());
        let rules = program.spec.usable_rules(function).iter();
        let rows = rules.map(|rule| graph.row(rule, |graph| graph.term(&rule.right))).collect();
        Rules { program, function: Some(id), graph, rows }
    }

    pub fn spine(&self, result: Id) -> Option<Spine> {
        let mut spine = self.spine_upwards(result, self.graph.ty(result), &mut HashSet::new())?;
        spine.around.reverse();
        Some(spine)
    }

    fn spine_upwards(&self, id: Id, ty: &Type, seen: &mut HashSet<Id>) -> Option<Spine> {
        let (field, mut spine) = match &self.graph[id] {
            _ if !seen.insert(id) => return None,
            Expr::Call(callee, types, _) if Some(*callee) == self.function && !self.program.traced => {
                let same = types.iter().enumerate().all(|(index, ty)| *ty == Type::Param(index));
                return same.then_some(Spine { around: Vec::new(), call: id });
            }
            Expr::Offset(Some(inner), _, 1..) => (0, self.spine_upwards(*inner, ty, seen)?),
            Expr::Call(callee, _, fields) if self.program.layouts.built_by(*callee) == Some(Layout::Cell) => {
                let mut own =
                    fields.iter().enumerate().rev().filter(|&(_, &field)| self.graph.ty(field) == ty);
                own.find_map(|(index, &field)| Some((index, self.spine_upwards(field, ty, seen)?)))?
            }
            _ => return None,
        };
        spine.around.push((id, field));
        Some(spine)
    }

    /// Every spine in tail position.
    pub fn spines(&self) -> Vec<Spine> {
        let (mut pending, mut spines) = (self.rows.iter().map(|row| row.right).collect_vec(), Vec::new());
        while let Some(result) = pending.pop() {
            match self.graph[result] {
                Expr::If([_, then, otherwise]) => pending.extend([then, otherwise]),
                _ => spines.extend(self.spine(result)),
            }
        }
        spines
    }

    pub fn arguments(&self, call: Id) -> &[Id] {
        let Expr::Call(_, _, arguments) = &self.graph[call] else { unreachable!("a spine ends in a call") };
        arguments
    }

    /// Whether a jump makes this parameter smaller. A loop of only such jumps ends.
    pub fn shrinks(&self, call: Id, param: usize) -> bool {
        let argument = self.arguments(call)[param];
        argument != param && self.graph.param_of(argument) == Some(param)
    }

    /// The parameter that the most jumps make smaller.
    pub fn measure(&self, spines: &[Spine]) -> Option<usize> {
        let shrinking =
            |&param: &usize| spines.iter().filter(|spine| self.shrinks(spine.call, param)).count();
        (0..self.graph.params).max_by_key(shrinking)
    }
}
