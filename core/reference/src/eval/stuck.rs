//! Stuck calls as normal forms, by a change to the spec: each function gets a constructor of its
//! own name, and a last rule that applies it.

use adtfuzz_spec::ir::*;

pub fn keep_calls(spec: &mut Spec) {
    for id in 0..spec.functions.len() {
        let function = &spec.functions[id];
        let is_total = function.constructor || function.rules.iter().any(|rule| spec.always_applies(rule));
        let (false, Type::Sort(sort, _)) = (is_total || function.span.file == 0, &function.result) else {
            continue;
        };
        let (sort, constructor, variables) = (*sort, spec.functions.len(), function.params.len());
        let rule = Rule {
            id: spec.rule_spans.len(),
            patterns: (0..variables).map(Pattern::Var).collect(),
            conditions: Vec::new(),
            right: Term::Call(constructor, Vec::new(), (0..variables).map(Term::Var).collect()),
            variables,
        };
        spec.rule_spans.push(function.span);
        spec.functions.push(Function {
            name: function.name.clone(),
            span: function.span,
            sort: Some(sort),
            params: function.params.clone(),
            result: function.result.clone(),
            constructor: true,
            ..Function::default()
        });
        spec.sorts[sort].constructors.push(constructor);
        spec.functions[id].rules.push(rule);
    }
}
