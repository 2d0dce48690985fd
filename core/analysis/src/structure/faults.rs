//! Sorts with no ground term, opaque sorts that nothing observes, and imports that are changed.

use adtfuzz_spec::diagnostic::Span;
use adtfuzz_spec::ir::*;

use super::{Role, Sorts, roles};
use crate::report::{Findings, Kind, Problem, Property, Verdict};
use crate::rules::holds_sort;
use crate::witness::Search;

impl Sorts<'_> {
    /// Where the sort is declared.
    pub(super) fn span(&self, sort: SortId) -> Span {
        self.scope.spec.sorts[sort].span
    }

    fn problem(&self, kind: Kind, sort: SortId, message: String, help: &str) -> Problem {
        Problem { help: Some(help.to_owned()), ..Problem::new(kind, None, self.span(sort), message) }
    }

    fn has(&self, sort: SortId, wanted: Role) -> bool {
        self.operations(sort).any(|function| roles(function, sort).any(|role| role == wanted))
    }
}

pub fn ground_terms(sorts: &Sorts, search: &mut Search) -> (Kind, Findings) {
    let (spec, mut findings) = (sorts.scope.spec, Findings::default());
    for &sort in sorts.imports.keys() {
        let (name, is_main) = (&spec.sorts[sort].name, sort == spec.main && spec.dialect == Dialect::Adt);
        let ty = Type::Sort(sort, vec![Type::Param(0); spec.sorts[sort].params.len()]);
        let (cause, help) = if spec.sorts[sort].constructors.is_empty() {
            ("it has no constructor", "give it one")
        } else if search.heights.tallest([&ty], 0).is_none() {
            ("each constructor takes a value that has none", "add a constructor that takes no such value")
        } else if is_main && !sorts.has(sort, Role::Creator) {
            ("no operation makes one from nothing", "add an operation such as `fn new() -> Self`")
        } else {
            let is_known = !is_main || spec.has_no_model() || search.can_build(&ty);
            findings.undecided.extend((!is_known).then(|| name.clone()));
            continue;
        };
        findings.problems.push(sorts.problem(
            Kind::EmptySort,
            sort,
            format!("`{name}` has no ground term: {cause}"),
            help,
        ));
    }
    (Kind::EmptySort, findings)
}

pub fn observation(sorts: &Sorts) -> (Kind, Findings) {
    let (spec, mut findings) = (sorts.scope.spec, Findings::default());
    for &sort in sorts.imports.keys().filter(|&&sort| !spec.sorts[sort].observable) {
        let may_panic =
            |function: &Function| function.guards.iter().any(|guard| guard.right == Guard::Panics);
        // A helper's sort may be read by the rules of any other.
        let is_read = |function: &Function| {
            let mut types = function.params.iter().map(|param| &param.ty);
            function.sort != Some(sort) && types.any(|ty| holds_sort(ty, sort))
        };
        let is_helper = sort != spec.main
            && (spec.functions.iter().any(is_read)
                || sorts
                    .scope
                    .functions()
                    .flat_map(|id| sorts.scope.callees(id))
                    .any(|&id| spec.functions[id].sort == Some(sort)));
        if !sorts.has(sort, Role::Observer) && !sorts.operations(sort).any(may_panic) && !is_helper {
            let message =
                format!("nothing observes `{}`, so all its objects look alike", spec.sorts[sort].name);
            let help = "add an operation that takes an object and gives something else";
            findings.problems.push(sorts.problem(Kind::Unobserved, sort, message, help));
        }
    }
    (Kind::Unobserved, findings)
}

/// An importer must neither add values to an imported sort nor make two of them equal. It does so
/// openly by adding constructors or rules, which only a `.rec` file can, or through an observer that
/// has no value or two. Adds the problems of the first kind; the second are there already.
pub fn protection(sorts: &Sorts, properties: &[Property], problems: &mut Vec<Problem>) -> Property {
    let (spec, mut findings) = (sorts.scope.spec, Findings::default());
    let mut is_spoilt = false;
    for (&sort, id) in sorts.functions.iter().flat_map(|(sort, ids)| ids.iter().map(move |&id| (sort, id))) {
        let function = &spec.functions[id];
        let spoils = |problem: &Problem| problem.kind <= Kind::NonConfluent && problem.function == Some(id);
        is_spoilt |= !holds_sort(&function.value_type(), sort) && problems.iter().any(spoils);
        if spec.dialect == Dialect::Adt {
            continue;
        }
        let mut refute = |span: Span, what: String, owner: Span| {
            let message = format!("this adds {what}, which {} declares", spec.place(owner));
            findings.problems.push(Problem::new(Kind::ChangesImport, id, span, message));
        };
        if function.constructor && function.span.file != sorts.span(sort).file {
            let what = format!("the constructor `{}` to `{}`", function.name, spec.sorts[sort].name);
            refute(function.span, what, sorts.span(sort));
        }
        let mut spans = function.rules.iter().map(|rule| spec.rule_spans[rule.id]);
        if let Some(span) = spans.find(|span| span.file != function.span.file) {
            refute(span, format!("a rule to `{}`", function.name), function.span);
        }
    }
    let needed =
        properties[..=Kind::NonTerminating as usize].iter().filter(|it| it.verdict != Verdict::Proved);
    findings.undecided = needed.map(|property| format!("needs `{}`", property.kind.property())).collect();
    let mut property = findings.property(Kind::ChangesImport);
    if is_spoilt || property.verdict == Verdict::Refuted {
        property = Property { verdict: Verdict::Refuted, undecided: Vec::new(), ..property };
    }
    problems.append(&mut findings.problems);
    property
}
