//! Results that a function returns whole: through a pointer that may be NULL, or as a C++ value.

use adtfuzz_engine::target::c::*;
use adtfuzz_spec::ir::{SEQ, Type};
use itertools::Itertools;

use super::{Fitted, Fitter, Holding, operand, string_part};
use crate::kind::{Kind, kind};
use crate::scan::Function;

impl Fitter<'_> {
    /// Fits a result that is returned whole. It has `items` if it is an iterator.
    pub(super) fn whole(
        &mut self,
        ty: &Type,
        items: Option<&Type>,
        function: &Function,
        cpp: bool,
    ) -> Fitted<Part> {
        let own = &function.returns;
        let typed =
            if cpp { format!("decltype(adtf_result_of({}))", function.name) } else { own.to_string() };
        let value = Expression { real: RESULT.to_owned(), typed: format!("ADTF_SOME({typed})") };
        let is_deduced = own.mentions("auto") || own.mentions("decltype");
        let is_template = cpp && (is_deduced || own.mentions("<") || own.is_string() || own.count("&") > 0);
        let is_element = own.count("*") == 0 && !is_template
            || own.is_bytes() && own.mentions("char")
            || own.pointee().is_some_and(|ty| ty.is("void"));
        let is_flag = own.is("bool");
        match (kind(self.spec, ty), ty.arguments()) {
            // An element that is a pointer is never NULL, so NULL can be `None`.
            (Kind::Choice(sort, Some(tag @ Tag::Truth(1)), _), [Type::Param(index)])
                if is_element && !is_flag =>
            {
                let leaf = self.leaf(Holding::Itself)?.0;
                let variants = vec![Vec::new(), vec![Part::Scalar(leaf.clone(), Meaning::Element(*index))]];
                Ok(Part::Choice { sort: sort.name.clone(), tag: Some((leaf, tag)), variants })
            }
            (Kind::Choice(_, Some(Tag::Truth(1)), _), [some])
                if own.count("*") > 0 && matches!(kind(self.spec, some), Kind::Scalar(_)) =>
            {
                self.returned = None;
                self.member(ty, value)
            }
            (Kind::Tuple([]), _) => Err("the operation has none".to_owned()),
            _ if is_template || cpp && (items.is_some() || matches!(ty, Type::Sort(SEQ, _))) => {
                self.returned = None;
                match items {
                    Some(item) => self.range(item, value),
                    None => self.member(ty, value),
                }
            }
            _ => self
                .part(ty, Holding::ThroughPointer)
                .map_err(|cause| format!("{cause}; to leave the result out, return `void`")),
        }
    }

    /// Takes a returned value apart with `*`, `std::get` and `for`.
    fn member(&mut self, ty: &Type, value: Expression) -> Fitted<Part> {
        let field = |index: usize| value.map(|tuple| format!("std::get<{index}>({tuple})"));
        let leaf = Leaf { name: value.real.clone(), ty: format!("ADTF_TYPE({})", value.typed) };
        let is_listed = value.real.contains(ITEM);
        Ok(match kind(self.spec, ty) {
            Kind::Scalar(meaning) => Part::Scalar(leaf, meaning),
            Kind::Text => string_part(leaf),
            Kind::Tuple(fields) => Part::Tuple(
                fields.iter().enumerate().map(|(index, ty)| self.member(ty, field(index))).try_collect()?,
            ),
            Kind::List(item) if !is_listed => self.range(item, value)?,
            Kind::Range(end) => Part::Range {
                inclusive: false,
                ends: [self.member(end, field(0))?, self.member(end, field(1))?].into(),
            },
            Kind::Choice(sort, Some(tag), variants)
                if matches!(tag, Tag::Truth(_)) || variants.iter().all(Vec::is_empty) =>
            {
                let mut variant = |(position, fields): (usize, &Vec<Type>)| {
                    let is_true = tag == Tag::Truth(position);
                    let inner = || {
                        value.map(|whole| {
                            if is_true { format!("*{whole}") } else { format!("{}.error()", operand(whole)) }
                        })
                    };
                    fields.iter().map(|ty| self.member(ty, inner())).collect::<Fitted<Vec<_>>>()
                };
                let variants = variants.iter().enumerate().map(&mut variant).try_collect()?;
                Part::Choice { sort: sort.name.clone(), tag: Some((leaf, tag)), variants }
            }
            _ => return Err("its parts must be written through pointers".to_owned()),
        })
    }

    fn range(&mut self, item: &Type, range: Expression) -> Fitted<Part> {
        let each = Expression { real: ITEM.to_owned(), typed: format!("(*std::begin({}))", range.typed) };
        let item = self.member(item, each)?.into();
        Ok(self.list(item, Feed::Range(range.real)))
    }
}

/// An expression, and one of the same type that needs no variable in scope.
struct Expression {
    real: String,
    typed: String,
}

impl Expression {
    fn map(&self, change: impl Fn(&str) -> String) -> Expression {
        Expression { real: change(&self.real), typed: change(&self.typed) }
    }
}
