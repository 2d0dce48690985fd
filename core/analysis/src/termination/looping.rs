//! Looks for a call from outside whose rewriting never ends. Running out of steps is only a hint: the
//! calls under way must repeat, or be proved to go on for ever.

use std::collections::BTreeSet;

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use super::recurrence::goes_on_for_ever;
use crate::proof::{End, Lemmas, Open, Path, Prover, Sketch, show};
use crate::report::{Findings, Kind, Problem};
use crate::rules::{calls, in_force, rivals, terms};
use crate::scope::Scope;
use crate::witness::{Call, Frame, MAX_SHOWN, Search, is_cut_short, share, weight};

/// How many calls that run out of steps are looked into, for each root.
const MAX_HINTS: usize = 6;
/// How many rules are tried ahead of their turn.
const MAX_PROMOTED: usize = 6;

/// `endless` holds the functions whose recursion is not proved to end.
pub fn refute(scope: &Scope, lemmas: &Lemmas, endless: &BTreeSet<FnId>, search: &mut Search) -> Findings {
    let (spec, mut suspects) = (scope.spec, endless.clone());
    let mut problems = find_loops(scope, lemmas, &mut suspects, search, 1);
    problems.iter_mut().for_each(|problem| problem.spoils_reference = true);

    // An earlier rule may hide a loop that a later one would start.
    let rules =
        suspects.iter().flat_map(|&id| in_force(spec, id).iter().enumerate().map(move |rule| (id, rule)));
    let hidden = rules.filter(|(id, (_, rule))| {
        rivals(spec, *id, rule).any(|earlier| may_both_apply(spec, lemmas, *id, [earlier, rule]))
            && calls(spec, terms(rule)).iter().any(|callee| endless.contains(callee))
    });
    for (id, (index, rule)) in hidden.take(MAX_PROMOTED).collect_vec() {
        let mut reordered = spec.clone();
        let rules = &mut reordered.functions[id].rules;
        let overrides = rules.partition_point(|other| spec.overrides(other.id, rule.id));
        rules[overrides..=index].rotate_right(1);
        let mut scope = scope.clone();
        scope.spec = &reordered;
        for problem in find_loops(&scope, lemmas, &mut suspects, &mut Search::new(&scope), MAX_PROMOTED) {
            let message =
                format!("{}, if {} is tried first", problem.message, spec.place(spec.rule_spans[rule.id]));
            let help =
                "if that rule is only for what the earlier ones leave, start it with `else`".to_owned();
            problems.push(Problem {
                message,
                help: (spec.dialect == Dialect::Adt).then_some(help),
                ..problem
            });
        }
    }
    Findings { problems, undecided: suspects.iter().map(|&id| spec.functions[id].name.clone()).collect() }
}

fn may_both_apply(spec: &Spec, lemmas: &Lemmas, id: FnId, rules: [&Rule<Term>; 2]) -> bool {
    !Prover::new(spec, lemmas, id).proves(|path| {
        let arguments = path.inner_arguments(id)?;
        rules
            .iter()
            .try_for_each(|rule| path.quietly(|path| path.assume_rule(id, rule, &arguments)).map(drop))?;
        Err(End::Doubt)
    })
}

