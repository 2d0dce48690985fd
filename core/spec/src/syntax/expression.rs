//! Terms and types. Lists, `&&`, `||`, `!`, `++` and `..` are rewritten into simpler forms here.

use super::ast::{Expr, ExprKind, Name, TypeExpr};
use super::{Parsed, Token, Tokens};
use crate::diagnostic::Span;
use crate::ir::{Mode, Operator};

/// Infix operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">="], &["..", "++"], &["+", "-"], &["*", "/", "%"]];

impl Tokens<'_> {
    /// Takes a type.
    pub fn type_expr(&mut self) -> Parsed<TypeExpr> {
        self.nested(|p| {
            let span = p.span();
            if p.eat("&") {
                let mode = if p.eat("mut") { Mode::Mutable } else { Mode::Shared };
                return Ok(TypeExpr::Reference(mode, Box::new(p.type_expr()?), span));
            }
            if p.eat("(") {
                let mut items = p.list(")", Self::type_expr)?;
                return Ok(if items.len() == 1 { items.remove(0) } else { TypeExpr::Tuple(items) });
            }
            if p.kind() == Token::Number || p.peek(0) == "-" {
                return p.integer_range();
            }
            let (name, arguments) = p.applied_name()?;
            Ok(TypeExpr::Named(name, arguments))
        })
    }

    pub(super) fn applied_name(&mut self) -> Parsed<(Name, Vec<TypeExpr>)> {
        let name = self.name()?;
        Ok((name, if self.eat("<") { self.list(">", Self::type_expr)? } else { Vec::new() }))
    }

    pub(crate) fn expr(&mut self) -> Parsed<Expr> {
        self.nested(|p| p.infix(0))
    }

    fn infix(&mut self, loosest: usize) -> Parsed<Expr> {
        let mut left = self.prefix()?;
        while let Some(level) = (loosest..LEVELS.len()).find(|&level| LEVELS[level].contains(&self.peek(0))) {
            self.deepen()?;
            let mark = self.take();
            let right = self.nested(|p| p.infix(level + 1))?;
            let span = left.span.to(right.span);
            let kind = match mark {
                "||" => ExprKind::If(Box::new([left, truth(true, span), right])),
                "&&" => ExprKind::If(Box::new([left, right, truth(false, span)])),
                "++" => seq_call("concat", vec![left, right], span).kind,
                ".." => seq_call("range", vec![left, right], span).kind,
                _ => ExprKind::Operator(Operator::from_mark(mark), Box::new([left, right])),
            };
            left = Expr { kind, span };
        }
        Ok(left)
    }

    fn prefix(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = if self.eat("!") {
            ExprKind::If(Box::new([self.nested(Self::prefix)?, truth(false, start), truth(true, start)]))
        } else if self.eat("-") {
            match self.nested(Self::prefix)? {
                Expr { kind: ExprKind::Int(n), .. } => ExprKind::Int(-n),
                operand => ExprKind::Operator(
                    Operator::Sub,
                    Box::new([Expr { kind: ExprKind::Int(0), span: start }, operand]),
                ),
            }
        } else {
            return self.chain();
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn chain(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let mut expr = Expr { kind: self.atom()?, span: self.since(start) };
        while self.eat(".") {
            self.deepen()?;
            let kind = if self.kind() == Token::Number {
                ExprKind::Field(Box::new(expr), self.number()?.try_into().unwrap_or(usize::MAX))
            } else {
                let name = self.name()?;
                let mut arguments = self.arguments()?;
                arguments.insert(0, expr);
                ExprKind::Method(name, arguments)
            };
            expr = Expr { kind, span: self.since(start) };
        }
        Ok(expr)
    }

    /// A chain may leave out empty parentheses, as in `new.push(1).pop.top`.
    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        if self.eat("(") { self.list(")", Self::expr) } else { Ok(Vec::new()) }
    }

    fn atom(&mut self) -> Parsed<ExprKind> {
        Ok(match (self.kind(), self.peek(0)) {
            (Token::Number | Token::Char, _) => ExprKind::Int(self.number()?),
            (_, "true" | "false") => ExprKind::Bool(self.take() == "true"),
            (_, "(") => {
                let mut items = self.arguments()?;
                if items.len() == 1 { items.remove(0).kind } else { ExprKind::Tuple(items) }
            }
            (_, "[") => self.sequence()?,
            (_, "if") => self.choice()?,
            (Token::Word, _) => {
                let name = self.name()?;
                if self.eat("::") {
                    ExprKind::Call(Some(name), self.name()?, self.arguments()?)
                } else if self.peek(0) == "(" {
                    ExprKind::Call(None, name, self.arguments()?)
                } else {
                    ExprKind::Name(name)
                }
            }
            _ => return Err(self.expected("a term")),
        })
    }

    fn choice(&mut self) -> Parsed<ExprKind> {
        self.expect("if")?;
        let (test, then) = (self.expr()?, self.block()?);
        self.expect("else")?;
        let otherwise = if self.peek(0) == "if" { self.nested(Self::chain)? } else { self.block()? };
        Ok(ExprKind::If(Box::new([test, then, otherwise])))
    }

    fn block(&mut self) -> Parsed<Expr> {
        self.expect("{")?;
        let expr = self.expr()?;
        self.expect("}")?;
        Ok(expr)
    }

    fn sequence(&mut self) -> Parsed<ExprKind> {
        let start = self.span();
        self.expect("[")?;
        let (mut items, mut rest) = (Vec::new(), None);
        while self.peek(0) != "]" {
            self.deepen()?;
            if self.eat("..") {
                rest = Some(self.expr()?);
                break;
            }
            let item = self.expr()?;
            if items.is_empty() && self.eat("for") {
                let pattern = self.expr()?;
                self.expect("in")?;
                let source = self.expr()?;
                let filter = if self.eat("if") { self.expr()? } else { truth(true, start) };
                self.expect("]")?;
                return Ok(ExprKind::Each(Box::new([item, pattern, source, filter])));
            }
            items.push(item);
            if !self.eat(",") {
                break;
            }
        }
        self.expect("]")?;
        let span = self.since(start);
        let rest = rest.unwrap_or_else(|| seq_call("nil", Vec::new(), span));
        Ok(items.into_iter().rfold(rest, |rest, item| seq_call("cons", vec![item, rest], span)).kind)
    }
}

fn truth(value: bool, span: Span) -> Expr {
    Expr { kind: ExprKind::Bool(value), span }
}

fn seq_call(function: &str, arguments: Vec<Expr>, span: Span) -> Expr {
    let name = |text: &str| Name { text: text.to_owned(), span };
    Expr { kind: ExprKind::Call(Some(name("Seq")), name(function), arguments), span }
}
