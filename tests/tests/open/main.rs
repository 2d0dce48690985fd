//! Specs that leave calls undecided, alone and with a second implementation.

mod subjects;

use std::process::Command;

use adtfuzz_engine::oracle::{Blame, Count, Journal, Kind};
use adtfuzz_engine::report::Report;
use adtfuzz_engine::target::{Adapter, Target};
use adtfuzz_tests::{alone, pair, plant, planted, search_within, target};

const BUDGET: u64 = 1_500_000;

macro_rules! ledger {
    ($module:ident, $spec:literal, $side:literal) => {
        mod $module {
            adtfuzz_adapter::adapter! {
                spec = $spec;
                setup {
                    use crate::subjects::*;
                    type Subject = Ledger<$side>;
                    type Key = Hold<$side>;
                }
                values {
                    struct Amount(u32);
                    struct Account(u64);
                    struct Entry { account: Account, name: Text, balance: u64 }
                    enum Refusal { Corrupt, Unknown(Account), Short { need: u64 } }
                }
                fixtures {
                    calendar: Calendar = Calendar::default();
                }
                bindings {
                    new() => Subject::new(calendar);
                    clone(a: &Subject) => a.clone();
                    decode(bytes: Bytes) => Subject::decode(&bytes, calendar);
                    encode(a: &Subject) => a.encode();
                    open(a: &mut Subject, name: Text) => a.open(name);
                    deposit(a: &mut Subject, account: Account, amount: Amount) => a.deposit(account, amount);
                    withdraw(a: &mut Subject, account: Account, amount: Amount) => a.withdraw(account, amount);
                    restore(a: &mut Subject, entry: Entry) => a.restore(entry);
                    hold(a: &mut Subject, account: Account) => a.hold(account).map(Handle::of);
                    release(a: &mut Subject, hold: Handle<Key>) => a.release(hold);
                    entries(a: &Subject) => a.entries();
                    entry(a: &Subject, i: usize) => a.entry(i);
                    len(a: &Subject) => a.len();
                    is_empty(a: &Subject) => a.is_empty();
                    capacity(a: &Subject) => a.capacity();
                    check_invariants(a: &Subject) => a.check_invariants();
                    advance(days: u8) => calendar.advance(days);
                    age(a: &Subject) => a.age();
                }
            }
        }
    };
}

ledger!(first, "specs/ledger.adt", 1);
ledger!(second, "specs/ledger.adt", 2);
ledger!(ruled, "specs/ledger-rules.adt", 1);

macro_rules! pile {
    ($module:ident, $side:literal, $a:ident => $iter:expr) => {
        mod $module {
            adtfuzz_adapter::adapter! {
                spec = "specs/pile.adt";
                setup {
                    type Subject = crate::subjects::Pile<$side>;
                }
                bindings {
                    new() => Subject::default();
                    push(a: &mut Subject, x: u8) => a.push(x);
                    pop(a: &mut Subject) => a.pop();
                    steal(a: &mut Subject) => a.steal();
                    len(a: &Subject) => a.items.len();
                    iter($a: &Subject) => $iter;
                    encode(a: &Subject) => [&b"PILE"[..], &a.items].concat();
                    decode(bytes: Bytes) => Subject::decode(&bytes);
                    dedup(a: &mut Subject) => a.dedup();
                    digest(a: &Subject) => a.digest();
                }
            }
        }
    };
}

pile!(pile, 1, a => a.items.iter());
pile!(other_pile, 2, a => &a.items[..]);

/// Gives how many results were compared.
fn assert_passes(target: &Target, fault: &'static str) -> u64 {
    plant(fault);
    let journal = Journal::new(target);
    if let Some(finding) = search_within(BUDGET, target, &journal, 0) {
        panic!("nothing could show `{fault}`, and yet:\n{}", Report::new(target, &finding).explain(&[]));
    }
    journal.get(Count::Observations)
}

