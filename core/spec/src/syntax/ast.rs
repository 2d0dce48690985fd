//! The syntax tree of an `.adt` file.

use crate::diagnostic::Span;
use crate::ir::{Guard, Mode, Operator};

/// A word and where it stands.
#[derive(Debug, Clone)]
pub struct Name {
    /// The word.
    pub text: String,
    /// Its place.
    pub span: Span,
}

/// A type as written.
#[derive(Debug, Clone)]
pub enum TypeExpr {
    /// `Name` or `Name<A, B>`.
    Named(Name, Vec<TypeExpr>),
    /// `()` or `(A, B)`.
    Tuple(Vec<TypeExpr>),
    /// `&T` or `&mut T`.
    Reference(Mode, Box<TypeExpr>, Span),
    /// `1..=100`.
    Range(i64, u64, Span),
}

/// A parsed file.
#[derive(Debug, Default)]
pub struct File {
    pub(crate) imports: Vec<Name>,
    pub(crate) aliases: Vec<(Name, TypeExpr)>,
    pub(crate) sorts: Vec<SortDecl>,
    /// Functions and rules outside any sort.
    pub(crate) body: Body,
}

#[derive(Debug)]
pub(crate) struct SortDecl {
    pub name: Name,
    pub params: Vec<Name>,
    pub observable: bool,
    pub parents: Vec<(Name, Vec<TypeExpr>)>,
    pub body: Body,
}

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub functions: Vec<FnDecl>,
    pub options: Vec<(Name, Option<i128>)>,
    /// The options that are fixtures.
    pub fixtures: Vec<String>,
    pub renames: Vec<(Name, Name)>,
    pub hides: Vec<Name>,
    pub rules: Vec<RuleDecl>,
}

#[derive(Debug)]
pub(crate) struct FnDecl {
    pub name: Name,
    pub generics: Vec<Name>,
    pub params: Vec<(Name, TypeExpr)>,
    pub result: Option<TypeExpr>,
    pub hidden: bool,
    pub constructor: bool,
    pub native: bool,
    pub open: bool,
    pub free: bool,
    /// The fixture that its value goes to.
    pub sets: Option<Name>,
}

impl FnDecl {
    /// A function with no modifier.
    pub fn new(name: Name, params: Vec<(Name, TypeExpr)>, result: Option<TypeExpr>) -> FnDecl {
        let (generics, hidden, constructor, native, open, free, sets) = Default::default();
        FnDecl { name, generics, params, result, hidden, constructor, native, open, free, sets }
    }
}

#[derive(Debug)]
pub(crate) struct RuleDecl {
    /// It starts with `else`.
    pub fallback: bool,
    pub left: Expr,
    pub right: Result<Expr, Guard>,
    /// It is `may panic`, which is checked like `panics`.
    pub only_allows: bool,
    /// Each is a pattern and a term, or just a term that must be true.
    pub conditions: Vec<(Option<Expr>, Expr)>,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub(crate) enum ExprKind {
    Int(i128),
    Bool(bool),
    Name(Name),
    Tuple(Vec<Expr>),
    Field(Box<Expr>, usize),
    /// `f(…)` or `Sort::f(…)`.
    Call(Option<Name>, Name, Vec<Expr>),
    /// `receiver.f(…)`, with the receiver as the first argument.
    Method(Name, Vec<Expr>),
    Operator(Operator, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    /// `[item for pattern in source if filter]`, in that order.
    Each(Box<[Expr; 4]>),
}
