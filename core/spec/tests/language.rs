//! Specs that must load and evaluate, and specs that must be refused with a certain message.

use adtfuzz_spec::{eval, library, load, load_text};

const STACK: &str = "spec S<T> {\n    constructor fn new() -> Self;\n    constructor fn push(&mut self, x: T);\n    fn len(&self) -> Int;\n    new().len() = 0;\n    s.push(_).len() = s.len() + 1;\n}\n";

fn value(spec: &str, term: &str) -> String {
    load_text("s.adt", spec)
        .and_then(|mut spec| eval(&mut spec, term))
        .unwrap_or_else(|error| error.to_string())
}

#[test]
fn every_shipped_spec_loads_and_has_a_description() {
    for (name, description) in library::list() {
        assert!(!load(name).unwrap().operations().is_empty() && !description.is_empty(), "{name}");
    }
}

#[test]
fn terms_have_their_normal_forms() {
    for (term, expected) in [
        ("new.push(1).push(2).len", "2"),
        ("new().push(-1)", "new().push(-1)"),
        ("1 + 2 * 3 - 4 / 2 % 3 == 5 && !false || false", "true"),
        ("[(x, 'a') for Some(x) in [Some(1), None, Some(3)] if x > 1]", "[(3, 97)]"),
        ("(1..3 ++ [0]).sorted()", "[0, 1, 2]"),
        ("Map::new().insert(2, true).insert(1, false).keys()", "[1, 2]"),
        ("if [1] < [1, 0] { Set::from([2, 2]).len() } else { 0 }", "1"),
    ] {
        assert_eq!(value(STACK, term), expected, "{term}");
    }
}

#[test]
fn a_child_renames_overrides_and_adds() {
    let child = format!(
        "{STACK}spec C<T>: S<T> {{ rename push as add; new().len() = 10; fn twice(&self) -> Int; c.twice() = 2 * c.len(); }}"
    );
    assert_eq!(value(&child, "new().add(1).twice()"), "22");
}

#[test]
fn a_file_imports_its_neighbour() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("base.adt"), STACK).unwrap();
    std::fs::write(folder.path().join("top.adt"), "use \"base.adt\";\nuse queue;\nspec Top: S<Int> {}")
        .unwrap();
    let mut spec = adtfuzz_spec::load_from("top.adt", folder.path()).unwrap();
    assert_eq!(eval(&mut spec, "new.push(Queue::new().len()).len").unwrap(), "1");
}

