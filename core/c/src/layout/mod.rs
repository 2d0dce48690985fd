//! Fits a C function's signature to an operation's, by one rule: a value is spread over as many C
//! values as it has parts. The function takes the arguments' parts, may return the result's first,
//! and writes the others through pointers.

mod whole;

use std::collections::VecDeque;

use adtfuzz_engine::target::c::*;
use adtfuzz_spec::Spec;
use adtfuzz_spec::ir::{self, Listing, Mode, Type};
use itertools::Itertools;

use super::declarator::{CType, Declared};
use super::kind::{Kind, iterates, kind};
use super::scan::Function;

type Fitted<T> = Result<T, String>;

/// How a parameter of type `ty` takes an object that the operation takes in `mode`.
pub fn passing(ty: &CType, mode: Mode, cpp: bool) -> Passing {
    match (ty.count("*"), ty.count("&")) {
        (0, 1) => Passing::Reference,
        (0, _) if cpp && mode == Mode::Owned => Passing::Move,
        (0, _) => Passing::Copy,
        (1, 0) => Passing::Pointer,
        (_, references) => Passing::Slot { by_address: references == 0 },
    }
}

pub fn fit(spec: &Spec, operation: &ir::Function, function: &Function, cpp: bool) -> Fitted<Call> {
    let attempt = |status: bool| {
        let params = named(&function.params);
        Fitter { spec, params, returned: None, outs: Vec::new(), lists: 0, depth: 0 }
            .call(operation, function, cpp, status)
    };
    attempt(false)
        .or_else(|cause| if function.returns.is("bool") { attempt(true).or(Err(cause)) } else { Err(cause) })
}

/// Gives each parameter a name that no variable of a test has.
fn named(params: &[Declared]) -> VecDeque<Declared> {
    let name = |(index, param): (usize, &Declared)| match param.name.as_deref() {
        None => format!("value{}", index + 1),
        Some(name) if name == RESULT || name.len() == 1 && ("a"..="i").contains(&name) => format!("{name}_"),
        Some(name) => name.to_owned(),
    };
    params.iter().enumerate().map(|param| Declared { name: Some(name(param)), ..param.1.clone() }).collect()
}

fn declarations(params: &VecDeque<Declared>) -> String {
    params
        .iter()
        .map(|param| declare(&param.ty.to_string(), param.name.as_deref().unwrap_or_default()))
        .join(", ")
}

/// How a parameter holds a leaf.
#[derive(Clone, Copy, PartialEq)]
enum Holding {
    Itself,
    InArray,
    ThroughPointer,
}

struct Fitter<'s> {
    spec: &'s Spec,
    /// Those that are not yet fitted.
    params: VecDeque<Declared>,
    /// The function's own type, until a leaf of the result has taken it.
    returned: Option<CType>,
    outs: Vec<Out>,
    lists: usize,
    depth: usize,
}

