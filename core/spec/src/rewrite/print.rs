//! Values and calls, written as their spec writes terms.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::Value;
use crate::ir::*;

impl Spec {
    /// A value as a term. Past `limit` bytes it ends in `…`.
    pub fn show_value(&self, value: &Value, limit: usize) -> String {
        let mut printer = Printer { spec: self, text: String::new(), limit };
        if printer.value(value).is_err() {
            printer.text.push('…');
        }
        printer.text
    }

    /// A call as a term, with a judged result after it. Each argument has its share of `limit`.
    pub fn show_call(&self, id: FnId, arguments: &[Value], limit: usize) -> String {
        let (function, share) = (&self.functions[id], limit / arguments.len().clamp(1, 3));
        let mut texts = arguments.iter().map(|argument| self.show_value(argument, share));
        let receiver = texts.by_ref().take(function.is_method().into()).map(|text| text + ".").join("");
        let count = function.params.len() - usize::from(function.is_method());
        let list = texts.by_ref().take(count).join(self.dialect.comma());
        let list = if self.is_bare(id) { list } else { format!("({list})") };
        let result = texts.map(|text| format!(" with result {text}")).join("");
        format!("{receiver}{}{list}{result}", function.name)
    }
}

struct Printer<'a> {
    spec: &'a Spec,
    text: String,
    limit: usize,
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.text.len() > self.limit {
            return Err(fmt::Error);
        }
        self.text.push_str(text);
        Ok(())
    }
}

impl Printer<'_> {
    fn value(&mut self, value: &Value) -> fmt::Result {
        match value {
            Value::Int(n) => write!(self, "{n}"),
            Value::Tagged(element) => write!(self, "{}", element.0),
            Value::Bool(b) => write!(self, "{b}"),
            Value::Tuple(items) => self.list("(", items.iter(), ")"),
            Value::Constructor(id, arguments) => match self.spec.functions[*id].sort {
                Some(SEQ) => self.list("[", value.items(), "]"),
                Some(MAP) => self.list("Map::from(", arguments.iter(), ")"),
                _ => self.call(*id, arguments),
            },
        }
    }

    fn call(&mut self, id: FnId, mut arguments: &[Value]) -> fmt::Result {
        let function = &self.spec.functions[id];
        if function.is_method() {
            self.value(&arguments[0])?;
            self.write_str(".")?;
            arguments = &arguments[1..];
        }
        self.write_str(&function.name)?;
        if self.spec.is_bare(id) { Ok(()) } else { self.list("(", arguments.iter(), ")") }
    }

    fn list<'v>(&mut self, open: &str, items: impl Iterator<Item = &'v Value>, close: &str) -> fmt::Result {
        self.write_str(open)?;
        for (index, item) in items.enumerate() {
            self.write_str(if index == 0 { "" } else { self.spec.dialect.comma() })?;
            self.value(item)?;
        }
        self.write_str(close)
    }
}

impl Spec {
    /// Whether a call of this function is written without parentheses.
    pub fn is_bare(&self, id: FnId) -> bool {
        let function = &self.functions[id];
        let variant = function.constructor && function.sort.is_some_and(|sort| self.sorts[sort].observable);
        function.params.is_empty() && (variant || self.dialect == Dialect::Rec)
    }
}

impl Dialect {
    /// What is written between arguments.
    pub fn comma(self) -> &'static str {
        if self == Dialect::Rec { "," } else { ", " }
    }
}
