//! A checked spec to Rust source: a type for each sort, a function for each function, and C entry
//! points. One compiler serves both languages, and both the fuzzer and `eval`.
//!
//! | File | Decides |
//! |---|---|
//! | `layout`, `sorts` | How a sort's values are held |
//! | `graph` | What a function's rules have in common |
//! | `tail`, `passing` | Which calls are jumps, and which arguments are lent |
//! | `decide`, `lower`, `jump` | The instructions: tests, values and loops |
//! | `emit` | Their order, and what is moved, cloned or dropped |
//! | `functions`, `entries`, `goals` | The text around them |
//!
//! A spec's names appear in the output only inside string literals; everything else is numbered.

mod code;
mod cycles;
mod decide;
mod emit;
mod entries;
mod functions;
mod goals;
mod graph;
mod jump;
mod layout;
mod lower;
mod passing;
mod sorts;
mod tail;
mod types;

use std::collections::BTreeSet;

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use cycles::Cycles;
use functions::Functions;
use layout::Layouts;
use tail::Rules;

macro_rules! modules {
    ($($name:ident)*) => {
        concat!($(
            "pub mod ", stringify!($name), " {\n", include_str!(concat!("../runtime/", stringify!($name), ".rs")),
            "}\nuse self::", stringify!($name), "::*;\n",
        )*)
    };
}

const COMMON: &str = concat!(
    "use std::{cmp::Ordering as Order, mem::ManuallyDrop, ops::ControlFlow::{self, Break, Continue}};\n",
    modules!(node show steps)
);
const COLLECTIONS: &str = modules!(map seq);
const REFERENCE: &str = modules!(abi entry heap value);
const EVAL: &str = concat!(modules!(job machine pool), "use self::pool as heap;\n");

/// Who calls the generated code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The oracle, for one operation at a time. Rules are counted, and options are set at run time.
    Reference,
    /// `eval`, for whole terms.
    Eval,
}

struct Program<'a> {
    spec: &'a Spec,
    purpose: Purpose,
    /// Whether a reference tells an observer of each step.
    traced: bool,
    layouts: Layouts<'a>,
    calls: Cycles,
}

/// The source of a module that needs only std, and has `pub static TABLE: abi::Table`.
pub fn generate(spec: &Spec) -> String {
    reference(Program::new(spec, Purpose::Reference))
}

/// The same, for [`Traced`](crate::Traced).
pub(crate) fn traced(spec: &Spec) -> String {
    reference(Program { traced: true, ..Program::new(spec, Purpose::Reference) }) + modules!(trace)
}

fn reference(program: Program) -> String {
    let spec = program.spec;
    let (entries, roots) = entries::entries(spec);
    let source = program.source(&roots, |functions| {
        let guarded = roots.iter().copied().sorted().dedup();
        guarded.filter(|&id| !spec.functions[id].guards.is_empty()).map(|id| functions.guards(id)).collect()
    });
    [COMMON, COLLECTIONS, REFERENCE, &source, &entries].concat()
}

/// The source of a library that reduces any goal of a `.rec` spec. It depends on the rules alone.
pub fn for_goals(spec: &Spec) -> String {
    let own = spec.functions.iter().positions(|function| function.span.file != 0).collect_vec();
    let roots = own.iter().copied().filter(|&id| !spec.functions[id].constructor).collect_vec();
    let source =
        Program::new(spec, Purpose::Eval).source(&roots, |functions| goals::reducer(functions, &own));
    [COMMON, EVAL, &source].concat()
}

/// The source of a library that evaluates one `.adt` term, which calls nothing that is judged.
pub(crate) fn for_term(spec: &Spec, term: &Term) -> String {
    let mut roots = Vec::new();
    term.callees(&mut roots);
    let forbids = |&id: &FnId| spec.functions[id].guards.iter().any(|guard| guard.right.forbids());
    let source = Program::new(spec, Purpose::Eval).source(&roots, |functions| {
        let guarded = roots.iter().copied().filter(forbids).sorted().dedup();
        guarded.map(|id| functions.guarded(id)).join("") + &functions.query(term)
    });
    [COMMON, COLLECTIONS, EVAL, &source, &goals::export("query(cx).show(p)")].concat()
}

impl<'a> Program<'a> {
    fn new(spec: &'a Spec, purpose: Purpose) -> Self {
        let calls = (0..spec.functions.len()).map(|id| spec.callees(id)).collect_vec();
        Program { spec, purpose, traced: false, layouts: Layouts::new(spec), calls: Cycles::new(&calls) }
    }

    /// The sorts, `roots` and all that they call, and then what `more` gives.
    fn source(&self, roots: &[FnId], more: impl FnOnce(&Functions) -> String) -> String {
        let spec = self.spec;
        let in_prelude = |sort: &Sort| sort.constructors.iter().any(|&id| spec.functions[id].span.file == 0);
        let unused = |&id: &SortId| {
            self.purpose == Purpose::Eval && spec.dialect == Dialect::Rec && in_prelude(&spec.sorts[id])
        };
        let sorts = (MAP + 1..spec.sorts.len()).filter(|id| !unused(id));
        let mut source: String = sorts.map(|sort| sorts::declaration(self, sort)).collect();

        let has_rules = |&id: &FnId| !spec.functions[id].constructor && !spec.functions[id].native;
        let ids = spec.reachable(roots.to_vec()).into_iter().filter(has_rules).collect_vec();
        let rules = ids.iter().map(|&id| Rules::of(self, id)).collect_vec();
        let passing = passing::infer(spec, |ty| self.layouts.is_copy(ty), &rules);
        let functions = Functions { program: self, passing };
        source.extend(rules.iter().zip(ids).map(|(rules, id)| functions.rules(rules, id)));
        let constructors: BTreeSet<_> = roots.iter().filter(|&&id| spec.functions[id].constructor).collect();
        source.extend(constructors.into_iter().map(|&id| functions.constructor(id)));
        source + &more(&functions)
    }
}
