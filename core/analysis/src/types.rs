//! The types of a checked rule's variables and terms, which the spec does not keep.

use adtfuzz_spec::ir::*;

/// By [`VarId`].
pub fn of_variables(spec: &Spec, id: FnId, rule: &Rule<Term>) -> Vec<Type> {
    let mut types = vec![Type::UNIT; rule.variables];
    for (pattern, ty) in rule.patterns.iter().zip(crate::rules::argument_types(&spec.functions[id])) {
        bind(spec, pattern, ty, &mut types);
    }
    for (pattern, term) in &rule.conditions {
        bind(spec, pattern, &of_term(spec, term, &types), &mut types);
    }
    types
}

pub fn of_term(spec: &Spec, term: &Term, variables: &[Type]) -> Type {
    let of = |term| of_term(spec, term, variables);
    match term {
        Term::Var(id) => variables[*id].clone(),
        Term::Bool(_) => Type::Bool,
        Term::Setting(id) if spec.options[*id].default.is_none() => Type::Bool,
        Term::Operator(operator, _) if operator.compares() => Type::Bool,
        Term::Int(_) | Term::Setting(_) | Term::Operator(..) => Type::INT,
        Term::Tuple(items) => Type::Tuple(items.iter().map(of).collect()),
        Term::Field(tuple, index, _) => of(tuple).arguments()[*index].clone(),
        Term::Call(id, types, _) => spec.functions[*id].value_type().instantiate(types),
        Term::If(parts) => of(&parts[1]),
        Term::Each(pattern, parts) => {
            let mut inner = variables.to_vec();
            bind(spec, pattern, &of(&parts[0]).arguments()[0], &mut inner);
            Type::Sort(SEQ, vec![of_term(spec, &parts[2], &inner)])
        }
    }
}

fn bind(spec: &Spec, pattern: &Pattern, ty: &Type, types: &mut [Type]) {
    match pattern {
        Pattern::Var(id) => types[*id] = ty.clone(),
        Pattern::Tuple(fields) => {
            fields.iter().zip(ty.arguments()).for_each(|(field, ty)| bind(spec, field, ty, types))
        }
        Pattern::Constructor(id, fields) => {
            for (field, param) in fields.iter().zip(&spec.functions[*id].params) {
                bind(spec, field, &param.ty.instantiate(ty.arguments()), types);
            }
        }
        Pattern::Any | Pattern::Int(_) | Pattern::Bool(_) => {}
    }
}
