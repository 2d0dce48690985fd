//! Expressions to instructions. Each is evaluated where it is first needed, and found again after.
//!
//! Tests only look at values. Once a rule applies it takes them apart by value, so that a
//! collection with one owner is changed in place, and a cell with one owner is used again.

use std::collections::HashMap;

use adtfuzz_spec::ir::*;

use super::code::{Action, Block, Held, Instruction, Local, Order, Use};
use super::graph::{Expr, Id};
use super::layout::Layout;
use super::passing::Passing;
use super::tail::Rules;
use super::types::{call_expression, construction, names, rust_types, tagged, variant};

pub type Operands = Vec<(Local, Use)>;

pub struct Lowering<'a> {
    pub rules: &'a Rules<'a>,
    pub passing: &'a [Vec<Passing>],
    pub locals: Vec<Held>,
    /// Whether a call that is no jump can lead back to this function.
    pub recurses: bool,
    /// The parameter whose shrinking shows that a jump need not be counted.
    pub measure: Option<usize>,
    pub scope: Scope,
    instructions: Vec<Instruction>,
}

/// What holds from here to the end of the block.
#[derive(Clone, Default)]
pub struct Scope {
    pub committed: bool,
    pub available: HashMap<Id, Local>,
    /// Cells that were taken apart, each with the constructor that it had.
    spares: Vec<(FnId, Local)>,
}

impl<'a> Lowering<'a> {
    pub fn new(rules: &'a Rules, passing: &'a [Vec<Passing>], params: &[Passing]) -> Self {
        let (locals, scope, instructions) = Default::default();
        let mut this =
            Lowering { rules, passing, locals, recurses: false, measure: None, scope, instructions };
        for (param, &how) in params.iter().enumerate() {
            let local = this.local(rules.graph.ty(param), how != Passing::Value, None);
            this.scope.available.insert(param, local);
        }
        this
    }

    fn local(&mut self, ty: &Type, borrowed: bool, root: Option<Local>) -> Local {
        let copy = self.rules.program.layouts.is_copy(ty);
        self.locals.push(Held { borrowed, root, copy, cheap: copy || matches!(ty, Type::Param(_)) });
        self.locals.len() - 1
    }

    /// The owned local that a reference into `local` depends on.
    fn owner(&self, local: Local) -> Option<Local> {
        if self.locals[local].borrowed { self.locals[local].root } else { Some(local) }
    }

    pub fn push(&mut self, defines: Vec<Local>, operands: Operands, action: Action, order: Order) {
        self.instructions.push(Instruction { defines, operands, action, order });
    }

    pub fn statement(&mut self, text: String, operands: Operands) {
        self.push(Vec::new(), operands, Action::Statement(text), Order::Fixed);
    }

    pub fn assign(&mut self, ty: &Type, expression: String, operands: Operands, order: Order) -> Local {
        let local = self.local(ty, false, None);
        self.push(vec![local], operands, Action::Statement(format!("let v{local} = {expression};")), order);
        local
    }

    /// What is evaluated inside a block is not available after it.
    pub fn block(&mut self, lower: impl FnOnce(&mut Self) -> Option<Local>) -> Block {
        let outer = (std::mem::take(&mut self.instructions), self.scope.clone());
        let result = lower(self);
        let instructions = std::mem::take(&mut self.instructions);
        (self.instructions, self.scope) = outer;
        Block { instructions, result }
    }

    pub fn moved(&mut self, ids: &[Id]) -> Operands {
        ids.iter().map(|&id| (self.value(id), Use::Move)).collect()
    }

