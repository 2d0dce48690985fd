//! One rule to straight-line instructions. A repeated subterm is evaluated once.
//!
//! A rule only looks at its arguments until its last test has passed. Then it commits, and takes
//! them apart again by value, so that a collection with one owner can be changed in place.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use adtfuzz_spec::ir::*;

use super::types::{is_boxed, rust_types, sort_name, variant};

/// A Rust local. The function's parameters come first.
pub type Local = usize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Borrow,
    Move,
}

pub struct Instruction {
    pub defines: Vec<Local>,
    pub operands: Vec<(Local, Use)>,
    pub action: Action,
    pub order: Order,
}

pub enum Action {
    /// A statement in which `$0`, `$1`, … stand for the operands.
    Statement(String),
    /// The operand picks a block.
    If(Box<[Block; 2]>),
    /// The block runs with the local set to each of the operand's items; its results are collected.
    Each(Local, Box<Block>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Can move, and can go if nothing uses what it defines.
    Optional,
    /// Can move.
    Free,
    /// Nothing moves across it.
    Fixed,
}

pub struct Block {
    pub instructions: Vec<Instruction>,
    pub result: Local,
}

impl Instruction {
    /// Every local that this uses, in its blocks too, with its strongest use.
    pub fn uses(&self) -> BTreeMap<Local, Use> {
        let blocks = match &self.action {
            Action::Statement(_) => &[][..],
            Action::If(blocks) => &blocks[..],
            Action::Each(_, block) => std::slice::from_ref(&**block),
        };
        let inner = blocks.iter().flat_map(|block| {
            block.instructions.iter().flat_map(Instruction::uses).chain([(block.result, Use::Move)])
        });
        let mut uses = BTreeMap::new();
        for (local, how) in self.operands.iter().copied().chain(inner) {
            uses.entry(local).and_modify(|known: &mut Use| *known = how.max(*known)).or_insert(how);
        }
        uses
    }
}

pub struct Lowering<'a> {
    spec: &'a Spec,
    /// The function whose calls in tail position become jumps.
    looping: Option<FnId>,
    /// By [`Local`]: whether it holds a reference.
    pub borrowed: Vec<bool>,
    /// The locals that are known to hold integers, truth values or elements, which cost nothing to clone.
    pub scalars: BTreeSet<Local>,
    variables: HashMap<VarId, Local>,
    evaluated: HashMap<&'a Term, Local>,
    unpacked: HashMap<Local, Vec<Local>>,
    instructions: Vec<Instruction>,
    /// Where to go when a test fails; absent once the rule has committed.
    failure: Option<&'static str>,
}

impl<'a> Lowering<'a> {
    pub fn new(spec: &'a Spec, looping: Option<FnId>, borrowed: Vec<bool>) -> Self {
        let (scalars, variables, evaluated, unpacked) = Default::default();
        Lowering {
            spec,
            looping,
            borrowed,
            scalars,
            variables,
            evaluated,
            unpacked,
            instructions: Vec::new(),
            failure: None,
        }
    }

    /// Lowers the tests and bindings of `rule`, and then what `right` adds.
    pub fn rule<R>(&mut self, rule: &'a Rule<R>, right: impl FnOnce(&mut Self) -> Local) -> Block {
        let params = 0..rule.patterns.len();
        let tests = rule
            .conditions
            .iter()
            .rposition(|condition| self.spec.can_fail(&condition.0))
            .map_or(0, |last| last + 1);
        self.failure = Some("break 'rule");
        for (param, pattern) in params.clone().zip(&rule.patterns) {
            let view = self.local(true);
            self.statement(
                vec![view],
                vec![(param, Use::Borrow)],
                format!("let v{view} = $0;"),
                Order::Optional,
            );
            self.bind(pattern, view);
        }
        self.conditions(&rule.conditions[..tests]);

        // No reference into an argument may outlive the commit.
        for (variable, local) in self.variables.clone().into_iter().collect::<BTreeMap<_, _>>() {
            if self.borrowed[local] {
                let copy = self.assign("$0".to_owned(), vec![(local, Use::Move)], Order::Optional);
                self.variables.insert(variable, copy);
            }
        }
        self.evaluated.retain(|_, local| !self.borrowed[*local]);
        self.unpacked.retain(|local, _| !self.borrowed[*local]);
        let counted = self.spec.rule_spans[rule.id].file != 0;
        let fire = if counted { format!("cx.fire({});", rule.id) } else { String::new() };
        self.statement(
            Vec::new(),
            params.clone().map(|param| (param, Use::Borrow)).collect(),
            fire,
            Order::Fixed,
        );
        self.failure = None;
        params.zip(&rule.patterns).for_each(|(param, pattern)| self.bind(pattern, param));
        self.conditions(&rule.conditions[tests..]);
        let result = right(self);
        Block { instructions: std::mem::take(&mut self.instructions), result }
    }

