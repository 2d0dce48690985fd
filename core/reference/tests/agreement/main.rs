//! Compiled rules against the plain rewriter, which knows only the axioms.

mod drive;
mod objects;
mod random;

use adtfuzz_reference::{Budget, Evaluator};
use adtfuzz_spec::ir::{Dialect, Query};
use adtfuzz_spec::rewrite::{Limits, Rewriter, with_stack};
use adtfuzz_spec::{library, load, load_text};
use fastrand::Rng;
use itertools::Itertools;

use drive::compare;

const NATIVES: &str = include_str!("natives.adt");
const LIMITS: Limits = Limits { steps: 20_000, depth: 5_000 };
/// How many random specs share one run of rustc.
const BATCH: usize = 25;

#[test]
fn natives_obey_their_axioms() {
    let spec = load_text("natives.adt", NATIVES).unwrap();
    assert!(compare(&spec, &spec, 300).unwrap() > 10_000);
    let called = spec.operations().into_iter().flat_map(|id| spec.callees(id)).collect_vec();
    let missed = spec.functions.iter().enumerate().filter(|(id, f)| f.native && !called.contains(id));
    assert_eq!(missed.map(|(_, function)| &function.name).join(", "), "", "these have no operation");
}

#[test]
fn a_small_change_to_the_axioms_is_noticed() {
    let spec = load_text("natives.adt", NATIVES).unwrap();
    for (change, old, new) in [
        ("an index is clamped", "s.remove(i)", "s.remove(max(i, 0))"),
        ("sorting is not stable", "s.sorted()", "s.reversed().sorted()"),
        ("insert keeps the newer key", "m.insert(k, v)", "(m.without(k).with(k, v), m.get(k))"),
        ("from keeps the newer key", "Map::from(entries)", "Map::from(entries.reversed()).extend(entries)"),
    ] {
        assert!(NATIVES.contains(old), "{change}");
        let changed = load_text("natives.adt", &NATIVES.replace(old, new)).unwrap();
        assert!(compare(&spec, &changed, 300).is_err(), "{change}");
    }
}

#[test]
fn shipped_specs_agree() {
    for (name, _) in library::list() {
        let spec = load(name).unwrap();
        let calls = compare(&spec, &spec, 40).unwrap_or_else(|difference| panic!("{name}: {difference}"));
        assert!(calls > 300, "{name}: only {calls} calls were compared");
    }
}

#[test]
fn a_constant_that_is_too_small_for_a_successor_pattern_compiles() {
    let text = "sort N { Z, S(N) }
        spec P { constructor fn new() -> Self; fn f(&self) -> Bool; _.f() = n == Z if S(n) = Z; else _.f() = true; }";
    let spec = load_text("p.adt", text).unwrap_or_else(|error| panic!("{error}"));
    assert!(compare(&spec, &spec, 60).unwrap() > 0);
}

#[test]
fn some_random_specs_agree() {
    random_specs_agree(0..1);
}

#[test]
#[ignore = "compiles 2,000 specs, which takes minutes"]
fn thousands_of_random_specs_agree() {
    random_specs_agree(1..41);
}

fn random_specs_agree(seeds: std::ops::Range<u64>) {
    let (mut terms, mut stuck, mut calls) = (0, 0, 0);
    for seed in seeds.clone() {
        let counts = with_stack(|| goals_agree(seed));
        (terms, stuck) = (terms + counts.0, stuck + counts.1);
        let text = random::specs(Dialect::Adt, BATCH, &mut Rng::with_seed(seed));
        let spec = load_text("random.adt", &text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        calls += compare(&spec, &spec, 60).unwrap_or_else(|difference| panic!("seed {seed}: {difference}"));
    }
    let specs = BATCH * seeds.count();
    println!("{specs} .rec specs: {terms} terms, {stuck} of them stuck; {specs} .adt specs: {calls} calls");
    assert!(terms - stuck > 10 * specs && stuck > specs && calls > 20 * specs);
}

/// How many terms were compared, and how many of them met a stuck call.
fn goals_agree(seed: u64) -> (usize, usize) {
    let text = random::specs(Dialect::Rec, BATCH, &mut Rng::with_seed(seed));
    let spec = load_text("random.rec", &text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    let mut expected = Vec::new();
    for goal in &spec.goals {
        let (mut rewriter, query) = (Rewriter::new(&spec, LIMITS), Query::Goal(goal.clone()));
        let Ok(value) = rewriter.query(&query) else { continue };
        (rewriter.keeps_stuck_calls, rewriter.steps) = (false, 0);
        let text = spec.show_value(&value, 100_000);
        if !text.ends_with('…') {
            expected.push((rewriter.query(&query).is_err(), goal.clone(), text));
        }
    }
    // The first stuck call changes how the rules are compiled, and both ways are to be tried.
    expected.sort_by_key(|(is_stuck, ..)| *is_stuck);
    let (goals, mut output) = (expected.iter().map(|(_, goal, _)| goal.clone()).collect(), Vec::new());
    Evaluator::new(spec, Budget::default()).goals(goals, &mut output).unwrap();
    for (line, (_, goal, text)) in String::from_utf8(output).unwrap().lines().zip_eq(&expected) {
        assert_eq!(line, text, "seed {seed}: {goal:?}");
    }
    (expected.len(), expected.iter().filter(|(is_stuck, ..)| *is_stuck).count())
}
