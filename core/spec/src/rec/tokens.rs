//! A `.rec` text as tokens, read one at a time: a file can hold megabytes of terms.

use logos::{Lexer, Logos};

use crate::diagnostic::{Problem, Span};

pub(super) type Parsed<T> = Result<T, Problem>;

#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+")]
#[logos(skip(r"#[^\r\n]*", allow_greedy = true))]
pub(super) enum Kind {
    #[regex(r#"[\p{L}\p{N}_][\p{L}\p{M}\p{N}_'"]*"#)]
    Name,
    #[regex("REC-SPEC|SORTS|CONS|OPNS|VARS|RULES|EVAL|END-SPEC|META|if|and-if|:|->|=|<>", priority = 20)]
    Word,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex("[,;]")]
    Comma,
    Stray,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

pub(super) struct Tokens<'a> {
    lexer: Lexer<'a, Kind>,
    pub next: Token<'a>,
    /// Where the token before `next` stands.
    pub last: Span,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, file: usize) -> Self {
        let last = Span { file, start: 0, end: 0 };
        let mut tokens =
            Tokens { lexer: Kind::lexer(text), next: Token { kind: Kind::End, text: "", span: last }, last };
        tokens.take();
        tokens
    }

    pub fn take(&mut self) -> Token<'a> {
        let kind = self.lexer.next().map_or(Kind::End, |kind| kind.unwrap_or(Kind::Stray));
        self.last = self.next.span;
        let place = if kind == Kind::End { self.last.end..self.last.end } else { self.lexer.span() };
        let span = Span { start: place.start, end: place.end, ..self.last };
        std::mem::replace(&mut self.next, Token { kind, text: self.lexer.slice(), span })
    }

    /// Takes the next token if it is of this kind.
    pub fn maybe(&mut self, kind: Kind) -> Option<Token<'a>> {
        (self.next.kind == kind).then(|| self.take())
    }

    /// Takes the next token if it is this keyword or mark.
    pub fn eat(&mut self, word: &str) -> bool {
        self.next.text == word && self.maybe(Kind::Word).is_some()
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Parsed<Token<'a>> {
        self.maybe(Kind::Name).ok_or_else(|| self.unexpected(what))
    }

    pub fn names(&mut self) -> Vec<Token<'a>> {
        std::iter::from_fn(|| self.maybe(Kind::Name)).collect()
    }

    pub fn unexpected(&self, wanted: &str) -> Problem {
        let Token { kind, text, span } = self.next;
        match (kind, text) {
            (Kind::End, _) => span.problem(format!("expected {wanted}, but the text ends")),
            (_, "META") => span
                .problem("a `META` block is a program, and is not run")
                .help("replace it with the terms that it prints"),
            _ => span.problem(format!("expected {wanted}, found `{}`", text.escape_debug())),
        }
    }
}
