//! Values as Rust patterns. The user's own types need not have `==` or `Debug`.

use itertools::Itertools;

use super::literal::Literals;
use crate::case::{Run, Value, field_shapes};
use crate::target::{Form, Shape};

/// Whether `shape` has any of the types that an adapter declares.
pub fn is_needed(shape: &Shape) -> bool {
    shape.has_part(&|part| match part {
        Shape::Scalar(scalar) => !scalar.newtypes.is_empty(),
        part => matches!(part, Shape::Choice(Form::Declared(_), _)),
    })
}

/// An expression that says whether `reference` refers to `value`.
pub fn matches(reference: &str, value: &Value, shape: &Shape) -> String {
    Pattern::default().test(reference, |pattern| pattern.write(value, shape))
}

/// What a pattern cannot say is bound to a variable, and tested after `if`.
#[derive(Default)]
struct Pattern {
    tests: Vec<String>,
}

impl Pattern {
    fn test(mut self, reference: &str, write: impl FnOnce(&mut Self) -> String) -> String {
        let pattern = write(&mut self);
        let guard =
            if self.tests.is_empty() { String::new() } else { format!(" if {}", self.tests.join(" && ")) };
        format!("matches!({reference}, {pattern}{guard})")
    }

    fn bind(&mut self, test: impl FnOnce(&str) -> String) -> String {
        let name = format!("v{}", self.tests.len());
        self.tests.push(test(&name));
        name
    }

    fn write(&mut self, value: &Value, shape: &Shape) -> String {
        let literal = |shape: &Shape| Literals { counter: "", typed: false }.value(value, shape);
        let mut fields = || {
            let fields = value.fields().iter().zip(field_shapes(shape, value));
            fields.map(|(field, shape)| self.write(field, shape)).collect_vec()
        };
        match (value, shape.plain()) {
            (_, Shape::Scalar(scalar)) if !scalar.newtypes.is_empty() => {
                let mut inner = scalar.clone();
                let newtypes = std::mem::take(&mut inner.newtypes);
                newtypes
                    .iter()
                    .fold(self.write(value, &Shape::Scalar(inner)), |inner, newtype| newtype.with(&[inner]))
            }
            (_, plain @ Shape::Scalar(scalar)) if scalar.rust.starts_with(char::is_lowercase) => {
                literal(plain)
            }
            (_, Shape::Tuple(_)) => format!("({})", fields().join(", ")),
            (Value::Variant(tag, _), Shape::Choice(Form::Declared(spellings), _)) => {
                spellings[*tag].with(&fields())
            }
            (Value::Variant(_, none), plain @ Shape::Choice(Form::Enum(_), _)) if none.is_empty() => {
                literal(plain)
            }
            (Value::Variant(tag, _), Shape::Choice(Form::Enum(path), variants)) => {
                format!("{path}{}({})", variants[*tag].name, fields().join(", "))
            }
            (Value::List(runs), Shape::List(_, item)) if is_needed(item) => self.bind(|name| {
                Pattern::default().test(&format!("&{name}[..]"), |pattern| {
                    format!(
                        "[{}]",
                        runs.iter()
                            .flat_map(Run::unrolled)
                            .map(|value| pattern.write(&value, item))
                            .join(", ")
                    )
                })
            }),
            _ => self.bind(|name| format!("*{name} == {}", literal(shape))),
        }
    }
}