/// Takes each group that is found to loop out of `suspects`. The search is one of `searches`.
fn find_loops(
    scope: &Scope,
    lemmas: &Lemmas,
    suspects: &mut BTreeSet<FnId>,
    search: &mut Search,
    searches: usize,
) -> Vec<Problem> {
    let (spec, mut problems) = (scope.spec, Vec::new());
    let mut leading = scope.leading_to(|id| suspects.contains(&id));
    let roots = scope.roots.iter().copied().filter(|root| leading.contains(root));
    let roots = roots.sorted_by_key(|root| !suspects.contains(root)).collect_vec();
    for &root in &roots {
        if !leading.contains(&root) {
            continue;
        }
        let (mut hints, sketches) = (0, sketches(spec, lemmas, root, &leading));
        let found = search.find(root, &sketches, share(roots.len() * searches), |rewriter, call| {
            rewriter.call(root, call.arguments.clone()).err().filter(|stop| is_cut_short(&stop.cause))?;
            hints += 1;
            (hints <= MAX_HINTS).then(|| find_cycle(spec, call, suspects))?
        });
        let Some((witness, cycle)) = found else { continue };
        let [first, .., last] = &cycle[..] else { unreachable!("a cycle has two ends") };
        let shown = |frame: &Frame| spec.show_call(frame.function, &frame.arguments, MAX_SHOWN);
        let start = Some(shown(first)).filter(|first| *first != witness.term);
        let start = start.map_or("it".to_owned(), |first| format!("`{first}`"));
        let course = match first.arguments == last.arguments {
            true => format!("{start} leads back to itself"),
            false => format!("{start} leads to `{}`, and so on for ever", shown(last)),
        };
        let steps = cycle[..cycle.len() - 1]
            .iter()
            .map(|frame| (frame.function, rule_at_work(spec, &witness.call, frame)));
        let (function, rule) =
            steps.max_by_key(|step| scope.is_own(spec.rule_spans[step.1])).expect("it has a step");
        let message = format!("`{}` has no normal form: {course}", witness.term);
        let problem = Problem::new(Kind::NonTerminating, function, spec.rule_spans[rule], message);
        problems.push(Problem { rules: vec![rule], ..problem }.shown_by(witness));
        let group = scope.groups.iter().find(|group| group.contains(&function));
        group.into_iter().flatten().for_each(|id| _ = suspects.remove(id));
        leading = scope.leading_to(|id| suspects.contains(&id));
    }
    problems
}

/// Arguments for which each rule of `root` makes one or several nested calls among `leading`.
fn sketches(spec: &Spec, lemmas: &Lemmas, root: FnId, leading: &BTreeSet<FnId>) -> Vec<Sketch> {
    let sketch = |(nesting, rule): (usize, &Rule<Term>)| {
        let watch = |path: &mut Path, callee: FnId, arguments: &[Open]| {
            let leads_on = leading.contains(&callee);
            show(!leads_on || path.nesting < nesting)?;
            leads_on.then(|| path.enter(callee, arguments)).transpose()
        };
        let doubts = Prover::new(spec, lemmas, root).depths(&[2]).watching(&watch).prove(|path| {
            let arguments = path.outer_arguments(root)?;
            path.fire(root, rule, &arguments).map(drop).map_err(End::stuck_is_settled)
        });
        doubts.err().unwrap_or_default()
    };
    [0, 3].into_iter().cartesian_product(in_force(spec, root)).flat_map(sketch).collect()
}

/// The calls from one of a suspect to its next, if `call` leads to an endless series of them.
fn find_cycle(spec: &Spec, call: &Call, suspects: &BTreeSet<FnId>) -> Option<Vec<Frame>> {
    let (mut stack, cause) = call.stack(spec);
    cause.filter(is_cut_short)?;
    stack.truncate(stack.iter().take_while(|frame| weight(&*frame.arguments, 5000).is_some()).count());
    let mut seen = std::collections::HashMap::new();
    for (index, frame) in stack.iter().enumerate().filter(|(_, frame)| suspects.contains(&frame.function)) {
        if let Some(earlier) = seen.insert((frame.function, &frame.arguments), index) {
            return Some(stack[earlier..=index].to_vec());
        }
    }
    let functions = stack.iter().rev().map(|frame| frame.function).unique();
    for id in functions.filter(|id| suspects.contains(id)).take(3) {
        let places = stack.iter().positions(|frame| frame.function == id).take(24).collect_vec();
        // The first few calls may be unlike the rest, and the rest may take turns.
        for (skipped, stride) in [(0, 1), (places.len() / 2, 1), (places.len() / 2, 2)] {
            let places = places.iter().copied().skip(skipped).step_by(stride).collect_vec();
            let [first, second, .., last] = places[..] else { continue };
            let samples = places.iter().map(|&place| &*stack[place].arguments).collect_vec();
            let cycle = stack[first..last].iter().map(|frame| frame.function).unique().collect_vec();
            if goes_on_for_ever(spec, id, &cycle, &samples, &call.options) {
                return Some(stack[first..=second].to_vec());
            }
        }
    }
    None
}

/// The rule that `frame` has fired, or whose conditions it is still testing.
fn rule_at_work(spec: &Spec, call: &Call, frame: &Frame) -> usize {
    let rules = &spec.functions[frame.function].rules;
    let is_testing = |rule: &&Rule<Term>| call.rewriter(spec).holds(rule, &frame.arguments).is_err();
    frame.rule.unwrap_or_else(|| rules.iter().find(is_testing).unwrap_or(&rules[0]).id)
}
