//! Fits the Rust types in a binding's signature to a spec's types.

use adtfuzz_adapter::MAX_STRING_WORD;
use adtfuzz_spec::Spec;
use adtfuzz_spec::ir::{IntKind, MAX_PARAMS, SEQ, Type};
use adtfuzz_spec::syntax::ast::TypeExpr;
use itertools::Itertools;

use super::declared::Declared;
use super::{Form, ListForm, Role, Scalar, Shape, Variant};

/// A Rust type, as a binding's signature shows it.
pub(super) fn show(rust: &TypeExpr) -> String {
    if let Some(declared) = Declared::read(rust) {
        return declared.name;
    }
    match rust {
        TypeExpr::Named(name, arguments) => match (name.text.as_str(), &arguments[..]) {
            (name, []) => name.to_owned(),
            ("Array", [item, len]) => format!("[{}; {}]", show(item), show(len).trim_start_matches('N')),
            (name, _) => format!("{name}<{}>", arguments.iter().map(show).join(", ")),
        },
        TypeExpr::Tuple(fields) => format!("({})", fields.iter().map(show).join(", ")),
        TypeExpr::Reference(mode, rust, _) => format!("{}{}", mode.prefix(), show(rust)),
        TypeExpr::Range(min, max, _) => format!("{min}..={max}"),
    }
}

fn integer_domain(rust: &str) -> Option<(i64, u64)> {
    let (sign, bits) = rust.split_at_checked(1)?;
    let unused = 64 - if bits == "size" { usize::BITS } else { bits.parse::<u32>().ok()?.min(64) };
    match sign {
        "u" => Some((0, u64::MAX >> unused)),
        "i" => Some((i64::MIN >> unused, (i64::MAX >> unused) as u64)),
        _ => None,
    }
}

fn element_domain(rust: &str) -> Option<(i64, u64)> {
    let max = match rust {
        "bool" => 1,
        "char" => 0xd7ff,
        "String" => MAX_STRING_WORD,
        "Watched" | "Tagged" => u32::MAX.into(),
        // Each lookup among colliding keys is linear.
        "Colliding" => 255,
        _ => {
            return integer_domain(
                rust.strip_prefix('[').and_then(|array| array.split(';').next()).unwrap_or(rust),
            );
        }
    };
    Some((0, max))
}

pub(super) struct Fitter<'a> {
    pub spec: &'a Spec,
    pub elements: [Option<Scalar>; MAX_PARAMS],
    /// The adapter's Rust items.
    pub setup: &'a str,
    /// Whether the types are a parameter's. A spec's bounds limit only those.
    pub takes: bool,
}

impl<'a> Fitter<'a> {
    pub fn new(spec: &'a Spec, setup: &'a str) -> Self {
        Fitter { spec, elements: Default::default(), setup, takes: false }
    }

