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
        let attempt = spec.attempt(&function.result);
        let types = function
            .params
            .iter()
            .map(|param| &param.ty)
            .chain([attempt.as_ref().unwrap_or(&function.result)]);
        let own = Type::Sort(spec.main, (0..function.generics.len()).map(Type::Param).collect());
        if let Some(ty) = types.filter(|ty| **ty != own).find(|ty| !spec.is_observable(ty)) {
            let ty = spec.show_type(ty, &function.generics);
            refuse(format!("takes or gives `{ty}`, which is neither `Self` nor observable"));
        } else if function.params.iter().any(|param| param.mode == Mode::Mutable && param.ty != own) {
            refuse("takes `&mut` of something other than `Self`".to_owned());
        } else if function.judged
            && (function.result == own || function.result == Type::UNIT || attempt.is_some())
        {
            refuse("judges its `result`, which must be observable".to_owned());
        } else if function.sets.is_some()
            && (function.judged || function.params.iter().any(|param| param.ty == own))
        {
            refuse("sets a fixture, so it takes no object and judges no `result`".to_owned());
        }
    }
    let hint = |name: &str| spec.subject().scope.get(name).map(|&id| &spec.functions[id]);
    if let Some(contents) = hint("contents").filter(|contents| !contents.open)
        && !(spec.reads_only_self(contents)
            && matches!(contents.result, Type::Sort(SEQ, _))
            && spec.is_observable(&contents.result)
            && !contents.judged)
    {
        problems.push(
            contents.span.problem("`contents` must take `&self` alone and give a `Seq` of observable values"),
        );
    }
    problems.extend(read_back(spec));
    problems
}

fn read_back(spec: &Spec) -> Option<Problem> {
    if let Some(&id) = spec.subject().scope.get("read_back").filter(|_| spec.has_no_model())
        && spec.functions[id].hidden
    {
        return Some(
            spec.functions[id].span.problem("`read_back` builds a model, and this spec has no constructor"),
        );
    }
    let function = &spec.functions[spec.read_back()?];
    let is_observer = |param: &&Param| {
        let observer = spec.subject().scope.get(&param.name).map(|&id| &spec.functions[id]);
        observer.is_some_and(|observer| {
            let members = Type::Sort(SEQ, vec![Type::Int(IntKind::Nat)]);
            let gives = if observer.listing == Listing::Members { &members } else { &observer.result };
            !observer.hidden
                && spec.reads_only_self(observer)
                && *gives == param.ty
                && spec.is_observable(gives)
        })
    };
    let cause = match function.params.iter().find(|param| !is_observer(param)) {
        Some(Param { name, ty, .. }) => {
            format!("there is no operation `fn {name}(&self) -> {}`", spec.show_type(ty, &function.generics))
        }
        None if !spec.is_subject(&function.value_type()) || function.judged => {
            "it does not give `Self`".to_owned()
        }
        None if function.generics.len() > spec.subject().params.len() => "it has generics".to_owned(),
        None => return None,
    };
    let problem = function.span.problem(format!("`read_back` cannot rebuild an object: {cause}"));
    Some(problem.help("each parameter has the name and the result of an operation that takes only `&self`"))
}

impl Spec {
    /// For `Option<Self>` and `Result<Self, E>`, which an operation that may fail to make an object
    /// gives: the same type with `()` for the object.
    pub fn attempt(&self, ty: &Type) -> Option<Type> {
        let Type::Sort(sort, types) = ty else { return None };
        let wraps = *sort == OPTION || self.sorts[*sort].name == "Result";
        (wraps && self.is_subject(&types[0]))
            .then(|| Type::Sort(*sort, [&[Type::UNIT], &types[1..]].concat()))
    }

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
