//! The size-change principle: recursion ends if every endless series of calls would make some measure
//! smaller for ever.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use adtfuzz_spec::ir::{FnId, Spec};
use itertools::Itertools;

use super::measure::Measure;
use crate::proof::{End, Lemmas, Linear, Open, Path, Prover, Step};
use crate::rules::{calls, in_force, terms};

/// The most entries of graphs that are computed for one group.
const MAX_WORK: usize = 20_000_000;
/// An integer counts as getting smaller only while it is above this.
const FLOOR: i128 = -(1 << 70);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Change {
    Unknown,
    NoLarger,
    Smaller,
}

/// For each of the caller's measures, how each of the callee's compares with it.
type Graph = Vec<Vec<Change>>;

/// A call from one node to another. A node is a function, or one of its rules.
type Edge = (usize, usize, Graph);

/// The calls within a group, between its functions and between the rules that may take them.
type Calls = [BTreeSet<Edge>; 2];

/// Tries each depth of unfolding.
pub fn terminates(spec: &Spec, lemmas: &Lemmas, group: &[FnId], depths: &[usize]) -> bool {
    let measures = group.iter().map(|&id| (id, Measure::all(spec, id))).collect();
    // Telling a function's rules apart proves more, but can take far longer.
    let by_depth = depths.iter().filter_map(|&depth| edges(spec, lemmas, &measures, depth));
    by_depth.flatten().any(|edges| descends(&without_plain_descents(edges)))
}

/// Every call within the group, unless there are too many paths to them.
fn edges(
    spec: &Spec,
    lemmas: &Lemmas,
    measures: &BTreeMap<FnId, Vec<Measure>>,
    depth: usize,
) -> Option<Calls> {
    let recursive_rules = |&id: &FnId| {
        let rules = in_force(spec, id).iter();
        (
            id,
            rules
                .filter(|rule| calls(spec, terms(rule)).iter().any(|it| measures.contains_key(it)))
                .collect_vec(),
        )
    };
    let (rules, edges): (BTreeMap<_, _>, _) =
        (measures.keys().map(recursive_rules).collect(), RefCell::new(Calls::default()));
    for (&id, rule) in rules.iter().flat_map(|(id, rules)| rules.iter().map(move |rule| (id, rule))) {
        // One path ends at each call, and another goes on as if it had given a value.
        let watch = |path: &mut Path, callee: FnId, arguments: &[Open]| {
            if !measures.contains_key(&callee) || path.choose(2)? == 1 {
                return Ok(None);
            }
            let graph = compare(path, &measures[&id], &measures[&callee], arguments)?;
            for next in &rules[&callee] {
                if path.plainly_match(&next.patterns, arguments)? != Some(false) {
                    let [functions, rules] = &mut *edges.borrow_mut();
                    functions.insert((id, callee, graph.clone()));
                    rules.insert((rule.id, next.id, graph.clone()));
                }
            }
            Err(End::Settled)
        };
        let is_explored = Prover::new(spec, lemmas, id).depths(&[depth]).watching(&watch).proves(|path| {
            let arguments = path.inner_arguments(id)?;
            path.fire(id, rule, &arguments).map(drop).map_err(End::stuck_is_settled)
        });
        is_explored.then_some(())?;
    }
    Some(edges.into_inner())
}

fn compare(path: &mut Path, old: &[Measure], new: &[Measure], arguments: &[Open]) -> Step<Graph> {
    let inputs = path.inputs.clone();
    let measures = || old.iter().map(|it| (it, &inputs[..])).chain(new.iter().map(|it| (it, arguments)));
    // Evaluating one measure can tell more about another, so the numbers come last.
    let values: Vec<Open> =
        measures().map(|(measure, values)| measure.evaluate(path, values)).try_collect()?;
    path.recall_growth()?;
    let numbers: Vec<Linear> =
        measures().zip(&values).map(|((it, _), value)| it.number(path, value)).try_collect()?;
    let (before, after) = numbers.split_at(old.len());
    let mut row = |(measure, before): (&Measure, &Linear)| {
        let is_bounded = measure.is_size || path.exceeds(before, &0.into(), FLOOR)?;
        let change = |(other, after): (&Measure, &Linear)| {
            Ok(if measure.is_size != other.is_size || !path.exceeds(before, after, 0)? {
                Change::Unknown
            } else if is_bounded && path.exceeds(before, after, 1)? {
                Change::Smaller
            } else {
                Change::NoLarger
            })
        };
        new.iter().zip(after).map(change).collect()
    };
    old.iter().zip(before).map(&mut row).collect()
}

fn compose(first: &Graph, second: &Graph) -> Graph {
    let through =
        |(&a, &b): (&Change, &Change)| if a.min(b) == Change::Unknown { Change::Unknown } else { a.max(b) };
    let entry = |row: &Vec<Change>, column: usize| {
        row.iter().zip(second.iter().map(|row| &row[column])).map(through).max().unwrap_or(Change::Unknown)
    };
    first.iter().map(|row| (0..second[0].len()).map(|column| entry(row, column)).collect()).collect()
}

/// If no call makes the arguments larger in all, those that make them smaller are on no endless series.
fn without_plain_descents(mut edges: BTreeSet<Edge>) -> BTreeSet<Edge> {
    let total = |edge: &Edge| edge.2[0][0];
    if edges.iter().all(|edge| total(edge) != Change::Unknown) {
        edges.retain(|edge| total(edge) != Change::Smaller);
    }
    edges
}

/// Whether each cycle that is its own square makes some measure smaller.
fn descends(edges: &BTreeSet<Edge>) -> bool {
    let leaving = edges.iter().into_group_map_by(|edge| edge.0);
    let mut pending: Vec<Edge> = edges.iter().cloned().collect();
    let (mut seen, mut work): (HashSet<Edge>, usize) = (pending.iter().cloned().collect(), 0);
    while let Some((from, to, graph)) = pending.pop() {
        let is_smaller = |(index, row): (usize, &Vec<Change>)| row[index] == Change::Smaller;
        if work > MAX_WORK
            || from == to && !graph.iter().enumerate().any(is_smaller) && compose(&graph, &graph) == graph
        {
            return false;
        }
        for (_, next, step) in leaving.get(&to).into_iter().flatten() {
            work += 100 + graph.len() * step.len() * step[0].len();
            let longer = (from, *next, compose(&graph, step));
            if seen.insert(longer.clone()) {
                pending.push(longer);
            }
        }
    }
    true
}