    pub fn value(&mut self, id: Id) -> Local {
        if let Some(&local) = self.scope.available.get(&id) {
            return local;
        }
        let (graph, ty) = (&self.rules.graph, self.rules.graph.ty(id));
        let local = match &graph[id] {
            Expr::Given(_) => unreachable!("it is available wherever it is in scope"),
            Expr::Text(rust, pure) => {
                self.assign(ty, rust.clone(), Vec::new(), if *pure { Order::Optional } else { Order::Free })
            }
            Expr::Tuple(items) => {
                let operands = self.moved(items);
                self.assign(ty, format!("({})", names("$", items.len())), operands, Order::Free)
            }
            Expr::Call(callee, _, fields) if self.rules.program.spec.functions[*callee].constructor => {
                let operands = self.moved(fields);
                self.construct(id, operands)
            }
            Expr::Call(callee, types, arguments) | Expr::Guarded(callee, types, arguments) => {
                let (program, (list, operands)) = (self.rules.program, self.arguments(*callee, arguments));
                self.recurses |= self.rules.function.is_some_and(|own| program.calls.together(own, *callee));
                match graph[id] {
                    Expr::Call(..) => self.assign(
                        ty,
                        call_expression(program.spec, *callee, types, &list),
                        operands,
                        Order::Free,
                    ),
                    _ => self.assign(
                        ty,
                        format!("h{callee}::<{}>(cx, {list})", rust_types(types)),
                        operands,
                        Order::Fixed,
                    ),
                }
            }
            // A test of the first item needs no second window on the rest.
            &Expr::Part(whole, Some(_), 0)
                if !self.scope.committed && matches!(graph.ty(whole), Type::Sort(SEQ, _)) =>
            {
                let source = self.value(whole);
                let item = self.local(ty, true, self.owner(source));
                let text = Action::Statement(format!("let v{item} = ($0).head();"));
                self.push(vec![item], vec![(source, Use::Borrow)], text, Order::Optional);
                item
            }
            &Expr::Part(whole, of, index) => self.take_apart(whole, of)[index],
            &Expr::Offset(base, sort, by) => {
                let number = match (base, by) {
                    // A constant is below zero only behind a test that it fails.
                    (None, _) => by.max(0).to_string(),
                    (_, ..0) => format!("$0.0 - {}", -by),
                    _ => format!("successors($0.0, {by})"),
                };
                let operands = self.moved(base.as_slice());
                self.assign(ty, format!("S{sort}({number})"), operands, Order::Optional)
            }
            Expr::Operator(operator, operands) => {
                let operands = operands.iter().map(|&operand| (self.value(operand), Use::Borrow)).collect();
                let (mark, name) = (operator.mark(), format!("{operator:?}").to_lowercase());
                let text = match operator.compares() {
                    true => format!("$0 {mark} $1"),
                    false => format!("cx.checked(*$0, {mark:?}, *$1, i128::checked_{name}(*$0, *$1))"),
                };
                self.assign(ty, text, operands, Order::Free)
            }
            Expr::If(parts) => self.choice(id, *parts, Self::value, Order::Free),
            Expr::Each(source, item, checks, result) => {
                let (source, view) = (self.value(*source), self.local(graph.ty(*item), true, None));
                let body = self.block(|this| {
                    this.scope.available.insert(*item, view);
                    checks.iter().for_each(|check| this.require(check, "continue"));
                    Some(this.value(*result))
                });
                let local = self.local(ty, false, None);
                self.push(
                    vec![local],
                    vec![(source, Use::Borrow)],
                    Action::Each(view, body.into()),
                    Order::Free,
                );
                local
            }
        };
        self.scope.available.insert(id, local);
        local
    }

    /// An `if`, whose branches `branch` lowers.
    pub fn choice(
        &mut self,
        id: Id,
        parts: [Id; 3],
        branch: fn(&mut Self, Id) -> Local,
        order: Order,
    ) -> Local {
        let test = self.moved(&parts[..1]);
        let blocks = [parts[1], parts[2]].map(|part| self.block(|this| Some(branch(this, part))));
        let local = self.local(self.rules.graph.ty(id), false, None);
        self.push(vec![local], test, Action::If(Box::new(blocks)), order);
        local
    }

