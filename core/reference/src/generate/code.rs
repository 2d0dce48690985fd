//! Instructions: Rust statements that still say nothing of who owns what.

use std::collections::BTreeMap;

/// A Rust local. The function's parameters come first.
pub type Local = usize;

/// What is known of a local.
#[derive(Clone, Copy, Default)]
pub struct Held {
    /// It is a reference.
    pub borrowed: bool,
    /// The owned local that it refers into, if any.
    pub root: Option<Local>,
    /// Its value's type is `Copy`.
    pub copy: bool,
    /// Cloning its value costs nothing, and shares nothing.
    pub cheap: bool,
}

impl Held {
    /// Whether it has to be moved or dropped.
    pub fn owns(self) -> bool {
        !self.borrowed && !self.copy
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Borrow,
    Move,
}

pub type Uses = BTreeMap<Local, Use>;

pub struct Instruction {
    pub defines: Vec<Local>,
    pub operands: Vec<(Local, Use)>,
    pub action: Action,
    pub order: Order,
}

/// In text, `$0`, `$1`, … stand for the operands.
pub enum Action {
    Statement(String),
    /// The operand picks a block.
    If(Box<[Block; 2]>),
    /// The block runs with the local set to each of the operand's items; its results are collected.
    Each(Local, Box<Block>),
    /// An expression, and patterns with their tests. Unless a rule applies, what follows runs next.
    Switch(String, Vec<(String, Block)>),
    /// A rule applies: the block owns all that is left, and the text returns its `value`.
    Commit(Box<Block>, String),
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

/// Tests have no result.
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub result: Option<Local>,
}

impl Instruction {
    /// Adds every local that this uses, in its blocks too, with its strongest use.
    pub fn uses(&self, locals: &[Held], uses: &mut Uses) {
        self.operands.iter().for_each(|&(local, how)| add_use(local, how, locals, uses));
        match &self.action {
            Action::Statement(_) => {}
            Action::If(blocks) => blocks.iter().for_each(|block| block.uses(locals, uses)),
            Action::Each(_, block) | Action::Commit(block, _) => block.uses(locals, uses),
            Action::Switch(_, arms) => arms.iter().for_each(|arm| arm.1.uses(locals, uses)),
        }
    }
}

impl Block {
    fn uses(&self, locals: &[Held], uses: &mut Uses) {
        self.instructions.iter().for_each(|instruction| instruction.uses(locals, uses));
        self.result.into_iter().for_each(|result| add_use(result, Use::Move, locals, uses));
    }
}

/// To use a reference is to read what it refers into.
pub fn add_use(local: Local, how: Use, locals: &[Held], uses: &mut Uses) {
    uses.entry(local).and_modify(|known| *known = how.max(*known)).or_insert(how);
    if let Some(root) = locals[local].root {
        uses.entry(root).or_insert(Use::Borrow);
    }
}
