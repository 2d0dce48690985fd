//! Reads terms and checks their sorts, without recursion.

use std::collections::HashMap;

use super::tokens::{Kind, Parsed, Token, Tokens};
use crate::diagnostic::Span;
use crate::ir::*;

/// Names, each with its sort or its function.
pub(super) type Names<'a> = HashMap<&'a str, usize>;

/// What a name in a term stands for.
#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Function(FnId),
    Variable,
}

pub(super) struct Reader<'a> {
    pub spec: &'a Spec,
    functions: &'a Names<'a>,
    variables: &'a Names<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(spec: &'a Spec, functions: &'a Names, variables: &'a Names) -> Self {
        Reader { spec, functions, variables }
    }

    pub fn goal(&self, tokens: &mut Tokens) -> Parsed<Goal> {
        let mut calls = Vec::new();
        self.term(tokens, None, &mut |symbol, name, _| {
            let Symbol::Function(id) = symbol else {
                return Err(name.span.problem(format!("`{}` is a variable, so it has no value", name.text)));
            };
            calls.push(id);
            Ok(())
        })?;
        Ok(Goal { calls })
    }

    /// Passes each symbol to `visit` after its arguments, with its depth. Returns the term's sort.
    pub fn term<'t>(
        &self,
        tokens: &mut Tokens<'t>,
        wanted: Option<SortId>,
        visit: &mut impl FnMut(Symbol, Token<'t>, usize) -> Parsed<()>,
    ) -> Parsed<SortId> {
        // The calls whose `)` is still to come, each with the number of arguments read.
        let mut open: Vec<(FnId, Token, usize)> = Vec::new();
        loop {
            let name = tokens.name("a term")?;
            let applied = tokens.maybe(Kind::Open).is_some();
            let (symbol, mut sort) = self.resolve(name, applied)?;
            let expected = open.last().map(|&(id, _, at)| sort_of(&self.spec.functions[id].params[at].ty));
            self.check_sort(name.span, sort, expected.or(wanted))?;
            if let Symbol::Function(id) = symbol {
                let constant = self.spec.functions[id].params.is_empty();
                if applied && !constant {
                    open.push((id, name, 0));
                    continue;
                } else if !constant || applied && tokens.maybe(Kind::Close).is_none() {
                    return Err(self.miscounted(id, name.span));
                }
            }
            visit(symbol, name, open.len())?;
            loop {
                let Some((id, name, read)) = open.last_mut() else { return Ok(sort) };
                *read += 1;
                let (id, name, function) = (*id, *name, &self.spec.functions[*id]);
                let more = *read < function.params.len();
                match tokens.next.kind {
                    Kind::Comma | Kind::Close if more != (tokens.next.kind == Kind::Comma) => {
                        return Err(self.miscounted(id, name.span));
                    }
                    Kind::Comma | Kind::Close => tokens.take(),
                    _ => return Err(tokens.unexpected(if more { "`,`" } else { "`)`" })),
                };
                if more {
                    break;
                }
                open.pop();
                sort = sort_of(&function.result);
                visit(Symbol::Function(id), name, open.len())?;
            }
        }
    }

    fn resolve(&self, name: Token, applied: bool) -> Parsed<(Symbol, SortId)> {
        if !applied && let Some(&sort) = self.variables.get(name.text) {
            return Ok((Symbol::Variable, sort));
        }
        match self.functions.get(name.text) {
            Some(&id) => Ok((Symbol::Function(id), sort_of(&self.spec.functions[id].result))),
            None if self.variables.contains_key(name.text) => {
                Err(name.span.problem(format!("`{}` is a variable, and takes no arguments", name.text)))
            }
            None => Err(name
                .span
                .problem(format!("`{}` is not declared", name.text))
                .near(name.text, self.functions.keys().chain(self.variables.keys()).copied())),
        }
    }

    fn check_sort(&self, at: Span, found: SortId, wanted: Option<SortId>) -> Parsed<()> {
        let Some(wanted) = wanted.filter(|&wanted| wanted != found) else { return Ok(()) };
        let [wanted, found] = [wanted, found].map(|sort| &self.spec.sorts[sort].name);
        Err(at.problem(format!("expected a term of sort `{wanted}`, found one of sort `{found}`")))
    }

    fn miscounted(&self, id: FnId, at: Span) -> crate::diagnostic::Problem {
        let Function { name, params, .. } = &self.spec.functions[id];
        let plural = if params.len() == 1 { "" } else { "s" };
        at.problem(format!("`{name}` takes {} argument{plural}", params.len()))
    }
}

fn sort_of(ty: &Type) -> SortId {
    let Type::Sort(sort, _) = ty else { unreachable!("a .rec file has only its own sorts") };
    *sort
}
