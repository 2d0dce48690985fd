//! C types and parameters, as far as their spelling tells.

use std::fmt;

use super::scan::closer;

const QUALIFIERS: [&str; 5] = ["const", "volatile", "restrict", "__restrict", "__restrict__"];
const TYPE_WORDS: [&str; 8] = ["void", "bool", "char", "short", "int", "long", "signed", "unsigned"];

/// A type's tokens.
#[derive(Debug, Clone, PartialEq)]
pub struct CType(Vec<String>);

/// A parameter.
#[derive(Debug, Clone)]
pub struct Declared {
    /// For a callback, the type that it returns.
    pub ty: CType,
    pub name: Option<String>,
    /// Its own parameters, if it is a callback.
    pub callback: Option<Vec<Declared>>,
}

fn is_word(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphanumeric() || c == '_')
}

impl CType {
    pub fn new(words: &[&str]) -> CType {
        CType(words.iter().map(|&word| word.to_owned()).collect())
    }

    pub fn is(&self, word: &str) -> bool {
        self.0 == [word]
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    /// The tokens after any template arguments.
    fn outer(&self) -> &[String] {
        self.0.rsplit(|word| word == ">").next().unwrap_or_default()
    }

    pub fn count(&self, mark: &str) -> usize {
        self.outer().iter().filter(|word| *word == mark).count()
    }

    /// The type of a variable that can hold one: no reference, and not constant itself.
    pub fn plain(&self) -> CType {
        let mut words = self.0.clone();
        while words.pop_if(|word| word == "&" || QUALIFIERS.contains(&word.as_str())).is_some() {}
        let qualifiers = words.iter().take_while(|word| QUALIFIERS.contains(&word.as_str())).count();
        CType(words.split_off(if self.count("*") == 0 { qualifiers } else { 0 }))
    }

    /// The plain type that it points to.
    pub fn pointee(&self) -> Option<CType> {
        let mut words = self.plain().0;
        words.pop_if(|word| word == "*").map(|_| CType(words).plain())
    }

    /// Whether it is `std::string` or `std::string_view`.
    pub fn is_string(&self) -> bool {
        self.plain().0.last().is_some_and(|word| word == "string" || word == "string_view")
    }

    /// Whether it points to bytes.
    pub fn is_bytes(&self) -> bool {
        self.pointee().is_some_and(|ty| {
            ty.count("*") == 0 && ["char", "uint8_t", "gchar"].iter().any(|word| ty.mentions(word))
        })
    }
}

impl fmt::Display for CType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut last = "*";
        for word in &self.0 {
            let parted = (is_word(last) || last == ">") && (is_word(word) || word == "*" || word == "&");
            write!(f, "{}{word}", if parted || last == "," { " " } else { "" })?;
            last = word;
        }
        Ok(())
    }
}

/// The parameters between a pair of parentheses.
pub fn split_group(words: &[&str]) -> Vec<Declared> {
    if matches!(words, [] | ["void"]) {
        return Vec::new();
    }
    let mut depth = 0;
    let parts = words.split(|word| {
        depth += i32::from(matches!(*word, "(" | "<")) - i32::from(matches!(*word, ")" | ">"));
        depth == 0 && *word == ","
    });
    parts.map(parameter).collect()
}

fn parameter(words: &[&str]) -> Declared {
    let opens = (0..words.len()).filter(|&at| words[at] == "(");
    let last_group = opens.map(|open| (open, closer(words, open))).max_by_key(|&(_, close)| close);
    let wrapper = words.windows(2).position(|pair| pair == ["function", "<"]);
    if let Some((open, close)) =
        last_group.filter(|&(_, close)| wrapper.is_some() || close + 1 == words.len())
    {
        let returns = words.get(wrapper.map_or(0, |at| at + 2)).copied();
        let callback = Some(split_group(&words[open + 1..close]));
        return Declared { ty: CType::new(returns.as_slice()), name: None, callback };
    }
    let bracket = words.iter().position(|word| *word == "[");
    let (mut ty, mut name) = (words[..bracket.unwrap_or(words.len())].to_vec(), None);
    if let [before @ .., last] = &ty[..] {
        let names_no_type =
            |word: &&str| QUALIFIERS.contains(word) || ["struct", "enum", "union"].contains(word);
        let is_name = is_word(last) && !TYPE_WORDS.contains(last) && !QUALIFIERS.contains(last);
        if is_name && before.last() != Some(&":") && !before.iter().all(names_no_type) {
            name = ty.pop().map(String::from);
        }
    }
    ty.extend(bracket.map(|_| "*"));
    Declared { ty: CType::new(&ty), name, callback: None }
}
