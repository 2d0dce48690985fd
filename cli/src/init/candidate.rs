//! A binding that the type may have.

use std::fmt;

use itertools::Itertools;

use super::words::{mentions, split_list};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Candidate {
    /// The operation's name.
    pub name: String,
    /// Each parameter's name and type.
    pub params: Vec<(String, String)>,
    /// The expression, and any iterator moves after it.
    pub body: String,
    /// Candidates of one operation and one group are alternatives. Group 0 is the plain binding,
    /// and each `+` line is a further group.
    pub group: usize,
    /// Those that the body uses.
    pub fixtures: Vec<Fixture>,
}

/// Something that the adapter owns, and passes to the methods that take one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Fixture {
    pub name: &'static str,
    pub ty: String,
    pub start: String,
}

impl Candidate {
    /// Every combination of the choices in `name(params) => body;`. None if it is no such line.
    pub fn parse_all(line: &str, group: usize) -> Option<Vec<Candidate>> {
        expand(line)?.iter().map(|line| Candidate::parse(line, group)).collect()
    }

    fn parse(line: &str, group: usize) -> Option<Candidate> {
        let (head, body) = line.trim().strip_suffix(';')?.split_once("=>")?;
        let (name, params) = head.trim().strip_suffix(')')?.split_once('(')?;
        let param = |param: &str| param.split_once(':').map(|(name, ty)| (name.into(), ty.trim().into()));
        let params = split_list(params).into_iter().map(param).collect::<Option<_>>()?;
        Some(Candidate {
            name: name.to_owned(),
            params,
            body: body.trim().to_owned(),
            group,
            fixtures: Vec::new(),
        })
    }

    /// Whether a parameter's type mentions `word`.
    pub fn takes(&self, word: &str) -> bool {
        self.params.iter().any(|(_, ty)| mentions(ty, word))
    }

    /// Whether both are one form of one operation.
    pub fn takes_the_same(&self, other: &Candidate) -> bool {
        (&self.name, self.group) == (&other.name, other.group)
            && self.params.iter().map(|it| &it.1).eq(other.params.iter().map(|it| &it.1))
    }

    /// The same, with stand-ins for its fixtures. It compiles alone, but must not be called.
    pub fn standing_alone(&self) -> Candidate {
        let stand_in =
            |body, it: &Fixture| format!("{{ let {}: &mut {} = None.unwrap(); {body} }}", it.name, it.ty);
        Candidate { body: self.fixtures.iter().fold(self.body.clone(), stand_in), ..self.clone() }
    }

    /// The body without its iterator moves.
    pub fn expression(&self) -> &str {
        self.body.split(", advance_").next().unwrap_or_default()
    }

    /// A function with the same expression, which rustc checks much sooner than a binding.
    pub fn as_function(&self, name: &str) -> String {
        let params = self.params.iter().map(|(name, ty)| match mentions(ty, "Subject") {
            true => format!("mut {name}: {ty}"),
            false => format!("mut {name}: <{ty} as adtfuzz_adapter::Argument<AdtfuzzValues>>::Value"),
        });
        format!(
            "fn {name}({}) {{ let result = {}; }}",
            params.format(", "),
            self.standing_alone().expression()
        )
    }

    /// The same, with the parameter at `position` only read.
    pub fn sharing(&self, position: usize) -> Candidate {
        let mut shared = self.clone();
        shared.params[position].1 = "&Subject".to_owned();
        shared
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let params = self.params.iter().map(|(name, ty)| format!("{name}: {ty}"));
        write!(f, "{}({}) => {}", self.name, params.format(", "), self.body)
    }
}

/// Spells out each `${x|y}`, the first one changing slowest.
fn expand(line: &str) -> Option<Vec<String>> {
    let Some((before, rest)) = line.split_once("${") else { return Some(vec![line.to_owned()]) };
    let (mut choices, mut depth, mut letters) = (vec![String::new()], 0, rest.chars());
    loop {
        match letters.next()? {
            '}' if depth == 0 => break,
            '|' if depth == 0 => choices.push(String::new()),
            '\\' if letters.as_str().starts_with('|') => choices.last_mut()?.extend(letters.next()),
            letter => {
                depth += i32::from(letter == '{') - i32::from(letter == '}');
                choices.last_mut()?.push(letter);
            }
        }
    }
    let after = letters.as_str();
    let lines = choices.iter().map(|choice| expand(&format!("{before}{choice}{after}")));
    Some(lines.collect::<Option<Vec<_>>>()?.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_multiply_in_order() {
        let all = Candidate::parse_all(r"f(a: &Subject, x: (${u8|u16}, T)) => a.${f(x)|g(\|y\| { y })};", 0);
        assert_eq!(
            all.unwrap().iter().map(Candidate::to_string).collect_vec(),
            [
                "f(a: &Subject, x: (u8, T)) => a.f(x)",
                "f(a: &Subject, x: (u8, T)) => a.g(|y| { y })",
                "f(a: &Subject, x: (u16, T)) => a.f(x)",
                "f(a: &Subject, x: (u16, T)) => a.g(|y| { y })",
            ]
        );
    }

    #[test]
    fn broken_lines_are_refused() {
        for line in ["f() => ${a|b;", "f() => a", "f(a) => a;", "f => a;"] {
            assert_eq!(Candidate::parse_all(line, 0), None, "{line}");
        }
    }
}
