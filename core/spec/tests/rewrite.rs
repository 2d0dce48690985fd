//! The plain rewriter's traces and limits, and what compiled code could not hold.

use adtfuzz_spec::rewrite::{Cause, Limits, Rewriter, Trace};
use adtfuzz_spec::{eval, load_text, query};

const HALF: &str = "REC-SPEC Half SORTS Nat
CONS z : -> Nat  s : Nat -> Nat
OPNS half : Nat -> Nat  id : Nat -> Nat  up : Nat -> Nat  VARS N : Nat
RULES
  half(z) -> z
  half(s(s(N))) -> s(half(N)) if id(N) <> s(s(z))
  id(N) -> N
  up(N) -> s(up(N))
END-SPEC";

#[test]
fn a_stuck_call_is_a_normal_form() {
    let mut spec = load_text("half.rec", HALF).unwrap();
    assert_eq!(eval(&mut spec, "half(half(s(s(s(z)))))").unwrap(), "half(s(half(s(z))))");
}

#[test]
fn a_trace_shows_each_step_with_its_rule() {
    let mut spec = load_text("half.rec", HALF).unwrap();
    let term = query(&mut spec, "half(s(s(s(z))))").unwrap();
    let mut trace = Trace::new(&spec, 10);
    let mut record = |event: adtfuzz_spec::rewrite::Event| trace.record(event);
    let mut rewriter = Rewriter::new(&spec, Limits { steps: 100, depth: 10 });
    rewriter.observer = Some(&mut record);
    rewriter.query(&term).unwrap();
    let expected = [
        "half(s(s(s(z)))) = s(half(s(z)))    // half.rec:6: half(s(s(N))) -> s(half(N)) if id(N) <> s(s(z))",
        "  if id(s(z)) = s(z)    // half.rec:7: id(N) -> N",
        "  half(s(z))    // no rule has applied",
    ];
    assert_eq!(trace.lines(), expected);
}

#[test]
fn limits_stop_it() {
    let mut spec = load_text("half.rec", HALF).unwrap();
    let term = query(&mut spec, "up(z)").unwrap();
    let cause = |steps, depth| Rewriter::new(&spec, Limits { steps, depth }).query(&term).unwrap_err().cause;
    assert_eq!((cause(10, 100), cause(100, 10)), (Cause::Steps(10), Cause::Depth(10)));
}

#[test]
fn type_arguments_that_grow_without_end_are_refused() {
    let load =
        |text: &str| load_text("a.adt", &format!("{text}\nspec A {{ constructor fn new() -> Self; }}"));
    let two = "fn f<T>(x: T) -> Int; fn g<T>(x: T) -> Int;\nf(x) = g([x]);";
    assert!(load(&format!("{two} g(x) = f(1);")).is_ok());
    for (text, cause) in [
        (format!("{two} g(x) = f(x);"), "`f` comes to call itself"),
        ("\nsort Nest<T> { End(T), More(Nest<(T, T)>) }".to_owned(), "`Nest` comes to hold itself"),
    ] {
        let error = load(&text).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("a.adt:2:"), "{error}");
    }
}