impl Fitter<'_> {
    fn call(
        mut self,
        operation: &ir::Function,
        function: &Function,
        cpp: bool,
        status: bool,
    ) -> Fitted<Call> {
        let mut inputs = Vec::new();
        for param in &operation.params {
            let part = match self.spec.is_subject(&param.ty) {
                true => self.next().map(|own| Part::Object(passing(&own.ty, param.mode, cpp))),
                false => self.part(&param.ty, Holding::Itself),
            };
            inputs.push(part.map_err(|cause| format!("for `{}`, {cause}", param.name))?);
        }
        let (ty, own) = (&operation.result, &function.returns);
        let mut returns = if status { Returns::Status } else { Returns::Nothing };
        let gives = !status && !own.is("void");
        let result = if self.spec.is_subject(ty) {
            if status || !gives && self.params.pop_front().is_none_or(|out| out.ty.count("*") != 1) {
                return Err("it must return the new object, or fill a last parameter `Subject *`".to_owned());
            }
            if gives {
                returns = Returns::Object
            } else {
                self.outs.push(Out::Object)
            }
            None
        } else if let Some(attempt) = self.spec.attempt(ty) {
            if own.count("*") != 1 {
                return Err("it must return `Subject *`, which is NULL if it makes no object".to_owned());
            }
            (returns, self.returned) = (Returns::Object, Some(own.clone()));
            Some(
                self.part(&attempt, Holding::ThroughPointer)
                    .map_err(|cause| format!("for the error, {cause}"))?,
            )
        } else if !gives && self.params.is_empty() {
            None
        } else {
            let is_whole = gives && self.params.is_empty();
            if gives {
                returns = Returns::Value(if cpp { "auto &&".to_owned() } else { own.to_string() });
                self.returned = Some(own.clone());
            }
            let item = ty.arguments().first().filter(|_| iterates(self.spec, operation));
            let item = item.map(|item| if operation.listing == Listing::Members { &Type::INT } else { item });
            let part = match item {
                _ if is_whole => self.whole(ty, item, function, cpp),
                Some(item) => self.callback(item, operation.listing == Listing::Members),
                None => self.part(ty, Holding::ThroughPointer),
            };
            Some(part.map_err(|cause| format!("for the result, {cause}"))?)
        };
        if self.returned.is_some() {
            return Err(format!("it returns `{own}`, which stands for no part of the result"));
        } else if let Some(extra) = self.params.front() {
            return Err(format!(
                "its parameter `{}` stands for nothing",
                extra.name.as_deref().unwrap_or_default()
            ));
        }
        let (file, line) = (function.place.file.to_string(), function.place.line);
        Ok(Call {
            function: function.name.clone(),
            file,
            line,
            inputs,
            outs: self.outs,
            returns,
            result,
            checked: function.checked,
        })
    }

    fn next(&mut self) -> Fitted<Declared> {
        self.params.pop_front().ok_or_else(|| "a parameter is missing".to_owned())
    }

    fn leaf(&mut self, holding: Holding) -> Fitted<(Leaf, CType)> {
        let leaf = |name: &str, ty: CType| (Leaf { name: name.to_owned(), ty: ty.to_string() }, ty);
        if let Some(ty) = self.returned.take() {
            return Ok(leaf(RESULT, ty.plain()));
        }
        let Declared { ty, name, callback } = self.next()?;
        let name = name.unwrap_or_default();
        let ty = match holding {
            _ if callback.is_some() => return Err("there is a function where a value belongs".to_owned()),
            Holding::Itself => ty.plain(),
            _ => ty.pointee().ok_or_else(|| format!("`{name}` must be a pointer"))?,
        };
        let leaf = leaf(&name, ty);
        self.outs.extend((holding == Holding::ThroughPointer).then(|| Out::Local(leaf.0.clone())));
        Ok(leaf)
    }

    fn parts(&mut self, types: &[Type], holding: Holding) -> Fitted<Vec<Part>> {
        types.iter().map(|ty| self.part(ty, holding)).collect()
    }

    fn part(&mut self, ty: &Type, holding: Holding) -> Fitted<Part> {
        let unsupported = || {
            Err(format!("C cannot hold a `{}` there", self.spec.show_type(ty, &self.spec.subject().params)))
        };
        let is_argument = self.depth == 0 && holding == Holding::Itself;
        Ok(match kind(self.spec, ty) {
            _ if self.spec.is_subject(ty) || self.depth > 8 => return unsupported(),
            Kind::Scalar(meaning) => Part::Scalar(self.leaf(holding)?.0, meaning),
            Kind::Tuple(fields) => Part::Tuple(self.inside(|fitter| fitter.parts(fields, holding))?),
            Kind::Choice(sort, tag, variants) => Part::Choice {
                sort: sort.name.clone(),
                tag: tag.map(|tag| self.leaf(holding).map(|leaf| (leaf.0, tag))).transpose()?,
                variants: self.inside(|fitter| {
                    variants.iter().map(|fields| fitter.parts(fields, holding)).collect::<Fitted<_>>()
                })?,
            },
            Kind::Range(end) => {
                let ends = [self.part(end, holding)?, self.part(end, holding)?];
                Part::Range {
                    inclusive: ends[1].leaves().iter().any(|leaf| leaf.name.contains("last")),
                    ends: ends.into(),
                }
            }
            Kind::Text if holding != Holding::InArray => match self.leaf(holding)? {
                (string, ty) if ty.is_string() => string_part(string),
                (bytes, ty) if ty.is_bytes() => {
                    Part::Text { bytes, len: self.leaf(holding)?.0, string: None }
                }
                _ => return Err("a text is a `const char *` and a length".to_owned()),
            },
            Kind::List(item) if holding == Holding::ThroughPointer => self.callback(item, false)?,
            Kind::List(item) if is_argument => {
                let item = Box::new(self.part(item, Holding::InArray)?);
                Part::Arrays { item, len: self.leaf(holding)?.0 }
            }
            Kind::Pred(item) if is_argument && matches!(kind(self.spec, item), Kind::Scalar(_)) => {
                let (declared, item, _) = self.function(item)?;
                Part::Pred { declared, item }
            }
            _ => return unsupported(),
        })
    }

    fn inside<T>(&mut self, fit: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let fitted = fit(self);
        self.depth -= 1;
        fitted
    }

    /// Fits a parameter that is a function of `item`. Gives its parameters, the item and its type.
    fn function(&mut self, item: &Type) -> Fitted<(String, Box<Part>, CType)> {
        let Declared { ty, callback: Some(params), .. } = self.next()? else {
            return Err("the parameter must be a function, with its own parameters written out".to_owned());
        };
        let params = named(&params);
        let declared = declarations(&params);
        let mut inner = Fitter { params, returned: None, outs: Vec::new(), depth: self.depth + 1, ..*self };
        let item = inner.part(item, Holding::Itself).map_err(|cause| format!("in the callback, {cause}"))?;
        if inner.params.is_empty() {
            Ok((declared, item.into(), ty))
        } else {
            Err("the callback has too many parameters".to_owned())
        }
    }

    fn callback(&mut self, item: &Type, must_stop: bool) -> Fitted<Part> {
        let (params, item, returns) = self.function(item)?;
        let stops = returns.is("bool");
        if !stops && (must_stop || !returns.is("void")) {
            return Err(
                "the callback must return `bool`, which says whether more items are wanted".to_owned()
            );
        }
        self.outs.push(Out::Callback(self.lists));
        Ok(self.list(item, Feed::Callback { params, stops }))
    }

    fn list(&mut self, item: Box<Part>, feed: Feed) -> Part {
        self.lists += 1;
        Part::List { number: self.lists - 1, item, feed }
    }
}

/// An expression as it can stand before a `.`.
fn operand(expression: &str) -> String {
    if expression.starts_with('*') { format!("({expression})") } else { expression.to_owned() }
}

fn string_part(string: Leaf) -> Part {
    let member = |name: &str| Leaf { name: format!("{}.{name}()", operand(&string.name)), ty: String::new() };
    Part::Text { bytes: member("data"), len: member("size"), string: Some(string.clone()) }
}
