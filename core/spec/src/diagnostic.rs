//! Source texts, places in them, and errors that look like rustc's.

use std::fmt;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The largest spec or case file that is read, in bytes.
pub const MAX_FILE_SIZE: u64 = 16 << 20;

/// One text, with the name that messages give it.
#[derive(Debug, Clone)]
pub struct Source {
    /// A path, or a shipped spec's file name.
    pub name: String,
    /// The whole text.
    pub text: String,
}

impl Source {
    /// Reads a UTF-8 file.
    pub fn read(path: &Path) -> Result<Source, Error> {
        let name = path.display().to_string();
        let cannot = |cause: &dyn fmt::Display| Error::new(format!("cannot read {name}: {cause}"));
        if path.metadata().map_err(|e| cannot(&e))?.len() > MAX_FILE_SIZE {
            return Err(cannot(&format!("it is larger than {} MiB", MAX_FILE_SIZE >> 20)));
        }
        let text = std::fs::read_to_string(path).map_err(|e| cannot(&e))?;
        Ok(Source { name, text })
    }

    /// The line, counted from 1, that holds the start of `span`.
    pub fn line(&self, span: Span) -> usize {
        self.text[..span.start].matches('\n').count() + 1
    }
}

/// A range of bytes in one of a list of sources.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Span {
    /// An index into the list.
    pub file: usize,
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    /// A problem at this place.
    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem { span: self, message: message.into(), help: None }
    }
}

/// Something wrong at one place, not yet rendered.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Problem {
    span: Span,
    message: String,
    help: Option<String>,
}

impl Problem {
    /// Adds a line of advice.
    pub fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }

    /// Suggests the known name nearest to `name`, if one is near.
    pub fn near<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Problem {
        match nearest(name, known) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Renders the problem with a snippet of its source.
    pub fn render(&self, sources: &[Source]) -> Error {
        let Source { name, text } = &sources[self.span.file];
        let mark = AnnotationKind::Primary.span(self.span.start..self.span.end);
        let mut group = Level::ERROR
            .primary_title(&self.message)
            .element(Snippet::source(text).path(name).annotation(mark));
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        let text = Renderer::plain().render(&[group]);
        Error(text.strip_prefix("error: ").unwrap_or(&text).to_owned())
    }
}

/// The one of `known` that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let (distance, near) = known.into_iter().map(|other| (distance(other), other)).min()?;
    (distance <= name.len().max(3) / 3).then_some(near)
}

/// A finished message, which reads well after `error: `.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    /// An error that has no place in a source.
    pub fn new(message: impl Into<String>) -> Error {
        Error(message.into())
    }

    /// The first few of many problems.
    pub(crate) fn all(problems: &[Problem], sources: &[Source]) -> Error {
        use itertools::Itertools;
        let mut shown = problems.iter().unique().take(10).map(|problem| problem.render(sources));
        Error(shown.join("\n\nerror: "))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
