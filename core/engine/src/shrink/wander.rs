//! The other passes stop where no single change helps, and that place differs from seed to seed.
//! This pass changes several things at once, and walks among failing cases that are no smaller.
//! Its choices come from a fixed seed.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::IntKind;
use fastrand::Rng;
use itertools::Itertools;

use super::Shrinker;
use super::attempt::Culprit;
use super::rank::{self, is_flat};
use super::walk::{self, Node};
use crate::case::{Case, Number, Run, Value};
use crate::target::{ListForm, Role, Scalar, Shape};

/// A case of up to this size wanders with its loops written out.
const SMALL: u64 = 64;
/// How much larger than the smallest one met a wandering case may be.
const SLACK: u64 = 2;
/// The work to spend after the last gain: for each unit of a case's size, and at most on a small and a large case.
const PATIENCE: u64 = 12_000;
const SMALL_PATIENCE: u64 = 3_000_000;
const LARGE_PATIENCE: u64 = 15_000_000;

impl Shrinker<'_, '_> {
    pub(super) fn wander(&mut self) {
        let (mut rng, mut gained_at) = (Rng::with_seed(0), self.work);
        let mut walker = self.best.clone();
        let mut least = rank::size(&walker);
        while !self.is_spent() {
            let size = rank::size(&self.best);
            // Numbers that would not go lower say that few cases fail, and that those take long to find.
            let patience = match size {
                ..=SMALL => {
                    SMALL_PATIENCE.min(PATIENCE * size * (size + self.rank.magnitude.min(1000) as u64))
                }
                _ => LARGE_PATIENCE.min(PATIENCE.saturating_mul(size)),
            };
            if self.work - gained_at > patience {
                break;
            }
            let before = self.rank.clone();
            if size > SMALL {
                let candidate = self.edited(self.best.clone(), &mut rng);
                self.attempt_nearby(candidate);
            } else if rng.bool() && is_flat(&self.best) {
                let candidate = self.edited(self.best.clone(), &mut rng);
                self.attempt(candidate);
            } else {
                let candidate = self.edited(walk::flattened(self.instance, walker.clone(), SMALL), &mut rng);
                self.work += 2 * size;
                let fits = rank::size(&candidate) <= least + SLACK * u64::from(rng.u8(..4) == 0);
                if let Some((case, failure)) =
                    fits.then(|| self.reproduce(&candidate, Culprit::Same)).flatten()
                {
                    (least, walker) = (least.min(rank::size(&case)), case.clone());
                    if rank::size(&case) <= size {
                        self.keep((walk::folded(self.instance, &case), failure));
                    }
                }
            }
            self.work += 1;
            if self.rank < before {
                self.descend(false);
                gained_at = self.work;
                if rank::size(&self.best) < least {
                    (least, walker) = (rank::size(&self.best), self.best.clone());
                }
            }
        }
    }

    /// `case` after a few random edits, with only the operations that the best case has.
    fn edited(&self, mut case: Case, rng: &mut Rng) -> Case {
        let numbers = walk::numbers(self.instance, &case);
        let mut editor = Editor {
            numbers: &numbers,
            bindings: self.best.written().map(|call| self.instance.resolve(call).0.index).unique().collect(),
            slots: self.slots(&case.steps),
            skipped: &self.target.skipped_moves,
            reach: [2, 3, 5, 32].get(rng.usize(..8)).copied(),
            rng,
        };
        if editor.rng.u8(..3) == 0 {
            case = walk::with_numbers(self.instance, &case, editor.renaming());
            if editor.rng.bool() {
                return case;
            }
        }
        let mut nodes = 0;
        walk::walk(self.instance, &mut case, &mut |_| nodes += 1);
        let (edits, last) =
            ([1, 1, 2, 2, 3, 4, 6, nodes / 2][editor.rng.usize(..8)], case.steps.last().cloned());
        walk::walk(self.instance, &mut case, &mut |node| {
            // There are few lists, and only an edit of one makes a case shorter.
            let weight = if matches!(node, Node::List(..)) { 1 + nodes / 6 } else { 1 };
            if editor.rng.usize(..nodes) < edits.min(nodes / weight / 2).max(1) * weight {
                editor.edit(node);
            }
        });
        let tag = |step: &Run| self.instance.resolve(&step.body[0]).0.index;
        case.steps.extend(last.filter(|last| case.steps.last().map(tag) != Some(tag(last))));
        case
    }
}

struct Editor<'a, 's> {
    numbers: &'a [(Number, &'s Scalar)],
    bindings: Vec<usize>,
    slots: Vec<usize>,
    skipped: &'a [Move],
    /// New numbers stay below this, or else among the old ones.
    reach: Option<i128>,
    rng: &'a mut Rng,
}

impl Editor<'_, '_> {
    /// Gives some values another, wherever they stand.
    fn renaming(&mut self) -> impl FnMut(usize, &mut Number, &Scalar) {
        let (odds, mut names) = (self.rng.u8(1..5), Vec::new());
        move |_, number, scalar| {
            let old = (number.base, scalar.role);
            number.base =
                names.iter().find(|(known, _)| *known == old).map(|(_, new)| *new).unwrap_or_else(|| {
                    // A value that is 0 seldom needs to be anything else.
                    let new = if self.rng.u8(..odds + u8::from(old.0 == 0)) == 0 {
                        self.number(scalar)
                    } else {
                        old.0
                    };
                    names.push((old, new));
                    new
                });
        }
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
                let is_call = variants.iter().any(|variant| variant.fields.contains(&Shape::Object));
                let allowed = variants.iter().enumerate().filter(|(tag, variant)| match is_call {
                    true => self.bindings.contains(tag),
                    false => {
                        variant.possible && !self.skipped.iter().any(|known| known.name() == variant.name)
                    }
                });
                let tag = self.rng.choice(allowed.collect_vec()).map_or(0, |(tag, _)| tag);
                Value::Variant(tag, variants[tag].fields.iter().map(|field| self.value(field)).collect())
            }
            _ => Value::Object(self.rng.choice(&self.slots).map_or(0, |slot| *slot)),
        }
    }
}
