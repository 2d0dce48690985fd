//! Rust source as plain text: its identifiers and numbers, and its top-level commas and semicolons.

use itertools::Itertools;

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The identifiers and numbers in `code`.
pub fn words(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|letter| !is_word(letter)).filter(|word| !word.is_empty())
}

pub fn mentions(code: &str, word: &str) -> bool {
    words(code).contains(&word)
}

/// `code` with each word that `replacement` knows replaced.
pub fn replace_words<'a>(code: &str, replacement: impl Fn(&str) -> Option<&'a str>) -> String {
    let runs = code.chars().chunk_by(|&letter| is_word(letter));
    let runs = runs.into_iter().map(|(_, run)| run.collect::<String>());
    runs.map(|run| replacement(&run).map_or(run, str::to_owned)).collect()
}

/// `code` with each path, such as `a::B`, replaced if `replacement` knows its segments.
pub fn replace_paths(code: &str, mut replacement: impl FnMut(&[&str]) -> Option<String>) -> String {
    let runs = code.chars().chunk_by(|&letter| is_word(letter) || letter == ':');
    let replace = |(is_path, run): (bool, _)| {
        let run = String::from_iter(run);
        is_path.then(|| replacement(&run.split("::").collect_vec())).flatten().unwrap_or(run)
    };
    runs.into_iter().map(replace).collect()
}

/// Splits a list of parameters or types at the commas outside brackets.
pub fn split_list(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let at_comma = |letter| {
        depth += i32::from("(<[{".contains(letter)) - i32::from(")>]}".contains(letter));
        letter == ',' && depth == 0
    };
    list.split(at_comma).map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// Splits the inside of a block after the semicolons outside brackets.
pub fn statements(block: &str) -> Vec<&str> {
    let mut depth = 0;
    let at_end = |letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter == ';' && depth == 0
    };
    block.trim().split_inclusive(at_end).collect()
}

/// Whether a snake-case `name` has one of the words in `parts`.
pub fn has_part(name: &str, parts: &str) -> bool {
    name.split('_').any(|part| mentions(parts, part))
}

/// The words of `text`, in lines of at most `width` letters where they allow it.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
