//! What the oracle accepts and what it accuses, for each thing that a spec can say.

use adtfuzz_engine::oracle::{Claim, Journal, Kind, Verdict};
use adtfuzz_engine::search::Search;
use adtfuzz_engine::shrink::Finding;
use adtfuzz_engine::target::Target;
use adtfuzz_tests::{plant, search};

adtfuzz_adapter::adapter! {
    spec = "specs/counter.adt";
    setup {
        use adtfuzz_tests::fault;
        struct Subject { n: i64, downs_at_zero: u32 }
    }
    bindings {
        new() => Subject { n: 0, downs_at_zero: 0 };
        len(a: &Subject) => a.n;
        up(a: &mut Subject) => {
            if a.n == 20 && fault("aborts") { std::process::abort() }
            while a.n == 20 && fault("spins") { std::hint::spin_loop() }
            assert!(!(a.n == 20 && fault("panics")));
            a.n += 1;
        };
        down(a: &mut Subject) => if a.n > 0 { a.n -= 1 } else {
            a.downs_at_zero += 1;
            assert!(fault("saturates") || fault("changes its mind") && a.downs_at_zero == 1);
        };
        halve(a: &mut Subject) => { assert_eq!(a.n % 2, 0); a.n /= 2 };
        jump(a: &mut Subject) => { let by = if fault("jumps too far") && a.n == 5 { 4 } else { a.n % 3 + 1 }; a.n += by; by };
        below(a: &Subject) => (0..a.n.min(40)).rev().map(|n| if fault("lists one twice") && n == 6 { 7 } else { n });
        stuck(a: &Subject) => a.n;
        endless(a: &Subject) => a.n;
        deep(a: &Subject) => a.n;
    }
}

const FAULTS_OF_THE_SPEC: [&str; 3] = ["stuck", "endless", "deep"];

fn target_with(kept: &str) -> Target {
    let mut target = adtfuzz_tests::target::<Adapter>();
    FAULTS_OF_THE_SPEC.into_iter().filter(|name| *name != kept).for_each(|name| target.skip(name).unwrap());
    target
}

fn found(fault: &'static str) -> Option<Finding> {
    plant(fault);
    let target = target_with("");
    search(&target, &Journal::new(&target), 1)
}

#[test]
fn either_value_of_an_unset_option_passes() {
    assert!(found("").is_none());
    assert!(found("saturates").is_none());
}

#[test]
fn an_option_has_one_value_throughout_a_case() {
    assert_eq!(found("changes its mind").unwrap().case.calls(), 3);
}

#[test]
fn a_judged_result_outside_the_rules_is_a_mismatch() {
    assert_eq!(found("jumps too far").unwrap().failure.claim, Claim::Allowed);
}

#[test]
fn an_unordered_result_may_not_repeat_an_item() {
    assert!(matches!(found("lists one twice").unwrap().failure.claim, Claim::AtMost(item, _) if item == [7]));
}

#[test]
fn panics_crashes_and_hangs_are_found_and_minimized() {
    for (fault, kind) in [("panics", Kind::Panic), ("aborts", Kind::Crash), ("spins", Kind::Hang)] {
        let finding = found(fault).unwrap();
        assert_eq!(finding.failure.kind, kind);
        assert!(finding.case.calls() <= 22 && finding.repeats.is_none(), "{fault}: {finding:?}");
    }
}

#[test]
fn a_term_with_no_rule_or_no_end_is_blamed_on_the_spec_and_shown() {
    for (name, cause) in
        FAULTS_OF_THE_SPEC.into_iter().zip(["no rule covers `at(", "does not stop", "does not stop"])
    {
        let target = target_with(name);
        let (journal, _alone) = (Journal::new(&target), adtfuzz_tests::alone());
        let (mut search, mut plan) = (Search::new(&target, &journal, false), [0; 512]);
        let mut verdicts = (0..10_000).map(|seed| {
            let len = search.propose(&[], &mut plan, seed);
            search.run(&plan[..len])
        });
        let Some(Verdict::SpecError(message)) = verdicts.find(|verdict| *verdict != Verdict::Pass) else {
            panic!("{name} went unnoticed")
        };
        assert!(
            message.contains(cause)
                && message.contains(&format!(").{name}()`"))
                && message.contains("counter.adt:"),
            "{message}"
        );
    }
}