/// Checks each fault's finding, and that its printed test fails with the fault and passes without.
fn assert_finds(target: &Target, faults: &[(&'static str, Kind, Blame, &str)]) {
    let mut source =
        "mod subjects;\nfn planted() -> String { std::env::var(\"FAULT\").unwrap() }\n".to_owned();
    for (index, &(fault, kind, blame, says)) in faults.iter().enumerate() {
        plant(fault);
        let finding = (0..4).find_map(|seed| search_within(BUDGET, target, &Journal::new(target), seed));
        let finding = finding.unwrap_or_else(|| panic!("`{fault}` was missed"));
        let report = Report::new(target, &finding);
        let text = report.explain(&[]);
        println!("{text}");
        assert!(
            (finding.failure.kind, finding.failure.blame) == (kind, blame)
                && text.replace(' ', "").contains(&says.replace(' ', "")),
            "{fault}"
        );
        assert!(finding.case.steps.len() <= 7, "{fault}");
        source += &format!("mod case{index} {{\n{}}}\n", report.test_text());
    }
    let (_alone, folder) = (alone(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("subjects.rs"), include_str!("subjects.rs")).unwrap();
    std::fs::write(folder.path().join("printed.rs"), &source).unwrap();
    let built = Command::new("rustc")
        .args(["--edition=2024", "--test", "-Awarnings", "printed.rs"])
        .current_dir(&folder)
        .status();
    assert!(built.unwrap().success(), "{source}");
    for (index, (fault, ..)) in faults.iter().enumerate() {
        let passes = |fault: &str| {
            let mut test = Command::new(folder.path().join("printed"));
            test.arg(format!("case{index}::"))
                .env("FAULT", fault)
                .current_dir(&folder)
                .output()
                .unwrap()
                .status
                .success()
        };
        assert!(!passes(fault) && passes(""), "{fault}\n{source}");
    }
}

#[test]
fn signatures_alone_find_panics_crashes_and_broken_invariants() {
    let target = target::<first::Adapter>();
    assert!(assert_passes(&target, "1 empty") > 0);
    assert_finds(
        &target,
        &[
            ("1 total", Kind::Panic, Blame::Subject, "panics in check_invariants"),
            ("1 decode", Kind::Panic, Blame::Subject, "vec![76u8, 69u8, 68u8, 71u8, 201u8]"),
            ("1 release", Kind::Panic, Blame::Subject, "Handle::<Key>::nth(0)"),
            ("1 abort", Kind::Crash, Blame::Subject, "crashes in release"),
            ("1 nth", Kind::Mismatch, Blame::Subject, "by what its own `next` gives"),
        ],
    );
}

#[test]
fn each_rule_finds_more() {
    let target = target::<ruled::Adapter>();
    assert_passes(&target, "1 need");
    assert_finds(
        &target,
        &[
            ("1 empty", Kind::Mismatch, Blame::Subject, "l.is_empty() = l.len() == 0"),
            ("1 clamp", Kind::Mismatch, Blame::Subject, "expected a panic"),
            ("1 capacity", Kind::Mismatch, Blame::Subject, "result >= l.len()"),
            ("1 unknown", Kind::Mismatch, Blame::Subject, "expected Err(Unknown(1))"),
        ],
    );
}

#[test]
fn a_second_implementation_decides_where_no_rule_does() {
    let target = pair::<first::Adapter, second::Adapter>();
    assert!(assert_passes(&target, "1 capacity") > 1000);
    assert_finds(
        &target,
        &[
            ("1 need", Kind::Mismatch, Blame::Neither, "Ledger<2> gives Err(Short(1))"),
            ("2 need", Kind::Mismatch, Blame::Neither, "Ledger<1> gives Err(Short(1))"),
            ("2 restore", Kind::Mismatch, Blame::Neither, "Ledger<1> and Ledger<2> disagree on restore"),
            ("2 nth", Kind::Mismatch, Blame::Neither, "it.nth(2)"),
            ("1 age", Kind::Mismatch, Blame::Neither, "calendar.advance(1"),
            ("1 clamp", Kind::Panic, Blame::Other, "while Ledger<1> gives Entry("),
            ("1 release", Kind::Panic, Blame::Subject, "while Ledger<2> gives false"),
            ("2 decode", Kind::Panic, Blame::Other, "Ledger<2> panics in decode"),
            ("2 abort", Kind::Crash, Blame::Other, "Ledger<2> crashes in release"),
        ],
    );
}

#[test]
fn a_rule_blames_the_side_that_breaks_it() {
    assert_finds(
        &pair::<ruled::Adapter, second::Adapter>(),
        &[
            ("1 empty", Kind::Mismatch, Blame::Subject, "while Ledger<2> gives false"),
            ("2 empty", Kind::Mismatch, Blame::Other, "Ledger<2> disagrees with ledger-rules on is_empty"),
        ],
    );
}

#[test]
fn a_model_is_read_back_after_an_open_call() {
    let target = target::<pile::Adapter>();
    assert_passes(&target, "1 dedup");
    assert_finds(
        &target,
        &[
            ("1 push", Kind::Mismatch, Blame::Subject, "Subject::decode("),
            ("1 short", Kind::Mismatch, Blame::Subject, "expected None"),
        ],
    );
}

#[test]
fn two_sides_may_choose_differently_where_the_spec_lets_them() {
    for target in [pair::<pile::Adapter, other_pile::Adapter>(), pair::<other_pile::Adapter, pile::Adapter>()]
    {
        assert_passes(&target, "");
        assert_finds(&target, &[("2 dedup", Kind::Mismatch, Blame::Neither, "a.dedup()")]);
    }
}

#[test]
fn values_that_do_not_fit_are_refused_with_the_cause() {
    let text = std::fs::read_to_string("specs/ledger.adt").unwrap();
    let good = target::<first::Adapter>();
    for (old, new, cause) in [
        (
            "Corrupt, Unknown(Account)",
            "Unknown(Account), Corrupt",
            "`Refusal` has the variants `Corrupt, Unknown, Short`, where",
        ),
        (
            "name: Text, balance: Nat",
            "balance: Nat, name: Text",
            "`Entry` has the fields `account, name, balance`, where",
        ),
        ("type Account = Nat;", "struct Account(Nat);", "as in `type Account = Nat;`"),
        ("type Hold = Handle;", "type Hold = Nat;", "`Handle<Key>` does not fit `Hold`"),
        ("1..=1000", "5_000_000_000..6_000_000_000", "`u32` does not fit `Amount`"),
        ("Result<Self, Refusal>", "Self", "it gives `Result<Self, Refusal>`"),
        ("fn len(", "fn idle(&self) -> Bool; l.is_empty() = l.idle(); fn len(", "need what `idle` gives"),
    ] {
        let spec = adtfuzz_spec::load_text("ledger.adt", &text.replace(old, new)).unwrap();
        let adapter: Adapter = good.adapter;
        let message = Target::new(adapter, spec, good.reference).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
