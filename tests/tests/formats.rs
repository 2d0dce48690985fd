//! Properties of plans, folding and case files, on an adapter with arguments of every shape.

use adtfuzz_engine::case::{Case, CaseFile, Run, Value, fold};
use adtfuzz_engine::oracle::{Journal, Oracle, Verdict};
use adtfuzz_engine::search::Search;
use adtfuzz_engine::target::Target;
use adtfuzz_spec::diagnostic::Source;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

adtfuzz_adapter::adapter! {
    spec = "vec";
    setup {
        type T = i16;
        type Subject = Vec<T>;
    }
    bindings {
        new() => Subject::new();
        from_iter(items: List<T>) => items;
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        push(a: &mut Subject, x: T) => a.push(x);
        pop(a: &mut Subject) => a.pop();
        insert(a: &mut Subject, i: usize, x: T) => a.insert(i, x);
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        extend(a: &mut Subject, items: List<T>) => a.extend(&items);
        append(a: &mut Subject, b: Subject) => a.extend(b);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(keep);
        drain(a: &mut Subject, range: Bounds<usize>) => a.drain(range);
        iter(a: &Subject) => a.iter();
        eq(a: &Subject, b: &Subject) => a == b;
    }
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

fn parse(text: &str) -> Result<CaseFile, String> {
    CaseFile::parse(Source { name: "x.case".to_owned(), text: text.to_owned() })
        .map_err(|error| error.to_string())
}

fn canonical(target: &Target, text: &str) -> String {
    let (case, skipped) = parse(text).unwrap().for_instance(target, 0);
    assert_eq!(skipped, [] as [String; 0]);
    case.to_text(target, "")
}

#[test]
fn any_bytes_are_well_sorted_calls_that_fold_print_parse_and_replay() {
    let target = adtfuzz_tests::target::<Adapter>();
    let (journal, calls) = (Journal::new(&target), std::cell::Cell::new(0));
    let property = |bytes: Vec<u8>| {
        prop_assert_eq!(Search::new(&target, &journal, true).run(&bytes), Verdict::Pass);
        let words = journal.case().1;
        let own = &target.instances[0];
        prop_assert!(own.calls(&words).all(|(_, call)| own.call.admits(call, &mut 0)));
        let case = Case::from_words(&target, 0, &words);
        prop_assert!(case.to_words(&target) == Some(words));
        calls.set(calls.get() + case.calls());

        // Reading renames the objects, after which the text is a fixed point.
        let text = canonical(&target, &case.to_text(&target, "a\ncomment"));
        prop_assert_eq!(&canonical(&target, &text), &text);
        let read = parse(&text).unwrap().for_instance(&target, 0).0;
        let mut oracle = Oracle::new(&target, &journal);
        prop_assert_eq!(oracle.replay(0, &read.to_words(&target).unwrap()), Verdict::Pass);
        prop_assert_eq!((read.calls(), oracle.skipped), (case.calls(), 0));
        Ok(())
    };
    runner(100).run(&vec(any::<u8>(), 0..200), property).unwrap();
    assert!(calls.get() > 10_000);
}

#[test]
fn a_plan_means_the_same_whatever_ran_before_it() {
    let target = adtfuzz_tests::target::<Adapter>();
    let journal = Journal::new(&target);
    let (mut warm, mut plan) = (Search::new(&target, &journal, false), [0; 1024]);
    for seed in 0..300 {
        let len = warm.propose(&[], &mut plan, seed);
        warm.run(&plan[..len]);
        let calls = journal.case();
        Search::new(&target, &journal, false).run(&plan[..len]);
        assert_eq!(journal.case(), calls);
    }
}

#[test]
fn folding_keeps_the_items_and_finds_a_progression() {
    let property = |(before, start, stride, modulus): (Vec<i8>, i128, i128, i128)| {
        let progression = (0..200).map(|i| (start + stride * i) % modulus);
        let items: Vec<Value> =
            before.iter().map(|&n| n.into()).chain(progression).map(Value::number).collect();
        let runs = fold(items.clone(), |_| true);
        prop_assert_eq!(&runs.iter().flat_map(Run::unrolled).collect::<Vec<_>>(), &items);
        let alone = fold(items[before.len()..].to_vec(), |_| true);
        // One loop, and at most a wrap too near the end to count as one.
        prop_assert!(alone.len() <= 3, "{:?}", alone);
        Ok(())
    };
    runner(2000).run(&(vec(any::<i8>(), 0..5), 0..1000i128, 0..1000i128, 1..5000i128), property).unwrap();
}

const CLEAN: &str = "adtfuzz case 1\nspec \"vec\"\na = from_iter([1, for i in 0..5 { 7 - 2 * i }]);\n\
    for i in 0..9 { a.insert(i, 3 + (1 + 4 * i) % 9); }\na.extend#2([]);\na.drain(Range(Included(1), Unbounded), [next, nth_back(2), fold]);\nend\n";

#[test]
fn a_case_reads_the_same_however_it_is_typed() {
    let target = adtfuzz_tests::target::<Adapter>();
    assert_eq!(canonical(&target, CLEAN), CLEAN);
    let by_hand =
        CLEAN.replace("a = ", "liste_é =\t").replace("a.", "liste_é.").replace("\"vec\"", "vec // é\n\n");
    for text in
        [CLEAN.replace('\n', "\r\n"), format!("\u{feff}{CLEAN}"), CLEAN.trim_end().to_owned(), by_hand]
    {
        assert_eq!(canonical(&target, &text), CLEAN);
    }
}

#[test]
fn every_truncation_of_a_case_is_refused() {
    for len in 0..CLEAN.len() - 1 {
        let message = parse(&CLEAN[..len]).err().unwrap_or_else(|| panic!("{len} bytes were accepted"));
        assert!(message.contains("x.case") && message.contains("truncated"), "{message}");
    }
}

#[test]
fn damaged_text_is_refused_or_skipped_but_never_panics() {
    let target = adtfuzz_tests::target::<Adapter>();
    let edits = vec(
        (0..CLEAN.len(), 0..4usize, r"[-+*%#(){}\[\],;=i0-9a]{0,3}|9{30,38}|for i in 0\.\.9999 \{"),
        1..4,
    );
    let property = |edits: Vec<(usize, usize, String)>| {
        let mut text = CLEAN.to_owned();
        for (at, len, new) in edits {
            text.replace_range(at.min(text.len())..(at + len).min(text.len()), &new);
        }
        if let Ok(file) = parse(&text) {
            prop_assert!(file.for_instance(&target, 0).0.to_words(&target).is_some());
        }
        Ok(())
    };
    runner(3000).run(&edits, property).unwrap();
}
