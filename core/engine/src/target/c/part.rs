//! A value of a spec as C values.

use serde::{Deserialize, Serialize};

use super::Passing;

/// One C value.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Leaf {
    /// A variable, or an expression over [`super::RESULT`] or [`super::ITEM`].
    pub name: String,
    /// Its type.
    pub ty: String,
}

/// How a value of the spec is spread over C values.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Part {
    Object(Passing),
    Scalar(Leaf, Meaning),
    Tuple(Vec<Part>),
    /// A variant of `sort`. Only a sort with one variant has no tag.
    Choice {
        sort: String,
        tag: Option<(Leaf, Tag)>,
        variants: Vec<Vec<Part>>,
    },
    Range {
        inclusive: bool,
        ends: Box<[Part; 2]>,
    },
    /// UTF-8, as a pointer and a length, or as one C++ string that has them.
    Text {
        bytes: Leaf,
        len: Leaf,
        string: Option<Leaf>,
    },
    /// A list that is an argument: an array for each leaf of the item, and their length.
    Arrays {
        item: Box<Part>,
        len: Leaf,
    },
    /// A function that tests an element. Its parameter is declared as `declared`.
    Pred {
        declared: String,
        item: Box<Part>,
    },
    /// A list that is a result. Those of one call are numbered from 0.
    List {
        number: usize,
        item: Box<Part>,
        feed: Feed,
    },
}

/// What a scalar stands for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Meaning {
    Element(usize),
    Integer,
    /// A handle, by its type's position among the spec's handle types.
    Handle(usize),
    Truth,
    Char,
}

/// How a C value tells a variant.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Tag {
    /// Of two variants, the one with this position is true.
    Truth(usize),
    /// Negative, zero or positive.
    Sign,
    /// The variant's position.
    Position,
}

/// Where the items of a result come from.
#[derive(Debug, Serialize, Deserialize)]
pub enum Feed {
    /// The binding calls a function for each.
    Callback {
        /// That function's parameters.
        params: String,
        /// Whether it says if more items are wanted.
        stops: bool,
    },
    /// This expression is a C++ range.
    Range(String),
}

impl Part {
    /// The parts directly inside this one.
    pub fn children(&self) -> Vec<&Part> {
        match self {
            Part::Object(_) | Part::Scalar(..) | Part::Text { .. } => Vec::new(),
            Part::Tuple(fields) => fields.iter().collect(),
            Part::Choice { variants, .. } => variants.iter().flatten().collect(),
            Part::Range { ends, .. } => ends.iter().collect(),
            Part::Arrays { item, .. } | Part::Pred { item, .. } | Part::List { item, .. } => vec![item],
        }
    }

    /// This part and all inside it.
    pub fn all(&self) -> Vec<&Part> {
        std::iter::once(self).chain(self.children().into_iter().flat_map(Part::all)).collect()
    }

    /// The parameters that an argument takes, in order, unless it is an object or a function.
    pub fn leaves(&self) -> Vec<&Leaf> {
        let inner = self.children().into_iter().flat_map(Part::leaves);
        match self {
            Part::Scalar(leaf, _) | Part::Text { string: Some(leaf), .. } => vec![leaf],
            Part::Text { bytes, len, .. } => vec![bytes, len],
            Part::Choice { tag, .. } => tag.iter().map(|tag| &tag.0).chain(inner).collect(),
            Part::Arrays { len, .. } => inner.chain([len]).collect(),
            _ => inner.collect(),
        }
    }
}

impl Tag {
    /// The C value for the variant at `position`.
    pub fn value(self, position: usize) -> String {
        match self {
            Tag::Truth(truth) => (position == truth).to_string(),
            Tag::Sign => (position as i64 - 1).to_string(),
            Tag::Position => position.to_string(),
        }
    }

    /// Whether `tag` tells the variant at `position`.
    pub fn test(self, tag: &str, position: usize) -> String {
        match self {
            Tag::Truth(truth) => format!("{}{tag}", if position == truth { "" } else { "!" }),
            Tag::Sign => format!("{tag} {} 0", ["<", "==", ">"][position]),
            Tag::Position => format!("(int){tag} == {position}"),
        }
    }
}