    /// The error is the innermost pair of types that do not fit.
    pub fn fit(&mut self, ty: &Type, rust: &TypeExpr) -> Result<Shape, String> {
        let misfit = || {
            format!(
                "`{}` does not fit `{}`",
                show(rust),
                self.spec.show_type(ty, &self.spec.subject().params)
            )
        };
        if let Some(declared) = Declared::read(rust) {
            let misfit = misfit();
            return self.fit_declared(ty, &declared).unwrap_or(Err(misfit));
        }
        let (name, arguments) = match (ty, rust) {
            (_, TypeExpr::Reference(mode, rust, _)) => {
                return Ok(Shape::Reference(*mode, Box::new(self.fit(ty, rust)?)));
            }
            (Type::Tuple(types), TypeExpr::Tuple(fields)) if types.len() == fields.len() => {
                return Ok(Shape::Tuple(
                    types.iter().zip(fields).map(|(ty, rust)| self.fit(ty, rust)).try_collect()?,
                ));
            }
            (_, TypeExpr::Tuple(_) | TypeExpr::Range(..)) => return Err(misfit()),
            (_, TypeExpr::Named(name, arguments)) => (name.text.as_str(), &arguments[..]),
        };
        let scalar = |role, domain| Scalar::new(role, &show(rust), domain);
        Ok(match (ty, name, arguments) {
            (Type::Bool, "bool", _) => Shape::Scalar(scalar(Role::Bool, (0, 1))),
            (Type::Int(IntKind::Char), "char", _) => {
                Shape::Scalar(scalar(Role::Int(IntKind::Char), (0, char::MAX.into())))
            }
            (&Type::Int(kind @ IntKind::Named(index)), ..)
                if self.spec.integers[usize::from(index)].is_handle =>
            {
                if name != if self.takes { "Handle" } else { "HandleOf" } {
                    return Err(misfit() + ": take a handle as `Handle<T>`, and give one by `Handle::of(…)`");
                }
                Shape::Scalar(scalar(Role::Int(kind), self.spec.bounds(kind)))
            }
            (Type::Int(kind), ..) if *kind != IntKind::Char => {
                let ((min, max), (least, most)) =
                    (integer_domain(name).ok_or_else(misfit)?, self.spec.bounds(*kind));
                let (least, most) = match self.takes {
                    true => (least, most),
                    false => self.spec.bounds(if least < 0 { IntKind::Int } else { IntKind::Nat }),
                };
                if i128::from(least) > max.into() {
                    return Err(misfit());
                }
                Shape::Scalar(scalar(Role::Int(*kind), (min.max(least), max.min(most))))
            }
            (Type::Param(index), ..) => {
                let element = scalar(Role::Element(*index), element_domain(&show(rust)).ok_or_else(misfit)?);
                let known = self.elements[*index].get_or_insert_with(|| element.clone());
                if *known != element {
                    return Err(format!(
                        "`{}` is `{}` here, but `{}` elsewhere",
                        self.spec.subject().params[*index],
                        element.rust,
                        known.rust
                    ));
                }
                Shape::Scalar(element)
            }
            (Type::Sort(SEQ, item), "List" | "Slice", [rust]) => Shape::List(
                if name == "List" { ListForm::Vec } else { ListForm::Slice },
                Box::new(self.fit(&item[0], rust)?),
            ),
            (Type::Sort(SEQ, item), "Text" | "str", _) if item[0] == Type::Int(IntKind::Char) => Shape::List(
                if name == "Text" { ListForm::Text } else { ListForm::Str },
                Box::new(self.own_shape(&item[0])),
            ),
            (Type::Sort(sort, types), ..) if types.len() == arguments.len() => {
                let (form, ends) = match (self.spec.sorts[*sort].name.as_str(), name) {
                    ("Option", "Option") | ("Result", "Result") => (Form::Enum(""), None),
                    ("Ordering", "Ordering") => (Form::Enum("std::cmp::Ordering::"), None),
                    ("Bound", "Bound") => (Form::Enum("std::ops::Bound::"), None),
                    ("Pred", "Pred") => (Form::Pred, None),
                    ("Range", "Bounds") => (Form::Range, None),
                    ("Range", "Range") => (Form::Range, Some(["Included", "Excluded"])),
                    ("Range", "RangeInclusive") => (Form::Range, Some(["Included", "Included"])),
                    _ => return Err(misfit()),
                };
                let arguments: Vec<Shape> =
                    types.iter().zip(arguments).map(|(ty, rust)| self.fit(ty, rust)).try_collect()?;
                let mut variants = self.variants(*sort, &arguments);
                for (end, only) in variants[0].fields.iter_mut().zip(ends.into_iter().flatten()) {
                    if let Shape::Choice(_, bounds) = end {
                        bounds.iter_mut().for_each(|bound| bound.possible = bound.name == only);
                    }
                }
                Shape::Choice(form, variants)
            }
            _ => return Err(misfit()),
        })
    }

    /// The shape of a type that no binding spells out.
    pub fn own_shape(&self, ty: &Type) -> Shape {
        let unbound = |index| Scalar { role: Role::Element(index), ..Scalar::count() };
        let elements = (0..)
            .zip(&self.elements)
            .map(|(index, known)| Shape::Scalar(known.clone().unwrap_or_else(|| unbound(index))));
        self.substitute(ty, &elements.collect_vec())
    }

    fn substitute(&self, ty: &Type, params: &[Shape]) -> Shape {
        let scalar = |role, rust: &str, min, max| Shape::Scalar(Scalar::new(role, rust, (min, max)));
        let mut arguments = ty.arguments().iter().map(|ty| self.substitute(ty, params)).collect_vec();
        match *ty {
            Type::Bool => scalar(Role::Bool, "bool", 0, 1),
            Type::Int(kind @ IntKind::Char) => scalar(Role::Int(kind), "char", 0, char::MAX.into()),
            Type::Int(kind) if self.spec.bounds(kind).0 < 0 => {
                scalar(Role::Int(kind), "i64", i64::MIN, i64::MAX as u64)
            }
            Type::Int(kind) => scalar(Role::Int(kind), "u64", 0, u64::MAX),
            Type::Param(index) => params[index].clone(),
            Type::Sort(SEQ, _) => Shape::List(ListForm::Vec, Box::new(arguments.remove(0))),
            Type::Sort(sort, _) => {
                Shape::Choice(Form::Enum("std::ops::Bound::"), self.variants(sort, &arguments))
            }
            Type::Tuple(_) | Type::Unknown(_) => Shape::Tuple(arguments),
        }
    }

    fn variants(&self, sort: usize, arguments: &[Shape]) -> Vec<Variant> {
        let variant = |&id: &usize| {
            let function = &self.spec.functions[id];
            let fields = function.params.iter().map(|field| self.substitute(&field.ty, arguments)).collect();
            Variant { name: function.name.clone(), fields, possible: true }
        };
        self.spec.sorts[sort].constructors.iter().map(variant).collect()
    }
}
