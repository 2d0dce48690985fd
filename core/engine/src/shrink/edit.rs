//! Random edits of a case, which keep to its operations, objects and sizes of number.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::IntKind;
use fastrand::Rng;

use super::walk::{self, Node};
use crate::case::{Case, Number, Run, Value};
use crate::target::{Instance, ListForm, Role, Scalar, Shape};

pub struct Editor<'a, 't> {
    pub instance: &'t Instance,
    pub numbers: Vec<(Number, &'t Scalar)>,
    /// Each as often as it should be chosen.
    pub bindings: Vec<usize>,
    pub slots: Vec<usize>,
    pub skipped: &'t [Move],
    /// New numbers stay below this, or else among the old ones.
    pub reach: Option<i128>,
    pub rng: &'a mut Rng,
}

impl Editor<'_, '_> {
    /// `case` after a few edits. It still ends with the same operation.
    pub fn edited(&mut self, mut case: Case) -> Case {
        let (instance, last) = (self.instance, case.steps.last().cloned());
        self.reach = [2, 3, 5, 32].get(self.rng.usize(..8)).copied();
        match self.rng.u8(..8) {
            0..3 => {
                let (odds, mut names) = (self.rng.u8(1..5), Vec::new());
                walk::walk(instance, &mut case, &mut |node| {
                    if let Node::Number(number, scalar) = node {
                        number.base = self.renamed(number.base, scalar, odds, &mut names);
                    }
                });
                if self.rng.bool() {
                    return case;
                }
            }
            3 => {
                self.start_afresh(&mut case);
                return case;
            }
            _ => {}
        }
        let mut nodes = 0;
        walk::walk(instance, &mut case, &mut |_| nodes += 1);
        let edits = [1, 1, 2, 2, 3, 4, 6, nodes / 2][self.rng.usize(..8)];
        walk::walk(instance, &mut case, &mut |node| {
            // There are few lists, and only an edit of one makes a case shorter.
            let weight = if matches!(node, Node::List(..)) { 1 + nodes / 6 } else { 1 };
            if self.rng.usize(..nodes) < edits.min(nodes / weight / 2).max(1) * weight {
                self.edit(node);
            }
        });
        let tag = |step: &Run| instance.resolve(&step.body[0]).0.index;
        case.steps.extend(last.filter(|last| case.steps.last().map(tag) != Some(tag(last))));
        case
    }

    /// Keeps only the outline: a random share of each list, with its ends, and with new numbers.
    fn start_afresh(&mut self, case: &mut Case) {
        let share = self.rng.u8(32..);
        walk::walk(self.instance, case, &mut |node| match node {
            Node::List(runs, _) => {
                let (len, mut places) = (runs.len(), 0..);
                runs.retain(|_| {
                    places.next().is_some_and(|at| at == 0 || at + 2 >= len) || self.rng.u8(..) <= share
                });
                runs.iter_mut().for_each(|run| run.count = (run.count * u64::from(share) / 256).max(1));
            }
            Node::Number(..) => self.edit(node),
            _ => {}
        });
    }

    /// Gives some values another, wherever they stand. One that is 0 seldom needs to be anything else.
    fn renamed(
        &mut self,
        old: i128,
        scalar: &Scalar,
        odds: u8,
        names: &mut Vec<((i128, Role), i128)>,
    ) -> i128 {
        names.iter().find(|name| name.0 == (old, scalar.role)).map(|name| name.1).unwrap_or_else(|| {
            let new = if self.rng.u8(..odds + u8::from(old == 0)) == 0 { self.number(scalar) } else { old };
            names.push(((old, scalar.role), new));
            new
        })
    }

    fn edit(&mut self, node: Node) {
        match node {
            Node::List(runs, item) => self.edit_list(runs, item),
            Node::Variant(value, shape) if self.rng.bool() => *value = self.value(shape),
            Node::Variant(..) => {}
            Node::Object(slot) => *slot = self.rng.choice(&self.slots).map_or(0, |slot| *slot),
            Node::Number(number, scalar) if number.stride == 0 => {
                *number = Number::linear(self.number(scalar), 0)
            }
            Node::Number(number, _) if number.modulus > 1 => {
                let modulus = self.rng.i128(number.modulus * 7 / 8..=number.modulus).max(2);
                *number = Number { modulus, stride: self.rng.i128(1..modulus), phase: 0, ..*number };
            }
            Node::Number(number, scalar) => number.base = self.number(scalar),
        }
    }

    fn edit_list(&mut self, runs: &mut Vec<Run>, item: &Shape) {
        let (at, other) = (self.rng.usize(..=runs.len()), self.rng.usize(..runs.len().max(1)));
        match (self.rng.u8(..8), runs.get_mut(other)) {
            (0..6, Some(run)) if run.count > 1 => {
                let most = [2, run.count / 16, run.count / 2][self.rng.usize(..3)].max(1);
                run.count = run.count.saturating_sub(self.rng.u64(1..=most)).max(1);
            }
            (0..3, Some(_)) => _ = runs.remove(other),
            (3..5, Some(_)) => {
                let run = runs.remove(other);
                runs.insert(at.min(runs.len()), run);
            }
            (5, Some(_)) => {
                runs.remove(other);
                runs.insert(at.min(runs.len()), Run::single(self.value(item)));
            }
            _ => runs.insert(at, Run::single(self.value(item))),
        }
    }

    fn number(&mut self, scalar: &Scalar) -> i128 {
        let alike = || {
            self.numbers.iter().filter(|(_, other)| other.role == scalar.role).map(|(number, _)| number.base)
        };
        let old = alike().nth(self.rng.usize(..alike().count().max(1)));
        let reach = self.reach.unwrap_or_else(|| alike().max().unwrap_or(0).max(0) + 2);
        let number = match (old, scalar.role, self.rng.u8(..8)) {
            (Some(old), Role::Int(IntKind::Char), _) | (Some(old), _, 0..2) => old,
            (None, Role::Int(IntKind::Char), _) => i128::from(b'a'),
            (Some(old), _, 2) => old + self.rng.i128(-1..=1),
            _ => self.rng.i128(0..reach),
        };
        number.clamp(scalar.min.into(), scalar.max.into())
    }

    fn value(&mut self, shape: &Shape) -> Value {
        match shape.plain() {
            Shape::Scalar(scalar) => Value::number(self.number(scalar)),
            Shape::Tuple(fields) => Value::Tuple(fields.iter().map(|field| self.value(field)).collect()),
            Shape::List(form, item) => {
                let len = self.rng.usize(usize::from(*form == ListForm::Script)..4);
                Value::List((0..len).map(|_| Run::single(self.value(item))).collect())
            }
            Shape::Choice(_, variants) => {
                let allowed = (0..variants.len()).filter(|&tag| {
                    variants[tag].possible
                        && !self.skipped.iter().any(|known| known.name() == variants[tag].name)
                });
                let tag = match std::ptr::eq(shape, &self.instance.call) {
                    true => self.rng.choice(&self.bindings).copied(),
                    false => allowed.clone().nth(self.rng.usize(..allowed.count().max(1))),
                };
                let tag = tag.unwrap_or(0);
                Value::Variant(tag, variants[tag].fields.iter().map(|field| self.value(field)).collect())
            }
            _ => Value::Object(self.rng.choice(&self.slots).map_or(0, |slot| *slot)),
        }
    }
}
