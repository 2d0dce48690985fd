//! Syntax trees to a [`Spec`]: names are resolved, inheritance is flattened and types are inferred.

mod declare;
mod interface;
mod open;
mod rule;
mod term;
mod types;
mod unify;

use crate::diagnostic::{Error, Source};
use crate::ir::{Spec, Term, Type};
use crate::syntax::{Tokens, ast::File};

/// Checks `files`, each of which stands after those that it imports.
pub(crate) fn check(mut spec: Spec, files: &[File]) -> Result<Spec, Error> {
    let layers = declare::declare(&mut spec, files).map_err(|problem| problem.render(&spec.sources))?;
    let mut problems = Vec::new();
    // A child's rules are tried before its parents'.
    for layer in layers.iter().rev() {
        spec.bodies.push(spec.rule_spans.len());
        for rule in &layer.body.rules {
            problems.extend(rule::add(&mut spec, layer, rule).err());
        }
    }
    let root = files.last().expect("the prelude is always there");
    let main = root.sorts.iter().rfind(|sort| !sort.observable);
    if let Some(main) = main {
        spec.main = spec.sorts.iter().position(|sort| sort.name == main.name.text).expect("it was declared");
        open::without_model(&mut spec);
    }
    problems.extend(rule::finish_judged(&mut spec));
    match main {
        Some(_) => {
            open::add_cover_tests(&mut spec);
            problems.extend(interface::check(&spec));
        }
        None if problems.is_empty() => {
            return Err(Error::new(format!(
                "{} has no `spec Name {{ … }}`",
                spec.sources.get(1).unwrap_or(&spec.sources[0]).name
            )));
        }
        None => {}
    }
    if problems.is_empty() { Ok(spec) } else { Err(Error::all(&problems, &spec.sources)) }
}

/// Checks a term in the scope of the main sort. Also returns how many variables it binds.
pub(crate) fn ground_term(spec: &mut Spec, text: &str) -> Result<(Term, usize), Error> {
    let file = spec.sources.len();
    spec.sources.push(Source { name: "<term>".to_owned(), text: text.to_owned() });
    let checked = Tokens::new(text, file).and_then(|mut tokens| {
        let expr = tokens.expr()?;
        tokens.finish()?;
        let mut checker = term::Checker::new(spec, Some(spec.main), &spec.subject().scope);
        let (mut term, _): (_, Type) = checker.term(&expr)?;
        checker.settle(&mut term);
        Ok((term, checker.variables.len()))
    });
    let checked = checked.map_err(|problem| problem.render(&spec.sources));
    spec.sources.pop();
    checked
}
