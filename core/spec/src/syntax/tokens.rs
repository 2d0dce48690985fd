//! The lexer, and the cursor that the parsers of specs, signatures and cases share.

use logos::Logos;

use super::ast::Name;
use crate::diagnostic::{Problem, Span};

/// How deep terms and types may nest. Each link of a chain and each item of a list is a level.
pub const MAX_NESTING: usize = 500;

/// What a parser returns.
pub type Parsed<T> = Result<T, Problem>;

/// The kinds of token. Keywords are words.
#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\u{a0}\u{feff}]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
pub enum Token {
    /// A name or a keyword.
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    /// Decimal or hexadecimal digits.
    #[regex(r"[0-9][0-9_]*|0x[0-9a-fA-F_]+")]
    Number,
    /// A character in single quotes.
    #[regex(r"'([^'\\\n]|\\[nrt0'\x22\\]|\\u\{[0-9a-fA-F]+\})'")]
    Char,
    /// A path in double quotes.
    #[regex(r#""[^"\n]*""#)]
    Quoted,
    /// Punctuation or an operator.
    #[regex(r"[-+*/%<>=!&|.,;:#(){}\[\]]|->|::|==|!=|<=|>=|&&|\|\||\+\+|\.\.")]
    Mark,
    /// The end of the text.
    End,
}

/// A cursor over the tokens of one text.
pub struct Tokens<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    next: usize,
    depth: usize,
}

impl<'a> Tokens<'a> {
    /// Splits `text`, which is source number `file`.
    pub fn new(text: &'a str, file: usize) -> Parsed<Self> {
        let mut tokens = Vec::new();
        for (token, range) in Token::lexer(text).spanned() {
            let first = text[range.start..].chars().next().unwrap_or_default();
            let span = |end| Span { file, start: range.start, end };
            let unexpected =
                |()| span(range.start + first.len_utf8()).problem(format!("unexpected character {first:?}"));
            tokens.push((token.map_err(unexpected)?, span(range.end)));
        }
        let end = tokens.last().map_or(0, |(_, span)| span.end);
        tokens.push((Token::End, Span { file, start: end, end }));
        Ok(Tokens { text, tokens, next: 0, depth: 0 })
    }

    /// The kind of the next token.
    pub fn kind(&self) -> Token {
        self.tokens[self.next].0
    }

    /// Where the next token stands.
    pub fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next.max(1) - 1].1)
    }

    /// The text of the token that is `ahead` places on, or nothing past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |(_, span)| &self.text[span.start..span.end])
    }

    /// Takes the next token.
    pub fn take(&mut self) -> &'a str {
        let text = self.peek(0);
        self.next += usize::from(self.kind() != Token::End);
        text
    }

    /// Takes the next token if it reads `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
    }

    /// Takes the next token, which must read `text`.
    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The problem that the next token is not `what`.
    pub fn expected(&self, what: &str) -> Problem {
        self.span().problem(match self.kind() {
            Token::End => format!("expected {what}, found the end of the text"),
            _ => format!("expected {what}, found `{}`", self.peek(0)),
        })
    }

    /// Checks that no token is left.
    pub fn finish(&self) -> Parsed<()> {
        if self.kind() == Token::End { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    /// Takes a word.
    pub fn name(&mut self) -> Parsed<Name> {
        let span = self.span();
        match self.kind() {
            Token::Word => Ok(Name { text: self.take().to_owned(), span }),
            _ => Err(self.expected("a name")),
        }
    }

    /// Takes words joined by hyphens, such as `ordered-map`.
    pub fn hyphenated(&mut self) -> Parsed<Name> {
        let Name { mut text, span } = self.name()?;
        while self.eat("-") {
            text = format!("{text}-{}", self.name()?.text);
        }
        Ok(Name { text, span: self.since(span) })
    }

    /// Takes a number, or a character as its code point.
    pub fn number(&mut self) -> Parsed<i128> {
        let (span, text) = (self.span(), self.peek(0));
        let value = match self.kind() {
            Token::Number => match text.replace('_', "").split_once('x') {
                Some((_, digits)) => i128::from_str_radix(digits, 16).ok(),
                None => text.replace('_', "").parse().ok(),
            },
            Token::Char => unescape(&text[1..text.len() - 1]).map(|c| u32::from(c).into()),
            _ => return Err(self.expected("a number")),
        };
        self.take();
        value.ok_or_else(|| span.problem("this literal is out of range"))
    }

    /// Takes items separated by commas, and then `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek(0) != close {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = stacker::maybe_grow(64 << 10, 1 << 20, || parse(self));
        self.depth = depth;
        parsed
    }

    /// Counts a level that lasts until the enclosing [`Self::nested`] ends.
    pub(super) fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.span().problem(format!("this is nested more than {MAX_NESTING} levels deep")));
        }
        Ok(())
    }
}

fn unescape(text: &str) -> Option<char> {
    match text {
        "\\n" => Some('\n'),
        "\\r" => Some('\r'),
        "\\t" => Some('\t'),
        "\\0" => Some('\0'),
        _ => match text.strip_prefix("\\u{") {
            Some(digits) => char::from_u32(u32::from_str_radix(digits.trim_end_matches('}'), 16).ok()?),
            None => text.chars().last(),
        },
    }
}
