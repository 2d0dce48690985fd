//! Declarations of values: variants, records and ranges of integers.

use super::ast::{Body, Expr, ExprKind, FnDecl, Name, RuleDecl, TypeExpr};
use super::item::self_type;
use super::{Parsed, Tokens};
use crate::ir::Mode;

impl Tokens<'_> {
    /// `None, Some(T), Short { need: Nat };`: each variant is a constructor.
    pub(super) fn variants(&mut self, body: &mut Body) -> Parsed<()> {
        while self.peek(0).starts_with(char::is_uppercase) {
            let name = self.name()?;
            body.functions.push(self.constructor(name)?);
            if !self.eat(",") {
                break;
            }
        }
        self.eat(";");
        Ok(())
    }

    /// What follows `struct Name`. A record has one constructor, and a function for each named field.
    pub(super) fn record(&mut self, name: &Name) -> Parsed<Body> {
        let (named, mut body) = (self.peek(0) == "{", Body::default());
        let constructor = self.constructor(name.clone())?;
        if !named {
            self.expect(";")?;
        }
        for (field, ty) in constructor.params.iter().filter(|_| named) {
            let (this, span) = (Name { text: "self".to_owned(), span: field.span }, field.span);
            let this = (this, TypeExpr::Reference(Mode::Shared, Box::new(self_type(field)), span));
            body.functions.push(FnDecl::new(field.clone(), vec![this], Some(ty.clone())));
            let expr = |kind| Expr { kind, span };
            let word = |text: &str| expr(ExprKind::Name(Name { text: text.to_owned(), span }));
            let fields = constructor.params.iter();
            let fields = fields.map(|(other, _)| word(if other.span == span { "?" } else { "_" })).collect();
            let whole = expr(ExprKind::Call(None, name.clone(), fields));
            let left = expr(ExprKind::Method(field.clone(), vec![whole]));
            body.rules.push(RuleDecl {
                only_allows: false,
                fallback: false,
                left,
                right: Ok(word("?")),
                conditions: Vec::new(),
                span,
            });
        }
        body.functions.insert(0, constructor);
        Ok(body)
    }

    fn constructor(&mut self, name: Name) -> Parsed<FnDecl> {
        let fields = if self.eat("(") {
            self.list(")", |p| Ok((name.clone(), p.type_expr()?)))?
        } else if self.eat("{") {
            self.list("}", |p| Ok((p.name()?, p.expect(":").and_then(|()| p.type_expr())?)))?
        } else {
            Vec::new()
        };
        let result = Some(self_type(&name));
        Ok(FnDecl { constructor: true, ..FnDecl::new(name, fields, result) })
    }

    /// `1..=100`, `0..8` or `-5..=5`.
    pub(super) fn integer_range(&mut self) -> Parsed<TypeExpr> {
        let signed = |p: &mut Self| if p.eat("-") { p.number().map(|n| -n) } else { p.number() };
        let (start, min) = (self.span(), signed(self)?);
        self.expect("..")?;
        let max = if self.eat("=") { signed(self)? } else { signed(self)? - 1 };
        let span = self.since(start);
        let limit = if min < 0 { i64::MAX as u64 } else { u64::MAX };
        match (i64::try_from(min), u64::try_from(max)) {
            _ if min > max => Err(span.problem("this range is empty")),
            _ if max < 0 => Err(span.problem("a range of integers must reach 0 or above")),
            (Ok(min), Ok(max)) if max <= limit => Ok(TypeExpr::Range(min, max, span)),
            _ => Err(span.problem("a range of integers must fit in 64 bits, and start below 2^63")),
        }
    }
}
