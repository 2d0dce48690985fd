//! Numbers that a function's arguments give, and that its recursion may be making smaller.

use adtfuzz_spec::ir::*;

use crate::proof::{Linear, Open, Path, Step};
use crate::rules::{in_force, is_bound_by, terms, visit};

const MAX_GAPS: usize = 8;

/// A term over patterns that all arguments match.
#[derive(PartialEq)]
pub struct Measure {
    patterns: Vec<Pattern>,
    variables: usize,
    term: Term,
    /// The measure is the size of the term's value, and not that value.
    pub is_size: bool,
}

impl Measure {
    /// First the size of all the arguments, then of each or of its fields; each integer among them; and
    /// the gap in each comparison that a rule makes, such as `end - i`.
    pub fn all(spec: &Spec, id: FnId) -> Vec<Measure> {
        let mut types = Vec::new();
        let params = spec.functions[id].params.iter();
        let patterns: Vec<Pattern> = params.map(|param| take_apart(spec, &param.ty, 2, &mut types)).collect();
        let measure =
            |term, is_size| Measure { patterns: patterns.clone(), variables: types.len(), term, is_size };
        let mut measures = vec![measure(Term::Tuple((0..types.len()).map(Term::Var).collect()), true)];
        for (variable, ty) in types.iter().enumerate() {
            match ty {
                Type::Int(_) => {
                    measures.extend(gaps(&[Term::Var(variable), Term::Int(0)]).map(|it| measure(it, false)))
                }
                Type::Sort(..) | Type::Tuple(_) => measures.push(measure(Term::Var(variable), true)),
                _ => {}
            }
        }
        let most = measures.len() + MAX_GAPS;
        for rule in in_force(spec, id) {
            let sure =
                |pattern: &Pattern| if spec.can_fail(pattern) { Pattern::Any } else { pattern.clone() };
            let patterns: Vec<Pattern> = rule.patterns.iter().map(sure).collect();
            let mut comparisons = Vec::new();
            terms(rule).for_each(|term| visit(term, &mut |part| comparisons.extend(compared(part))));
            let types = crate::types::of_variables(spec, id, rule);
            let is_usable = |side: &Term| {
                is_bound_by(side, &patterns)
                    && is_plain(side)
                    && matches!(crate::types::of_term(spec, side, &types), Type::Int(_))
            };
            for term in comparisons.into_iter().filter(|sides| sides.iter().all(is_usable)).flat_map(gaps) {
                let measure =
                    Measure { patterns: patterns.clone(), variables: rule.variables, term, is_size: false };
                if measures.len() < most && !measures.contains(&measure) {
                    measures.push(measure);
                }
            }
        }
        measures
    }

    /// The term's value for these arguments, unfolded as far as the path goes.
    pub fn evaluate(&self, path: &mut Path, arguments: &[Open]) -> Step<Open> {
        let mut bound = vec![None; self.variables];
        path.all_match(&self.patterns, arguments, &mut bound, true)?;
        let value = path.uninterpreted(&self.term, &mut bound)?;
        path.force_all(&value)?;
        Ok(value)
    }

    /// The number, given the term's value.
    pub fn number(&self, path: &mut Path, value: &Open) -> Step<Linear> {
        if self.is_size { path.size(value) } else { path.sum(value) }
    }
}

/// A pattern for any `ty`, through tuples and sorts of one constructor. Adds its variables' types.
fn take_apart(spec: &Spec, ty: &Type, depth: usize, types: &mut Vec<Type>) -> Pattern {
    let mut part = |ty: &Type| take_apart(spec, ty, depth - 1, types);
    match ty {
        Type::Tuple(fields) if depth > 0 => Pattern::Tuple(fields.iter().map(part).collect()),
        Type::Sort(sort, arguments)
            if depth > 0 && spec.sorts[*sort].constructors.len() == 1 && *sort != MAP =>
        {
            let id = spec.sorts[*sort].constructors[0];
            let fields = spec.functions[id].params.iter();
            Pattern::Constructor(id, fields.map(|field| part(&field.ty.instantiate(arguments))).collect())
        }
        _ => {
            types.push(ty.clone());
            Pattern::Var(types.len() - 1)
        }
    }
}

fn compared(term: &Term) -> Option<&[Term; 2]> {
    match term {
        Term::Operator(operator, sides) if operator.compares() => Some(sides),
        _ => None,
    }
}

/// Each side less the other.
fn gaps([a, b]: &[Term; 2]) -> [Term; 2] {
    [[a, b], [b, a]].map(|sides| Term::Operator(Operator::Sub, Box::new(sides.map(Term::clone))))
}

/// Whether a term can be written down with no test of any value.
fn is_plain(term: &Term) -> bool {
    let is_plain_here = match term {
        Term::Operator(operator, _) => matches!(operator, Operator::Add | Operator::Sub | Operator::Mul),
        Term::If(_) | Term::Each(..) | Term::Field(..) => false,
        _ => true,
    };
    is_plain_here && term.children().iter().all(is_plain)
}
