//! The TYPE argument.

use anyhow::{Result, anyhow};
use itertools::Itertools;

use super::words::{mentions, replace_words, split_list};

/// The names that stand for a spec's parameters.
pub const PLACEHOLDERS: [&str; 3] = ["T", "K", "V"];
/// The element types that may stand in their place.
pub const CONCRETE: [&str; 15] = [
    "u32", "usize", "u64", "u16", "u8", "i32", "i64", "i16", "i8", "isize", "u128", "i128", "String", "bool",
    "char",
];
const STD_COLLECTIONS: [&str; 7] =
    ["VecDeque", "LinkedList", "BTreeMap", "BTreeSet", "HashMap", "HashSet", "BinaryHeap"];

/// The type under test, as Rust source.
#[derive(Clone)]
pub struct Subject(pub String);

impl Subject {
    pub fn parse(text: &str) -> Result<Subject> {
        match syn::parse_str(text) {
            Ok(syn::Type::Path(_)) if !text.contains('/') => {
                Ok(Subject(text.split_whitespace().join(" ").trim_start_matches("::").to_owned()))
            }
            Ok(_) => Err(anyhow!("`{text}` is not the path of a type, such as `im::OrdMap<K, V>`")),
            Err(cause) => Err(anyhow!("`{text}` is not a Rust type: {cause}")),
        }
    }

    /// The segments of its path.
    pub fn path(&self) -> Vec<&str> {
        let path = self.0.split('<').next().unwrap_or_default();
        path.split("::").map(str::trim).filter(|segment| !segment.is_empty()).collect()
    }

    /// The last of them.
    pub fn name(&self) -> &str {
        self.path().pop().unwrap_or("subject")
    }

    /// What stands between its angle brackets.
    pub fn arguments(&self) -> Vec<&str> {
        let inside = self.0.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
        inside.map(split_list).unwrap_or_default()
    }

    pub fn mentions(&self, word: &str) -> bool {
        mentions(&self.0, word)
    }

    /// How many of its arguments are element types.
    pub fn element_count(&self) -> usize {
        self.arguments().iter().filter(|it| PLACEHOLDERS.contains(it) || CONCRETE.contains(it)).count()
    }

    /// The type with each placeholder that is none of `params` renamed to one that it lacks, so
    /// that `Set<K>` and `Heap<T, V>` may be written too.
    pub fn with_params(&self, params: &[String]) -> Subject {
        let strangers =
            PLACEHOLDERS.iter().filter(|&name| self.mentions(name) && !params.iter().any(|it| it == name));
        let pairs = strangers.zip(params.iter().filter(|param| !self.mentions(param))).collect_vec();
        Subject(replace_words(&self.0, |word| Some(pairs.iter().find(|(old, _)| **old == word)?.1.as_str())))
    }

    /// Whether std can provide it.
    pub fn is_std(&self) -> bool {
        match self.path()[..] {
            [name] => ["Vec", "String"].contains(&name) || STD_COLLECTIONS.contains(&name),
            [root, ..] => root == "std",
            [] => false,
        }
    }

    /// The type as an adapter must spell it, if it comes from std.
    pub fn in_std(&self) -> Subject {
        match self.path()[..] {
            [name] if STD_COLLECTIONS.contains(&name) => Subject(format!("std::collections::{}", self.0)),
            _ => self.clone(),
        }
    }
}
