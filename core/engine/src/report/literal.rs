//! Values as Rust expressions.

use adtfuzz_adapter::string_for;
use itertools::Itertools;

use crate::case::{Number, Run, Value, field_shapes};
use crate::target::{Form, ListForm, Scalar, Shape};

/// Where a value stands.
#[derive(Clone, Copy)]
pub struct Literals<'a> {
    /// The type of the enclosing loop's counter.
    pub counter: &'a str,
    /// Whether integers carry their types, since nothing around them tells.
    pub typed: bool,
}

fn is_integer(scalar: &Scalar) -> bool {
    scalar.rust.starts_with(['u', 'i'])
}

/// The type for the counter of `run`: that of the numbers it reaches, if no step overflows it.
pub fn counter_type<'s>(run: &Run, item: &'s Shape) -> &'s str {
    fn moving<'s>(value: &Value, shape: &'s Shape, found: &mut Vec<(Number, &'s Scalar)>) {
        match (value, shape.plain()) {
            (Value::Number(number), Shape::Scalar(scalar)) if number.stride != 0 => {
                found.push((*number, scalar))
            }
            (Value::List(runs), Shape::List(_, item)) => {
                runs.iter().filter(|run| run.count == 1).for_each(|run| moving(&run.body[0], item, found))
            }
            _ => value
                .fields()
                .iter()
                .zip(field_shapes(shape, value))
                .for_each(|(field, shape)| moving(field, shape, found)),
        }
    }
    let mut found = Vec::new();
    run.body.iter().for_each(|value| moving(value, item, &mut found));
    let fits = |scalar: &Scalar| {
        let reach = |number: &Number| number.stride.abs().saturating_mul(run.count.into());
        let parts = |number: &Number| {
            [number.base, number.modulus, reach(number).saturating_add(number.phase), run.count.into()]
        };
        is_integer(scalar)
            && found.iter().all(|(number, other)| {
                other.rust == scalar.rust && parts(number).iter().all(|&part| scalar.holds(part))
            })
    };
    found.first().map_or("", |(_, scalar)| if fits(scalar) { &scalar.rust } else { "i128" })
}

pub fn rust_type(shape: &Shape) -> String {
    match shape {
        Shape::Object => "Subject".to_owned(),
        Shape::Scalar(scalar) if scalar.is_handle() => "_".to_owned(),
        Shape::Scalar(scalar) => {
            scalar.newtypes.last().map_or(&scalar.rust, |outer| &outer.type_name).clone()
        }
        Shape::Choice(Form::Declared(spellings), _) => spellings[0].type_name.clone(),
        Shape::Tuple(fields) => format!("({})", fields.iter().map(rust_type).join(", ")),
        Shape::List(ListForm::Text, _) => "String".to_owned(),
        Shape::List(ListForm::Str, _) => "str".to_owned(),
        Shape::List(ListForm::Slice, item) => format!("[{}]", rust_type(item)),
        Shape::List(_, item) => format!("Vec<{}>", rust_type(item)),
        Shape::Choice(Form::Range, range) => match &range[0].fields[1] {
            Shape::Choice(_, ends) => format!(
                "std::ops::Range{}<{}>",
                if ends[0].possible { "Inclusive" } else { "" },
                rust_type(&ends[0].fields[0])
            ),
            _ => "_".to_owned(),
        },
        Shape::Choice(_, variants) if variants[0].name == "None" => {
            format!("Option<{}>", rust_type(&variants[1].fields[0]))
        }
        Shape::Choice(..) => "_".to_owned(),
        Shape::Reference(mode, shape) => format!("{}{}", mode.prefix(), rust_type(shape)),
    }
}

/// `text`, in parentheses unless it can stand before a `.` or after a `&` as it is.
pub fn operand(text: &str) -> String {
    let mut depth = 0;
    let outside = text.chars().filter(|&c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth == 0
    });
    let outside: String = outside.collect();
    if outside.contains([' ', '-', '&', '|', '*', '}']) || outside.contains("..") {
        format!("({text})")
    } else {
        text.to_owned()
    }
}

