//! Equality, order and size of open values.

use std::cmp::Ordering;

use super::arithmetic::difference;
use super::linear::{Atom, Linear};
use super::path::Formula;
use super::{End, Open, Path, Step, assume};

impl Path<'_> {
    pub fn equal(&mut self, a: &Open, b: &Open) -> Step<bool> {
        Ok(self.compare(a, b, false)?.is_eq())
    }

    /// Whether `a >= b`, for values of any sort.
    pub fn at_least(&mut self, a: &Open, b: &Open) -> Step<bool> {
        match self.force_both(a, b)? {
            (Open::Node(..), _) | (_, Open::Node(..)) => Ok(self.compare(a, b, true)?.is_ge()),
            (a, b) => {
                let gap = self.gap(&a, &b)?;
                self.is_natural(&gap)
            }
        }
    }

    fn force_both(&mut self, a: &Open, b: &Open) -> Step<(Open, Open)> {
        self.force(a)?;
        self.force(b)?;
        Ok((self.top(a)?, self.top(b)?))
    }

    /// Unless `ordered`, two values that differ may be given in either order.
    fn compare(&mut self, a: &Open, b: &Open, ordered: bool) -> Step<Ordering> {
        if self.same(a, b)? {
            return Ok(Ordering::Equal);
        }
        match self.force_both(a, b)? {
            (Open::Node(f, these), Open::Node(g, those)) => {
                let mut fields = these.iter().zip(those.iter());
                fields.try_fold(f.cmp(&g), |order, (a, b)| match order {
                    Ordering::Equal => self.compare(a, b, ordered),
                    _ => Ok(order),
                })
            }
            (Open::Unknown(id), Open::Node(head, fields)) | (Open::Node(head, fields), Open::Unknown(id)) => {
                if self.occurs(id, &Open::Node(head, fields.clone()))? {
                    return if ordered { Err(End::Exhausted) } else { Ok(Ordering::Less) };
                }
                self.split(id, head, fields.len(), false)?;
                self.compare(a, b, ordered)
            }
            (a, b) => self.compare_sums(a, b),
        }
    }

    fn compare_sums(&mut self, a: Open, b: Open) -> Step<Ordering> {
        let (gap, reverse) = (self.gap(&a, &b)?, self.gap(&b, &a)?);
        let order = if !self.is_natural(&reverse)? {
            Ordering::Greater
        } else if !self.is_natural(&gap)? {
            Ordering::Less
        } else {
            Ordering::Equal
        };
        if order.is_ne() {
            if let (Open::Unknown(_), Open::Unknown(_)) = (&a, &b) {
                self.distinct.push([a, b]);
            }
        } else if let Some(&(Atom::Value(id), sign)) = gap.terms.iter().rfind(|term| term.1.abs() == 1) {
            // Solving for one unknown lets calls on equal arguments be seen as one.
            let solved = Linear::from(Atom::Value(id)).combine(1, &gap, -sign).ok_or(End::Exhausted)?;
            self.unknowns[id].value = Some(solved.into());
        }
        Ok(order)
    }

    /// Learns that the unknown `id` is `value`.
    pub(super) fn learn(&mut self, id: usize, value: &Open) -> Step<()> {
        let (unknown, value) = (Open::Unknown(id), self.top(value)?);
        let is_new = self.unknowns[id].value.is_none()
            && !self.occurs(id, &value)?
            && !matches!(&value, Open::Sum(sum) if sum.terms.iter().any(|term| term.0 == Atom::Value(id)));
        if !is_new {
            return assume(self.equal(&unknown, &value)?);
        }
        if !matches!(value, Open::Node(..)) && self.facts.mentions(Atom::Value(id)) {
            self.assume_at_least(&unknown, &value)?;
            self.assume_at_least(&value, &unknown)?;
        }
        self.unknowns[id].value = Some(value);
        Ok(())
    }

    /// Looks again, before a path is given up, at what was set aside on it.
    pub(super) fn reconsider(&mut self) -> Step<()> {
        let mut id = 0;
        while id < self.unknowns.len() {
            if self.unknowns[id].postponed {
                self.unfold(id)?;
            }
            id += 1;
        }
        for [a, b] in self.distinct.clone() {
            assume(!self.same(&a, &b)?)?;
        }
        Ok(())
    }

    /// Unfolds every call in `value`, as far as the depth allows.
    pub fn force_all(&mut self, value: &Open) -> Step<()> {
        match self.force(value)? {
            Open::Node(_, fields) => fields.iter().try_for_each(|field| self.force_all(field)),
            _ => Ok(()),
        }
    }

    /// How many constructors with fields `value` holds, as far as it is known.
    pub fn size(&mut self, value: &Open) -> Step<Linear> {
        match self.top(value)? {
            Open::Unknown(id) => Ok(Atom::Size(id).into()),
            Open::Sum(_) => Ok(0.into()),
            Open::Node(head, fields) => {
                let own = i128::from(head != super::Head::Tuple && !fields.is_empty());
                fields.iter().try_fold(Linear::from(own), |total, field| {
                    total.combine(1, &self.size(field)?, 1).ok_or(End::Exhausted)
                })
            }
        }
    }

    /// Applies the lemmas on growth to the calls made so far. Sizes should be taken right after.
    pub fn recall_growth(&mut self) -> Step<()> {
        for id in 0..self.unknowns.len() {
            let Some((Formula::Call(function), arguments)) = self.unknowns[id].origin.clone() else {
                continue;
            };
            for (&(_, index), &growth) in self.lemmas.growth.range((function, 0)..(function + 1, 0)) {
                let (before, after) = (self.size(&arguments[index])?, self.size(&Open::Unknown(id))?);
                self.assume_natural(difference(&difference(&before, &after)?, &(-growth).into())?)?;
            }
        }
        Ok(())
    }
}
