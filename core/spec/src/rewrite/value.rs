//! Normal forms.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::Cause;
use crate::ir::*;

/// A normal form. The derived order is the one that `<` has in specs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// An integer, or an element.
    Int(i128),
    /// An element that can be told from its equals.
    Tagged(Tagged),
    /// A truth value.
    Bool(bool),
    /// A tuple.
    Tuple(Rc<[Value]>),
    /// A constructor with its fields, or a stuck call.
    Constructor(FnId, Rc<[Value]>),
}

/// A number whose lowest bit takes no part in comparisons.
#[derive(Debug, Clone, Copy)]
pub struct Tagged(pub u64);

impl Ord for Tagged {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0 >> 1).cmp(&(other.0 >> 1))
    }
}

impl PartialOrd for Tagged {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Tagged {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Tagged {}

impl Hash for Tagged {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0 >> 1).hash(state);
    }
}

impl Value {
    /// The prelude's `Seq` of these items.
    pub fn seq(spec: &Spec, items: Vec<Value>) -> Value {
        let [nil, cons] = [0, 1].map(|tag| spec.sorts[SEQ].constructors[tag]);
        let prepend = |rest, item| Value::Constructor(cons, Rc::new([item, rest]));
        items.into_iter().rfold(Value::Constructor(nil, Rc::new([])), prepend)
    }

    /// The items of a `Seq`.
    pub fn items(&self) -> impl Iterator<Item = &Value> {
        std::iter::successors(Some(self), |cell| cell.fields().get(1))
            .filter_map(|cell| cell.fields().first())
    }

    /// The values directly inside this one.
    pub fn fields(&self) -> &[Value] {
        match self {
            Value::Tuple(fields) | Value::Constructor(_, fields) => fields,
            Value::Int(_) | Value::Tagged(_) | Value::Bool(_) => &[],
        }
    }

    /// Whether it matches. The pattern's variables are set in `bound`, also some if it does not.
    pub fn matches(&self, pattern: &Pattern, bound: &mut [Value]) -> bool {
        match (pattern, self) {
            (Pattern::Any, _) => true,
            (Pattern::Var(id), _) => {
                bound[*id] = self.clone();
                true
            }
            (Pattern::Int(n), _) => *self == Value::Int(*n),
            (Pattern::Bool(b), _) => *self == Value::Bool(*b),
            (Pattern::Constructor(wanted, _), Value::Constructor(found, _)) if wanted != found => false,
            (Pattern::Tuple(patterns) | Pattern::Constructor(_, patterns), _) => {
                patterns.iter().zip(self.fields()).all(|(pattern, field)| field.matches(pattern, bound))
            }
        }
    }

    /// `self operator right`.
    pub fn apply(self, operator: Operator, right: Value) -> Result<Value, Cause> {
        let arithmetic = match operator {
            Operator::Eq => return Ok(Value::Bool(self == right)),
            Operator::Ne => return Ok(Value::Bool(self != right)),
            Operator::Lt => return Ok(Value::Bool(self < right)),
            Operator::Le => return Ok(Value::Bool(self <= right)),
            Operator::Gt => return Ok(Value::Bool(self > right)),
            Operator::Ge => return Ok(Value::Bool(self >= right)),
            Operator::Add => i128::checked_add,
            Operator::Sub => i128::checked_sub,
            Operator::Mul => i128::checked_mul,
            Operator::Div => i128::checked_div,
            Operator::Rem => i128::checked_rem,
        };
        let (Value::Int(left), Value::Int(right)) = (self, right) else {
            unreachable!("the term is well sorted")
        };
        let undefined = || Cause::Arithmetic(format!("{left} {} {right}", operator.mark()));
        arithmetic(left, right).map(Value::Int).ok_or_else(undefined)
    }
}
