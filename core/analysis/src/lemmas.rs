//! Finds the lemmas that proofs rest on. All candidates are assumed at once, and those that then do not
//! follow are dropped until the rest all do. That is induction on the length of an evaluation.

use std::collections::BTreeSet;

use adtfuzz_spec::ir::*;

use crate::proof::{End, Lemmas, Open, Path, Prover, Step, show};
use crate::rules::in_force;
use crate::scope::Scope;

const DEPTHS: &[usize] = &[0, 1, 3];

/// Which results and parameters are never negative.
pub fn signs(scope: &Scope) -> Lemmas {
    let mut lemmas = Lemmas::default();
    natural_results(scope, &mut lemmas);
    natural_params(scope, &mut lemmas);
    lemmas
}

fn natural_results(scope: &Scope, lemmas: &mut Lemmas) {
    let spec = scope.spec;
    let is_integer =
        |&id: &FnId| matches!(spec.functions[id].value_type(), Type::Int(_)) && !spec.functions[id].open;
    let len = vec![spec.sorts[SEQ].scope["len"]];
    for group in [&len].into_iter().chain(&scope.groups) {
        lemmas.natural_results.extend(group.iter().copied().filter(is_integer));
        let holds = |lemmas: &Lemmas, id: FnId| {
            Prover::new(spec, lemmas, id).depths(DEPTHS).proves(|path| {
                let arguments = path.any_arguments(id);
                let value = path.quietly(|path| path.enter(id, &arguments))?;
                show(path.at_least(&value, &0.into())?)
            })
        };
        while let Some(id) =
            group.iter().find(|&id| lemmas.natural_results.contains(id) && !holds(lemmas, *id))
        {
            lemmas.natural_results.remove(id);
        }
    }
}

/// A call from outside keeps to a parameter's type. Each call in a rule must be shown to.
fn natural_params(scope: &Scope, lemmas: &mut Lemmas) {
    let spec = scope.spec;
    for id in scope.functions().filter(|&id| !spec.functions[id].constructor) {
        for (index, param) in spec.functions[id].params.iter().enumerate() {
            if matches!(param.ty, Type::Int(kind) if spec.bounds(kind).0 >= 0) {
                lemmas.natural_params.insert((id, index));
            }
        }
    }
    let mut callers: BTreeSet<FnId> = scope.functions().collect();
    while let Some(caller) = callers.pop_first() {
        for &callee in scope.callees(caller) {
            for index in 0..spec.functions[callee].params.len() {
                if lemmas.natural_params.contains(&(callee, index))
                    && !passes_natural(spec, lemmas, caller, (callee, index))
                {
                    lemmas.natural_params.remove(&(callee, index));
                    callers.insert(callee);
                }
            }
        }
    }
}

fn passes_natural(spec: &Spec, lemmas: &Lemmas, caller: FnId, (callee, index): (FnId, usize)) -> bool {
    let watch = |path: &mut Path, called: FnId, arguments: &[Open]| {
        show(called != callee || path.at_least(&arguments[index], &0.into())?).map(|()| None)
    };
    let prover = Prover::new(spec, lemmas, caller).depths(DEPTHS).watching(&watch);
    let holds = |calls: &dyn Fn(&mut Path, &[Open]) -> Step<()>| {
        prover.proves(|path| {
            let arguments = path.inner_arguments(caller)?;
            calls(path, &arguments).map_err(End::stuck_is_settled)
        })
    };
    let mut guards = spec.functions[caller].guards.iter();
    guards.all(|guard| holds(&|path, arguments| path.applies(guard, arguments).map(drop)))
        && in_force(spec, caller)
            .iter()
            .all(|rule| holds(&|path, arguments| path.fire(caller, rule, arguments).map(drop)))
}

/// Adds which functions of `group` give nothing much larger than an argument, as `filter` and `minus` do.
pub fn add_growth(spec: &Spec, lemmas: &mut Lemmas, group: &[FnId]) {
    let has_size = |ty: &Type| matches!(ty, Type::Sort(..) | Type::Tuple(_));
    let mut candidates = Vec::new();
    for &id in group {
        let function = &spec.functions[id];
        if has_size(&function.value_type()) && !(function.judged || function.constructor || function.open) {
            let params = function.params.iter().enumerate();
            candidates.extend(params.filter(|(_, param)| has_size(&param.ty)).map(|(index, _)| (id, index)));
        }
    }
    lemmas.growth.extend(candidates.iter().map(|&candidate| (candidate, 0)));
    let fails = |lemmas: &Lemmas, (id, index): (FnId, usize)| {
        lemmas.growth.get(&(id, index)).is_some_and(|&growth| {
            !Prover::new(spec, lemmas, id).depths(&[0, 1]).proves(|path| {
                let arguments = path.any_arguments(id);
                let value = path.quietly(|path| path.enter(id, &arguments))?;
                path.force_all(&value)?;
                path.recall_growth()?;
                let (before, after) = (path.size(&arguments[index])?, path.size(&value)?);
                show(path.exceeds(&before, &after, -growth)?)
            })
        })
    };
    while let Some(&candidate) = candidates.iter().find(|&&candidate| fails(lemmas, candidate)) {
        // A pair of an argument's two halves is larger than it by the pair.
        if lemmas.growth.remove(&candidate) == Some(0) {
            lemmas.growth.insert(candidate, 1);
        }
    }
}