#[test]
fn a_spec_reads_the_same_however_it_is_saved() {
    for text in [
        STACK.replace('\n', "\r\n"),
        STACK.replace("    ", "\t"),
        format!("\u{feff}// é\n\n{STACK}"),
        STACK.replace("s.", "pilé."),
    ] {
        assert_eq!(value(&text, "new.push(1).len"), "1");
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    for (old, new, line, cause) in [
        ("s.len() + 1", "s.lne() + 1", 6, "did you mean `len`?"),
        ("s.len() + 1", "t.len()", 6, "unknown name `t`"),
        ("-> Int", "-> Itn", 4, "did you mean `Int`?"),
        ("= 0;", "= true;", 5, "expected `Int`, found `Bool`"),
        ("= 0;", "= 0", 5, "expected `;`"),
        ("= 0;", "= 0 @;", 5, "unexpected character '@'"),
        ("push(_)", "push()", 6, "wrong number of arguments"),
        ("new().len() = 0", "new().push(x) = new()", 5, "is a constructor"),
        ("    constructor fn push", "    fn push", 6, "not a constructor"),
        ("-> Int;", "-> Int; fn len(&self);", 4, "declared twice"),
        ("-> Int;", "-> Int; fn raw(&self) -> Map<T, T>;", 4, "neither `Self` nor observable"),
        ("spec S", "use stak;\nspec S", 1, "did you mean `stack`?"),
        ("}\n", "", 1, "no closing"),
    ] {
        let message = value(&STACK.replace(old, new), "new");
        assert!(message.contains(&format!("s.adt:{line}:")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_term_with_no_normal_form_is_shown() {
    assert!(
        value(&STACK.replace("new().len() = 0;", ""), "new.push(1).len")
            .contains("no rule covers `new().len()`")
    );
    assert!(
        value(&STACK.replace("s.len() + 1", "s.push(x).len()").replace("(_)", "(x)"), "new.push(1).len")
            .contains("does not stop")
    );
    assert!(value(STACK, "1 / 0").contains("`1 / 0` has no value"));
    assert!(eval(&mut load("vec").unwrap(), "new().remove(0)").unwrap_err().to_string().contains("panics"));
}

#[test]
fn deep_nesting_is_refused_at_the_limit_and_works_below_it() {
    assert_eq!(value(STACK, &format!("new{}.len", ".push(1)".repeat(450))), "450");
    for term in [
        "(".repeat(100_000),
        format!("new{}", ".push(1)".repeat(100_000)),
        "-".repeat(100_000),
        "1+".repeat(100_000),
    ] {
        assert!(value(STACK, &term).contains("nested more than 500"));
    }
}

const BOOK: &str = "type Price = 1..=1000;\ntype Id = Nat;\nenum Side { Buy, Sell }\nenum Refusal { Sell, Short { need: -5..5 } }\nstruct Fill { id: Id, price: Price }\nspec Book {\n    fn decode(bytes: Bytes) -> Result<Self, Refusal>;\n    fn add(&mut self, side: Side, price: Price) -> Seq<Fill>;\n    fn len(&self) -> Nat;\n    fn is_empty(&self) -> Bool;\n    b.is_empty() = b.len() == 0;\n}\n";

#[test]
fn records_have_fields_and_two_enums_may_share_a_variant() {
    assert_eq!(value(BOOK, "[f.price for f in [Fill(1, 20), Fill(2, 30)] if f.id > 1]"), "[30]");
    assert_eq!(value(BOOK, "(Sell > Buy, Refusal::Sell < Short(-1))"), "(true, true)");
}

#[test]
fn only_a_mark_or_the_lack_of_constructors_opens_an_operation() {
    let open = |text: &str| {
        let spec = load_text("s.adt", text).unwrap();
        let functions = spec.operations().into_iter().map(|id| &spec.functions[id]);
        functions.filter(|function| function.open).map(|function| function.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(open(BOOK), ["decode", "add", "len", "is_empty"]);
    assert_eq!(
        open(&STACK.replace("-> Int;", "-> Int; open fn sort(&mut self); fn forgotten(&self);")),
        ["sort"]
    );
}

#[test]
fn errors_in_domain_values_name_the_line_and_the_cause() {
    let doubling: String = (0..40).map(|n| format!("type A{} = (A{n}, A{n}); ", n + 1)).collect();
    for (old, new, line, cause) in [
        ("1..=1000", "1..1", 1, "this range is empty"),
        ("1..=1000", "-1..=0xffff_ffff_ffff_ffff", 1, "must fit in 64 bits"),
        ("type Id", "type Side", 2, "already a sort named `Side`"),
        ("type Id", &format!("type A0 = Bool; {doubling} type Id"), 2, "at most 200 parts"),
        ("id: Id", "id: Idd", 5, "did you mean `Id`?"),
        ("price: Price }", "id: Price }", 5, "declared twice"),
        ("Result<Self, Refusal>", "Result<Refusal, Self>", 7, "neither `Self` nor observable"),
        ("-> Nat;", "-> Nat; fn tick() sets now;", 9, "no fixture `now`"),
        ("-> Nat;", "-> Nat; fixture now = 0; fn tick(&self) sets now;", 9, "takes no object"),
        ("-> Nat;", "-> Nat; hidden open fn half(&self);", 9, "cannot be open"),
        ("-> Nat;", "-> Nat; hidden fn read_back() -> Self;", 9, "no constructor"),
        (
            "-> Nat;",
            "-> Nat; hidden constructor fn read_back(size: Nat) -> Self;",
            9,
            "no operation `fn size(&self) -> Nat`",
        ),
    ] {
        let message = value(&BOOK.replacen(old, new, 1), "1");
        assert!(message.contains(&format!("s.adt:{line}:")) && message.contains(cause), "{message}");
    }
}
