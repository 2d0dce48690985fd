//! Writes `.case` files. `docs/formats.md` has the format.

use adtfuzz_spec::ir::IntKind;
use itertools::Itertools;

use super::{Case, Run, Value, field_shapes, object_name};
use crate::target::{Instance, Role, Shape, Target};

/// The version in the first line of each file that is written.
pub(super) const VERSION: i128 = 1;

impl Case {
    /// The text of its file, with each line of `comment` as a comment.
    pub fn to_text(&self, target: &Target, comment: &str) -> String {
        let instance = &target.instances[self.instance];
        let mut text =
            format!("adtfuzz case {VERSION}\nspec {:?}\n", target.spec.name.replace(['"', '\\'], "_"));
        for line in comment.split(['\n', '\r']).filter(|line| !line.is_empty()) {
            text += &format!("// {line}\n");
        }
        for step in &self.steps {
            let calls = step.body.iter().map(|call| show_call(instance, call)).join(" ");
            text += &if step.count == 1 {
                format!("{calls}\n")
            } else {
                format!("for i in 0..{} {{ {calls} }}\n", step.count)
            };
        }
        text + "end\n"
    }
}

fn show_call(instance: &Instance, call: &Value) -> String {
    let (binding, fields) = instance.resolve(call);
    let mut shown = fields.iter().zip(&binding.fields).map(|(field, shape)| show_value(field, shape));
    let mut next_if = |wanted: bool, after: &str| {
        if wanted { shown.next().unwrap_or_default() + after } else { String::new() }
    };
    let destination = next_if(binding.creates(), " = ");
    let receiver = next_if(
        binding.objects.first().is_some_and(|object| object.field == usize::from(binding.creates())),
        ".",
    );
    format!("{destination}{receiver}{}({});", binding.label(), shown.join(", "))
}

/// A value as cases write it.
pub fn show_value(value: &Value, shape: &Shape) -> String {
    let fields = || {
        value
            .fields()
            .iter()
            .zip(field_shapes(shape, value))
            .map(|(field, shape)| show_value(field, shape))
            .join(", ")
    };
    match (value, shape.plain()) {
        (Value::Object(slot), _) => object_name(*slot).to_string(),
        (Value::Number(number), Shape::Scalar(scalar)) if number.stride == 0 => {
            match (scalar.role, u32::try_from(number.at(0)).ok().and_then(char::from_u32)) {
                (Role::Bool, _) => (number.at(0) != 0).to_string(),
                (Role::Int(IntKind::Char), Some(letter)) => format!("{letter:?}"),
                _ => number.to_string(),
            }
        }
        (Value::Number(number), _) => number.to_string(),
        (Value::Variant(tag, none), Shape::Choice(_, variants)) if none.is_empty() => {
            variants[*tag].name.clone()
        }
        (Value::Variant(tag, _), Shape::Choice(_, variants)) => {
            format!("{}({})", variants[*tag].name, fields())
        }
        (Value::List(runs), Shape::List(_, item)) => {
            let run = |run: &Run| {
                let items = run.body.iter().map(|value| show_value(value, item)).join(", ");
                if run.count == 1 { items } else { format!("for i in 0..{} {{ {items} }}", run.count) }
            };
            format!("[{}]", runs.iter().map(run).join(", "))
        }
        _ => format!("({})", fields()),
    }
}
