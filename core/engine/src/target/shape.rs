//! A spec's type together with the Rust type that a binding gives it. Shapes say how values are
//! laid out as words, which values may be generated, and how they are written in Rust.

use adtfuzz_spec::ir::{IntKind, Mode};

use super::Spelling;

/// The type of an argument or a result.
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// An object's slot.
    Object,
    /// One word.
    Scalar(Scalar),
    /// The fields in order.
    Tuple(Vec<Shape>),
    /// A count, then the items.
    List(ListForm, Box<Shape>),
    /// A tag, then that variant's fields.
    Choice(Form, Vec<Variant>),
    /// A borrowed result. The words are those of the value.
    Reference(Mode, Box<Shape>),
}

/// An integer, a truth value or an element.
#[derive(Debug, Clone, PartialEq)]
pub struct Scalar {
    /// What the spec says it is.
    pub role: Role,
    /// The Rust type.
    pub rust: String,
    /// The least value. It is negative only for signed types.
    pub min: i64,
    /// The greatest value.
    pub max: u64,
    /// The structs around it, from the inside out.
    pub newtypes: Vec<Spelling>,
}

/// What a scalar stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A value of the spec's parameter with this position.
    Element(usize),
    /// An integer.
    Int(IntKind),
    /// A truth value.
    Bool,
}

/// The Rust type of a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListForm {
    /// `Vec<T>`.
    Vec,
    /// `[T]`.
    Slice,
    /// `str`.
    Str,
    /// `String`.
    Text,
    /// The moves for an iterator.
    Script,
}

