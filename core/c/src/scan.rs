//! Finds the `adt_` functions and the options in an adapter, once the preprocessor has dealt with
//! its macros and conditions. This is no C parser: it reads only what stands outside all braces.

use std::rc::Rc;

use super::declarator::{CType, Declared, split_group};

/// Marks a binding whose aborts and exceptions are panics.
pub const CHECKED: &str = "ADT_CHECKED";
pub const PREFIX: &str = "adt_";
pub const OPTION_PREFIX: &str = "ADT_OPTION_";

/// Words of a function's head that are no part of its type.
const SPECIFIERS: [&str; 7] = ["static", "inline", "__inline", "__inline__", "extern", "constexpr", CHECKED];

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: Rc<str>,
    pub line: usize,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A function whose name starts with [`PREFIX`].
#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub place: Place,
    /// Its last line, if its lines hold no other code.
    pub last_line: Option<usize>,
    /// False for a stub.
    pub has_body: bool,
    pub checked: bool,
    pub returns: CType,
    pub params: Vec<Declared>,
}

#[derive(Default)]
pub struct Scanned {
    pub functions: Vec<Function>,
    /// The macros that start with [`OPTION_PREFIX`].
    pub options: Vec<(String, Place)>,
}

/// `text` is the output of `cc -E -dD`.
pub fn scan(text: &str) -> Scanned {
    let mut scanned = Scanned::default();
    let (words, places) = tokens(text, &mut scanned.options);
    let (mut start, mut at) = (0, 0);
    while let Some(&word) = words.get(at) {
        let head = &words[start..at];
        let opens_scope = matches!(head, ["namespace", ..] | ["inline", "namespace", ..] | ["extern", _]);
        match word {
            "(" => at = closer(&words, at),
            "}" => start = at + 1,
            "{" if opens_scope => start = at + 1,
            "{" | ";" => {
                at = if word == "{" { closer(&words, at) } else { at };
                let is_alone = |inner: usize, outer: Option<usize>| {
                    outer.and_then(|at| places.get(at)) != places.get(inner)
                };
                let owns_lines = is_alone(start, start.checked_sub(1)) && is_alone(at, Some(at + 1));
                let last_line = places.get(at).filter(|_| owns_lines).map(|place| place.line);
                scanned.functions.extend(function(head, &places[start], last_line, word == "{"));
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    scanned
}

/// The position of the bracket that closes the one at `open`, or of the end.
pub fn closer(words: &[&str], open: usize) -> usize {
    let mut depth = 0;
    let closes = |word: &&str| {
        depth += i32::from(matches!(*word, "(" | "{")) - i32::from(matches!(*word, ")" | "}"));
        depth == 0
    };
    words[open..].iter().position(closes).map_or(words.len(), |len| open + len)
}

fn function(head: &[&str], place: &Place, last_line: Option<usize>, has_body: bool) -> Option<Function> {
    head.iter().find(|word| word.starts_with(PREFIX))?;
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(&word) = head.get(at) {
        match head[at..] {
            ["__attribute__", "(", ..] => at = closer(head, at + 1),
            ["[", "[", ..] => at += head[at..].windows(2).position(|pair| pair == ["]", "]"])? + 1,
            _ => words.push(if word == "_Bool" { "bool" } else { word }),
        }
        at += 1;
    }
    let at = words.windows(2).position(|pair| pair[0].starts_with(PREFIX) && pair[1] == "(")?;
    let (before, end) = (&words[..at], closer(&words, at + 1));
    if before.iter().any(|word| ["=", "typedef"].contains(word)) || before.last() == Some(&":") {
        return None;
    }
    let after = words.get(end + 1..)?;
    let trailing = after.windows(2).position(|pair| pair == ["-", ">"]).map(|arrow| &after[arrow + 2..]);
    let is_type = |word: &&str| !SPECIFIERS.contains(word) && !word.starts_with('"');
    Some(Function {
        name: words[at].to_owned(),
        place: place.clone(),
        last_line,
        has_body,
        checked: words.contains(&CHECKED),
        returns: CType::new(&trailing.unwrap_or(before).iter().copied().filter(is_type).collect::<Vec<_>>()),
        params: split_group(&words[at + 2..end]),
    })
}

/// Words, literals and single marks, and the place of each.
fn tokens<'t>(text: &'t str, options: &mut Vec<(String, Place)>) -> (Vec<&'t str>, Vec<Place>) {
    let (mut words, mut places, mut rest) = (Vec::new(), Vec::new(), text);
    let mut place = Place { file: "".into(), line: 1 };
    while let Some(first) = rest.chars().next() {
        let is_word =
            |c: char| c.is_alphanumeric() || c == '_' || c == '$' || c == '\'' && first.is_ascii_digit();
        let mut len = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => quoted_len(rest, first),
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        if ["R", "LR", "uR", "UR", "u8R"].contains(&&rest[..len]) {
            len += raw_len(&rest[len..]).unwrap_or(0);
        }
        let word;
        (word, rest) = rest.split_at(len);
        if first == '#' {
            directive(&word[1..], &mut place, options);
        } else if !first.is_whitespace() {
            words.push(word);
            places.push(place.clone());
        }
        place.line = place.line.wrapping_add(word.matches('\n').count());
    }
    (words, places)
}

fn quoted_len(text: &str, quote: char) -> usize {
    let mut escaped = true;
    let closes = |c: char| {
        let was_escaped = std::mem::replace(&mut escaped, false);
        escaped = !was_escaped && c == '\\';
        !was_escaped && c == quote || c == '\n'
    };
    text.find(closes).map_or(text.len(), |at| at + 1)
}

/// The length of the rest of a raw string, `"mark(…)mark"`.
fn raw_len(text: &str) -> Option<usize> {
    let end = format!("){}\"", text.strip_prefix('"')?.split_once('(')?.0);
    Some(text.find(&end)? + end.len())
}

fn directive(text: &str, place: &mut Place, options: &mut Vec<(String, Place)>) {
    let (first, rest) = text.trim_start().split_once(' ').unwrap_or_default();
    let name = rest.split_whitespace().next().filter(|name| name.starts_with(OPTION_PREFIX));
    if let (Ok(line), true) = (first.parse::<usize>(), rest.starts_with('"')) {
        // The marker speaks of the line after it.
        *place = Place { file: unescape(&rest[..quoted_len(rest, '"')]).into(), line: line.wrapping_sub(1) };
    } else if let Some(name) = name {
        options.retain(|(known, _)| known != name);
        options.extend((first == "define").then(|| (name.to_owned(), place.clone())));
    }
}

/// A file's name as a line marker quotes it.
fn unescape(literal: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), &literal.as_bytes()[1..]);
    loop {
        let (byte, len) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte, ..] => (byte, 2),
            [b'"'] | [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_definitions_among_stubs_strings_and_scopes() {
        let scanned = scan(
            "# 7 \"caf\\303\\251/adapter.cpp\"\n#define ADT_OPTION_LIMIT 4\n\
             const char *text = R\"x(} int adt_no() {)x\"; int n = adt_no(1'000), c = '{';\n\
             namespace {\nsize_t adt_len(Subject *a);\n\
             ADT_CHECKED static __attribute__((cold)) _Bool\nadt_get(void) { if (a) { \"}\"; } }\n}",
        );
        let found = |function: &Function| {
            (function.name.clone(), function.has_body, function.checked, function.last_line)
        };
        assert_eq!(
            scanned.functions.iter().map(found).collect::<Vec<_>>(),
            [("adt_len".to_owned(), false, false, Some(10)), ("adt_get".to_owned(), true, true, Some(12))]
        );
        assert_eq!(scanned.functions[1].returns.to_string(), "bool");
        assert_eq!(scanned.options[0].1.to_string(), "café/adapter.cpp:7");
    }

    #[test]
    fn any_text_can_be_scanned() {
        let pieces = "adt_x ( ( ) ) { } ; , [ ] < > * & \" ' \\ R # 0 \n é - const void __attribute__ namespace function";
        let (pieces, mut random) =
            (pieces.split(' ').chain([" "]).collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
        let texts = (0..100_000)
            .map(|len| (0..len % 16).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>());
        assert!(texts.map(|text| scan(&format!("int adt_f({text};")).functions.len()).sum::<usize>() > 0);
    }
}
