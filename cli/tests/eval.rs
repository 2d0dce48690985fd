//! `eval`, and the traces of `replay`.

mod desk;

use desk::{Desk, Ran, finished};

const DEEP: &str = "REC-SPEC Deep
SORTS Nat Tree Bool
CONS
  z : -> Nat  s : Nat -> Nat  leaf : -> Tree  fork : Tree Tree -> Tree  yes : -> Bool  no : -> Bool
OPNS
  plus : Nat Nat -> Nat  times : Nat Nat -> Nat  cube : Nat -> Nat  ten : -> Nat  million : -> Nat
  left : Nat -> Tree  right : Nat -> Tree  same : Tree Tree -> Bool  pred : Nat -> Nat
  spin : Nat -> Nat  sink : Nat -> Nat  grow : Tree -> Tree
VARS X Y : Nat  T U : Tree
RULES
  plus(z, Y) -> Y     plus(s(X), Y) -> s(plus(X, Y))
  times(z, Y) -> z    times(s(X), Y) -> plus(Y, times(X, Y))
  cube(X) -> times(X, times(X, X))
  ten -> s(s(s(s(s(s(s(s(s(s(z))))))))))
  million -> cube(times(ten, ten))
  left(z) -> leaf     left(s(X)) -> fork(left(X), leaf)
  right(z) -> leaf    right(s(X)) -> fork(leaf, right(X))
  same(T, T) -> yes   same(T, U) -> no
  pred(s(X)) -> X
  spin(X) -> spin(X)  sink(X) -> plus(sink(X), X)  grow(T) -> grow(fork(T, leaf))
EVAL
";
const MILLION: usize = 1_000_000;

fn eval(desk: &Desk, arguments: &str, term: &str) -> Ran {
    finished(desk.command(&format!("eval {arguments}")).arg(term))
}

fn deep_spec(goals: &str) -> Desk {
    let desk = Desk::new();
    desk.write("deep.rec", &format!("{DEEP}{goals}\nEND-SPEC\n"));
    desk
}

#[test]
fn terms_a_million_deep_are_read_built_compared_printed_and_dropped() {
    let left = format!("{}leaf{}", "fork(".repeat(MILLION), ",leaf)".repeat(MILLION));
    let right = format!("{}leaf{}", "fork(leaf,".repeat(MILLION), ")".repeat(MILLION));
    let number = format!("{}z{}", "s(".repeat(MILLION), ")".repeat(MILLION));
    let goals = format!(
        "left(million) right(million) million same(left(million), {left}) same(right({number}), right(s(million)))"
    );
    let ran = deep_spec(&goals).adtfuzz("eval deep.rec");
    assert!(ran.out.lines().eq([&left, &right, &number, "yes", "no"]), "{}", ran.err);
}

#[test]
fn adt_terms_a_million_deep_are_too() {
    let desk = Desk::new();
    desk.write(
        "deep.adt",
        "sort Rose { Rose(Seq<Rose>) }
        fn nest(n: Int, inner: Rose) -> Rose;
        nest(n, r) = if n == 0 { r } else { nest(n - 1, Rose([r])) };
        spec Deep { constructor fn new() -> Self; }",
    );
    let ran = eval(
        &desk,
        "deep.adt",
        "(nest(1000000, Rose([])) < nest(1000001, Rose([])), nest(999999, Rose([])))",
    );
    let expected = format!("(true, {}{})\n", "Rose([".repeat(MILLION), "])".repeat(MILLION));
    assert!(ran.out == expected, "{}", ran.err);
}

