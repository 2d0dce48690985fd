//! A derivation: each call with its value and its rule, and under it the calls that it made.

use super::Event;
use crate::ir::*;

const MAX_SHOWN: usize = 160;
const MAX_INDENT: usize = 30;

/// Records what a rewriter does. A call of the prelude is one step, since its rules define what
/// std does.
pub struct Trace<'a> {
    spec: &'a Spec,
    steps: Vec<Step>,
    capacity: usize,
    left_out: u64,
    /// The calls under way, each with its index in `steps` if it has one, and whether it is the prelude's.
    open: Vec<(Option<usize>, bool)>,
}

struct Step {
    depth: usize,
    /// It was made before its caller chose a rule.
    in_condition: bool,
    call: String,
    rule: Option<usize>,
    value: Option<String>,
}

impl<'a> Trace<'a> {
    /// A trace that keeps the first `capacity` steps, and counts the rest.
    pub fn new(spec: &'a Spec, capacity: usize) -> Self {
        Trace { spec, steps: Vec::new(), capacity, left_out: 0, open: Vec::new() }
    }

    /// Takes an event of [`Rewriter::observer`](super::Rewriter::observer).
    pub fn record(&mut self, event: Event) {
        let current = self.open.last().and_then(|open| self.steps.get_mut(open.0?));
        match (event, current) {
            (Event::Enter(_, id, arguments), caller) => {
                let in_condition = caller.is_some_and(|caller| caller.rule.is_none());
                let hidden = self.open.last().is_some_and(|&(_, in_prelude)| in_prelude);
                let kept = !hidden && self.steps.len() < self.capacity;
                self.left_out += u64::from(!hidden && !kept);
                let (index, depth) = (kept.then_some(self.steps.len()), self.open.len());
                self.open.push((index, self.spec.functions[id].span.file == 0));
                if kept {
                    let call = self.spec.show_call(id, arguments, MAX_SHOWN);
                    self.steps.push(Step { depth, in_condition, call, rule: None, value: None });
                }
            }
            (Event::Fire(rule), Some(step)) => step.rule = Some(rule),
            (Event::Fire(_), None) => {}
            (Event::Leave(value), step) => {
                if let Some(step) = step {
                    step.value = Some(self.spec.show_value(value, MAX_SHOWN));
                }
                self.open.pop();
            }
        }
    }

    /// One line a step. If `quote`, each ends with the text of its rule.
    pub fn lines(&self, quote: bool) -> Vec<String> {
        let mut sources = std::collections::HashMap::new();
        let mut line = |step: &Step| {
            let source =
                step.rule.map(|rule| &*sources.entry(rule).or_insert_with(|| self.source(rule, quote)));
            let (value, source) = match (&step.value, source) {
                (Some(_), None) => (String::new(), "no rule applies"),
                (value, source) => (
                    value.as_ref().map_or(String::new(), |value| format!(" = {value}")),
                    source.map_or("no rule was chosen", String::as_str),
                ),
            };
            let (indent, test) = (2 * step.depth.min(MAX_INDENT), if step.in_condition { "if " } else { "" });
            format!("{:indent$}{test}{}{value}    // {source}", "", step.call)
        };
        let more = (self.left_out > 0).then(|| format!("… and {} more steps", self.left_out));
        self.steps.iter().map(&mut line).chain(more).collect()
    }

    fn source(&self, rule: usize, quote: bool) -> String {
        let span = self.spec.rule_spans[rule];
        let place = self.spec.place(span);
        if quote && span.file != 0 { format!("{place}: {}", self.spec.text(span)) } else { place }
    }
}
