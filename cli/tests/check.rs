//! `adtfuzz check`, and the check that a run makes first.

mod desk;

use desk::{Desk, NEW, VEC};
use serde_json::json;

const STACK: &str = "spec Stack<T> {
    constructor fn new() -> Self;
    constructor fn push(&mut self, x: T);
    fn len(&self) -> Int;
    new().len() = 0;
    s.push(_).len() = s.len() + 1;
    fn is_empty(&self) -> Bool;
    new().is_empty() = true;
    _.push(_).is_empty() = false;
}
";
const LAST_RULE: &str = "_.push(_).is_empty() = false;";

#[test]
fn check_gives_each_kind_its_line_and_exit_status() {
    let desk = Desk::new();
    let faults = [
        ("", "incomplete", 7),
        ("_.push(_).is_empty() = false;\r\n\t_.push(_).is_empty() = true;", "non-confluent", 10),
        ("s.push(x).is_empty() = s.push(x).is_empty();", "non-terminating", 9),
    ];
    for (rules, kind, line) in faults {
        desk.write("stack.adt", &STACK.replace(LAST_RULE, rules));
        let ran = desk.adtfuzz("check stack.adt --json");
        let problem = &ran.json()["problems"][0];
        let found = json!([ran.code, problem["kind"], problem["file"], problem["line"], problem["witness"]]);
        assert_eq!(found, json!([1, kind, "stack.adt", line, "new().push(0).is_empty()"]));
        let text = desk.adtfuzz("check stack.adt").out;
        assert!(
            text.contains(&format!("error: {kind}: ")) && text.contains(&format!("stack.adt:{line}:")),
            "{text}"
        );
    }
    let ran = desk.adtfuzz("check stack --json");
    assert_eq!((ran.code, &ran.json()["problems"]), (0, &json!([])));
    assert_eq!(
        ran.json()["properties"][0],
        json!({"name": "complete", "verdict": "proved", "undecided": []})
    );
    desk.write("cut.adt", &STACK[..60]);
    desk.adtfuzz("check cut.adt").assert_refused("cut.adt:3");
}

#[test]
fn the_page_shows_a_real_report() {
    let blocks: Vec<&str> = include_str!("../../docs/checking.md").split("```").collect();
    let block = |language| blocks.iter().find_map(|block| block.strip_prefix(language)).unwrap();
    let desk = Desk::new();
    desk.write("queue.adt", block("adt\n"));
    assert_eq!(desk.adtfuzz("check queue.adt").out, block("console\n$ adtfuzz check queue.adt\n"));
}

#[test]
fn a_run_blames_a_broken_spec_before_it_tests_anything() {
    let desk = Desk::new();
    let bindings = "push(a: &mut Subject, x: T) => a.push(x);
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();";
    desk.write_adapter("checked", "stack.adt", VEC, &format!("{NEW}\n{bindings}"));
    let run = |rules: &str, more: &str| {
        desk.write("checked/stack.adt", &STACK.replace(LAST_RULE, rules));
        desk.adtfuzz(&format!("run checked --time 0.5{more}"))
    };
    // The second time, the outcome is remembered.
    for _ in 0..2 {
        run("", "").assert_refused("no rule covers `new().push(0).is_empty()`");
    }
    let skipped = run("", " --skip is_empty");
    assert_eq!(skipped.code, 0, "{}", skipped.err);
    let unmarked = run("_.is_empty() = false;", "");
    assert!(unmarked.code == 0 && unmarked.err.contains("start it with `else`"), "{}", unmarked.err);
    let marked = run("else _.is_empty() = false;", "");
    assert!(marked.code == 0 && !marked.err.contains("non-confluent"), "{}", marked.err);
    run("_.push(_).is_empty() = true; _.push(_).is_empty() = false;", "").assert_refused("non-confluent");
}
