//! Fits the structs and enums that an adapter declares to a spec's sorts.

use adtfuzz_spec::ir::{SortId, Type};
use adtfuzz_spec::syntax::ast::TypeExpr;
use itertools::Itertools;

use super::fit::Fitter;
use super::{Form, Shape, Variant};

/// How Rust writes a struct, or one variant of an enum.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spelling {
    /// The struct or the enum.
    pub type_name: String,
    path: String,
    /// The names of the fields, if they stand in braces.
    keys: Option<Vec<String>>,
}

impl Spelling {
    /// An expression or a pattern with these fields.
    pub fn with(&self, fields: &[String]) -> String {
        match &self.keys {
            Some(keys) => {
                let fields = keys.iter().zip(fields).map(|(key, field)| format!("{key}: {field}"));
                format!("{} {{ {} }}", self.path, fields.format(", "))
            }
            None if fields.is_empty() => self.path.clone(),
            None => format!("{}({})", self.path, fields.join(", ")),
        }
    }
}

/// A type that `values!` has described: `Struct<Fill<_id<u64>>>`, `Newtype<Price<_0<u32>>>` or
/// `Enum_Side<Buy, Sell>`.
pub(super) struct Declared<'a> {
    pub name: String,
    kind: Kind,
    variants: Vec<(String, Vec<(String, &'a TypeExpr)>)>,
}

#[derive(PartialEq)]
enum Kind {
    Newtype,
    Struct,
    Enum,
}

fn applied(rust: &TypeExpr) -> Option<(String, &[TypeExpr])> {
    let TypeExpr::Named(name, arguments) = rust else { return None };
    Some((name.text.replace('·', "#"), arguments))
}

impl<'a> Declared<'a> {
    pub fn read(rust: &'a TypeExpr) -> Option<Self> {
        let field = |field: &'a TypeExpr| {
            let (key, ty) = applied(field)?;
            Some((key.strip_prefix('_')?.to_owned(), ty.first()?))
        };
        let variant = |variant: &'a TypeExpr| {
            let (name, fields) = applied(variant)?;
            Some((name, fields.iter().map(field).collect::<Option<Vec<_>>>()?))
        };
        let (head, variants) = applied(rust)?;
        let variants: Vec<_> = variants.iter().map(variant).collect::<Option<_>>()?;
        let first = variants.first()?;
        let (kind, name) = match head.as_str() {
            "Newtype" if first.1.len() == 1 => (Kind::Newtype, first.0.clone()),
            "Struct" => (Kind::Struct, first.0.clone()),
            _ => (Kind::Enum, head.strip_prefix("Enum_")?.to_owned()),
        };
        Some(Declared { name, kind, variants })
    }

    fn spelling(&self, variant: usize, setup: &str) -> Spelling {
        let (name, fields) = &self.variants[variant];
        let keys = fields.iter().map(|field| field.0.clone()).collect_vec();
        // A struct's alias is no function, so it too needs braces.
        let is_alias = self.kind != Kind::Enum && setup.contains(&format!("type {name} ="));
        Spelling {
            type_name: self.name.clone(),
            path: if self.kind == Kind::Enum { format!("{}::{name}", self.name) } else { name.clone() },
            keys: (is_alias || keys.first().is_some_and(|key| key != "0")).then_some(keys),
        }
    }
}

/// Values are matched by position. Names may differ, but one that has moved is a mistake.
fn check_order(what: &str, rust: &[&str], spec: &[&str]) -> Result<(), String> {
    let moved = |(at, name): (usize, &&str)| spec.contains(name) && spec[at] != *name;
    if rust.len() == spec.len() && !rust.iter().enumerate().any(moved) {
        return Ok(());
    }
    Err(format!("{what} `{}`, where the spec has `{}`", rust.join(", "), spec.join(", ")))
}

impl Fitter<'_> {
    /// Gives nothing if `ty` is not the kind of type that `declared` could fit.
    pub(super) fn fit_declared(&mut self, ty: &Type, declared: &Declared) -> Option<Result<Shape, String>> {
        let name = &declared.name;
        Some(match (ty, &declared.kind) {
            (Type::Sort(..), Kind::Newtype) => Err(format!(
                "`{name}` is a newtype of a scalar, which a spec declares as in `type {name} = Nat;`"
            )),
            (_, Kind::Newtype) => self.fit(ty, declared.variants[0].1[0].1).map(|mut shape| {
                if let Shape::Scalar(scalar) = &mut shape {
                    scalar.newtypes.push(declared.spelling(0, self.setup));
                }
                shape
            }),
            (Type::Sort(sort, types), _) if self.spec.sorts[*sort].observable => {
                self.fit_sort(*sort, types, declared)
            }
            _ => return None,
        })
    }

    fn fit_sort(&mut self, sort: SortId, types: &[Type], declared: &Declared) -> Result<Shape, String> {
        let spec = self.spec;
        let constructors = spec.sorts[sort].constructors.iter().map(|&id| &spec.functions[id]).collect_vec();
        check_order(
            &format!("`{}` has the variants", declared.name),
            &declared.variants.iter().map(|variant| variant.0.as_str()).collect_vec(),
            &constructors.iter().map(|function| function.name.as_str()).collect_vec(),
        )?;
        let mut variants = Vec::new();
        for (function, (name, fields)) in constructors.into_iter().zip(&declared.variants) {
            let unnamed = |name: &&str| *name == function.name;
            let names = function.params.iter().map(|param| param.name.as_str());
            check_order(
                &format!("`{name}` has the fields"),
                &fields.iter().map(|field| field.0.as_str()).collect_vec(),
                &names.map(|name| if unnamed(&name) { "_" } else { name }).collect_vec(),
            )?;
            let fields = function.params.iter().zip(fields);
            let fields =
                fields.map(|(param, field)| self.fit(&param.ty.instantiate(types), field.1)).try_collect()?;
            variants.push(Variant { name: function.name.clone(), fields, possible: true });
        }
        let spellings = (0..variants.len()).map(|variant| declared.spelling(variant, self.setup));
        Ok(Shape::Choice(Form::Declared(spellings.collect_vec().leak()), variants))
    }
}
