//! Reads `.case` files: first as text, which can be malformed, and then for one instance of a
//! target, to which some steps may not apply.

use adtfuzz_adapter::Move;
use adtfuzz_adapter::abi::SLOTS;
use adtfuzz_spec::Error;
use adtfuzz_spec::diagnostic::{Source, Span, nearest};
use adtfuzz_spec::syntax::{Parsed, Token, Tokens};
use itertools::Itertools;

use super::print::VERSION;
use super::{Case, MAX_WORDS, Number, Run, Value};
use crate::target::{Instance, ListForm, Shape, Target};

/// Whether a file that starts with these bytes is a case, or what is left of one.
pub fn is_case(bytes: &[u8]) -> bool {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start().starts_with(b"adtfuzz")
}

/// A well-formed case file.
pub struct CaseFile {
    source: Source,
    /// The spec that it was written for.
    pub spec: String,
    steps: Vec<(u64, Vec<Call>)>,
}

struct Call {
    span: Span,
    name: String,
    number: i128,
    destination: Option<Literal>,
    arguments: Vec<Literal>,
}

enum Literal {
    Number(Number),
    Word(String, Vec<Literal>),
    Tuple(Vec<Literal>),
    /// Each is a loop with its count, or one item.
    List(Vec<(Option<u64>, Vec<Literal>)>),
}

