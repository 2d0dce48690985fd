//! Files, sorts, signatures and rules.

use super::ast::{Body, File, FnDecl, Name, RuleDecl, SortDecl, TypeExpr};
use super::{Parsed, Token, Tokens};
use crate::ir::{Guard, Mode};

/// Parses `text`, which is source number `file`.
pub fn parse_file(text: &str, file: usize) -> Parsed<File> {
    let mut p = Tokens::new(text, file)?;
    let mut file = File::default();
    while p.kind() != Token::End {
        if p.eat("use") {
            let span = p.span();
            let path = (p.kind() == Token::Quoted).then(|| Name { text: p.take().to_owned(), span });
            file.imports.push(path.map_or_else(|| p.hyphenated(), Ok)?);
            p.expect(";")?;
        } else if p.keyword("type") {
            file.aliases.push((p.name()?, p.expect("=").and_then(|()| p.type_expr())?));
            p.expect(";")?;
        } else if ["spec", "sort", "enum", "struct"].into_iter().any(|word| p.at_keyword(word)) {
            file.sorts.push(p.sort()?);
        } else {
            p.item(&mut file.body)?;
        }
    }
    Ok(file)
}

impl Tokens<'_> {
    /// Keywords are not reserved: one counts only where a name follows it.
    fn at_keyword(&self, word: &str) -> bool {
        self.peek(0) == word && self.peek(1).starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.at_keyword(word) && self.eat(word)
    }

    fn generics(&mut self) -> Parsed<Vec<Name>> {
        if self.eat("<") { self.list(">", Self::name) } else { Ok(Vec::new()) }
    }

    fn sort(&mut self) -> Parsed<SortDecl> {
        let keyword = self.take();
        let (name, params, observable) = (self.name()?, self.generics()?, keyword != "spec");
        if keyword == "struct" {
            return Ok(SortDecl { body: self.record(&name)?, name, params, observable, parents: Vec::new() });
        }
        let parents = if self.eat(":") {
            self.list("{", Self::applied_name)?
        } else {
            self.expect("{")?;
            Vec::new()
        };
        let mut body = Body::default();
        if observable {
            self.variants(&mut body)?;
        }
        while !self.eat("}") {
            if self.kind() == Token::End {
                return Err(name.span.problem(format!("`{}` has no closing `}}`", name.text)));
            }
            self.item(&mut body)?;
        }
        Ok(SortDecl { name, params, observable, parents, body })
    }

    fn item(&mut self, body: &mut Body) -> Parsed<()> {
        let [hidden, native, constructor, open, free] =
            ["hidden", "native", "constructor", "open", "free"].map(|word| self.keyword(word));
        if hidden || native || constructor || open || free || self.at_keyword("fn") {
            self.expect("fn")?;
            let (name, generics) = (self.name()?, self.generics()?);
            self.expect("(")?;
            let params = self.list(")", Self::param)?;
            let result = self.eat("->").then(|| self.type_expr()).transpose()?;
            let sets = (result.is_none() && self.keyword("sets")).then(|| self.name()).transpose()?;
            let decl =
                FnDecl { name, generics, params, result, hidden, constructor, native, open, free, sets };
            body.functions.push(decl);
        } else if self.keyword("fixture") {
            let name = self.name()?;
            self.expect("=")?;
            body.fixtures.push(name.text.clone());
            body.options.push((name, Some(self.number()?)));
        } else if self.keyword("option") {
            body.options.push((self.name()?, self.eat("=").then(|| self.number()).transpose()?));
        } else if self.keyword("rename") {
            body.renames
                .extend(self.list(";", |p| Ok((p.name()?, p.expect("as").and_then(|()| p.name())?)))?);
            return Ok(());
        } else if self.keyword("hide") {
            body.hides.extend(self.list(";", Self::name)?);
            return Ok(());
        } else {
            body.rules.push(self.rule()?);
        }
        let last = self.since(self.span());
        let end = crate::diagnostic::Span { start: last.end, ..last };
        if self.eat(";") {
            Ok(())
        } else {
            Err(end.problem(format!("expected `;` before `{}`", self.peek(0))))
        }
    }

    /// Takes `name: Type`, `self`, `&self` or `&mut self`.
    pub fn param(&mut self) -> Parsed<(Name, TypeExpr)> {
        let span = self.span();
        let mode = self.eat("&").then(|| if self.eat("mut") { Mode::Mutable } else { Mode::Shared });
        if mode.is_some() && self.peek(0) != "self" {
            return Err(self.expected("`self`"));
        }
        let name = self.name()?;
        let ty = match mode {
            Some(mode) => TypeExpr::Reference(mode, Box::new(self_type(&name)), span),
            None if name.text == "self" => self_type(&name),
            None => self.expect(":").and_then(|()| self.type_expr())?,
        };
        Ok((name, ty))
    }

    fn rule(&mut self) -> Parsed<RuleDecl> {
        let (fallback, left) = (self.eat("else"), self.expr()?);
        let only_allows = self.eat("may");
        let right = match Guard::ALL.into_iter().find(|guard| self.eat(guard.keyword())) {
            None if only_allows && self.eat("panic") => Err(Guard::Panics),
            _ if only_allows => return Err(self.since(left.span).problem("only `panic` can follow `may`")),
            Some(guard) => Err(guard),
            None if self.eat("=") => Ok(self.expr()?),
            None => return Err(self.expected("`=`, `panics`, `may panic`, `undefined` or `costly`")),
        };
        let mut conditions = Vec::new();
        while self.eat(if conditions.is_empty() { "if" } else { "," }) {
            let first = self.expr()?;
            conditions.push(if self.eat("=") { (Some(first), self.expr()?) } else { (None, first) });
        }
        Ok(RuleDecl { span: self.since(left.span), fallback, left, right, only_allows, conditions })
    }
}

pub(super) fn self_type(at: &Name) -> TypeExpr {
    TypeExpr::Named(Name { text: "Self".to_owned(), span: at.span }, Vec::new())
}
