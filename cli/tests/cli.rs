//! The command as its users run it, on adapters that it builds.

mod desk;

use std::fs;

use desk::{Desk, NEW, VEC, root};

#[test]
fn finds_a_bug_in_im_whose_test_fails_there_and_passes_on_imbl() {
    let desk = Desk::new();
    let ran = desk
        .adtfuzz("run @/adapters/im-ordmap --seed 1 --time 60 --skip range,get_next --corpus data --json");
    let finding = &ran.json()["findings"][0];
    assert_eq!(
        (ran.code, finding["kind"].as_str(), finding["operation"].as_str()),
        (1, Some("mismatch"), Some("get_prev"))
    );
    assert!(finding["steps"].as_u64().unwrap() <= 8 && finding["calls"].as_u64().unwrap() <= 67, "{finding}");
    assert!(
        ran.err.contains("by ordered-map.adt:") && ran.err.contains("im-ordmap/src/lib.rs:"),
        "{}",
        ran.err
    );

    let test = [desk.read(&finding["test"])];
    assert_eq!(desk.cargo_test("on-im", "im = \"=15.1.0\"", &test), (0, 1));
    assert_eq!(desk.cargo_test("on-imbl", "im = { package = \"imbl\", version = \"7\" }", &test), (1, 0));

    let case = finding["case"].as_str().unwrap();
    for (command, code) in [
        ("replay @/adapters/im-ordmap", 1),
        ("minimize @/adapters/im-ordmap", 1),
        ("replay @/adapters/std-btreemap", 0),
    ] {
        assert_eq!(desk.adtfuzz(&format!("{command} {case} --corpus data")).code, code, "{command}");
    }
}

#[test]
fn the_corpus_passes_on_std_and_its_failures_still_fail_on_im() {
    let desk = Desk::new();
    for (spec, correct, faulty) in
        [("ordered-map", "std-btreemap", "im-ordmap"), ("vec", "std-vecdeque", "im-vector")]
    {
        let ran = desk.adtfuzz(&format!("replay @/adapters/{correct} @/corpus/{spec} --corpus data --json"));
        assert!(ran.code == 0 && ran.json()["calls"].as_u64() > Some(1000), "{}{}", ran.out, ran.err);
        let saved = fs::read_dir(root().join("corpus").join(spec).join(faulty)).unwrap().count();
        let ran = desk
            .adtfuzz(&format!("replay @/adapters/{faulty} @/corpus/{spec}/{faulty} --corpus data --json"));
        assert_eq!(ran.json()["findings"].as_array().unwrap().len(), saved);
    }
}

#[test]
fn a_correct_type_passes_and_leaves_a_corpus_that_replays() {
    let desk = Desk::new();
    let ran = desk.adtfuzz("run @/adapters/std-vecdeque --time 3 --jobs 2 --corpus data --json");
    assert_eq!((ran.code, ran.json()["verdict"].as_str()), (0, Some("pass")), "{}", ran.err);
    assert!(
        ran.json()["calls_by_operation"].as_object().unwrap().values().all(|calls| calls.as_u64() > Some(0))
    );
    desk.write(
        "data/corpus/hand-made",
        "any bytes at all are a plan, and so are these, though not much of one",
    );
    assert_eq!(desk.adtfuzz("replay @/adapters/std-vecdeque data/corpus").code, 0);
}

/// Each fault needs another kind of assertion in its test.
#[test]
fn every_kind_of_finding_gets_a_test_that_fails() {
    let desk = Desk::new();
    let bindings = r#"
        push(a: &mut Subject, x: T) => a.push(x);
        len(a: &Subject) => a.len();
        capacity(a: &Subject) => a.capacity().min(5);
        get(a: &Subject, i: usize) => if i == 70 { None } else { a.get(i) };
        swap_remove(a: &mut Subject, i: usize) => if i == a.len() { T::new(0) } else { a.swap_remove(i) };
        first(a: &Subject) => { assert!(a.len() != 3, "three\n*/ \u{202e}"); a.first() };
        iter(a: &Subject) => a.iter().take(40);
        range(a: &Subject, range: Range<usize>) => a[range].iter().rev();
        retain(a: &mut Subject, keep: Pred<T>) => { let before = a.len(); a.retain(|x| keep(x)); assert!(before != 2 || a.len() != 1) };
        extend(a: &mut Subject, items: List<T>) => { assert!(items.len() != 9); a.extend(items) };
        clear(a: &mut Subject) => a.drain(..).for_each(std::mem::forget);
        reverse(a: &mut Subject) => { if a.len() == 2 { (0..2).for_each(|_| drop(unsafe { std::ptr::read(&a[0]) })) } a.reverse() };"#;
    desk.write_adapter(
        "faulty",
        "vec",
        "type T = Watched; type Subject = Vec<T>;",
        &format!("{NEW}{bindings}"),
    );
    let (mut skipped, mut tests, mut kinds) = (String::from("contains"), Vec::new(), Vec::new());
    for _ in 0..10 {
        let ran = desk.adtfuzz(&format!("run faulty --seed 1 --time 60 --skip {skipped} --json"));
        let finding = &ran.json()["findings"][0];
        skipped = format!(
            "{skipped},{}",
            finding["operation"].as_str().unwrap_or_else(|| panic!("no more after {skipped}"))
        );
        tests.push(desk.read(&finding["test"]));
        kinds.push(finding["kind"].as_str().unwrap().to_owned());
    }
    kinds.sort();
    assert_eq!(kinds.join(" "), "crash leak mismatch mismatch mismatch mismatch mismatch panic panic panic");
    assert_eq!(desk.cargo_test("faulty-tests", "", &tests), (0, 10));
}

