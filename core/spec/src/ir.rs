//! A checked spec. Unlike the syntax tree it has no imports, no inheritance and no unresolved
//! names: it is a list of sorts and a list of pure functions, each with its rules in order.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostic::{Source, Span};

/// An index into [`Spec::sorts`].
pub type SortId = usize;
/// An index into [`Spec::functions`].
pub type FnId = usize;
/// A variable's number within its rule.
pub type VarId = usize;

/// The prelude's `Option`.
pub const OPTION: SortId = 0;
/// The prelude's `Seq`.
pub const SEQ: SortId = 1;
/// The prelude's `Map`.
pub const MAP: SortId = 2;
/// The most parameters that a sort can have.
pub const MAX_PARAMS: usize = 4;
/// The most options that a spec can have.
pub const MAX_OPTIONS: usize = 64;
/// The most integer types with a name or bounds that a spec can have.
pub const MAX_INTEGERS: usize = 1024;

/// A spec with everything that it imports.
#[derive(Debug, Clone, Default)]
pub struct Spec {
    /// A shipped name, or the stem of the file's name.
    pub name: String,
    /// Every text that went into it. The prelude is first.
    pub sources: Vec<Source>,
    /// Every sort.
    pub sorts: Vec<Sort>,
    /// Every function, constructors included.
    pub functions: Vec<Function>,
    /// Every option.
    pub options: Vec<Setting>,
    /// Every integer type with a name or bounds.
    pub integers: Vec<Integer>,
    /// Where each rule stands, by [`Rule::id`].
    pub rule_spans: Vec<Span>,
    /// The rules that start with `else`, in ascending order.
    pub fallbacks: Vec<usize>,
    /// The first rule of each body of an `.adt` spec, in ascending order.
    pub bodies: Vec<usize>,
    /// The sort under test: the last `spec` of the file.
    pub main: SortId,
    /// The functions and variants that can be named without their sort.
    pub globals: BTreeMap<String, FnId>,
    /// The language that it was written in.
    pub dialect: Dialect,
    /// A `.rec` file's `EVAL` terms.
    pub goals: Vec<Goal>,
}

/// A language of specs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Dialect {
    /// `.adt`. A call that no rule covers is a fault of the spec.
    #[default]
    Adt,
    /// `.rec`. A call that no rule covers is a normal form, and terms are written in prefix syntax.
    /// The prelude is there, but nothing uses it.
    Rec,
}

/// A ground term to evaluate.
#[derive(Debug, Clone)]
pub enum Query {
    /// An `.adt` term, and how many variables its comprehensions bind.
    Term(Term, usize),
    /// A `.rec` term.
    Goal(Goal),
}

/// A ground term that is only calls. It is flat, so it can have any depth.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Goal {
    /// Each function stands after its arguments.
    pub calls: Vec<FnId>,
}

/// A sort, with the functions that belong to it.
#[derive(Debug, Clone, Default)]
pub struct Sort {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    /// The names of its parameters.
    pub params: Vec<String>,
    /// Whether its values can be compared with an implementation's as they are.
    pub observable: bool,
    /// In order; a constructor's position is its tag.
    pub constructors: Vec<FnId>,
    /// Its functions, by name.
    pub scope: BTreeMap<String, FnId>,
}

/// An option: a run-time constant on which correct implementations differ.
#[derive(Debug, Clone)]
pub struct Setting {
    /// Its name.
    pub name: String,
    /// An integer option's default. Other options are true or false, and have none.
    pub default: Option<u64>,
}

/// What an integer stands for. All kinds are one sort; the kind guides generation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum IntKind {
    /// Any integer of 64 bits with a sign.
    Int,
    /// Any integer of 64 bits without a sign.
    Nat,
    /// A position in the object.
    Index,
    /// A size to allocate or fill.
    Count,
    /// A Unicode scalar value.
    Char,
    /// An index into [`Spec::integers`].
    Named(u16),
}

/// An integer type that a spec declares.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Integer {
    /// Its name, or else its range.
    pub name: String,
    /// The least argument. If it is negative, the type's words have a sign.
    pub min: i64,
    /// The greatest argument.
    pub max: u64,
    /// Its values number things that only the implementation can make.
    pub is_handle: bool,
}

/// A sort with its arguments.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    /// `true` or `false`.
    Bool,
    /// An integer.
    Int(IntKind),
    /// A parameter of the enclosing function or sort, by position.
    Param(usize),
    /// A tuple, which may be empty.
    Tuple(Vec<Type>),
    /// A declared sort.
    Sort(SortId, Vec<Type>),
    /// Not inferred yet. No checked spec holds one.
    Unknown(usize),
}

impl Default for Type {
    fn default() -> Type {
        Type::UNIT
    }
}

impl Type {
    /// Plain `Int`.
    pub const INT: Type = Type::Int(IntKind::Int);
    /// The empty tuple.
    pub const UNIT: Type = Type::Tuple(Vec::new());

    /// The types directly inside this one.
    pub fn arguments(&self) -> &[Type] {
        match self {
            Type::Tuple(types) | Type::Sort(_, types) => types,
            _ => &[],
        }
    }

    /// This type with `change` applied to the types directly inside it.
    pub fn map(&self, change: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::Tuple(types) => Type::Tuple(types.iter().map(change).collect()),
            Type::Sort(sort, types) => Type::Sort(*sort, types.iter().map(change).collect()),
            other => other.clone(),
        }
    }

    /// This type with its parameters replaced.
    pub fn instantiate(&self, arguments: &[Type]) -> Type {
        match self {
            Type::Param(index) => arguments[*index].clone(),
            other => other.map(|ty| ty.instantiate(arguments)),
        }
    }
}

