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
        let spec = self.spec;
        match event {
            Event::Enter(_, id, arguments) => self.enter(id, || spec.show_call(id, arguments, MAX_SHOWN)),
            Event::Fire(rule) => self.fire(rule),
            Event::Leave(value) => self.leave(|| spec.show_value(value, MAX_SHOWN)),
        }
    }

    fn innermost(&mut self) -> Option<&mut Step> {
        self.steps.get_mut(self.open.last()?.0?)
    }

    /// A call of `id` begins.
    pub fn enter(&mut self, id: FnId, call: impl FnOnce() -> String) {
        let in_condition = self.innermost().is_some_and(|caller| caller.rule.is_none());
        let hidden = self.open.last().is_some_and(|&(_, in_prelude)| in_prelude);
        let kept = !hidden && self.steps.len() < self.capacity;
        self.left_out += u64::from(!hidden && !kept);
        let (index, depth) = (kept.then_some(self.steps.len()), self.open.len());
        self.open.push((index, self.spec.functions[id].span.file == 0));
        self.steps.extend(kept.then(|| Step { depth, in_condition, call: call(), rule: None, value: None }));
    }

    /// The innermost call chooses a rule.
    pub fn fire(&mut self, rule: usize) {
        if let Some(step) = self.innermost() {
            step.rule = Some(rule);
        }
    }

    /// The innermost call ends, with a value unless its text is empty.
    pub fn leave(&mut self, value: impl FnOnce() -> String) {
        if let Some(step) = self.innermost() {
            step.value = Some(value()).filter(|text| !text.is_empty());
        }
        self.open.pop();
    }

    /// Forgets every step.
    pub fn clear(&mut self) {
        *self = Trace::new(self.spec, self.capacity);
    }

    /// One line a step, which ends in the place and the text of its rule.
    pub fn lines(&self) -> Vec<String> {
        let mut sources = std::collections::HashMap::new();
        let line = |step: &Step| {
            let source = match step.rule {
                Some(rule) => sources.entry(rule).or_insert_with(|| self.source(rule)),
                None => "no rule has applied",
            };
            let value =
                step.rule.and(step.value.as_ref()).map_or(String::new(), |value| format!(" = {value}"));
            let (indent, test) = (2 * step.depth.min(MAX_INDENT), if step.in_condition { "if " } else { "" });
            format!("{:indent$}{test}{}{value}    // {source}", "", step.call)
        };
        let more = (self.left_out > 0).then(|| format!("… and {} more steps", self.left_out));
        self.steps.iter().map(line).chain(more).collect()
    }

    fn source(&self, rule: usize) -> String {
        let span = self.spec.rule_spans[rule];
        let place = self.spec.place(span);
        if span.file != 0 { format!("{place}: {}", self.spec.text(span)) } else { place }
    }
}
