//! Specs whose reports are known.

use std::collections::BTreeMap;

use adtfuzz_analysis::{Kind, Role, Verdict, check, check_operations};
use adtfuzz_spec::{load, load_text};
use itertools::Itertools;

use crate::{shipped, specs_in};

#[test]
fn no_shipped_spec_has_a_problem() {
    for spec in shipped() {
        let report = check(&spec);
        assert!(report.problems.is_empty(), "{}", report.problems[0].render(&spec));
        for kind in [Kind::NonConfluent, Kind::Unreachable] {
            assert_eq!(report.verdict(kind), Verdict::Proved, "{}: {:?}", spec.name, report.properties);
        }
    }
}

/// Proofs take the native functions to be total and terminating, and their rules to agree.
#[test]
fn the_rules_of_native_functions_are_proved() {
    let mut spec = load("stack").unwrap();
    let natives = spec.functions.iter().positions(|function| function.native).collect_vec();
    spec.functions.iter_mut().for_each(|function| function.native = false);
    assert!(natives.len() > 20 && check_operations(&spec, &natives, &[]).is_empty());
    spec.sources[0].name = "own.adt".to_owned();
    let report = check(&spec);
    assert_eq!(
        [Kind::NonConfluent, Kind::NonTerminating].map(|kind| report.verdict(kind)),
        [Verdict::Proved; 2]
    );
    let partial = report.problems.iter().filter_map(|problem| Some(&spec.functions[problem.function?].name));
    assert_eq!(partial.collect_vec(), ["at"]);
    assert!(report.properties[0].undecided.is_empty(), "{:?}", report.properties);
}

#[test]
fn every_property_of_the_sound_specs_is_proved() {
    for spec in specs_in("sound") {
        let report = check(&spec);
        let rest =
            report.properties.iter().filter(|property| property.verdict != Verdict::Proved).collect_vec();
        assert!(rest.is_empty(), "{}: {rest:?} {:#?}", spec.name, report.problems);
    }
}

/// A comment `~ kind: words` expects a problem of that kind on its line, with those words in its message.
#[test]
fn the_faulty_specs_have_just_the_problems_that_they_expect() {
    for spec in specs_in("faulty") {
        let source = &spec.sources[1];
        let mut expected = BTreeMap::new();
        for (number, line) in (1..).zip(source.text.lines()) {
            for (kind, words) in line.split("~ ").skip(1).filter_map(|note| note.split_once(": ")) {
                expected.insert((number, kind), words.trim_end_matches([' ', '/']));
            }
        }
        for problem in check(&spec).problems {
            let words = expected.remove(&(source.line(problem.span), problem.kind.name()));
            assert!(words.is_some_and(|words| problem.message.contains(words)), "{}", problem.render(&spec));
        }
        assert!(expected.is_empty(), "{} lacks {expected:?}", source.name);
    }
}

#[test]
fn what_is_neither_proved_nor_refuted_is_named() {
    let spec = specs_in("faulty").into_iter().find(|spec| spec.name == "loops").unwrap();
    assert_eq!(check(&spec).properties[Kind::NonTerminating as usize].undecided, ["far", "collatz"]);
}

#[test]
fn signatures_alone_are_complete() {
    let text = "spec Book {
        fn new() -> Self;
        fn add(&mut self, price: 1..=9) -> Nat;
        fn len(&self) -> Nat;
        fn is_empty(&self) -> Bool;
        b.add(price) may panic if is_high(price);
        hidden fn is_high(price: Int) -> Bool;
        is_high(n) = n > 5 if n >= 1;
        fn has(&self, id: Nat) -> Bool;
        b.is_empty() = true if b.len() == 0;
        b.has(_) = false if b.len() == 0;
    }";
    let report = check(&load_text("book.adt", text).unwrap());
    assert!(report.problems.is_empty(), "{:?}", report.problems);
    assert_eq!(report.verdict(Kind::Incomplete), Verdict::Proved);
}

#[test]
fn only_the_operations_and_options_in_use_count() {
    let spec = specs_in("faulty").into_iter().find(|spec| spec.name == "missing").unwrap();
    let operations = ["new", "push", "len", "mode"].map(|name| spec.subject().scope[name]);
    let count = |strict| check_operations(&spec, &operations, &[strict]).len();
    assert_eq!([None, Some(1), Some(0)].map(count), [1, 1, 0]);
}

#[test]
fn the_queue_is_classified_as_in_zhus_example() {
    let structure = check(&load("queue").unwrap()).structure;
    let [queue] = &structure.sorts[..] else { panic!("{structure:?}") };
    assert_eq!(queue.imports, ["Bool", "Int", "T"]);
    let roles = [Role::Creator, Role::Constructor, Role::Transformer, Role::Observer];
    let expected = ["new", "push", "pop clear clone", "pop front back len is_empty eq"];
    assert_eq!(roles.map(|role| queue.operations[&role].join(" ")), expected);
    assert!(structure.conditions.iter().all(Vec::is_empty));
}

#[test]
fn each_of_zhus_conditions_can_be_broken() {
    let text = "spec Token { constructor fn token() -> Self; }
        sort Ticket { Ticket(Token) }
        spec Bag<T> {
            constructor fn new() -> Self;
            constructor fn add(&mut self, x: T);
            fn is_empty(&self) -> Bool;
            b.is_empty() = true if b == new();
            else _.is_empty() = false;
        }";
    let spec = load_text("bag.adt", text).unwrap();
    let structure = check(&spec).structure;
    let lines = |breaches: &Vec<adtfuzz_analysis::Breach>| {
        breaches.iter().map(|it| spec.sources[1].line(it.span)).collect_vec()
    };
    assert_eq!(structure.conditions.iter().map(lines).collect_vec(), [[1], [2], [3], [7]]);
    assert_eq!(structure.sorts.iter().map(|sort| &sort.name).collect_vec(), ["Token", "Ticket", "Bag"]);
}

#[test]
#[ignore = "needs the REC suite in ../shared/rec"]
fn of_the_rec_benchmarks_just_the_known_ones_are_not_confluent() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/rec/specs");
    let table = std::fs::read_to_string(folder.join("../expected.tsv")).unwrap();
    let names = table.lines().skip(1).filter_map(|row| row.split('\t').next()).sorted().collect_vec();
    let is_refuted = |name: &&str| {
        let spec = adtfuzz_spec::load_from(&format!("{name}.rec"), &folder).unwrap();
        check(&spec).verdict(Kind::NonConfluent) == Verdict::Refuted
    };
    assert_eq!(names.len(), 85);
    assert_eq!(
        names.into_iter().filter(is_refuted).collect_vec(),
        ["dart", "fibfree", "langton6", "langton7", "merge", "permutations6", "permutations7"]
    );
}
