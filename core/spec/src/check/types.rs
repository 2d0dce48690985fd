//! Types as written to [`Type`]s. Aliases vanish here, and named integers get their numbers.

use std::cell::RefCell;
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostic::Span;
use crate::ir::*;
use crate::syntax::Parsed;
use crate::syntax::ast::{Name, TypeExpr};

const BUILT_IN: [&str; 11] =
    ["Self", "Bool", "Int", "Nat", "Index", "Count", "Char", "Text", "Iter", "Unordered", "Members"];
/// Built in too, unless a spec declares a sort of that name.
const PROVIDED: [&str; 3] = ["Byte", "Bytes", "Handle"];
/// Each alias can double the size of the one before.
const MAX_ALIAS_SIZE: usize = 200;

/// What `Self` and the parameters mean in one body.
#[derive(Clone, Default)]
pub(super) struct TypeScope {
    pub sort: Option<SortId>,
    pub params: Vec<(String, Type)>,
}

#[derive(Default)]
pub(super) struct Types {
    aliases: BTreeMap<String, Type>,
    pub integers: RefCell<Vec<Integer>>,
}

fn size(ty: &Type) -> usize {
    1 + ty.arguments().iter().map(size).sum::<usize>()
}

impl Spec {
    /// The least and the greatest argument of a kind.
    pub fn bounds(&self, kind: IntKind) -> (i64, u64) {
        match kind {
            IntKind::Int => (i64::MIN, i64::MAX as u64),
            IntKind::Nat | IntKind::Index | IntKind::Count => (0, u64::MAX),
            IntKind::Char => (0, char::MAX.into()),
            IntKind::Named(index) => {
                (self.integers[usize::from(index)].min, self.integers[usize::from(index)].max)
            }
        }
    }
}

impl Types {
    pub fn check_unused(&self, sorts: &[Sort], name: &Name) -> Parsed<()> {
        let text = name.text.as_str();
        if BUILT_IN.contains(&text)
            || self.aliases.contains_key(text)
            || sorts.iter().any(|sort| sort.name == text)
        {
            return Err(name.span.problem(format!("there is already a sort named `{text}`")));
        }
        Ok(())
    }

    /// `type name = ty;`
    pub fn alias(&mut self, sorts: &[Sort], name: &Name, ty: &TypeExpr) -> Parsed<()> {
        self.check_unused(sorts, name)?;
        let like = |min, max| Integer { name: name.text.clone(), min, max, is_handle: false };
        let ty = match self.resolve(sorts, ty, &TypeScope::default())? {
            Type::Int(IntKind::Int) => self.integer(like(i64::MIN, i64::MAX as u64), name.span)?,
            Type::Int(IntKind::Nat) => self.integer(like(0, u64::MAX), name.span)?,
            Type::Int(IntKind::Named(index)) => {
                let old = self.integers.borrow()[usize::from(index)].clone();
                self.integer(Integer { name: name.text.clone(), ..old }, name.span)?
            }
            ty if size(&ty) > MAX_ALIAS_SIZE => {
                return Err(name.span.problem(format!("a type can have at most {MAX_ALIAS_SIZE} parts")));
            }
            ty => ty,
        };
        self.aliases.insert(name.text.clone(), ty);
        Ok(())
    }

    fn integer(&self, integer: Integer, span: Span) -> Parsed<Type> {
        let mut integers = self.integers.borrow_mut();
        let index = integers.iter().position(|known| *known == integer).unwrap_or(integers.len());
        if index == MAX_INTEGERS {
            return Err(span.problem(format!("a spec can have at most {MAX_INTEGERS} integer types")));
        } else if index == integers.len() {
            integers.push(integer);
        }
        Ok(Type::Int(IntKind::Named(index as u16)))
    }

    pub fn resolve(&self, sorts: &[Sort], ty: &TypeExpr, scope: &TypeScope) -> Parsed<Type> {
        match ty {
            TypeExpr::Named(name, arguments) => self.named(sorts, name, arguments, scope),
            TypeExpr::Tuple(items) => {
                Ok(Type::Tuple(items.iter().map(|ty| self.resolve(sorts, ty, scope)).try_collect()?))
            }
            &TypeExpr::Range(min, max, span) => {
                self.integer(Integer { name: format!("{min}..={max}"), min, max, is_handle: false }, span)
            }
            TypeExpr::Reference(_, _, span) => Err(span
                .problem("only a whole parameter can be a reference")
                .help("a spec's results are values: leave out the `&`")),
        }
    }

    pub fn named(
        &self,
        sorts: &[Sort],
        name: &Name,
        arguments: &[TypeExpr],
        scope: &TypeScope,
    ) -> Parsed<Type> {
        let arguments: Vec<Type> = arguments.iter().map(|ty| self.resolve(sorts, ty, scope)).try_collect()?;
        let param = scope.params.iter().rfind(|param| param.0 == name.text).map(|param| &param.1);
        let declared = sorts.iter().position(|sort| sort.name == name.text);
        let provided = |text: &str, max| {
            self.integer(
                Integer { name: text.to_owned(), min: 0, max, is_handle: text == "Handle" },
                name.span,
            )
        };
        let (arity, ty) =
            match (name.text.as_str(), param.or(self.aliases.get(&name.text)), scope.sort, declared) {
                (_, Some(ty), ..) => (0, ty.clone()),
                ("Self", _, Some(sort), _) => {
                    (0, Type::Sort(sort, (0..sorts[sort].params.len()).map(Type::Param).collect()))
                }
                ("Bool" | "bool", ..) => (0, Type::Bool),
                ("Int", ..) => (0, Type::INT),
                ("Nat", ..) => (0, Type::Int(IntKind::Nat)),
                ("Index", ..) => (0, Type::Int(IntKind::Index)),
                ("Count", ..) => (0, Type::Int(IntKind::Count)),
                ("Char", ..) => (0, Type::Int(IntKind::Char)),
                ("Text", ..) => (0, Type::Sort(SEQ, vec![Type::Int(IntKind::Char)])),
                ("Iter", ..) => (1, Type::Sort(SEQ, arguments.clone())),
                ("Unordered" | "Members", ..) => {
                    return Err(name
                        .span
                        .problem(format!("`{}` can only be a function's whole result", name.text)));
                }
                (.., Some(sort)) => (sorts[sort].params.len(), Type::Sort(sort, arguments.clone())),
                ("Byte", ..) => (0, provided("Byte", 255)?),
                ("Bytes", ..) => (0, Type::Sort(SEQ, vec![provided("Byte", 255)?])),
                ("Handle", ..) => (0, provided("Handle", u32::MAX.into())?),
                (text, ..) => {
                    let params = scope.params.iter().map(|param| &param.0);
                    let known = sorts.iter().map(|sort| &sort.name).chain(params).chain(self.aliases.keys());
                    return Err(name
                        .span
                        .problem(format!("unknown sort `{text}`"))
                        .near(text, known.map(String::as_str).chain(BUILT_IN).chain(PROVIDED)));
                }
            };
        if arguments.len() != arity {
            let problem = format!("`{}` takes {arity} type argument(s), not {}", name.text, arguments.len());
            return Err(name.span.problem(problem));
        }
        Ok(ty)
    }
}
