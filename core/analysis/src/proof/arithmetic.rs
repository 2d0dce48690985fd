//! Integers on a path. What is linear is exact; of the rest, only signs and bounds are known.

use adtfuzz_spec::ir::Operator;

use super::linear::{Atom, Linear};
use super::path::Formula;
use super::{End, Open, Path, Step, assume};

/// `a - b`.
pub(super) fn difference(a: &Linear, b: &Linear) -> Step<Linear> {
    a.combine(1, b, -1).ok_or(End::Exhausted)
}

impl Path<'_> {
    /// `a - b`, with nothing unfolded.
    pub(super) fn gap(&mut self, a: &Open, b: &Open) -> Step<Linear> {
        difference(&self.sum(a)?, &self.sum(b)?)
    }

    fn allows(&mut self, sum: &Linear) -> Step<bool> {
        if let Some(constant) = sum.as_constant() {
            return Ok(constant >= 0);
        }
        self.spend(4 + self.facts.count())?;
        Ok(self.facts.allows(sum))
    }

    /// Whether `a - b >= least` follows from the facts.
    pub fn exceeds(&mut self, a: &Linear, b: &Linear, least: i128) -> Step<bool> {
        Ok(!self.allows(&difference(&(least - 1).into(), &difference(a, b)?)?)?)
    }

    /// Whether `sum >= 0`, which is a choice unless the facts decide it.
    pub(super) fn is_natural(&mut self, sum: &Linear) -> Step<bool> {
        let opposite = difference(&(-1).into(), sum)?;
        let holds = match (self.allows(sum)?, self.allows(&opposite)?) {
            (false, false) => return Err(End::Settled),
            (true, true) => self.choose(2)? == 0,
            (holds, _) => holds,
        };
        self.facts.add(if holds { sum.clone() } else { opposite });
        Ok(holds)
    }

    pub(super) fn assume_natural(&mut self, sum: Linear) -> Step<()> {
        assume(self.allows(&sum)?)?;
        self.facts.add(sum);
        Ok(())
    }

    /// Takes the integer `a` to be at least `b`.
    pub fn assume_at_least(&mut self, a: &Open, b: &Open) -> Step<()> {
        let gap = self.gap(a, b)?;
        self.assume_natural(gap)
    }

    pub fn apply(&mut self, operator: Operator, a: &Open, b: &Open) -> Step<Open> {
        let sum = match operator {
            Operator::Eq => return Ok(self.equal(a, b)?.into()),
            Operator::Ne => return Ok((!self.equal(a, b)?).into()),
            Operator::Ge => return Ok(self.at_least(a, b)?.into()),
            Operator::Le => return Ok(self.at_least(b, a)?.into()),
            Operator::Lt => return Ok((!self.at_least(a, b)?).into()),
            Operator::Gt => return Ok((!self.at_least(b, a)?).into()),
            Operator::Add => self.sum(a)?.combine(1, &self.sum(b)?, 1),
            Operator::Sub => Some(self.gap(a, b)?),
            Operator::Mul => match (self.sum(a)?, self.sum(b)?) {
                (factor, other) | (other, factor) if factor.terms.is_empty() => {
                    other.combine(factor.constant, &factor, 0)
                }
                _ => return self.nonlinear(operator, a, b).map(Open::Unknown),
            },
            Operator::Div | Operator::Rem => return self.divide(operator, a, b),
        };
        sum.map(Open::from).ok_or(End::Exhausted)
    }

    fn nonlinear(&mut self, operator: Operator, a: &Open, b: &Open) -> Step<usize> {
        Ok(self.name(Formula::Arithmetic(operator), &[a.clone(), b.clone()])?.0)
    }

    /// Division rounds towards 0, so a remainder has the sign of `a` and is nearer to 0 than `b`.
    fn divide(&mut self, operator: Operator, a: &Open, b: &Open) -> Step<Open> {
        let zero = Open::from(0);
        if self.equal(b, &zero)? {
            return Err(End::Stuck);
        }
        let sign = |is_natural: bool| if is_natural { 1 } else { -1 };
        let (sign_of_a, sign_of_b) = (sign(self.at_least(a, &zero)?), sign(self.at_least(b, &zero)?));
        let (quotient, divisor) = (self.nonlinear(Operator::Div, a, b)?, self.sum(b)?);
        let remainder = match divisor.as_constant().and_then(i128::checked_neg) {
            Some(factor) => self.sum(a)?.combine(1, &self.sum(&Open::Unknown(quotient))?, factor),
            None => {
                let remainder = Open::Unknown(self.nonlinear(Operator::Rem, a, b)?);
                Some(self.sum(&remainder)?)
            }
        };
        let remainder = remainder.ok_or(End::Exhausted)?;
        let magnitude = remainder.combine(sign_of_a, &0.into(), 0).ok_or(End::Exhausted)?;
        let room = divisor.combine(sign_of_b, &magnitude, -1).ok_or(End::Exhausted)?;
        self.assume_natural(magnitude)?;
        self.assume_natural(difference(&room, &1.into())?)?;
        Ok(if operator == Operator::Div { Linear::from(Atom::Value(quotient)) } else { remainder }.into())
    }
}