    fn conditions(&mut self, conditions: &'a [(Pattern, Term)]) {
        for (pattern, term) in conditions {
            let value = self.term(term, false);
            self.bind(pattern, value);
        }
    }

    fn local(&mut self, borrowed: bool) -> Local {
        self.borrowed.push(borrowed);
        self.borrowed.len() - 1
    }

    fn statement(&mut self, defines: Vec<Local>, operands: Vec<(Local, Use)>, text: String, order: Order) {
        self.instructions.push(Instruction { defines, operands, action: Action::Statement(text), order });
    }

    pub fn assign(&mut self, expression: String, operands: Vec<(Local, Use)>, order: Order) -> Local {
        let local = self.local(false);
        self.statement(vec![local], operands, format!("let v{local} = {expression};"), order);
        local
    }

    fn require(&mut self, value: Local, test: String) {
        if let Some(failure) = self.failure {
            self.statement(
                Vec::new(),
                vec![(value, Use::Borrow)],
                format!("if !({test}) {{ {failure}; }}"),
                Order::Fixed,
            );
        }
    }

    fn bind(&mut self, pattern: &Pattern, value: Local) {
        let (fields, locals) = match pattern {
            Pattern::Any => return,
            Pattern::Var(variable) => return self.variables.extend([(*variable, value)]),
            Pattern::Int(n) => return self.require(value, format!("*$0 == {n}i128")),
            Pattern::Bool(b) => return self.require(value, format!("*$0 == {b}")),
            Pattern::Tuple(fields) => (fields, self.tuple_fields(value, fields.len())),
            Pattern::Constructor(id, fields) => (fields, self.constructor_fields(value, *id)),
        };
        fields.iter().zip(locals).for_each(|(field, local)| self.bind(field, local));
    }

    /// The fields of a reference are references, and those of a value are values.
    fn field_locals(&mut self, value: Local, count: usize) -> (Vec<Local>, String, Vec<(Local, Use)>) {
        let borrowed = self.borrowed[value];
        let locals: Vec<Local> = (0..count).map(|_| self.local(borrowed)).collect();
        let names = locals.iter().map(|local| format!("v{local}, ")).collect();
        (locals, names, vec![(value, if borrowed { Use::Borrow } else { Use::Move })])
    }

    fn tuple_fields(&mut self, value: Local, count: usize) -> Vec<Local> {
        if let Some(locals) = self.unpacked.get(&value) {
            return locals.clone();
        }
        let (locals, names, operands) = self.field_locals(value, count);
        self.statement(locals.clone(), operands, format!("let ({names}) = $0;"), Order::Optional);
        self.unpacked.insert(value, locals.clone());
        locals
    }

    fn constructor_fields(&mut self, value: Local, id: FnId) -> Vec<Local> {
        let function = &self.spec.functions[id];
        let sort = function.sort.expect("a constructor has a sort");
        if sort == SEQ {
            self.require(value, format!("(($0).count() == 0) == {}", function.params.is_empty()));
            if function.params.is_empty() {
                return Vec::new();
            }
            let (first, rest) = (self.local(false), self.local(false));
            self.statement(
                vec![first, rest],
                vec![(value, Use::Move)],
                format!("let (v{first}, v{rest}) = $0.uncons();"),
                Order::Optional,
            );
            return vec![first, rest];
        }
        if self.spec.has_rivals(id) {
            self.require(value, format!("matches!($0, {})", variant(self.spec, id, "..")));
        }
        let (locals, names, operands) = self.field_locals(value, function.params.len());
        let mut text = format!("let {} = $0 else {{ unreachable!() }};", variant(self.spec, id, &names));
        for (local, _) in
            locals.iter().zip(&function.params).filter(|(_, param)| is_boxed(self.spec, sort, &param.ty))
        {
            let unbox = if self.borrowed[value] { "Node::get" } else { "Node::into_inner" };
            text += &format!(" let v{local} = {unbox}(v{local});");
        }
        self.statement(locals.clone(), operands, text, Order::Optional);
        locals
    }

    /// What is evaluated inside a block is not available after it.
    fn block(&mut self, lower: impl FnOnce(&mut Self) -> Local) -> Block {
        let outer = (
            std::mem::take(&mut self.instructions),
            self.evaluated.clone(),
            self.unpacked.clone(),
            self.failure,
        );
        let result = lower(self);
        let instructions = std::mem::take(&mut self.instructions);
        (self.instructions, self.evaluated, self.unpacked, self.failure) = outer;
        Block { instructions, result }
    }

