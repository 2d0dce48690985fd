//! Terms to open values, and the unfolding of the calls that they name.

use adtfuzz_spec::ir::{FnId, MAP, OPTION, Pattern, SEQ, Term};

use super::linear::Atom;
use super::matching::Bound;
use super::path::Formula;
use super::{End, Head, Open, Path, Step, assume};

impl Path<'_> {
    /// Runs `step` unwatched, and takes its terms to have values.
    pub fn quietly<T>(&mut self, step: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let watch = self.watch.take();
        let result = step(self);
        self.watch = watch;
        if self.minds_stuck { result } else { result.map_err(End::stuck_is_settled) }
    }

    /// The value of `term`, whose calls are not taken to be made: each is some function of its arguments.
    pub fn uninterpreted(&mut self, term: &Term, bound: &mut Bound) -> Step<Open> {
        let generation = std::mem::replace(&mut self.generation, usize::MAX);
        let value = self.quietly(|path| path.term(term, bound));
        self.generation = generation;
        value
    }

    fn terms<T: FromIterator<Open>>(&mut self, terms: &[Term], bound: &mut Bound) -> Step<T> {
        terms.iter().map(|term| self.term(term, bound)).collect()
    }

    fn holds(&mut self, test: &Term, bound: &mut Bound) -> Step<bool> {
        let value = self.term(test, bound)?;
        self.matches(&Pattern::Bool(true), &value, bound, false)
    }

    pub fn term(&mut self, term: &Term, bound: &mut Bound) -> Step<Open> {
        self.spend(1)?;
        match term {
            Term::Var(id) => Ok(bound[*id].clone().expect("a variable is bound before it is used")),
            Term::Int(n) => Ok((*n).into()),
            Term::Bool(truth) => Ok((*truth).into()),
            Term::Setting(id) => self.option(*id),
            Term::Tuple(items) => Ok(Open::Node(Head::Tuple, self.terms(items, bound)?)),
            Term::Field(tuple, index, count) => {
                let tuple = self.term(tuple, bound)?;
                Ok(self.fields(&tuple, Head::Tuple, *count, true)?.expect("a tuple has no rival")[*index]
                    .clone())
            }
            Term::Call(id, _, arguments) if self.spec.functions[*id].constructor => {
                Ok(Open::Node(Head::Constructor(*id), self.terms(arguments, bound)?))
            }
            Term::Call(id, _, arguments) => {
                let arguments: Vec<Open> = self.terms(arguments, bound)?;
                self.call(*id, &arguments)
            }
            Term::Operator(operator, operands) => {
                let (a, b) = (self.term(&operands[0], bound)?, self.term(&operands[1], bound)?);
                self.apply(*operator, &a, &b)
            }
            Term::If(parts) => {
                let branch = if self.holds(&parts[0], bound)? { 1 } else { 2 };
                self.term(&parts[branch], bound)
            }
            Term::Each(pattern, parts) => {
                let source = self.term(&parts[0], bound)?;
                // One path shows the watch the calls made for any one item, and another goes on.
                if self.watch.is_some() && self.choose(2)? == 0 {
                    let item = self.any_item(&source)?;
                    assume(self.matches(pattern, &item, bound, true)? && self.holds(&parts[1], bound)?)?;
                    return self.term(&parts[2], bound).and(Err(End::Settled));
                }
                let mut captured = Vec::new();
                crate::rules::visit(term, &mut |part| {
                    if let Term::Var(id) = part {
                        captured.extend(bound[*id].clone());
                    }
                });
                Ok(Open::Unknown(self.name(Formula::Comprehension(term.clone()), &captured)?.0))
            }
        }
    }

    fn option(&mut self, id: usize) -> Step<Open> {
        if let Some(known) = &self.options[id] {
            return Ok(known.clone());
        }
        let value = self.fresh();
        if self.spec.options[id].default.is_some() {
            self.assume_at_least(&value, &0.into())?;
        }
        self.options[id] = Some(value.clone());
        Ok(value)
    }

    fn seq_function(&self, name: &str) -> FnId {
        self.spec.sorts[SEQ].scope[name]
    }

    /// Any item of a sequence. Those of `i..j` are known to lie between.
    fn any_item(&mut self, source: &Open) -> Step<Open> {
        let item = self.fresh();
        if let Open::Unknown(id) = source
            && let Some((formula, ends)) = self.unknowns[*id].origin.clone()
            && formula == Formula::Call(self.seq_function("range"))
        {
            assume(self.at_least(&item, &ends[0])? && !self.at_least(&item, &ends[1])?)?;
        }
        Ok(item)
    }

    /// Shows a call to the watch, and gives its value or a name for it.
    pub fn call(&mut self, function: FnId, arguments: &[Open]) -> Step<Open> {
        if let Some(watch) = self.watch
            && let Some(value) = watch(self, function, arguments)?
        {
            return Ok(value);
        }
        let (id, is_new) = self.name(Formula::Call(function), arguments)?;
        let declared = &self.spec.functions[function];
        // The rules of a map hold only if its keys ascend, which a path cannot say. An open
        // function has values beyond its rules.
        let is_opaque = declared.native && declared.sort == Some(MAP) || declared.open;
        if is_new && !is_opaque {
            self.unknowns[id].folded = Some(self.generation);
        }
        if is_new && self.lemmas.natural_results.contains(&function) {
            self.facts.add(Atom::Value(id).into());
        }
        Ok(Open::Unknown(id))
    }

    /// `value`, with the calls at its top unfolded as far as the depth allows.
    pub fn force(&mut self, value: &Open) -> Step<Open> {
        loop {
            let value = self.top(value)?;
            let unfolded = match &value {
                Open::Unknown(id) => self.unfold(*id)?,
                Open::Sum(sum) => sum.terms.iter().try_fold(false, |any, term| {
                    let (Atom::Value(id) | Atom::Size(id)) = term.0;
                    Ok(any | self.unfold(id)?)
                })?,
                Open::Node(..) => return Ok(value),
            };
            if !unfolded {
                return self.top(&value);
            }
        }
    }

    /// Unfolds the call that the unknown `id` stands for, if it can.
    pub(super) fn unfold(&mut self, id: usize) -> Step<bool> {
        let unknown = &mut self.unknowns[id];
        let (Some(generation), Some((Formula::Call(function), arguments))) =
            (unknown.folded, unknown.origin.clone())
        else {
            return Ok(false);
        };
        if generation >= self.depth {
            self.held_back = true;
            return Ok(false);
        }
        unknown.folded = None;
        let (len, get) = (self.seq_function("len"), self.seq_function("get"));
        let is_shapeless =
            (function == len || function == get) && matches!(self.force(&arguments[0])?, Open::Unknown(_));
        self.unknowns[id].postponed = is_shapeless && function == len;
        if self.unknowns[id].postponed {
            self.unknowns[id].folded = Some(generation);
            return Ok(false);
        }
        let outer = std::mem::replace(&mut self.generation, generation + usize::from(!is_shapeless));
        let value = self.quietly(|path| match is_shapeless {
            true => path.any_lookup(&arguments[0], &arguments[1]),
            false => path.enter(function, &arguments),
        });
        self.generation = outer;
        self.learn(id, &value?)?;
        Ok(true)
    }

    /// `sequence.get(index)` by what its rules imply: it finds something exactly within the length.
    fn any_lookup(&mut self, sequence: &Open, index: &Open) -> Step<Open> {
        let len = self.call(self.seq_function("len"), std::slice::from_ref(sequence))?;
        let is_within = self.at_least(index, &0.into())? && !self.at_least(index, &len)?;
        let variant = self.spec.sorts[OPTION].constructors[usize::from(is_within)];
        Ok(Open::Node(Head::Constructor(variant), is_within.then(|| self.fresh()).into_iter().collect()))
    }
}
