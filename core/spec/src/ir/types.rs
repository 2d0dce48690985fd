//! The types of terms.

use super::SortId;
#[cfg(doc)]
use super::Spec;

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