impl CaseFile {
    /// Parses a file's text.
    pub fn parse(source: Source) -> Result<CaseFile, Error> {
        let parsed = check_end(&source.text).and_then(|()| file(&mut Tokens::new(&source.text, 0)?));
        let (spec, steps) = parsed.map_err(|problem| problem.render(std::slice::from_ref(&source)))?;
        Ok(CaseFile { source, spec, steps })
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The file's text, with its comments.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The steps that apply to one instance, and why each of the others does not.
    pub fn for_instance(&self, target: &Target, instance: usize) -> (Case, Vec<String>) {
        let own = &target.instances[instance];
        let (mut steps, mut skipped, mut objects, mut words) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (count, calls) in &self.steps {
            let mut body = Vec::new();
            for call in calls {
                let value = resolve(own, call, &mut objects).and_then(|value| {
                    let (run, before) = (Run { count: *count, body: vec![value.clone()] }, words.len());
                    let written = run.write(&own.call, 0, &mut words).inspect(|()| body.push(value));
                    let too_long = run.len().max(words.len() as u64) > MAX_WORDS as u64;
                    written.ok_or_else(|| {
                        words.truncate(before);
                        if too_long {
                            "the case is too long"
                        } else {
                            "the binding's types lack one of its arguments"
                        }
                        .to_owned()
                    })
                });
                // Counting lines is linear, so only the first few say where.
                let place = || {
                    if skipped.len() < 10 {
                        format!("{}:{}", self.source.name, self.source.line(call.span))
                    } else {
                        self.source.name.clone()
                    }
                };
                let reason =
                    value.err().map(|cause| format!("{}: skipped `{}`: {cause}", place(), call.name));
                skipped.extend(reason);
            }
            steps.extend(Run::repeat(*count, body));
        }
        (Case { instance, steps }, skipped)
    }
}

type Steps = Vec<(u64, Vec<Call>)>;

/// Comes first, since a file that was cut short is malformed in some misleading way too.
fn check_end(text: &str) -> Parsed<()> {
    let code = text.split(['\n', '\r']).map(|line| line.split("//").next().unwrap_or_default());
    if code.flat_map(|line| line.split([' ', '\t', ';', '}'])).any(|word| word == "end") {
        return Ok(());
    }
    let end = text.trim_end().len();
    Err(Span { file: 0, start: end, end }.problem("this case is truncated: its last line must be `end`"))
}

fn file(p: &mut Tokens) -> Parsed<(String, Steps)> {
    if !(p.eat("adtfuzz") && p.eat("case")) {
        return Err(p.span().problem("this is not a case: one starts with `adtfuzz case 1`"));
    }
    let (at, version) = (p.span(), p.number()?);
    if version != VERSION {
        return Err(
            at.problem(format!("this case has format {version}, and this adtfuzz reads format {VERSION}"))
        );
    }
    p.expect("spec")?;
    let spec =
        if p.kind() == Token::Quoted { p.take().trim_matches('"').to_owned() } else { p.hyphenated()?.text };
    let mut steps = Vec::new();
    while p.peek(0) != "end" || ["(", ".", "="].contains(&p.peek(1)) {
        let Some(count) = loop_header(p)? else {
            steps.push((1, vec![call(p, false)?]));
            continue;
        };
        let mut body = Vec::new();
        while !p.eat("}") {
            body.push(call(p, true)?);
        }
        steps.push((count, body));
    }
    p.take();
    p.finish()?;
    Ok((spec, steps))
}

fn loop_header(p: &mut Tokens) -> Parsed<Option<u64>> {
    if !p.eat("for") {
        return Ok(None);
    }
    ["i", "in", "0", ".."].into_iter().try_for_each(|word| p.expect(word))?;
    let (at, count) = (p.span(), p.number()?);
    if count > MAX_WORDS as i128 {
        return Err(at.problem(format!("a loop can have at most {MAX_WORDS} rounds")));
    }
    p.expect("{")?;
    Ok(Some(count as u64))
}

fn call(p: &mut Tokens, in_loop: bool) -> Parsed<Call> {
    let span = p.span();
    let mut object_before = |mark: &str| -> Parsed<Option<Literal>> {
        (p.peek(1) == mark)
            .then(|| Ok(Literal::Word(p.name()?.text, Vec::new())).inspect(|_| _ = p.take()))
            .transpose()
    };
    let (destination, receiver) = (object_before("=")?, object_before(".")?);
    let name = p.name()?.text;
    let number = if p.eat("#") { p.number()? } else { 1 };
    p.expect("(")?;
    let arguments = receiver.into_iter().chain(p.list(")", |p| literal(p, in_loop))?).collect();
    p.expect(";")?;
    Ok(Call { span, name, number, destination, arguments })
}

fn literal(p: &mut Tokens, in_loop: bool) -> Parsed<Literal> {
    p.nested(|p| {
        let items = |p: &mut Tokens, close: &str, in_loop: bool| p.list(close, |p| literal(p, in_loop));
        if p.eat("[") {
            let run = |p: &mut Tokens| match loop_header(p)? {
                Some(count) => Ok((Some(count), items(p, "}", true)?)),
                None => Ok((None, vec![literal(p, in_loop)?])),
            };
            return p.list("]", run).map(Literal::List);
        }
        let closes = || (1..12).find(|&ahead| ["(", ")", ","].contains(&p.peek(ahead)));
        let wraps = closes().is_some_and(|close| p.peek(close) == ")" && p.peek(close + 1) == "%");
        match (p.kind(), p.peek(0)) {
            (_, "(") if !wraps => p.expect("(").and_then(|()| items(p, ")", in_loop)).map(Literal::Tuple),
            (_, "true" | "false") => Ok(Literal::Number(Number::linear((p.take() == "true").into(), 0))),
            (Token::Word, word) if word != "i" => Ok(Literal::Word(
                p.take().to_owned(),
                if p.eat("(") { items(p, ")", in_loop)? } else { Vec::new() },
            )),
            _ => {
                let (start, number) = (p.span(), sum(p)?);
                if number.stride != 0 && !in_loop {
                    return Err(p.since(start).problem("`i` can be used only in a loop"));
                }
                Ok(Literal::Number(number))
            }
        }
    })
}

/// Constants and multiples of `i`, of which the last may be `(…) % modulus`.
fn sum(p: &mut Tokens) -> Parsed<Number> {
    let mut total = Number::default();
    let mut sign = if p.eat("-") { -1 } else { 1 };
    loop {
        if sign == 1 && total.stride == 0 && p.eat("(") {
            let inner = p.nested(sum)?;
            [")", "%"].into_iter().try_for_each(|mark| p.expect(mark))?;
            let (at, modulus) = (p.span(), p.number()?);
            if modulus == 0 || inner.modulus != 0 {
                return Err(at.problem("a number can have one modulus, which is not 0"));
            }
            return Ok(Number { base: total.base, phase: inner.base, stride: inner.stride, modulus });
        }
        let (counter, factor) = if p.eat("i") {
            (true, if p.eat("*") { p.number()? } else { 1 })
        } else {
            let factor = p.number()?;
            (p.eat("*").then(|| p.expect("i")).transpose()?.is_some(), factor)
        };
        let part = if counter { &mut total.stride } else { &mut total.base };
        *part = part.saturating_add(sign * factor).max(-i128::MAX);
        sign = match p.peek(0) {
            "+" => 1,
            "-" => -1,
            _ => return Ok(total),
        };
        p.take();
    }
}

fn resolve(instance: &Instance, call: &Call, objects: &mut Vec<String>) -> Result<Value, String> {
    let named = || instance.bindings.iter().filter(|binding| binding.name == call.name);
    // Another adapter may have fewer ways to perform the operation.
    let binding = named()
        .find(|binding| binding.number as i128 == call.number)
        .or_else(|| named().next())
        .ok_or_else(|| {
            let near = nearest(&call.name, instance.bindings.iter().map(|binding| binding.name.as_str()));
            format!(
                "the adapter does not bind it{}",
                near.map_or(String::new(), |near| format!(" (it binds `{near}`)"))
            )
        })?;
    if call.destination.is_some() != binding.creates() {
        return Err(if binding.creates() {
            "it makes an object, which needs a name"
        } else {
            "it makes no object"
        }
        .to_owned());
    }
    let mut given = call.destination.iter().chain(&call.arguments).collect_vec();
    let whole = Literal::List(vec![(None, vec![Literal::Word(Move::Fold.name().to_owned(), Vec::new())])]);
    // One adapter may give an iterator where another gives a slice.
    match (binding.iterates(), given.len() as isize - binding.fields.len() as isize) {
        (true, -1) => given.push(&whole),
        (false, 1) if matches!((&binding.output, given.last()), (crate::target::Output::Data(shape), Some(Literal::List(_))) if matches!(shape.plain(), Shape::List(..))) => {
            _ = given.pop()
        }
        _ => {}
    }
    Ok(Value::Variant(binding.index, values(given, &binding.fields, objects)?))
}

fn values<'a>(
    literals: impl IntoIterator<Item = &'a Literal, IntoIter: ExactSizeIterator>,
    shapes: &[Shape],
    objects: &mut Vec<String>,
) -> Result<Vec<Value>, String> {
    let literals = literals.into_iter();
    if literals.len() != shapes.len() {
        return Err("it has the wrong number of arguments".to_owned());
    }
    literals.zip(shapes).map(|(literal, shape)| value(literal, shape, objects)).collect()
}

