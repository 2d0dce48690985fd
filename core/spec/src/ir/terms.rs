//! Rules, and the patterns and terms in them.

#[cfg(doc)]
use super::Spec;
use super::{FnId, Type, VarId};

/// `f(patterns) = right if conditions`.
#[derive(Debug, Clone)]
pub struct Rule<R> {
    /// Unique within the spec.
    pub id: usize,
    /// One for each parameter, and one more in a judged function.
    pub patterns: Vec<Pattern>,
    /// Each term must match its pattern, in order.
    pub conditions: Vec<(Pattern, Term)>,
    /// What the rule gives.
    pub right: R,
    /// How many variables it binds.
    pub variables: usize,
}

/// Why a call has no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    /// It must panic.
    Panics,
    /// It must not be made.
    Undefined,
    /// It has a value, but takes too much time or memory for a search.
    Costly,
}

impl Guard {
    pub(crate) const ALL: [Guard; 3] = [Guard::Panics, Guard::Undefined, Guard::Costly];

    /// Whether a call that it applies to has no value.
    pub fn forbids(self) -> bool {
        matches!(self, Guard::Panics | Guard::Undefined)
    }

    pub(crate) fn keyword(self) -> &'static str {
        ["panics", "undefined", "costly"][self as usize]
    }
}

/// A term of constructors and variables, each variable at most once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// `_`.
    Any,
    /// Binds a variable.
    Var(VarId),
    /// One integer.
    Int(i128),
    /// One truth value.
    Bool(bool),
    /// A tuple.
    Tuple(Vec<Pattern>),
    /// A constructor and its fields.
    Constructor(FnId, Vec<Pattern>),
}

/// A typed term.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// A bound variable.
    Var(VarId),
    /// An integer.
    Int(i128),
    /// A truth value.
    Bool(bool),
    /// An option's value, by its index in [`Spec::options`].
    Setting(usize),
    /// A tuple.
    Tuple(Vec<Term>),
    /// A tuple's field: the tuple, the position, and how many fields there are.
    Field(Box<Term>, usize, usize),
    /// A function, its type arguments and its arguments.
    Call(FnId, Vec<Type>, Vec<Term>),
    /// Arithmetic or a comparison.
    Operator(Operator, Box<[Term; 2]>),
    /// A test and two branches, of which one is evaluated.
    If(Box<[Term; 3]>),
    /// A comprehension: the pattern, then the source, the filter and the item.
    Each(Pattern, Box<[Term; 3]>),
}

impl Term {
    /// The terms directly inside this one.
    pub fn children(&self) -> &[Term] {
        match self {
            Term::Tuple(terms) | Term::Call(_, _, terms) => terms,
            Term::Field(term, ..) => std::slice::from_ref(term),
            Term::Operator(_, terms) => &terms[..],
            Term::If(terms) | Term::Each(_, terms) => &terms[..],
            Term::Var(_) | Term::Int(_) | Term::Bool(_) | Term::Setting(_) => &[],
        }
    }

    /// Adds every function that this term calls.
    pub fn callees(&self, found: &mut Vec<FnId>) {
        if let Term::Call(function, ..) = self {
            found.push(*function);
        }
        self.children().iter().for_each(|child| child.callees(found));
    }
}

/// An infix operator. Comparisons work on every sort, and order normal forms lexicographically.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Operator {
    const MARKS: [(Operator, &str); 11] = {
        use Operator::*;
        [
            (Add, "+"),
            (Sub, "-"),
            (Mul, "*"),
            (Div, "/"),
            (Rem, "%"),
            (Eq, "=="),
            (Ne, "!="),
            (Lt, "<"),
            (Le, "<="),
            (Gt, ">"),
            (Ge, ">="),
        ]
    };

    pub(crate) fn from_mark(mark: &str) -> Operator {
        Self::MARKS.into_iter().find(|entry| entry.1 == mark).expect("the parser passes only operators").0
    }

    /// How it is written, here and in Rust.
    pub fn mark(self) -> &'static str {
        Self::MARKS[self as usize].1
    }

    /// Whether it gives a truth value.
    pub fn compares(self) -> bool {
        self as usize >= Operator::Eq as usize
    }
}
