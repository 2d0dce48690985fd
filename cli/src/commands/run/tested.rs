//! What a run has tested, without which a pass means little.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use adtfuzz_engine::oracle::{Count, Journal};
use adtfuzz_engine::report::printable;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::session::Session;
use super::timeline::Sample;
use crate::fuzzer::tally::SIZE_CLASSES;
use crate::progress::short;

const WIDTH: usize = 100;
/// The text names no more rules than this; the page and the JSON have them all.
const MAX_RULES: usize = 12;

#[derive(Serialize)]
pub struct Tested {
    seed: u64,
    jobs: usize,
    pub calls_by_operation: BTreeMap<String, u64>,
    operations_not_bound: Vec<String>,
    rules_never_fired: Vec<String>,
    #[serde(skip)]
    rule_texts: Vec<String>,
    rules: usize,
    declined: u64,
    largest_size: u64,
    cases_by_size: Vec<SizeClass>,
    edges: Option<usize>,
    edges_reached: Option<usize>,
    corpus_added: u64,
    timeline: Vec<Sample>,
    /// Whether an observer was compared on an object that had been changed.
    #[serde(skip)]
    pub has_observed: bool,
}

/// The cases whose largest object had a size in this range.
#[derive(Serialize)]
struct SizeClass {
    from: u64,
    to: u64,
    cases: u64,
}

impl Tested {
    pub fn of(session: &Session, seed: u64) -> Tested {
        let (target, posts) = (session.target, &session.posts);
        let total =
            |count: &dyn Fn(&Journal) -> u64| posts.iter().map(|post| count(post.journal)).sum::<u64>();
        let (spec, operations) = (&target.spec, target.spec.operations());
        let bindings = target.instances.iter().flat_map(|instance| &instance.bindings);
        let bound = bindings
            .map(|binding| binding.operation)
            .filter(|&at| at < operations.len())
            .sorted()
            .dedup()
            .collect_vec();
        let name = |at: usize| spec.functions[operations[at]].name.clone();
        let calls = |at: usize| total(&|journal| journal.calls_by_operation()[at].load(Relaxed));
        let rules = spec.rules_behind(bound.iter().map(|&at| operations[at]).collect());
        let unfired =
            rules.iter().filter(|&&rule| total(&|journal| journal.fired()[rule].load(Relaxed)) == 0);
        let unfired = unfired.map(|&rule| spec.rule_spans[rule]).collect_vec();
        let largest = posts.iter().map(|post| post.tally.largest().max(post.journal.get(Count::Largest)));
        let largest_size = largest.max().unwrap_or(0);
        let class = |bits: usize| SizeClass {
            from: ((1u128 << bits) / 2) as u64,
            to: ((1u128 << bits) - 1) as u64,
            cases: posts.iter().map(|post| post.tally.cases_of_size(bits)).sum(),
        };
        let classes =
            (0..SIZE_CLASSES).map(class).filter(|class| class.cases > 0 && target.reference.has_size);
        Tested {
            seed,
            jobs: posts.len(),
            calls_by_operation: bound.iter().map(|&at| (name(at), calls(at))).collect(),
            operations_not_bound: (0..operations.len()).filter(|at| !bound.contains(at)).map(name).collect(),
            rules_never_fired: unfired.iter().map(|&span| spec.place(span)).collect(),
            rule_texts: unfired.iter().map(|&span| spec.text(span)).collect(),
            rules: rules.len(),
            declined: total(&|journal| journal.get(Count::Declined)),
            largest_size,
            cases_by_size: classes.collect(),
            edges: session.coverage.map(|coverage| coverage.edges()),
            edges_reached: session.coverage.map(|coverage| coverage.reached()),
            corpus_added: session.inbox.added,
            timeline: session.timeline.samples.clone(),
            has_observed: total(&|journal| journal.get(Count::Observations)) > 0
                && (largest_size > 0 || !target.reference.has_size),
        }
    }