fn value(literal: &Literal, shape: &Shape, objects: &mut Vec<String>) -> Result<Value, String> {
    Ok(match (literal, shape.plain()) {
        (Literal::Word(name, none), Shape::Object) if none.is_empty() => {
            let slot = objects.iter().position(|known| known == name).unwrap_or(objects.len());
            if slot == SLOTS {
                return Err(format!("a case can name at most {SLOTS} objects"));
            }
            objects.extend((slot == objects.len()).then(|| name.clone()));
            Value::Object(slot)
        }
        (Literal::Number(number), Shape::Scalar(_)) => Value::Number(*number),
        (Literal::Tuple(fields), Shape::Tuple(shapes)) => Value::Tuple(values(fields, shapes, objects)?),
        (Literal::Word(name, fields), Shape::Choice(_, variants)) => {
            let tag = variants.iter().position(|variant| variant.name == *name && variant.possible);
            let tag = tag.ok_or_else(|| format!("the binding has no `{name}`"))?;
            Value::Variant(tag, values(fields, &variants[tag].fields, objects)?)
        }
        (Literal::List(written), Shape::List(form, item)) => {
            let mut runs = Vec::new();
            for (count, body) in written {
                let body: Vec<Value> =
                    body.iter().map(|literal| value(literal, item, objects)).try_collect()?;
                runs.extend(match count {
                    Some(count) => Run::repeat(*count, body),
                    None => body.into_iter().map(Run::single).collect(),
                });
            }
            let ends =
                |value: &Value| matches!(value, Value::Variant(tag, _) if Move::ALL[*tag] >= Move::Take);
            let early_end = |(at, run): (usize, &Run)| {
                run.body.iter().any(ends) && (at + 1 < runs.len() || run.count > 1)
            };
            if *form == ListForm::Script && runs.iter().enumerate().any(early_end) {
                return Err("a move follows one that consumes the iterator".to_owned());
            }
            Value::List(runs)
        }
        _ => return Err("an argument has the wrong type".to_owned()),
    })
}
