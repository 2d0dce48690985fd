//! A rule's result. A call of the function itself becomes a jump, and the constructors around it
//! are built first: a cell with a hole that the next round fills, or a count of successors.

use super::Purpose;
use super::code::{Local, Order, Use};
use super::graph::{Expr, Id};
use super::lower::Lowering;
use super::passing::Passing;
use super::tail::Spine;
use super::types::tagged;

impl Lowering<'_> {
    /// The value of `id`, where nothing is left to do after it.
    pub fn result(&mut self, id: Id) -> Local {
        if !self.scope.available.contains_key(&id) {
            if let Expr::If(parts) = self.rules.graph[id] {
                return self.choice(id, parts, Self::result, Order::Fixed);
            } else if let Some(local) = self.rules.spine(id).and_then(|spine| self.jump(&spine)) {
                return local;
            }
        }
        self.value(id)
    }

    fn jump(&mut self, spine: &Spine) -> Option<Local> {
        let (rules, function) = (self.rules, self.rules.function?);
        for &(id, hole) in &spine.around {
            if let Expr::Call(_, _, fields) = &rules.graph[id] {
                let others = fields.iter().enumerate().filter(|&(index, _)| index != hole);
                others.for_each(|(_, &field)| _ = self.value(field));
            }
        }
        // Another field or a condition has needed the call's value.
        if self.scope.available.contains_key(&spine.call) {
            return None;
        }
        let (list, operands) = self.arguments(function, rules.arguments(spine.call));
        // A reference to a local would not outlive the jump.
        if !operands.iter().all(|&(local, how)| how == Use::Move || self.locals[local].borrowed) {
            return None;
        }
        spine.around.iter().for_each(|&(id, hole)| self.wrap(id, hole));

        let param = |(index, how): (usize, &Passing)| {
            format!("{}{index}, ", if *how == Passing::Lent { 'p' } else { 'v' })
        };
        let params: String = self.passing[function].iter().enumerate().map(param).collect();
        let ends = self.measure.is_some_and(|param| rules.shrinks(spine.call, param));
        let count = match rules.program.purpose {
            Purpose::Eval if !ends => "if cx.repeat() { break 'call Status::Exhausted } ",
            _ => "",
        };
        let text = format!("{{ ({params}) = ({list}); {count}continue 'call }}");
        Some(self.assign(rules.graph.ty(spine.call), text, operands, Order::Fixed))
    }

    fn wrap(&mut self, id: Id, hole: usize) {
        let graph = &self.rules.graph;
        match &graph[id] {
            Expr::Offset(_, _, by) => self.statement(format!("pending += {by};"), Vec::new()),
            Expr::Call(constructor, _, fields) => {
                let empty =
                    self.assign(graph.ty(id), "Node::constant(0)".to_owned(), Vec::new(), Order::Free);
                let field =
                    |(index, &field)| (if index == hole { empty } else { self.value(field) }, Use::Move);
                let operands = fields.iter().enumerate().map(field).collect();
                let (cell, (_, tag)) =
                    (self.construct(id, operands), tagged(self.rules.program.spec, *constructor));
                let next = format!("&raw mut (*cell.cell::<{tag}>()).fields.{hole}");
                let link = format!("{{ let cell = $0; let next = {next}; hole.write(cell); hole = next; }}");
                self.statement(link, vec![(cell, Use::Move)]);
            }
            _ => unreachable!("only constructors stand around a jump"),
        }
    }
}
