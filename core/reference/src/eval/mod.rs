//! Normal forms by compiled rules.

mod stuck;
mod worker;

use std::io::Write;
use std::sync::Arc;

use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::Cause;
use adtfuzz_spec::{Error, Spec};
use anyhow::{Context, Result, bail};

use crate::runtime::job::{Evaluate, Status};
use crate::{cache, generate};
use worker::Stopped;

/// When the evaluation of one term gives up.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// Recursive calls and rounds of loops, except rounds that shrink an argument.
    pub steps: u64,
    /// Bytes of stack.
    pub stack: usize,
    /// Bytes of terms.
    pub memory: usize,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { steps: 2_000_000_000, stack: 1 << 30, memory: 4 << 30 }
    }
}

/// A spec, compiled when it is first needed.
pub struct Evaluator {
    /// Once a `.rec` call has been stuck, it has more constructors and rules than were written.
    pub spec: Spec,
    budget: Budget,
    reducer: Option<Evaluate>,
}

impl Evaluator {
    /// An evaluator that has compiled nothing.
    pub fn new(spec: Spec, budget: Budget) -> Evaluator {
        Evaluator { spec, budget, reducer: None }
    }

    /// Writes the normal form of each goal of a `.rec` spec on a line of its own.
    pub fn goals(&mut self, goals: Vec<Goal>, out: &mut dyn Write) -> Result<()> {
        let (goals, mut first) = (Arc::<[Goal]>::from(goals), 0);
        while first < goals.len() {
            let reducer = self.reducer.map_or_else(|| self.compile(&generate::for_goals(&self.spec)), Ok)?;
            self.reducer = Some(reducer);
            match worker::run(reducer, goals.clone(), first, self.budget, out)? {
                None => break,
                // Few specs ever get stuck, and the others run much faster for not allowing it.
                Some(Stopped { halt, goal, .. }) if halt.status == Status::Stuck => {
                    stuck::keep_calls(&mut self.spec);
                    (self.reducer, first) = (None, goal);
                }
                Some(stopped) if goals.len() == 1 => bail!(self.explain(&stopped)),
                Some(stopped) => bail!("in term {}: {}", stopped.goal + 1, self.explain(&stopped)),
            }
        }
        Ok(())
    }

    /// Writes the normal form of an `.adt` term, which is compiled with the rules that it needs.
    pub fn term(&self, term: &Term, out: &mut dyn Write) -> Result<()> {
        let mut callees = Vec::new();
        term.callees(&mut callees);
        if let Some(id) = callees.into_iter().find(|&id| self.spec.functions[id].judged) {
            bail!(Cause::Judged.explain(&self.spec, Some((id, &self.spec.functions[id].name))));
        }
        let evaluate = self.compile(&generate::for_term(&self.spec, term))?;
        match worker::run(evaluate, Arc::new([Goal { calls: Vec::new() }]), 0, self.budget, out)? {
            None => Ok(()),
            Some(stopped) => bail!(self.explain(&stopped)),
        }
    }

    fn compile(&self, source: &str) -> Result<Evaluate> {
        let library = cache::library(&self.spec.name, source, &["-Cpanic=abort"])?;
        // SAFETY: the source exports this name with this type, and the library is never unloaded.
        let symbol = unsafe { library.get::<Evaluate>(b"adtfuzz_evaluate") };
        Ok(*symbol.context("the compiled rules have no entry point")?)
    }

    fn explain(&self, Stopped { halt, call, .. }: &Stopped) -> Error {
        let (spec, Budget { steps, stack, memory }) = (&self.spec, self.budget);
        let function = spec.functions.get(halt.function);
        let call = function.filter(|_| call.is_empty()).map_or(call, |function| &function.name);
        let cause = match halt.status {
            Status::Done | Status::Stuck => Cause::Uncovered,
            Status::Panics => Cause::Guarded(Guard::Panics, halt.rule),
            Status::Undefined => Cause::Guarded(Guard::Undefined, halt.rule),
            Status::Arithmetic => Cause::Arithmetic(call.clone()),
            Status::Exhausted => Cause::Spent(format!("{steps} steps (--steps)")),
            Status::Stack => Cause::Spent(format!("{} MiB of stack (--stack)", stack >> 20)),
            Status::Memory => Cause::Spent(format!("{} MiB of memory (--memory)", memory >> 20)),
            Status::TooLarge => {
                return Error::new(format!("a term grows more than {} levels deep", u32::MAX));
            }
        };
        cause.explain(spec, function.map(|_| (halt.function, call.as_str())))
    }
}