#[test]
fn testing_nothing_is_inconclusive() {
    let desk = Desk::new();
    desk.write_adapter("blind", "stack", VEC, &format!("{NEW} push(a: &mut Subject, x: T) => a.push(x);"));
    assert_eq!(desk.adtfuzz("run blind --time 0.3").code, 3);
    desk.write_adapter("empty", "stack", VEC, &format!("{NEW} pop(a: &mut Subject) => a.pop();"));
    assert_eq!(desk.adtfuzz("run empty --time 0.3").code, 3);
    desk.write("x.case", "adtfuzz case 1\nspec stack\na = new();\na.pop();\nend\n");
    let ran = desk.adtfuzz("replay blind x.case");
    assert!(ran.code == 3 && ran.err.contains("x.case:4: skipped `pop`"), "{}", ran.err);
}

#[test]
fn a_hang_that_outlasts_the_run_is_a_finding_and_one_crash_alone_is_not() {
    let desk = Desk::new();
    let push = "push(a: &mut Subject, x: T) => a.push(x);";
    let spin = "len(a: &Subject) => { while a.len() == 1 { std::hint::spin_loop() } a.len() };";
    desk.write_adapter("spins", "stack", VEC, &format!("{NEW}{push}{spin}"));
    assert_eq!(desk.adtfuzz("run spins --time 0.5 --json").json()["findings"][0]["kind"], "hang");

    let once = "len(a: &Subject) => { if std::fs::remove_file(\"marker\").is_ok() { std::process::abort() } a.len() };";
    desk.write_adapter("once", "stack", VEC, &format!("{NEW}{push}{once}"));
    desk.write("marker", "");
    let ran = desk.adtfuzz("run once --time 1");
    assert!(ran.code == 3 && ran.err.contains("once/unconfirmed/"), "{}", ran.err);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let desk = Desk::new();
    desk.adtfuzz("run nowhere").assert_refused("nowhere: No such file");
    desk.adtfuzz("eval nowhere.adt new").assert_refused("nowhere.adt: No such file");
    desk.adtfuzz("replay @/adapters/std-vecdeque nowhere.case").assert_refused("nowhere.case: No such file");
    desk.adtfuzz("specs ordred-map").assert_refused("did you mean `ordered-map`?");
    desk.adtfuzz("run @/adapters/std-vecdeque --skip psuh").assert_refused("did you mean `push`?");

    desk.write_adapter("bad-spec", "s.adt", VEC, NEW);
    desk.write("bad-spec/s.adt", "spec S {\n    fn new() -> Slef;\n}");
    desk.adtfuzz("run bad-spec").assert_refused("s.adt:2:17");

    desk.write_adapter("bad-rust", "stack", VEC, "new() => Subject::old();");
    desk.adtfuzz("run bad-rust").assert_refused("does not compile");

    desk.write_adapter(
        "misfit",
        "stack",
        VEC,
        &format!(
            "{NEW}\npsuh(a: &mut Subject, x: T) => a.push(x);\npop(a: &mut Subject) => a.pop().is_some();"
        ),
    );
    let ran = desk.adtfuzz("run misfit");
    ["`psuh`", "did you mean `push`?", "`bool` does not fit `Option<T>`", "src/lib.rs:7"]
        .iter()
        .for_each(|cause| ran.assert_refused(cause));

    desk.write_crate("plain", "", "");
    desk.adtfuzz("run plain").assert_refused("is not an adapter");
    desk.write("text.so", "not a library");
    desk.adtfuzz("run text.so").assert_refused("cannot load text.so");

    desk.write("cut.case", "adtfuzz case 1\nspec vec\na = new();\na.pu");
    desk.adtfuzz("replay @/adapters/std-vecdeque cut.case").assert_refused("truncated");
    desk.adtfuzz("minimize @/adapters/std-vecdeque cut.case").assert_refused("cut.case:4");
}

#[test]
fn eval_and_specs_print() {
    let desk = Desk::new();
    assert_eq!(desk.adtfuzz("eval stack new.push(1).push(2).pop.top").out, "Some(1)\n");
    assert!(desk.adtfuzz("specs").out.lines().any(|line| line.starts_with("ordered-map ")));
    assert!(desk.adtfuzz("specs queue").out.contains("spec Queue<T>"));
}
