//! Long runs in small: every kind of death, each bug once, known findings and the corpus.

mod desk;

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use desk::{Desk, NEW, Ran, VEC, ended, finished};
use itertools::Itertools;
use serde_json::Value;

const STACK: &str = "push(a: &mut Subject, x: T) => a.push(x); pop(a: &mut Subject) => a.pop();";

fn files(desk: &Desk, folder: &str) -> Vec<PathBuf> {
    fs::read_dir(desk.0.path().join(folder))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect()
}

fn cases(desk: &Desk, folder: &str) -> usize {
    files(desk, folder).iter().filter(|path| path.extension().is_some_and(|end| end == "case")).count()
}

fn start(desk: &Desk, arguments: &str) -> Child {
    let log = fs::File::options().create(true).append(true).open(desk.0.path().join("log")).unwrap();
    desk.command(arguments).stdout(Stdio::piped()).stderr(log).spawn().unwrap()
}

fn wait_until(run: &mut Child, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_so() && Instant::now() < deadline && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn interrupt(run: Child) -> Ran {
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    ended(run.wait_with_output().unwrap())
}

/// Runs until there are `count` findings in `data`, goes on for a second, and presses Ctrl-C.
fn keep_going(desk: &Desk, arguments: &str, count: usize) -> Value {
    let mut run = start(desk, &format!("run {arguments} --keep-going --seed 1 --corpus data --json"));
    wait_until(&mut run, || cases(desk, "data/failures") >= count);
    std::thread::sleep(Duration::from_secs(1));
    interrupt(run).json()
}

/// Each finding's kind and the operation that it is due to.
fn blamed(summary: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().split(' ').next().unwrap().to_owned();
    let findings = summary["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| format!("{} {}", text(&finding["kind"]), text(&finding["cause"])))
        .sorted()
        .join(", ")
}

fn most_steps(summary: &Value) -> u64 {
    summary["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["steps"].as_u64().unwrap())
        .max()
        .unwrap()
}

#[test]
fn each_fault_is_reported_once_and_can_be_marked_as_known() {
    let (desk, adapter) = (Desk::new(), "@/bench/overnight/six_faults --skip swap");
    let summary = keep_going(&desk, adapter, 5);
    assert_eq!(blamed(&summary), "crash reverse, crash truncate, leak clear, mismatch insert, panic remove");
    assert!(most_steps(&summary) <= 4, "{summary}");

    assert_eq!(desk.adtfuzz(&format!("known {adapter} data/failures --corpus data")).out.lines().count(), 5);
    let ran = desk.adtfuzz(&format!("run {adapter} --time 2 --seed 2 --corpus data --json"));
    assert_eq!((ran.code, ran.json()["known"].as_array().unwrap().len()), (0, 5), "{}", ran.err);
    assert_eq!(desk.adtfuzz(&format!("replay {adapter} data/failures --corpus data")).code, 0);

    let leak = files(&desk, "data/known").into_iter().find(|path| path.to_str().unwrap().contains("clear-"));
    fs::remove_file(leak.unwrap()).unwrap();
    assert_eq!(
        blamed(&desk.adtfuzz(&format!("run {adapter} --time 60 --corpus data --json")).json()),
        "leak clear"
    );
    assert_eq!(cases(&desk, "data/failures"), 5);
}

#[test]
fn damage_that_shows_alike_is_told_apart_by_its_cause() {
    let summary = keep_going(&Desk::new(), "@/bench/bugs/heapless_deque", 3);
    let causes =
        summary["findings"].as_array().unwrap().iter().map(|finding| finding["cause"].as_str().unwrap());
    assert_eq!(
        causes.sorted().collect_vec(),
        [
            "from_iter leaves an object that goes wrong later",
            "rebuild gives a wrong result or leaves wrong contents",
            "rebuild leaves an object that goes wrong later"
        ]
    );
}

#[test]
#[ignore = "it fills 2 GiB several times"]
fn every_kind_of_death_is_a_minimized_finding() {
    let desk = Desk::new();
    let setup = "fn deep(n: u64) -> u64 { std::hint::black_box(deep(std::hint::black_box(n))) + 1 }";
    let bindings = "
        len(a: &Subject) => { if a.len() == 3 { std::process::abort() } a.len() };
        first(a: &Subject) => { if a.len() == 4 { deep(0); } a.first() };
        last(a: &Subject) => { if a.len() == 5 { std::process::exit(0) } a.last() };
        clear(a: &mut Subject) => { while a.len() == 6 { std::hint::black_box(vec![1u8; 1 << 22].leak()); } a.clear() };
        iter(a: &Subject) => a.iter().cycle().take(if a.len() == 7 { usize::MAX } else { a.len() });";
    desk.write_adapter("dies", "vec", &format!("{VEC}{setup}"), &format!("{NEW}{STACK}{bindings}"));
    let summary = keep_going(&desk, "dies --skip count,nth,it.last", 5);
    let found = blamed(&summary).replace("hang clear", "crash clear").replace("hang iter", "mismatch iter");
    assert_eq!(
        found.split(", ").sorted().join(", "),
        "crash clear, crash first, crash last, crash len, mismatch iter"
    );
    assert!(most_steps(&summary) <= 9 && summary.to_string().contains("overflows its stack"), "{summary}");
}

#[test]
fn a_known_bug_does_not_hide_a_rarer_one_in_its_operation() {
    let desk = Desk::new();
    let get = "get(a: &Subject, i: usize) => { assert!(i != 1, \"often\");\nassert!(i < 40 || i + 1 != a.len(), \"<seldom> & \\u{1}\"); a.get(i) };";
    desk.write_adapter("twice", "vec", VEC, &format!("{NEW}{STACK}{get}"));
    desk.write("often.case", "adtfuzz case 1\nspec vec\na = new();\na.get(1);\nend\n");
    assert_eq!(desk.adtfuzz("known twice often.case").code, 0);
    let ran = desk.adtfuzz("run twice --time 60 --seed 1 --junit junit.xml --html page.html");
    assert!(ran.code == 1 && ran.out.contains("<seldom>") && !ran.out.contains(" often\n"), "{}", ran.out);
    for report in ["junit.xml", "page.html"].map(|name| desk.read(&name.into())) {
        assert!(
            report.contains("&lt;seldom&gt; &amp;")
                && !report.contains('\u{1}')
                && report.contains("often.case")
        );
    }
}

#[test]
fn a_failure_that_depends_on_a_random_hasher_says_how_often_it_repeats() {
    let desk = Desk::new();
    let unlucky = "std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % 4 == 0";
    let len = format!("len(a: &Subject) => a.len() + usize::from(a.len() == 2 && {unlucky});");
    desk.write_adapter("flaky", "stack", VEC, &format!("{NEW}{STACK}{len}"));
    let summary = keep_going(&desk, "flaky", 1);
    assert_eq!(blamed(&summary), "mismatch len");
    assert!(summary["findings"][0]["repeats"].as_f64().is_some_and(|repeats| repeats < 1.0), "{summary}");
    (0..3).for_each(|_| assert_eq!(desk.adtfuzz("replay flaky data/failures").code, 1));
}

#[test]
fn the_sanitizer_sees_a_use_after_free_in_runs_replays_and_minimizing() {
    let desk = Desk::new();
    let setup = "#[inline(never)] fn stale(a: &Subject) { let old = a.clone().as_ptr(); unsafe { old.read_volatile() }; }";
    let len = "len(a: &Subject) => { if a.len() == 9 { stale(a) } a.len() };";
    desk.write_adapter("freed", "stack", &format!("{VEC}{setup}"), &format!("{NEW}{STACK}{len}"));
    let ran = desk.adtfuzz("run freed --sanitizer address --time 60 --json");
    assert_eq!((blamed(&ran.json()).as_str(), most_steps(&ran.json())), ("crash len", 3));
    assert!(ran.err.contains("heap-use-after-free") && ran.err.contains("in stale at "), "{}", ran.err);
    let case = ran.json()["findings"][0]["case"].as_str().unwrap().to_owned();
    for command in ["replay", "minimize"] {
        assert_eq!(desk.adtfuzz(&format!("{command} freed {case} --sanitizer address")).code, 1);
    }
}

#[test]
fn the_corpus_outlasts_kills_and_edits_and_can_be_merged_and_pruned() {
    let desk = Desk::new();
    let setup = "fn never() -> usize { std::process::id() as usize }";
    let len = "len(a: &Subject) => if a.len() == 1 << 40 { never() } else { a.len() };";
    desk.write_adapter("sound", "stack", &format!("{VEC}{setup}"), &format!("{NEW}{STACK}{len}"));
    let (mut killed, other) =
        (start(&desk, "run sound --jobs 2"), start(&desk, "run sound --json --html page.html"));
    let inboxes =
        || files(&desk, "sound").iter().filter(|path| path.to_str().unwrap().contains(".incoming")).count();
    wait_until(&mut killed, || inboxes() == 2 && files(&desk, "sound/corpus").len() >= 20);
    std::thread::sleep(Duration::from_millis(500));
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert_eq!(interrupt(other).json()["verdict"], "pass");
    assert!(desk.read(&"page.html".into()).contains("never</code>"));
    // A worker that was left would still hold its folder's lock.
    desk.write(
        "sound/corpus/mine.case",
        "adtfuzz case 1\nspec stack\na = new();\na.push(1);\na.pop();\nend\n",
    );
    assert!(desk.adtfuzz("corpus show sound").out.contains("mine.case: passes"));
    assert_eq!(inboxes(), 0);

    let edges = |folder: &str| {
        let shown = desk.adtfuzz(&format!("corpus show sound --corpus {folder}")).out;
        shown.split(", ").find(|part| part.contains("edges")).unwrap().split(';').next().unwrap().to_owned()
    };
    let (before, plans) = (edges("sound"), files(&desk, "sound/corpus").len());
    assert_eq!(desk.adtfuzz("corpus merge sound sound/corpus --corpus merged").code, 0);
    desk.write("sound/corpus/spare", "");
    desk.write("sound/corpus/spare too", "");
    assert_eq!(desk.adtfuzz("corpus prune sound").code, 0);
    assert!(files(&desk, "sound/corpus").len() <= plans + 1);
    assert_eq!((edges("sound"), edges("merged"), cases(&desk, "merged/corpus")), (before.clone(), before, 1));
    desk.write("shown.case", &desk.adtfuzz("corpus show sound sound/corpus/mine.case").out);
    assert_eq!(desk.adtfuzz("replay sound shown.case").code, 0);

    desk.write_adapter(
        "sound",
        "stack",
        VEC,
        &format!("len(a: &Subject) => a.len(); push(a: &mut Subject, x: T) => a.push(x); {NEW}"),
    );
    let summary = desk.adtfuzz("run sound --time 0.5 --json").json();
    assert!(summary["stale_cases"][0].as_str().unwrap().contains("mine.case:5: skipped `pop`"), "{summary}");
    assert_eq!(desk.adtfuzz("replay sound sound/corpus").code, 3);
}

#[test]
fn a_finding_that_no_disk_takes_is_still_told() {
    let desk = Desk::new();
    desk.write_adapter("wrong", "stack", VEC, &format!("{NEW}{STACK} len(a: &Subject) => a.len().min(2);"));
    assert_eq!(desk.adtfuzz("run wrong --corpus first").code, 1);
    let built = fs::read_dir(desk::builds()).unwrap().flatten();
    let name = format!("adtfuzz/libwrong{}", std::env::consts::DLL_SUFFIX);
    let library = built.map(|entry| entry.path().join(&name)).find(|path| path.is_file()).unwrap();
    let script = "ulimit -f 0; exec \"$0\" run \"$1\" --corpus full";
    let ran = finished(
        Command::new("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_adtfuzz")])
            .arg(library)
            .current_dir(&desk.0),
    );
    assert!(ran.code == 1 && ran.err.contains("a.len();\nend"), "{}", ran.err);
    assert_eq!(files(&desk, "full/failures"), [] as [PathBuf; 0]);
}
