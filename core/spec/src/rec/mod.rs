//! The format of the Rewrite Engines Competition, read into the same [`Spec`] as `.adt`.
//!
//! All files are declared before any rule is read, since a library may use what its importer
//! brings. Only variables belong to one file.

mod rule;
mod term;
mod tokens;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Source};
use crate::ir::*;
use crate::load::{MAX_FILES, too_many_files};
use term::{Names, Reader};
use tokens::{Kind, Parsed, Token, Tokens};

/// Adds the file at `path` and its imports to `prelude`.
pub(crate) fn load(
    prelude: Spec,
    path: &Path,
    read: &dyn Fn(&Path) -> Result<Source, Error>,
) -> Result<Spec, Error> {
    let mut spec = Spec { dialect: Dialect::Rec, globals: Default::default(), ..prelude };
    let mut files = Files { read, sources: std::mem::take(&mut spec.sources), paths: vec![], order: vec![] };
    files.add(path, read(path)?)?;
    let texts = files.order.iter().map(|&file| Tokens::new(&files.sources[file].text, file));
    define(&mut spec, texts.collect()).map_err(|problem| problem.render(&files.sources))?;
    Ok(Spec { sources: files.sources, ..spec })
}

/// Reads one ground term over a `.rec` spec.
pub(crate) fn goal(spec: &Spec, text: &str) -> Result<Goal, Error> {
    let mut tokens = Tokens::new(text, 0);
    let names = spec.globals.iter().map(|(name, &id)| (name.as_str(), id)).collect();
    let goal = Reader::new(spec, &names, &HashMap::new()).goal(&mut tokens).and_then(|goal| {
        if tokens.next.kind == Kind::End { Ok(goal) } else { Err(tokens.unexpected("the end of the term")) }
    });
    goal.map_err(|problem| problem.render(&[Source { name: "<term>".to_owned(), text: text.to_owned() }]))
}

struct Files<'a> {
    read: &'a dyn Fn(&Path) -> Result<Source, Error>,
    sources: Vec<Source>,
    paths: Vec<PathBuf>,
    /// Indices into `sources`. Each file stands after those that it imports.
    order: Vec<usize>,
}

impl Files<'_> {
    fn add(&mut self, path: &Path, source: Source) -> Result<(), Error> {
        if self.paths.len() == MAX_FILES {
            return Err(too_many_files());
        }
        let file = self.sources.len();
        self.paths.push(path.to_owned());
        self.sources.push(source);
        let imports = header(&mut Tokens::new(&self.sources[file].text, file));
        let imports = imports.map_err(|problem| problem.render(&self.sources))?.into_iter();
        let imports: Vec<_> = imports.map(|name| (name.text.to_lowercase() + ".rec", name.span)).collect();
        for (name, span) in imports {
            let path = path.with_file_name(name);
            if !self.paths.contains(&path) {
                let source = (self.read)(&path);
                self.add(&path, source.map_err(|e| span.problem(e.to_string()).render(&self.sources))?)?;
            }
        }
        self.order.push(file);
        Ok(())
    }
}

/// `REC-SPEC Name : Imports`.
fn header<'a>(tokens: &mut Tokens<'a>) -> Parsed<Vec<Token<'a>>> {
    tokens.expect("REC-SPEC")?;
    tokens.name("the spec's name")?;
    Ok(if tokens.eat(":") { tokens.names() } else { Vec::new() })
}

fn define(spec: &mut Spec, mut files: Vec<Tokens>) -> Parsed<()> {
    let mut sorts = Names::new();
    for tokens in &mut files {
        header(tokens)?;
        for name in if tokens.eat("SORTS") { tokens.names() } else { Vec::new() } {
            spec.main = spec.sorts.len();
            if sorts.insert(name.text, spec.main).is_some() {
                return Err(name.span.problem(format!("the sort `{}` is declared twice", name.text)));
            }
            let span = name.span;
            spec.sorts.push(Sort { name: name.text.to_owned(), span, observable: true, ..Sort::default() });
        }
    }
    let mut functions = Names::new();
    for tokens in &mut files {
        for section in ["CONS", "OPNS"] {
            let present = tokens.eat(section);
            while present && let Some(name) = tokens.maybe(Kind::Name) {
                if functions.insert(name.text, spec.functions.len()).is_some() {
                    return Err(name.span.problem(format!("`{}` is declared twice", name.text)));
                }
                declare(spec, &sorts, tokens, name, section == "CONS")?;
            }
        }
    }
    files.iter_mut().try_for_each(|tokens| body(spec, &sorts, &functions, tokens))
}

fn sort_named(sorts: &Names, name: Token) -> Parsed<SortId> {
    sorts.get(name.text).copied().ok_or_else(|| {
        let problem = name.span.problem(format!("no sort is named `{}`", name.text));
        problem.near(name.text, sorts.keys().copied())
    })
}

/// The rest of `name : Sort Sort -> Sort`.
fn declare(
    spec: &mut Spec,
    sorts: &Names,
    tokens: &mut Tokens,
    name: Token,
    constructor: bool,
) -> Parsed<()> {
    tokens.expect(":")?;
    let domain = tokens.names();
    tokens.expect("->")?;
    let param = |(index, sort)| {
        let ty = Type::Sort(sort_named(sorts, sort)?, Vec::new());
        Ok(Param { name: format!("x{index}"), mode: Mode::Owned, ty })
    };
    let params = domain.into_iter().enumerate().map(param).collect::<Parsed<_>>()?;
    let (id, result) = (spec.functions.len(), sort_named(sorts, tokens.name("the result's sort")?)?);
    if constructor {
        spec.sorts[result].constructors.push(id);
    }
    spec.globals.insert(name.text.to_owned(), id);
    spec.functions.push(Function {
        name: name.text.to_owned(),
        span: name.span,
        sort: constructor.then_some(result),
        params,
        result: Type::Sort(result, Vec::new()),
        constructor,
        ..Function::default()
    });
    Ok(())
}

/// A file from `VARS` on.
fn body(spec: &mut Spec, sorts: &Names, functions: &Names, tokens: &mut Tokens) -> Parsed<()> {
    let mut variables = Names::new();
    let present = tokens.eat("VARS");
    while present && tokens.next.kind == Kind::Name {
        let names = tokens.names();
        tokens.expect(":")?;
        let sort = sort_named(sorts, tokens.name("a sort")?)?;
        for name in names {
            if variables.insert(name.text, sort).is_some_and(|other| other != sort) {
                return Err(name.span.problem(format!("the variable `{}` has two sorts", name.text)));
            }
        }
    }
    let present = tokens.eat("RULES");
    while present && tokens.next.kind == Kind::Name {
        let start = tokens.next.span;
        let (head, rule) = rule::read(Reader::new(spec, functions, &variables), tokens)?;
        spec.rule_spans.push(start.to(tokens.last));
        spec.functions[head].rules.push(rule);
    }
    let present = tokens.eat("EVAL");
    while present && tokens.next.kind == Kind::Name {
        let goal = Reader::new(spec, functions, &variables).goal(tokens)?;
        spec.goals.push(goal);
    }
    if !tokens.eat("END-SPEC") {
        let problem = tokens.unexpected("a name, a later section or `END-SPEC`");
        return Err(match tokens.next.text {
            "SORTS" | "CONS" | "OPNS" | "VARS" | "RULES" | "EVAL" => {
                problem.help("the sections are SORTS, CONS, OPNS, VARS, RULES and EVAL, in that order")
            }
            _ => problem,
        });
    }
    if tokens.next.kind == Kind::End { Ok(()) } else { Err(tokens.unexpected("nothing after `END-SPEC`")) }
}
