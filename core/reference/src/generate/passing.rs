//! How each argument is passed. An `.adt` signature says so. For a `.rec` function, an argument is
//! lent unless a rule would have to clone it, or could reuse its cell.

use std::collections::{HashMap, HashSet};

use adtfuzz_spec::ir::*;

use super::graph::{Check, Expr, Id, Test};
use super::layout::Layout;
use super::tail::Rules;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    Reference,
    /// As a copy that is not dropped: see `lend`.
    Lent,
}

type Slot = (FnId, usize);

/// By function, then by parameter.
pub fn infer(spec: &Spec, is_copy: impl Fn(&Type) -> bool, functions: &[Rules]) -> Vec<Vec<Passing>> {
    let mut demands = Demands::default();
    if spec.dialect == Dialect::Rec {
        functions.iter().for_each(|rules| demands.add(rules));
    }
    let mut owned = HashSet::new();
    while let Some(slot) = demands.certain.pop() {
        if owned.insert(slot) {
            demands.certain.extend(demands.implied.remove(&slot).into_iter().flatten());
        }
    }
    let passing = |(id, function): (FnId, &Function)| {
        let param = |(index, param): (usize, &Param)| match spec.dialect {
            Dialect::Adt if param.mode == Mode::Shared => Passing::Reference,
            Dialect::Rec if !(function.constructor || is_copy(&param.ty) || owned.contains(&(id, index))) => {
                Passing::Lent
            }
            _ => Passing::Value,
        };
        function
            .params
            .iter()
            .enumerate()
            .map(param)
            .chain(function.judged.then_some(Passing::Value))
            .collect()
    };
    spec.functions.iter().enumerate().map(passing).collect()
}

#[derive(Default)]
struct Demands {
    /// Parameters that must be owned.
    certain: Vec<Slot>,
    /// If the key is owned, so must the others be.
    implied: HashMap<Slot, Vec<Slot>>,
}

impl Demands {
    fn demand(&mut self, slot: Option<Slot>, only_if: Option<Slot>) {
        only_if.map_or(&mut self.certain, |cause| self.implied.entry(cause).or_default()).extend(slot);
    }

    fn add(&mut self, rules: &Rules) {
        let (Rules { program, graph, .. }, Some(function)) = (rules, rules.function) else { return };
        let source = |id: Id| {
            graph
                .param_of(id)
                .filter(|_| !program.layouts.is_copy(graph.ty(id)))
                .map(|param| (function, param))
        };
        for row in &rules.rows {
            self.demand(source(row.right), None);
            let (mut pending, mut seen) = (vec![row.right], HashSet::new());
            while let Some(id) = pending.pop() {
                let (Expr::Call(callee, _, arguments), true) = (&graph[id], seen.insert(id)) else {
                    pending.extend(if let Expr::Offset(inner, ..) = graph[id] { inner } else { None });
                    continue;
                };
                let layout = program.layouts.built_by(*callee);
                for (index, &argument) in arguments.iter().enumerate() {
                    self.demand(source(argument), layout.is_none().then_some((*callee, index)));
                }
                if layout == Some(Layout::Cell) && !arguments.is_empty() {
                    self.demand(matched(&row.checks, *callee).and_then(source), None);
                }
                pending.extend(arguments);
            }
        }
        // What a jump passes must outlive the round that made it.
        for spine in rules.spines() {
            for (index, &argument) in rules.arguments(spine.call).iter().enumerate() {
                self.demand(Some((function, index)), source(argument));
            }
        }
    }
}

/// A value that the checks find to have this constructor.
fn matched(checks: &[Check], constructor: FnId) -> Option<Id> {
    checks.iter().find_map(|check| match check.test == Test::Constructor(constructor) {
        true => Some(check.subject),
        false => matched(&check.inner, constructor),
    })
}