    fn by_calls(&self) -> impl Iterator<Item = (&String, u64)> {
        self.calls_by_operation.iter().map(|(name, calls)| (name, *calls)).sorted_by_key(|(_, calls)| !calls)
    }

    /// The closing summary: labelled lines, like a finding's.
    pub fn text(&self, page: Option<String>) -> String {
        let (called, uncalled): (Vec<_>, Vec<_>) = self.by_calls().partition(|(_, calls)| *calls > 0);
        let unfired = self.rules_never_fired.len();
        let mut rules = self.rules_never_fired.iter().take(MAX_RULES).cloned().collect_vec();
        rules.extend((unfired > MAX_RULES).then(|| format!("and {} more", unfired - MAX_RULES)));
        let fired = format!("{} of {} fired", self.rules - unfired, self.rules);
        let with_size = |least: u64| {
            self.cases_by_size
                .iter()
                .filter(|class| class.from >= least)
                .map(|class| class.cases)
                .sum::<u64>()
        };
        let sizes = [16, 256, 4096, 65536].into_iter().filter(|&least| with_size(least) > 0);
        let sizes = sizes.map(|least| format!("{least} or more in {} cases", short(with_size(least) as f64)));
        let edges =
            self.edges_reached.zip(self.edges).map(|(reached, edges)| format!("{reached} of {edges} edges"));
        let lines = [
            (
                "calls",
                called.iter().map(|(name, calls)| format!("{name} {}", short(*calls as f64))).collect_vec(),
            ),
            ("uncalled", uncalled.iter().map(|(name, _)| (*name).clone()).collect()),
            ("not bound", self.operations_not_bound.clone()),
            ("rules", Vec::from_iter((self.rules > 0).then_some(fired))),
            ("unfired", rules),
            (
                "sizes",
                (self.largest_size > 0)
                    .then(|| format!("up to {}", self.largest_size))
                    .into_iter()
                    .chain(sizes)
                    .collect(),
            ),
            (
                "coverage",
                edges.into_iter().chain([format!("{} new corpus entries", self.corpus_added)]).collect(),
            ),
            ("report", Vec::from_iter(page)),
        ];
        lines
            .iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(label, items)| wrapped(label, items))
            .join("\n")
    }

    /// What the page shows beside the summary.
    pub fn details(&self) -> Value {
        let over_time = |value: fn(&Sample) -> f64| {
            self.timeline.iter().map(|sample| (sample.seconds, value(sample))).collect_vec()
        };
        let speeds = self.timeline.iter().tuple_windows().map(|(before, now)| {
            (now.seconds, (now.calls - before.calls) as f64 / (now.seconds - before.seconds).max(1e-6))
        });
        let memory =
            over_time(|sample| sample.worker_memory as f64).into_iter().filter(|point| point.1 > 0.0);
        let charts = [
            (
                "Edges reached",
                if self.edges.is_some() { over_time(|sample| sample.edges as f64) } else { Vec::new() },
            ),
            ("Calls a second", speeds.collect()),
            ("Bytes in the largest worker", memory.collect()),
        ];
        let range = |class: &SizeClass| {
            if class.from == class.to {
                class.to.to_string()
            } else {
                format!("{}–{}", class.from, class.to)
            }
        };
        json!({
            "calls": self.by_calls().collect_vec(),
            "sizes": self.cases_by_size.iter().map(|class| (range(class), class.cases)).collect_vec(),
            "rules": self.rules_never_fired.iter().zip(&self.rule_texts).collect_vec(),
            "charts": charts.iter().filter(|(_, points)| points.len() > 1).collect_vec(),
        })
    }
}

fn wrapped(label: &str, items: &[String]) -> String {
    let (mut text, mut column) = (format!("{label:>10}"), 10);
    for (at, item) in items.iter().enumerate() {
        if column > 10 && column + item.len() + 2 > WIDTH {
            (text, column) = (format!("{text}\n{:10}", ""), 10);
        }
        text += &format!(" {}{}", printable(item), if at + 1 < items.len() { "," } else { "" });
        column += item.len() + 2;
    }
    text
}