/// How an argument is passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// By value.
    Owned,
    /// `&`: only read.
    Shared,
    /// `&mut`: its new value is part of the function's value.
    Mutable,
}

impl Mode {
    /// What stands before a type or a value that is passed so.
    pub fn prefix(self) -> &'static str {
        ["", "&", "&mut "][self as usize]
    }
}

/// A function's parameter.
#[derive(Debug, Clone)]
pub struct Param {
    /// Its name.
    pub name: String,
    /// How it is passed.
    pub mode: Mode,
    /// Its type.
    pub ty: Type,
}

/// How a result that is a sequence is compared with an implementation's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Listing {
    /// Item by item.
    #[default]
    Ordered,
    /// In any order.
    Unordered,
    /// Each item `(start, end)` stands for the integers `start..=end`.
    Members,
}

/// An operation, a helper or a constructor.
#[derive(Debug, Clone, Default)]
pub struct Function {
    /// Its name, after any renaming.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    /// The sort that it belongs to, if any.
    pub sort: Option<SortId>,
    /// The parameters of its sort, then its own.
    pub generics: Vec<String>,
    /// Its parameters.
    pub params: Vec<Param>,
    /// The declared result.
    pub result: Type,
    /// Matters only if the result is a sequence.
    pub listing: Listing,
    /// Adapters cannot bind it.
    pub hidden: bool,
    /// It has no rules, and can be matched.
    pub constructor: bool,
    /// Compiled code calls std in place of its rules.
    pub native: bool,
    /// Its rules see the implementation's result, as one more argument.
    pub judged: bool,
    /// Its rules need not cover every call; a second implementation judges the others.
    pub open: bool,
    /// It is open, and correct implementations may differ in its result.
    pub free: bool,
    /// The fixture, among [`Spec::options`], whose new value its result is.
    pub sets: Option<usize>,
    /// The rules that give its value.
    pub rules: Vec<Rule<Term>>,
    /// The rules that say when it has none.
    pub guards: Vec<Rule<Guard>>,
}

impl Function {
    /// Whether it is called as `x.name(…)`.
    pub fn is_method(&self) -> bool {
        self.params.first().is_some_and(|param| param.name == "self")
    }

    /// The parts of its value: each `&mut` argument, then the result if there is one.
    pub fn outputs(&self) -> Vec<Type> {
        let changed = self.params.iter().filter(|param| param.mode == Mode::Mutable).map(|param| &param.ty);
        changed.chain((self.result != Type::UNIT).then_some(&self.result)).cloned().collect()
    }

    /// The type of a call, as a term.
    pub fn value_type(&self) -> Type {
        self.outputs().into_iter().exactly_one().unwrap_or_else(|parts| Type::Tuple(parts.collect()))
    }
}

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

impl Spec {
    /// The sort under test.
    pub fn subject(&self) -> &Sort {
        &self.sorts[self.main]
    }

    /// Whether `ty` is the sort under test.
    pub fn is_subject(&self, ty: &Type) -> bool {
        matches!(ty, Type::Sort(sort, _) if *sort == self.main)
    }

    /// The functions that an adapter can bind, in the order of their declarations.
    pub fn operations(&self) -> Vec<FnId> {
        self.subject().scope.values().copied().filter(|&id| !self.functions[id].hidden).sorted().collect()
    }

    /// `file:line` of a place.
    pub fn place(&self, span: Span) -> String {
        let source = &self.sources[span.file];
        format!("{}:{}", source.name, source.line(span))
    }

    /// The text at a place, on one line.
    pub fn text(&self, span: Span) -> String {
        self.sources[span.file].text[span.start..span.end].split_whitespace().join(" ")
    }

    /// A type as a spec writes it.
    pub fn show_type(&self, ty: &Type, generics: &[String]) -> String {
        let arguments = ty.arguments().iter().map(|ty| self.show_type(ty, generics)).join(", ");
        match ty {
            Type::Bool => "Bool".to_owned(),
            Type::Int(IntKind::Named(index)) => self.integers[usize::from(*index)].name.clone(),
            Type::Int(kind) => format!("{kind:?}"),
            Type::Param(index) => generics[*index].clone(),
            Type::Tuple(_) => format!("({arguments})"),
            Type::Sort(sort, _) if arguments.is_empty() => self.sorts[*sort].name.clone(),
            Type::Sort(sort, _) => format!("{}<{arguments}>", self.sorts[*sort].name),
            Type::Unknown(_) => "_".to_owned(),
        }
    }

    /// A function's signature as a spec writes it.
    pub fn signature(&self, id: FnId) -> String {
        let function = &self.functions[id];
        let show =
            |ty| if self.is_subject(ty) { "Self".to_owned() } else { self.show_type(ty, &function.generics) };
        let mut params = function.params.iter().map(|Param { name, mode, ty }| {
            let mode = mode.prefix();
            if name == "self" { format!("{mode}self") } else { format!("{name}: {mode}{}", show(ty)) }
        });
        let result = if function.result == Type::UNIT {
            String::new()
        } else {
            format!(" -> {}", show(&function.result))
        };
        format!("fn {}({}){result}", function.name, params.join(", "))
    }
}
