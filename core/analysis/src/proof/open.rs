//! Values with unknowns in them.

use std::rc::Rc;

use adtfuzz_spec::ir::FnId;
use adtfuzz_spec::rewrite::Value;

use super::linear::{Atom, Linear};

/// The top of a value that is no integer. The derived order is that of `<`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Head {
    Bool(bool),
    Tuple,
    Constructor(FnId),
}

impl Head {
    pub fn of(value: &Value) -> Option<Head> {
        match value {
            Value::Int(_) | Value::Tagged(_) => None,
            Value::Bool(truth) => Some(Head::Bool(*truth)),
            Value::Tuple(_) => Some(Head::Tuple),
            Value::Constructor(id, _) => Some(Head::Constructor(*id)),
        }
    }
}

/// A value with unknowns in it.
#[derive(Debug, Clone, PartialEq)]
pub enum Open {
    Unknown(usize),
    /// An integer that is not just one unknown.
    Sum(Linear),
    Node(Head, Rc<[Open]>),
}

impl From<&Value> for Open {
    fn from(value: &Value) -> Open {
        match (Head::of(value), value) {
            (Some(head), _) => Open::Node(head, value.fields().iter().map(Open::from).collect()),
            (None, Value::Int(n)) => (*n).into(),
            (None, _) => unreachable!("the search draws no tagged element"),
        }
    }
}

impl From<bool> for Open {
    fn from(truth: bool) -> Open {
        Open::Node(Head::Bool(truth), Rc::new([]))
    }
}

impl From<i128> for Open {
    fn from(n: i128) -> Open {
        Open::Sum(n.into())
    }
}

impl From<Linear> for Open {
    fn from(sum: Linear) -> Open {
        match (&sum.terms[..], sum.constant) {
            ([(Atom::Value(id), 1)], 0) => Open::Unknown(*id),
            _ => Open::Sum(sum),
        }
    }
}