    pub fn term(&mut self, term: &'a Term, tail: bool) -> Local {
        if let Some(&local) = self.evaluated.get(term) {
            return local;
        }
        let local = match term {
            Term::Var(variable) => return self.variables[variable],
            Term::Int(n) => self.assign(format!("{n}i128"), Vec::new(), Order::Optional),
            Term::Bool(b) => self.assign(b.to_string(), Vec::new(), Order::Optional),
            Term::Setting(index) => {
                let convert = if self.spec.options[*index].default.is_some() { "as i128" } else { "!= 0" };
                self.assign(format!("cx.option({index}) {convert}"), Vec::new(), Order::Free)
            }
            Term::Tuple(items) => {
                let operands = items.iter().map(|item| (self.term(item, false), Use::Move)).collect();
                self.assign(format!("({})", placeholders(items.len())), operands, Order::Free)
            }
            Term::Field(tuple, index, count) => {
                let tuple = self.term(tuple, false);
                self.tuple_fields(tuple, *count)[*index]
            }
            Term::Call(id, types, arguments) => self.call(*id, types, arguments, tail),
            Term::Operator(operator, operands) => {
                let operands =
                    operands.iter().map(|operand| (self.term(operand, false), Use::Borrow)).collect();
                let (mark, name) = (operator.mark(), format!("{operator:?}").to_lowercase());
                let text = match operator.compares() {
                    true => format!("$0 {mark} $1"),
                    false => format!("cx.checked(*$0, {mark:?}, *$1, i128::checked_{name}(*$0, *$1))"),
                };
                self.assign(text, operands, Order::Free)
            }
            Term::If(parts) => {
                let test = self.term(&parts[0], false);
                let blocks = [1, 2].map(|branch| self.block(|this| this.term(&parts[branch], tail)));
                self.compound(
                    test,
                    Action::If(Box::new(blocks)),
                    if tail { Order::Fixed } else { Order::Free },
                )
            }
            Term::Each(pattern, parts) => {
                let (source, item) = (self.term(&parts[0], false), self.local(true));
                let body = self.block(|this| {
                    this.failure = Some("continue");
                    this.bind(pattern, item);
                    let filter = this.term(&parts[1], false);
                    this.bind(&Pattern::Bool(true), filter);
                    this.term(&parts[2], false)
                });
                self.compound(source, Action::Each(item, Box::new(body)), Order::Free)
            }
        };
        self.evaluated.insert(term, local);
        local
    }

    fn compound(&mut self, operand: Local, action: Action, order: Order) -> Local {
        let local = self.local(false);
        self.instructions.push(Instruction {
            defines: vec![local],
            operands: vec![(operand, Use::Borrow)],
            action,
            order,
        });
        local
    }

    fn call(&mut self, id: FnId, types: &[Type], arguments: &'a [Term], tail: bool) -> Local {
        let function = &self.spec.functions[id];
        let operands: Vec<(Local, Use)> = (arguments.iter().zip(&function.params))
            .map(|(argument, param)| {
                (self.term(argument, false), if param.mode == Mode::Shared { Use::Borrow } else { Use::Move })
            })
            .collect();
        let is_scalar =
            |param: &Param| matches!(param.ty.instantiate(types), Type::Int(_) | Type::Bool | Type::Param(_));
        self.scalars.extend(
            operands
                .iter()
                .zip(&function.params)
                .filter(|(_, param)| is_scalar(param))
                .map(|(operand, _)| operand.0),
        );
        let list = placeholders(operands.len());
        // A reference to a local would not outlive the jump.
        let jumps = tail
            && self.looping == Some(id)
            && types.iter().enumerate().all(|(index, ty)| *ty == Type::Param(index))
            && operands.iter().all(|&(local, how)| how == Use::Move || self.borrowed[local]);
        if jumps {
            let params: String = (0..operands.len()).map(|param| format!("v{param}, ")).collect();
            return self.assign(
                format!("{{ ({params}) = ({list}); continue 'call }}"),
                operands,
                Order::Fixed,
            );
        }
        self.assign(call_expression(self.spec, id, types, &list), operands, Order::Free)
    }
}

fn placeholders(count: usize) -> String {
    (0..count).map(|index| format!("${index}, ")).collect()
}

/// A call of a function with rules, a native one or a constructor.
pub fn call_expression(spec: &Spec, id: FnId, types: &[Type], arguments: &str) -> String {
    let (function, types) = (&spec.functions[id], rust_types(types));
    match function.sort {
        Some(sort) if function.native => {
            format!("{}::<{types}>::{}(cx, {arguments})", sort_name(sort), function.name)
        }
        _ => format!("f{id}::<{types}>(cx, {arguments})"),
    }
}
