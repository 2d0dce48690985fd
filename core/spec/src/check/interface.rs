//! Checks that the main sort's operations can be called on an implementation and observed.

use crate::diagnostic::Problem;
use crate::ir::*;

pub(super) fn check(spec: &Spec) -> Vec<Problem> {
    let mut problems = Vec::new();
    for function in spec.operations().into_iter().map(|id| &spec.functions[id]) {
        let mut refuse = |cause: String| {
            problems.push(
                function
                    .span
                    .problem(format!("`{}` {cause}", function.name))
                    .help("a helper is declared as `hidden fn`"),
            );
        };
        if function.generics.len() > spec.subject().params.len() {
            refuse("is an operation, so it cannot have generics of its own".to_owned());
            continue;
        }
        let types = function.params.iter().map(|param| &param.ty).chain([&function.result]);
        let own = Type::Sort(spec.main, (0..function.generics.len()).map(Type::Param).collect());
        if let Some(ty) = types.filter(|ty| **ty != own).find(|ty| !spec.is_observable(ty)) {
            let ty = spec.show_type(ty, &function.generics);
            refuse(format!("takes or gives `{ty}`, which is neither `Self` nor observable"));
        } else if function.params.iter().any(|param| param.mode == Mode::Mutable && param.ty != own) {
            refuse("takes `&mut` of something other than `Self`".to_owned());
        } else if function.judged && (function.result == own || function.result == Type::UNIT) {
            refuse("judges its `result`, which must be observable".to_owned());
        }
    }
    let hint = |name: &str| spec.subject().scope.get(name).map(|&id| &spec.functions[id]);
    let reads_self = |function: &Function| matches!(&function.params[..], [Param { mode: Mode::Shared, ty, .. }] if spec.is_subject(ty));
    if let Some(contents) = hint("contents")
        && !(reads_self(contents)
            && matches!(contents.result, Type::Sort(SEQ, _))
            && spec.is_observable(&contents.result)
            && !contents.judged)
    {
        problems.push(
            contents.span.problem("`contents` must take `&self` alone and give a `Seq` of observable values"),
        );
    }
    problems
}

impl Spec {
    /// Whether values of `ty` can be passed to and from an implementation.
    pub fn is_observable(&self, ty: &Type) -> bool {
        self.observable_within(ty, &mut Vec::new())
    }

    fn observable_within(&self, ty: &Type, enclosing: &mut Vec<SortId>) -> bool {
        if !ty.arguments().iter().all(|ty| self.observable_within(ty, enclosing)) {
            return false;
        }
        match *ty {
            Type::Sort(id, _) if id != SEQ => {
                let sort = &self.sorts[id];
                if !sort.observable || sort.constructors.is_empty() || enclosing.contains(&id) {
                    return false;
                }
                enclosing.push(id);
                let mut fields = sort.constructors.iter().flat_map(|&id| &self.functions[id].params);
                let observable = fields.all(|field| self.observable_within(&field.ty, enclosing));
                enclosing.pop();
                observable
            }
            _ => true,
        }
    }
}