/// The Rust type of a choice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// An enum whose variants' names follow this path.
    Enum(&'static str),
    /// A struct or an enum that the adapter declares, with each variant as Rust writes it.
    Declared(&'static [Spelling]),
    /// One of Rust's ranges.
    Range,
    /// A closure.
    Pred,
}

/// One alternative of a choice.
#[derive(Debug, Clone, PartialEq)]
pub struct Variant {
    /// Its name in cases.
    pub name: String,
    /// Its fields.
    pub fields: Vec<Shape>,
    /// Whether the binding's type can hold it: a `Range` has no unbounded end.
    pub possible: bool,
}

impl Scalar {
    /// A `usize` that counts things.
    pub fn count() -> Scalar {
        Scalar::new(Role::Int(IntKind::Count), "usize", (0, usize::MAX as u64))
    }

    pub(super) fn new(role: Role, rust: &str, (min, max): (i64, u64)) -> Scalar {
        Scalar { role, rust: rust.to_owned(), min, max, newtypes: Vec::new() }
    }

    /// Its position in `Spec::integers`, if it has one.
    pub fn named(&self) -> Option<usize> {
        if let Role::Int(IntKind::Named(index)) = self.role { Some(index.into()) } else { None }
    }

    /// Whether it is the number of a handle, as an argument or as a result.
    pub fn is_handle(&self) -> bool {
        self.rust.starts_with("Handle<") || self.rust == "HandleOf"
    }

    /// The number that a word stands for.
    pub fn number(&self, word: u64) -> i128 {
        if self.min < 0 { (word as i64).into() } else { word.into() }
    }

    /// Whether the type has this value.
    pub fn holds(&self, number: i128) -> bool {
        let is_char = || u32::try_from(number).ok().and_then(char::from_u32).is_some();
        (self.min.into()..=self.max.into()).contains(&number)
            && (self.role != Role::Int(IntKind::Char) || is_char())
    }

    /// The greatest value less the least.
    #[inline]
    pub fn extent(&self) -> u64 {
        self.max.wrapping_sub(self.min as u64)
    }

    /// `word` if the type has its value, and else some word whose value it has.
    #[inline]
    pub fn wrap(&self, word: u64) -> u64 {
        let offset = word.wrapping_sub(self.min as u64);
        if offset <= self.extent() {
            word
        } else {
            (offset % (self.extent() + 1)).wrapping_add(self.min as u64)
        }
    }

    /// The bits to flip so that words order as values do.
    pub fn flip(&self) -> u64 {
        u64::from(self.min < 0) << 63
    }
}

impl Shape {
    /// The shape itself, or what it refers to.
    pub fn plain(&self) -> &Shape {
        match self {
            Shape::Reference(_, shape) => shape.plain(),
            shape => shape,
        }
    }

    /// How many words each value takes, if all take the same.
    pub fn width(&self) -> Option<usize> {
        match self.plain() {
            Shape::Object | Shape::Scalar(_) => Some(1),
            Shape::Tuple(fields) => fields.iter().map(Shape::width).sum(),
            Shape::Choice(Form::Declared(_), variants) => {
                let width =
                    |variant: &Variant| variant.fields.iter().map(Shape::width).sum::<Option<usize>>();
                let first = width(&variants[0])?;
                variants.iter().all(|variant| width(variant) == Some(first)).then_some(1 + first)
            }
            _ => None,
        }
    }

    /// Calls `visit` with each scalar of the value that starts at `words[at]`, and its position.
    /// Returns the position after the value.
    #[inline(always)]
    pub fn walk<'a>(&'a self, words: &[u64], at: usize, visit: &mut impl FnMut(&'a Scalar, usize)) -> usize {
        let Shape::Scalar(scalar) = self else { return self.walk_compound(words, at, visit) };
        visit(scalar, at);
        at + 1
    }

    fn walk_compound<'a>(
        &'a self,
        words: &[u64],
        at: usize,
        visit: &mut impl FnMut(&'a Scalar, usize),
    ) -> usize {
        match self {
            Shape::Object | Shape::Scalar(_) => at + 1,
            Shape::Tuple(fields) => fields.iter().fold(at, |at, field| field.walk(words, at, visit)),
            Shape::List(_, item) => (0..words[at]).fold(at + 1, |at, _| item.walk(words, at, visit)),
            Shape::Choice(_, variants) => variants[words[at] as usize]
                .fields
                .iter()
                .fold(at + 1, |at, field| field.walk(words, at, visit)),
            Shape::Reference(_, shape) => shape.walk(words, at, visit),
        }
    }

    /// The position after the value that starts at `words[at]`.
    pub fn skip(&self, words: &[u64], at: usize) -> usize {
        self.walk(words, at, &mut |_, _| {})
    }

    /// Each of the values that `words` hold one after another.
    pub fn split<'w>(&self, mut words: &'w [u64]) -> impl Iterator<Item = &'w [u64]> {
        std::iter::from_fn(
            move || if words.is_empty() { None } else { words.split_off(..self.skip(words, 0)) },
        )
    }

    /// Whether the two have the same words for the same values.
    pub fn is_like(&self, other: &Shape) -> bool {
        let all = |a: &[Shape], b: &[Shape]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_like(b));
        match (self.plain(), other.plain()) {
            (Shape::Scalar(a), Shape::Scalar(b)) => a.role == b.role,
            (Shape::Tuple(a), Shape::Tuple(b)) => all(a, b),
            (Shape::List(_, a), Shape::List(_, b)) => a.is_like(b),
            (Shape::Choice(_, a), Shape::Choice(_, b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| a.name == b.name && all(&a.fields, &b.fields))
            }
            _ => false,
        }
    }

    /// Whether the value at `words[*at]` is one that the Rust type can hold. Moves past it if so.
    pub fn admits(&self, words: &[u64], at: &mut usize) -> bool {
        let mut next = || {
            *at += 1;
            words[*at - 1]
        };
        match self {
            Shape::Object => next() < adtfuzz_adapter::abi::SLOTS as u64,
            Shape::Scalar(scalar) => scalar.holds(scalar.number(next())),
            Shape::Tuple(fields) => fields.iter().all(|field| field.admits(words, at)),
            Shape::List(_, item) => (0..next()).all(|_| item.admits(words, at)),
            Shape::Choice(_, variants) => {
                let variant = &variants[next() as usize];
                variant.possible && variant.fields.iter().all(|field| field.admits(words, at))
            }
            Shape::Reference(_, shape) => shape.admits(words, at),
        }
    }
}
