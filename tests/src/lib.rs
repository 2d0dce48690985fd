//! Searches with a fixed seed and a fixed amount of work, on adapters that are linked in.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use adtfuzz_engine::oracle::{Journal, Verdict};
use adtfuzz_engine::platform;
use adtfuzz_engine::report::Report;
use adtfuzz_engine::sandbox::{HANG_LIMIT, Sandbox, Worker};
use adtfuzz_engine::search::Search;
use adtfuzz_engine::shrink::{Finding, minimize};
use adtfuzz_engine::target::{Adapter, Target};
use itertools::Itertools;

/// The work of one search, in plain calls.
const BUDGET: u64 = 6_000_000;

thread_local!(static PLANTED: Cell<&'static str> = const { Cell::new("") });

/// Whether the implementation under test is to show this fault.
pub fn fault(name: &str) -> bool {
    planted() == name
}

/// The fault that is switched on.
pub fn planted() -> &'static str {
    PLANTED.get()
}

/// Switches one fault on for this thread, or none.
pub fn plant(name: &'static str) {
    PLANTED.set(name);
}

/// A fork copies the locks and pipes that other tests' threads hold, so tests take turns.
pub fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The target of a linked adapter.
pub fn target<A: adtfuzz_adapter::Adapter>() -> Target {
    let _alone = alone();
    Adapter::from_table(A::table()).and_then(Target::load).unwrap_or_else(|error| panic!("{error:#}"))
}

/// The target of one linked adapter, against another.
pub fn pair<A: adtfuzz_adapter::Adapter, B: adtfuzz_adapter::Adapter>() -> Target {
    let mut target = target::<A>();
    let _alone = alone();
    Adapter::from_table(B::table())
        .and_then(|other| target.against(other))
        .unwrap_or_else(|error| panic!("{error:#}"));
    target
}

/// The first failure within the budget, minimized. The search runs in a worker, as the CLI's does.
pub fn search(target: &Target, journal: &Journal, seed: u64) -> Option<Finding> {
    search_within(BUDGET, target, journal, seed)
}

/// The same, with a budget in plain calls.
pub fn search_within(budget: u64, target: &Target, journal: &Journal, seed: u64) -> Option<Finding> {
    let _alone = alone();
    let mut worker = Worker::start(journal, |mut link| {
        platform::limit_calls(HANG_LIMIT);
        let (mut search, mut seeds, mut plan) =
            (Search::new(target, journal, true), fastrand::Rng::with_seed(seed), [0; 8192]);
        let mut verdict = Verdict::Pass;
        while verdict == Verdict::Pass && search.cost() < budget {
            let len = search.propose(&[], &mut plan, seeds.u64(..));
            verdict = search.run(&plan[..len]);
        }
        link.send(&verdict).expect("the test is waiting");
    })
    .expect("a worker starts");
    let failure = match worker.link.receive() {
        Some(Verdict::Pass) => return None,
        Some(Verdict::SpecError(message)) => panic!("{message}"),
        Some(Verdict::Fail(failure)) => *failure,
        None => worker.cause_of_death(target, journal).expect("the implementation killed the worker"),
    };
    let (instance, words) = journal.case();
    Some(minimize(&mut Sandbox::new(target), instance, &words, failure).expect("the sandbox works"))
}

/// Checks that the implementation passes, that its adapter binds every operation of the spec, and
/// that every rule fires.
pub fn assert_exercises_spec<A: adtfuzz_adapter::Adapter>() {
    let target = target::<A>();
    let (spec, journal) = (&target.spec, Journal::new(&target));
    let unfired = || {
        let rules = spec
            .rules_behind(spec.operations())
            .into_iter()
            .filter(|&rule| journal.fired()[rule].load(Relaxed) == 0);
        rules
            .map(|rule| {
                format!("{}: {}", spec.place(spec.rule_spans[rule]), spec.text(spec.rule_spans[rule]))
            })
            .join("\n")
    };
    plant("");
    for seed in (0..4).take_while(|&seed| seed == 0 || !unfired().is_empty()) {
        if let Some(finding) = search(&target, &journal, seed) {
            panic!("a correct implementation was accused\n{}", Report::new(&target, &finding).explain(&[]));
        }
    }
    assert!(unfired().is_empty(), "these rules never fired:\n{}", unfired());
}

/// Checks that each of `faults` is found, when [`fault`] switches it on.
pub fn assert_catches<A: adtfuzz_adapter::Adapter>(faults: &[&'static str]) {
    let target = target::<A>();
    let journal = Journal::new(&target);
    let missed = faults.iter().filter(|fault| {
        plant(fault);
        (0..4).all(|seed| search(&target, &journal, seed).is_none())
    });
    assert_eq!(missed.collect_vec(), [] as [&&str; 0], "these faults were missed");
}
