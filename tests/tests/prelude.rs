//! The prelude's native functions against their axioms. The reference of `natives.adt` calls std.
//! The "implementation" is the plain rewriter, which knows only the rules: an object is the text
//! of its normal form.

use adtfuzz_engine::oracle::{Journal, Oracle, Verdict};
use adtfuzz_engine::report::Report;
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::shrink::minimize;
use adtfuzz_engine::target::{Binding, Role, Shape};
use adtfuzz_tests::{plant, target};
use fastrand::Rng;
use itertools::Itertools;

adtfuzz_adapter::adapter! {
    spec = "specs/natives.adt";
    setup {
        use std::cell::RefCell;
        use adtfuzz_tests::fault;
        use itertools::Itertools;

        #[derive(Clone)]
        struct Subject(String);

        thread_local! {
            static SPEC: RefCell<adtfuzz_spec::Spec> =
                RefCell::new(adtfuzz_spec::load(concat!(env!("CARGO_MANIFEST_DIR"), "/specs/natives.adt")).unwrap());
        }

        fn eval(term: &str) -> String {
            SPEC.with_borrow_mut(|spec| adtfuzz_spec::eval(spec, term)).unwrap()
        }

        impl Subject {
            fn read(&self, call: &str) -> String {
                eval(&format!("{}.{call}", self.0))
            }

            fn change(&mut self, call: &str) {
                self.0 = self.read(call);
            }

            /// For a call that gives the object paired with a result.
            fn change_and_read(&mut self, call: &str) -> String {
                let result = self.read(&format!("{call}.1"));
                self.change(&format!("{call}.0"));
                result
            }
        }

        fn numbers(text: String) -> Vec<i64> {
            text.split(|c: char| c != '-' && !c.is_ascii_digit()).flat_map(str::parse).collect()
        }

        fn pairs(text: String) -> Vec<(i64, i64)> {
            numbers(text).into_iter().tuples().collect()
        }
    }
    bindings {
        new() => Subject(eval("new()"));
        clone(a: &Subject) => a.clone();
        cmp(a: &Subject, b: &Subject) => a.read(&format!("cmp({})", b.0)).split(',').map(|word| word.contains("true")).collect_vec();

        items(a: &Subject) => numbers(a.read("items"));
        len(a: &Subject) => numbers(a.read("len"))[0];
        get(a: &Subject, i: i64) => numbers(a.read(&format!("get({i})"))).pop();
        position(a: &Subject, x: i64) => numbers(a.read(&format!("position({x})"))).pop();
        cons(a: &mut Subject, x: i64) => a.change(&format!("cons({x})"));
        uncons(a: &mut Subject) => numbers(a.change_and_read("uncons()")).pop();
        push(a: &mut Subject, x: i64) => a.change(&format!("push({x})"));
        concat(a: &mut Subject, b: &Subject) => a.change(&format!("concat({})", b.0));
        take(a: &mut Subject, n: i64) => a.change(&format!("take({n})"));
        skip(a: &mut Subject, n: i64) => a.change(&format!("skip({n})"));
        insert(a: &mut Subject, i: i64, x: i64) => a.change(&format!("insert({i}, {x})"));
        remove(a: &mut Subject, i: i64) => a.change(&format!("remove({})", if fault("clamps an index") { i.max(0) } else { i }));
        set(a: &mut Subject, i: i64, x: i64) => a.change(&format!("set({i}, {x})"));
        splice(a: &mut Subject, b: &Subject, i: i64, j: i64) => a.change(&format!("splice({}, {i}, {j})", b.0));
        reverse(a: &mut Subject) => a.change("reverse");
        sort(a: &mut Subject) => a.change("sort");
        repeat(a: &mut Subject, x: i64, n: i64) => a.change(&format!("repeat({x}, {n})"));
        flatten(a: &mut Subject, b: &Subject, items: List<i64>) => a.change(&format!("flatten({}, {items:?})", b.0));

        entries(a: &Subject) => pairs(a.read("entries"));
        map_len(a: &Subject) => numbers(a.read("map_len"))[0];
        entry(a: &Subject, key: i64) => pairs(a.read(&format!("entry({key})"))).pop();
        first(a: &Subject) => pairs(a.read("first")).pop();
        last(a: &Subject) => pairs(a.read("last")).pop();
        before(a: &Subject, key: i64, or_at: bool) => pairs(a.read(&format!("before({key}, {or_at})"))).pop();
        after(a: &Subject, key: i64, or_at: bool) => pairs(a.read(&format!("after({key}, {or_at})"))).pop();
        between(a: &Subject, first: i64, last: i64) => pairs(a.read(&format!("between({first}, {last})")));
        from(a: &mut Subject, entries: List<(i64, i64)>) => a.change(&format!("from({entries:?})"));
        map_insert(a: &mut Subject, key: i64, value: i64) => numbers(a.change_and_read(&format!("map_insert({key}, {value})"))).pop();
        map_remove(a: &mut Subject, key: i64) => pairs(a.change_and_read(&format!("map_remove({key})"))).pop();
        split_off(a: &mut Subject, key: i64) => pairs(a.change_and_read(&format!("split_off({key})")));
    }
}