impl Literals<'_> {
    pub fn value(self, value: &Value, shape: &Shape) -> String {
        let each_field = || {
            let fields = value.fields().iter().zip(field_shapes(shape, value));
            fields.map(|(field, shape)| self.value(field, shape)).collect_vec()
        };
        let fields = || each_field().join(", ");
        match (value, shape) {
            (_, Shape::Reference(mode, shape)) => {
                format!("{}{}", mode.prefix(), operand(&self.value(value, shape)))
            }
            (Value::Number(number), Shape::Scalar(scalar)) => {
                let inner = Literals { typed: self.typed && scalar.newtypes.is_empty(), ..self }
                    .scalar(*number, scalar);
                scalar.newtypes.iter().fold(inner, |inner, newtype| newtype.with(&[inner]))
            }
            (Value::Variant(tag, _), Shape::Choice(Form::Declared(spellings), _)) => {
                spellings[*tag].with(&each_field())
            }
            (Value::List(runs), Shape::List(ListForm::Text, item)) => self.text(runs, item),
            (Value::List(runs), Shape::List(ListForm::Str, item)) => {
                format!("{}[..]", operand(&self.text(runs, item)))
            }
            (Value::List(runs), Shape::List(ListForm::Slice, item)) => {
                format!("{}[..]", self.list(runs, item))
            }
            (Value::List(runs), Shape::List(_, item)) => self.list(runs, item),
            (Value::Variant(_, ends), Shape::Choice(Form::Range, range)) => {
                self.range(ends, &range[0].fields[0])
            }
            (Value::Variant(tag, _), Shape::Choice(Form::Pred, variants)) => {
                let (item, field) = (rust_type(&variants[0].fields[0]), operand(&fields()));
                let test = [
                    format!("*x < {field}"),
                    format!("*x >= {field}"),
                    format!("{field}.contains(x)"),
                    format!("!{field}.contains(x)"),
                ];
                format!("|x: &{item}| {}", test[*tag])
            }
            (Value::Variant(tag, none), Shape::Choice(Form::Enum(path), variants)) => {
                format!(
                    "{path}{}{}",
                    variants[*tag].name,
                    if none.is_empty() { String::new() } else { format!("({})", fields()) }
                )
            }
            _ => format!("({})", fields()),
        }
    }

    fn scalar(self, number: Number, scalar: &Scalar) -> String {
        let (rust, constant) = (scalar.rust.as_str(), (number.stride == 0).then(|| number.at(0)));
        let cast = |ty: &str| {
            if constant.is_some() || ty == self.counter {
                number.to_string()
            } else {
                format!("{} as {ty}", operand(&number.to_string()))
            }
        };
        let array = rust.strip_prefix('[').and_then(|rest| rest.trim_end_matches(']').split_once("; "));
        match (rust, constant, array) {
            (_, Some(n), _) if is_integer(scalar) && self.typed => format!("{n}{rust}"),
            _ if is_integer(scalar) => cast(rust),
            ("HandleOf", ..) => format!("Handle::number({})", cast("u64")),
            _ if scalar.is_handle() => format!("{}::nth({})", rust.replacen('<', "::<", 1), cast("u64")),
            ("bool", Some(n), _) => (n != 0).to_string(),
            ("bool", ..) => format!("{number} != 0"),
            ("char", Some(n), _) if char::from_u32(n as u32).is_some() => {
                format!("{:?}", char::from_u32(n as u32).unwrap_or_default())
            }
            ("char", ..) => format!("char::from_u32({}).unwrap()", cast("u32")),
            ("String", Some(n), _) => format!("String::from({:?})", string_for(n as u64)),
            ("String", ..) => format!("string_for({})", cast("u64")),
            ("Tagged", Some(n), _) => format!("Tagged::new({}, {})", n / 2, n % 2 == 1),
            ("Tagged", ..) => format!("Tagged::new(({0}) / 2, ({0}) % 2 == 1)", cast("u32")),
            (.., Some((item, len))) => format!(
                "std::array::from_fn::<{item}, {len}, _>(|at| {item}::wrapping_add({}, at as {item}))",
                cast(item)
            ),
            _ => format!("{rust}::new({})", cast("u32")),
        }
    }

    fn list(self, runs: &[Run], item: &Shape) -> String {
        let items = |literals: Literals, values: &mut dyn Iterator<Item = &Value>| {
            values.map(|value| literals.value(value, item)).join(", ")
        };
        // A closure cannot return a reference to a value that it has made.
        if rust_type(item).contains('&') && runs.iter().any(|run| run.count > 1) {
            return self.list(&runs.iter().flat_map(Run::unrolled).map(Run::single).collect_vec(), item);
        }
        let part = |runs: &[Run]| match runs {
            [run] if run.count > 1 => {
                let counter = counter_type(run, item);
                let (name, body) = (
                    if counter.is_empty() { "_" } else { "i" },
                    items(Literals { counter, ..self }, &mut run.body.iter()),
                );
                let adapter = if run.body.len() == 1 {
                    format!("map(|{name}| {body})")
                } else {
                    format!("flat_map(|{name}| [{body}])")
                };
                format!("(0..{}{counter}).{adapter}", run.count)
            }
            _ => format!("[{}].into_iter()", items(self, &mut runs.iter().flat_map(|run| &run.body))),
        };
        match runs {
            [] => format!("Vec::<{}>::new()", rust_type(item)),
            _ if runs.iter().all(|run| run.count == 1) => {
                format!("vec![{}]", items(self, &mut runs.iter().flat_map(|run| &run.body)))
            }
            _ => {
                let parts = runs.chunk_by(|a, b| a.count == 1 && b.count == 1).map(part);
                format!(
                    "{}.collect::<Vec<_>>()",
                    parts.reduce(|all, part| format!("{all}.chain({part})")).unwrap_or_default()
                )
            }
        }
    }

    fn text(self, runs: &[Run], item: &Shape) -> String {
        let letter = |value: &Value| match value {
            Value::Number(number) if number.stride == 0 => char::from_u32(number.at(0) as u32),
            _ => None,
        };
        let part = |runs: &[Run]| {
            let text: String = runs.iter().flat_map(|run| &run.body).map(letter).collect::<Option<_>>()?;
            Some(if runs[0].count == 1 {
                format!("String::from({text:?})")
            } else {
                format!("{text:?}.repeat({})", runs[0].count)
            })
        };
        match runs.chunk_by(|a, b| a.count == 1 && b.count == 1).map(part).collect::<Option<Vec<_>>>() {
            Some(parts) if parts.is_empty() => "String::new()".to_owned(),
            Some(parts) => parts.join(" + &"),
            None => format!("String::from_iter({})", self.list(runs, item)),
        }
    }

    fn range(self, ends: &[Value], bound: &Shape) -> String {
        let Shape::Choice(_, kinds) = bound else { unreachable!("a range has bounds") };
        let item = &kinds[0].fields[0];
        let [(start_kind, start), (end_kind, end)] = [0, 1].map(|side| match &ends[side] {
            Value::Variant(tag, value) => (
                kinds[*tag].name.as_str(),
                value.first().map_or(String::new(), |value| operand(&self.value(value, item))),
            ),
            _ => unreachable!("a bound is a variant"),
        });
        // `..` alone says nothing of the type, and no operator excludes the start.
        if start_kind == "Excluded" || start.is_empty() && end.is_empty() {
            let typed = |end: &Value| {
                self.value(end, bound).replacen("Bound::", &format!("Bound::<{}>::", rust_type(item)), 1)
            };
            return format!("({}, {})", typed(&ends[0]), typed(&ends[1]));
        }
        format!("{start}..{}{end}", if end_kind == "Included" { "=" } else { "" })
    }
}