#[test]
fn running_out_is_an_error_that_names_its_limit() {
    let desk = deep_spec("ten spin(z)");
    for (flags, term, cause) in [
        ("--steps 1000", "spin(z)", "within 1000 steps (--steps); it had reached `spin`"),
        ("--stack 4", "sink(z)", "within 4 MiB of stack (--stack); it had reached `sink`"),
        ("--memory 16", "grow(leaf)", "within 16 MiB of memory (--memory)"),
        ("--plain", "sink(z)", "within 100000 nested calls; it had reached `sink(z)`"),
        ("--stack 1024", "times(million,million)", "more than 4294967295 levels deep"),
    ] {
        eval(&desk, &format!("deep.rec {flags}"), term).assert_refused(cause);
    }
    let ran = desk.adtfuzz("eval deep.rec --steps 1000");
    ran.assert_refused("in term 2: ");
    assert_eq!(ran.out.matches("s(").count(), 10, "what came before is printed");
    eval(&desk, "stack --memory 16", "Seq::repeat(0, 100000000).len()").assert_refused("16 MiB of memory");
}

#[test]
fn a_stuck_call_is_a_normal_form_of_a_rec_file() {
    let desk = deep_spec("pred(s(z)) plus(s(pred(z)), z) pred(s(s(z)))");
    for command in ["eval deep.rec", "eval deep.rec --plain"] {
        assert_eq!(desk.adtfuzz(command).out, "z\ns(plus(pred(z),z))\ns(z)\n", "{command}");
    }
}

#[test]
fn compiled_and_plain_say_the_same_of_an_adt_term() {
    let desk = Desk::new();
    for (term, said) in [
        (
            "(new().up().up(), [(n, Some(n < 1)) for n in 0..2], Set::from([Less]))",
            "(at(2), [(0, Some(true))",
        ),
        ("new().up().halve()", "`at(1).halve()` must not be called"),
        ("new().down()", "`at(0).down()` panics"),
        ("at(3).stuck()", "no rule covers `at(3).stuck()`"),
        ("1 / new().len()", "`1 / 0` has no value"),
    ] {
        let [plain, compiled] = ["--plain", "--compiled"]
            .map(|how| eval(&desk, &format!("@/tests/specs/counter.adt {how}"), term));
        assert!(plain.out.contains(said) || plain.err.contains(said), "{}{}", plain.out, plain.err);
        assert_eq!((plain.code, plain.out, plain.err), (compiled.code, compiled.out, compiled.err));
    }
}

#[test]
fn a_trace_comes_before_the_normal_form() {
    let ran = eval(&deep_spec(""), "deep.rec --trace", "plus(s(z), z)");
    let expected = "plus(s(z),z) = s(z)    // deep.rec:11: plus(s(X), Y) -> s(plus(X, Y))
  plus(z,z) = z    // deep.rec:11: plus(z, Y) -> Y
s(z)\n";
    assert_eq!(ran.out, expected);
}

#[test]
fn replay_traces_the_expected_value_past_judged_calls_and_unset_options() {
    let desk = Desk::new();
    desk.write(
        "pile/pile.adt",
        "spec Pile {
            hidden constructor fn of(items: Seq<Int>) -> Self;
            option doubles;
            fn new() -> Self;
            new() = of([]);
            fn draw(&mut self) -> Int;
            of(s).draw() = (of(s.push(result)), result);
            fn total(&self) -> Int;
            of(s).total() = if doubles { 2 * add(s) } else { add(s) };
        }
        fn add(items: Seq<Int>) -> Int;
        add([]) = 0;
        add([n, ..rest]) = n + add(rest);",
    );
    let bindings =
        "new() => Vec::new(); draw(a: &mut Subject) => { a.push(7); 7i64 }; total(_a: &Subject) => 0i64;";
    desk.write_adapter("pile", "pile.adt", "type Subject = Vec<i64>;", bindings);
    desk.write("a.case", "adtfuzz case 1\nspec \"pile\"\na = new();\na.draw();\na.total();\nend\n");
    let ran = desk.adtfuzz("replay pile a.case --trace");
    let steps: Vec<_> = ran.out.lines().filter_map(|line| Some(line.split_once("    // ")?.0)).collect();
    let expected = ["    of([7]).total() = 7", "      add([7]) = 7", "        add([]) = 0"];
    assert_eq!((ran.code, &steps[..]), (1, &expected[..]), "{}{}", ran.out, ran.err);
}