const OBJECTS: u64 = 3;

/// Integers fall inside small collections, just outside them, and at times far outside.
fn write_value(shape: &Shape, rng: &mut Rng, words: &mut Vec<u64>) {
    match shape {
        Shape::Object => words.push(rng.u64(..OBJECTS)),
        Shape::Scalar(scalar) if scalar.role == Role::Bool => words.push(rng.bool().into()),
        Shape::Scalar(_) if rng.u8(..16) == 0 => {
            words.push([i64::MIN, i64::MAX, 1 << 32][rng.usize(..3)] as u64)
        }
        Shape::Scalar(_) => words.push(rng.i64(-2..10) as u64),
        Shape::Tuple(fields) => fields.iter().for_each(|field| write_value(field, rng, words)),
        Shape::List(_, item) => {
            let len = rng.u64(..8);
            words.push(len);
            (0..len).for_each(|_| write_value(item, rng, words));
        }
        _ => unreachable!("no operation takes {shape:?}"),
    }
}

/// Random calls. Every object is listed now and then, since a change to one must not reach its clones.
fn random_case(bindings: &[Binding], rng: &mut Rng) -> Vec<u64> {
    let named = |name| bindings.iter().find(|binding| binding.name == name).expect("it is bound");
    let on_each = |name| (0..OBJECTS).flat_map(move |slot| [named(name).index as u64, slot]);
    let others = bindings.iter().filter(|binding| !["new", "drop"].contains(&&*binding.name)).collect_vec();
    let mut words = on_each("new").collect_vec();
    for step in 1..=60 {
        let binding = if rng.u8(..8) == 0 { named("clone") } else { others[rng.usize(..others.len())] };
        words.push(binding.index as u64);
        binding.fields.iter().for_each(|field| write_value(field, rng, &mut words));
        if step % 6 == 0 {
            words.extend(on_each("items").chain(on_each("entries")));
        }
    }
    words
}

/// The first disagreement, minimized and explained.
fn disagreement() -> Option<String> {
    let target = target::<Adapter>();
    let journal = Journal::new(&target);
    let (mut oracle, mut rng) = (Oracle::new(&target, &journal), Rng::with_seed(0));
    for _ in 0..100 {
        match oracle.replay(0, &random_case(&target.instances[0].bindings, &mut rng)) {
            Verdict::Pass => {}
            Verdict::SpecError(message) => panic!("{message}"),
            Verdict::Fail(failure) => {
                let finding = minimize(&mut Sandbox::new(&target), 0, &journal.case().1, *failure);
                let finding = finding.expect("the sandbox works");
                return Some(Report::new(&target, &finding).explain(&[]));
            }
        }
    }
    None
}

#[test]
fn natives_obey_their_axioms() {
    plant("");
    if let Some(report) = disagreement() {
        panic!("std (expected) and the axioms (got) disagree\n{report}");
    }
}

#[test]
fn a_difference_outside_the_sequence_is_noticed() {
    plant("clamps an index");
    assert!(disagreement().is_some_and(|report| report.contains("remove(")));
}

#[test]
fn every_native_has_an_operation() {
    let spec = target::<Adapter>().spec;
    let called = spec.operations().into_iter().flat_map(|id| spec.callees(id)).collect_vec();
    let missed =
        spec.functions.iter().enumerate().filter(|(id, function)| function.native && !called.contains(id));
    assert_eq!(missed.map(|(_, function)| &function.name).join(", "), "");
}
