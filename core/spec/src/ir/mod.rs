//! A checked spec. Unlike the syntax tree it has no imports, no inheritance and no unresolved
//! names: it is a list of sorts and a list of pure functions, each with its rules in order.

mod terms;
mod types;

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostic::{Source, Span};

pub use terms::*;
pub use types::*;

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
