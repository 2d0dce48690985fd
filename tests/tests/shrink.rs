//! The quality of minimized cases, on a ring buffer with planted faults.

use adtfuzz_engine::case::CaseFile;
use adtfuzz_engine::oracle::{Journal, Verdict};
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::shrink::{Finding, minimize};
use adtfuzz_engine::target::Target;
use adtfuzz_spec::diagnostic::Source;
use adtfuzz_tests::{alone, plant, search, target};

adtfuzz_adapter::adapter! {
    spec = "deque";
    setup {
        use std::collections::VecDeque;
        type T = u16;
        /// `skew` is damage that `len` shows. `doomed` turns into such damage at the next pop.
        #[derive(Clone, Default)]
        struct Subject { items: VecDeque<T>, skew: usize, doomed: bool }
        fn has(fault: &str) -> bool { adtfuzz_tests::planted().contains(fault) }
    }
    options {
        remove_swaps = false;
    }
    bindings {
        new() => Subject::default();
        from_iter(items: List<T>) => Subject { skew: usize::from(has("from_iter") && items.len() == 2), items: items.into(), doomed: false };
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.items.len() + a.skew;
        push_back(a: &mut Subject, x: T) => a.items.push_back(x);
        pop_front(a: &mut Subject) => {
            a.skew += usize::from(a.doomed);
            a.items.pop_front()
        };
        get(a: &Subject, i: usize) => {
            let len = a.items.len();
            let is_lost = has("get") && i == 3 || has("window") && (700..712).contains(&(len % 1000)) && i == len / 3;
            a.items.get(i).filter(|_| !is_lost)
        };
        set(a: &mut Subject, i: usize, x: T) => {
            let is_stuck = has("set") && a.items.len() >= 3 && a.items[0] > a.items[2] && a.items[2] > a.items[1];
            let old = a.items[i];
            a.items[i] = if is_stuck { old } else { x };
            old
        };
        extend_from(a: &mut Subject, b: &Subject) => a.items.extend(&b.items);
        truncate(a: &mut Subject, len: usize) => {
            a.skew += usize::from(has("soon") && a.items.len() == 2);
            a.doomed |= has("late") && a.items.len() == 5;
            a.items.truncate(len)
        };
        iter(a: &Subject) => a.items.iter();
    }
}

fn text(target: &Target, finding: &Finding) -> String {
    let text = finding.case.to_text(target, "");
    text.lines().skip(2).take_while(|line| *line != "end").collect::<Vec<_>>().join(" ")
}

fn minimized(faults: &'static str, steps: &str) -> String {
    plant(faults);
    let (target, _alone) = (target::<Adapter>(), alone());
    let text_of_file = format!("adtfuzz case 1\nspec \"deque\"\n{steps}\nend\n");
    let file = CaseFile::parse(Source { name: "test.case".to_owned(), text: text_of_file }).unwrap();
    let words = file.for_instance(&target, 0).0.to_words(&target).unwrap();
    let mut sandbox = Sandbox::new(&target);
    let Verdict::Fail(failure) = sandbox.replay(0, &words).unwrap().verdict else {
        panic!("the case passes")
    };
    let words = sandbox.journal.case().1;
    text(&target, &minimize(&mut sandbox, 0, &words, *failure).unwrap())
}

#[test]
fn seeds_that_meet_damage_through_different_observers_end_in_one_case() {
    plant("set");
    let target = target::<Adapter>();
    let cases = (0..5).map(|seed| text(&target, &search(&target, &Journal::new(&target), seed).unwrap()));
    assert_eq!(cases.collect::<Vec<_>>(), ["a = from_iter([2, 0, 1]); a.set(0, 0); a.iter([fold]);"; 5]);
}

#[test]
fn an_object_that_doubled_is_built_from_its_normal_form() {
    let doubling =
        "a = new(); a.push_back(9); for i in 0..7 { b = a.clone(); a.extend_from(b); drop(b); } a.get(3);";
    assert_eq!(minimized("get", doubling), "a = from_iter([for i in 0..4 { 0 }]); a.get(3);");
}

#[test]
fn a_bug_that_comes_and_goes_with_the_size_is_found_where_it_starts() {
    let case =
        minimized("window", "a = new(); for i in 0..9705 { a.push_back((7 * i) % 1000); } a.get(3235);");
    assert_eq!(case, "a = from_iter([for i in 0..700 { 0 }]); a.get(233);");
}

#[test]
fn late_damage_does_not_slip_to_damage_that_the_same_call_does_at_once() {
    let case =
        minimized("soon late", "a = from_iter([1, 2, 3, 4, 5]); a.truncate(9); a.pop_front(); a.len();");
    assert_eq!(case, "a = from_iter([for i in 0..5 { 0 }]); a.truncate(0); a.pop_front(); a.len();");
}

#[test]
fn a_builder_with_a_bug_of_its_own_is_not_brought_in() {
    let case =
        minimized("soon from_iter", "a = new(); a.push_back(5); a.push_back(6); a.truncate(7); a.len();");
    assert!(case.ends_with("a.truncate(0); a.len();"), "{case}");
}

#[test]
fn an_observer_with_a_bug_of_its_own_is_not_taken_for_the_symptom() {
    let case = minimized("get from_iter", "a = from_iter([5, 6]); a.push_back(7); a.push_back(8); a.get(3);");
    assert!(case.ends_with("a.get(3);"), "{case}");
}