    /// A call's arguments as text, and their operands.
    pub fn arguments(&mut self, callee: FnId, arguments: &[Id]) -> (String, Operands) {
        let (mut list, mut operands) = (String::new(), Vec::new());
        for (index, (&argument, &how)) in arguments.iter().zip(&self.passing[callee]).enumerate() {
            list += &if how == Passing::Lent { format!("lend(${index}), ") } else { format!("${index}, ") };
            operands
                .push((self.value(argument), if how == Passing::Value { Use::Move } else { Use::Borrow }));
        }
        (list, operands)
    }

    /// The constructor of the call `id`, applied to `fields`.
    pub fn construct(&mut self, id: Id, mut fields: Operands) -> Local {
        let (Rules { program, graph, .. }, list) = (self.rules, names("$", fields.len()));
        let (spec, Expr::Call(constructor, types, _)) = (program.spec, &graph[id]) else {
            unreachable!("only calls have constructors")
        };
        let spares = &mut self.scope.spares;
        let is_like = |other: FnId| {
            let [old, new] = [other, *constructor].map(|id| &spec.functions[id]);
            old.sort == new.sort
                && old.params.iter().map(|field| &field.ty).eq(new.params.iter().map(|f| &f.ty))
        };
        let same = spares.iter().rposition(|spare| spare.0 == *constructor);
        let text = match same.or_else(|| spares.iter().rposition(|spare| is_like(spare.0))) {
            Some(spare) => {
                let ((sort, tag), types) = (tagged(spec, *constructor), rust_types(types));
                fields.push((spares.remove(spare).1, Use::Move));
                format!("S{sort}::<{types}>::reuse::<{tag}, _>(${}, ({list}))", fields.len() - 1)
            }
            None => construction(spec, &program.layouts, *constructor, types, &list),
        };
        self.assign(graph.ty(id), text, fields, Order::Free)
    }

    /// Makes all the fields of `whole` available: as values if it is ours to consume, or else as references.
    fn take_apart(&mut self, whole: Id, of: Option<FnId>) -> Vec<Local> {
        let (Rules { program, graph, .. }, source) = (self.rules, self.value(whole));
        let (held, constructor) = (self.locals[source], of.map(|id| (id, tagged(program.spec, id))));
        // A sequence's rest is another window on it, so there is nothing to refer to.
        let is_seq = matches!(constructor, Some((_, (SEQ, _))));
        let views = !is_seq && (held.borrowed || !held.copy && !self.scope.committed);
        let root = self.owner(source).filter(|_| views);
        let fields: Vec<Local> =
            graph.field_types(whole, of).map(|ty| self.local(&ty, views, root)).collect();
        let (list, mut defines) =
            (String::from_iter(fields.iter().map(|v| format!("v{v}, "))), fields.clone());
        let text = match constructor {
            None => format!("let ({list}) = $0;"),
            Some(_) if is_seq => format!("let ({list}) = $0.uncons();"),
            Some((id, (sort, tag))) => match (program.layouts.of(sort), views) {
                (Layout::Cell, true) => format!("let ({list}) = ($0).fields::<{tag}>();"),
                (Layout::Cell, false) => {
                    let spare = self.locals.len();
                    self.locals.push(Held::default());
                    self.scope.spares.push((id, spare));
                    defines.push(spare);
                    format!("let (({list}), v{spare}) = $0.take::<{tag}>();")
                }
                _ => format!("let {} = $0 else {{ impossible() }};", variant(program.spec, id, &list)),
            },
        };
        let operand = (source, if views { Use::Borrow } else { Use::Move });
        self.push(defines, vec![operand], Action::Statement(text), Order::Optional);
        for (index, &field) in fields.iter().enumerate() {
            self.scope.available.extend(graph.find(&Expr::Part(whole, of, index)).map(|part| (part, field)));
        }
        fields
    }
}
