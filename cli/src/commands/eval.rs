use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use adtfuzz_reference::{Budget, Evaluator};
use adtfuzz_spec::ir::{Dialect, Query};
use adtfuzz_spec::rewrite::{Event, Limits, Rewriter, Trace, with_stack};
use anyhow::{Context, Result};

/// An `.adt` term that takes fewer steps than this is done before rustc could start.
const QUICK: Limits = Limits { steps: 300_000, ..Limits::LARGE };
const MAX_TRACED: usize = 100_000;
/// Shared subterms let a few steps build a term that is too long to hold as text.
const MAX_PLAIN_TEXT: usize = 64 << 20;

/// Print normal forms
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz eval queue 'new().push(1).push(2).pop()'")]
pub struct Eval {
    /// A shipped spec's name, an .adt file or a .rec file
    spec: String,
    /// A ground term [default: a .rec file's EVAL terms, or each line of standard input]
    #[arg(allow_hyphen_values = true)]
    term: Option<String>,
    /// Before each normal form, show each step with its rule
    #[arg(long)]
    trace: bool,
    /// Use only the plain rewriter, which is slow and needs no rustc
    #[arg(long)]
    plain: bool,
    /// Use only compiled rules, also for a short .adt term
    #[arg(long, conflicts_with_all = ["plain", "trace"])]
    compiled: bool,
    /// Give up on a term after this many steps [default: 2000000000; 5000000 if plain or traced]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// The most stack for compiled rules
    #[arg(long, value_name = "MIB", default_value_t = Budget::default().stack as i64 >> 20, value_parser = 1..1 << 24)]
    stack: i64,
    /// The most memory for the terms of compiled rules
    #[arg(long, value_name = "MIB", default_value_t = Budget::default().memory as i64 >> 20, value_parser = 2..1 << 24)]
    memory: i64,
}

impl Eval {
    pub fn execute(self) -> Result<ExitCode> {
        let is_closed = |error: &std::io::Error| error.kind() == ErrorKind::BrokenPipe;
        match self.print_all(&mut std::io::stdout().lock()) {
            Err(error) if !error.downcast_ref().is_some_and(is_closed) => Err(error),
            _ => Ok(ExitCode::SUCCESS),
        }
    }

    fn print_all(&self, out: &mut dyn Write) -> Result<()> {
        let steps = self.steps.unwrap_or(Budget::default().steps);
        let budget =
            Budget { steps, stack: (self.stack as usize) << 20, memory: (self.memory as usize) << 20 };
        let mut evaluator = Evaluator::new(adtfuzz_spec::load(&self.spec)?, budget);
        let terms: Box<dyn Iterator<Item = _>> = match &self.term {
            Some(term) => Box::new([Ok(term.clone())].into_iter()),
            None if evaluator.spec.dialect == Dialect::Rec => {
                let goals = std::mem::take(&mut evaluator.spec.goals);
                anyhow::ensure!(!goals.is_empty(), "{} has no EVAL terms; give a term after it", self.spec);
                if !self.plain && !self.trace {
                    return evaluator.goals(goals, out);
                }
                return goals
                    .into_iter()
                    .try_for_each(|goal| self.print(&mut evaluator, Query::Goal(goal), out));
            }
            None => Box::new(
                std::io::stdin()
                    .lines()
                    .filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty())),
            ),
        };
        for term in terms {
            let query =
                adtfuzz_spec::query(&mut evaluator.spec, &term.context("cannot read standard input")?)?;
            self.print(&mut evaluator, query, out)?;
        }
        Ok(())
    }

    fn print(&self, evaluator: &mut Evaluator, query: Query, out: &mut dyn Write) -> Result<()> {
        let quickly = !self.compiled && matches!(query, Query::Term(..));
        if (self.plain || self.trace || quickly) && with_stack(|| self.print_plainly(evaluator, &query, out))?
        {
            return Ok(());
        }
        match query {
            Query::Term(term, _) => evaluator.term(&term, out),
            Query::Goal(goal) => evaluator.goals(vec![goal], out),
        }
    }

    /// Says false if the term is left to compiled rules.
    fn print_plainly(&self, evaluator: &Evaluator, query: &Query, out: &mut dyn Write) -> Result<bool> {
        let (spec, must) = (&evaluator.spec, self.plain || self.trace);
        let steps = match must {
            true => self.steps.unwrap_or(Limits::LARGE.steps),
            false => self.steps.map_or(QUICK.steps, |steps| steps.min(QUICK.steps)),
        };
        let mut trace = Trace::new(spec, MAX_TRACED);
        let mut record = |event: Event| trace.record(event);
        let mut rewriter = Rewriter::new(spec, Limits { steps, ..QUICK });
        if self.trace {
            rewriter.observer = Some(&mut record);
        }
        let value = rewriter.query(query);
        trace.lines().iter().try_for_each(|line| writeln!(out, "{line}"))?;
        match value.map(|value| spec.show_value(&value, MAX_PLAIN_TEXT)) {
            Ok(text) if text.len() <= MAX_PLAIN_TEXT => writeln!(out, "{text}")?,
            Ok(_) if must => anyhow::bail!(
                "the normal form is longer than {} MiB; only compiled rules print it",
                MAX_PLAIN_TEXT >> 20
            ),
            Err(stop) if must || !stop.cause.is_limit() => return Err(stop.explain(spec).into()),
            _ => return Ok(false),
        }
        Ok(true)
    }
}
