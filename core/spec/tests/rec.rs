//! Reading `.rec` files.

use adtfuzz_spec::ir::{Dialect, Pattern};
use adtfuzz_spec::{Spec, load_text};

const NAT: &str = "REC-SPEC Nat # naturals
SORTS Nat Bool
CONS
  z : -> Nat
  s : Nat -> Nat
  true : -> Bool
OPNS
  same : Nat Nat -> Bool
  it's\"x : Nat -> Nat
VARS
  N M : Nat
RULES
  same(N; N) -> true
  it's\"x (s(N)) -> N if same(N, z) = true and-if N <> s(z)
EVAL
  same(s(z), z)
END-SPEC
";

fn goal_names(spec: &Spec) -> Vec<&str> {
    spec.goals[0].calls.iter().map(|&id| spec.functions[id].name.as_str()).collect()
}

#[test]
fn rules_and_terms_are_read() {
    for text in [NAT.to_owned(), format!("\u{feff}{}", NAT.replace('\n', "\r\n\r\n").replace("  ", "\t"))] {
        let spec = load_text("nat.rec", &text).unwrap();
        assert_eq!(spec.dialect, Dialect::Rec);
        assert_eq!(goal_names(&spec), ["z", "s", "z", "same"]);
        let rule = |name: &str| &spec.functions[spec.globals[name]].rules[0];
        assert_eq!(rule("same").conditions.len(), 1, "a repeated variable is a test");
        let conditions = &rule("it's\"x").conditions;
        assert_eq!(conditions[0].0, Pattern::Constructor(spec.globals["true"], Vec::new()));
        assert_eq!(conditions[1].0, Pattern::Bool(true));
    }
}

#[test]
fn a_library_may_use_what_its_importer_brings() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("nat.rec", NAT);
    write("one.rec", "REC-SPEC One : Top OPNS one : -> Nat RULES one -> s(z) END-SPEC");
    write("top.rec", "REC-SPEC Top : One NAT Nat EVAL one END-SPEC");
    assert_eq!(adtfuzz_spec::load_from("top.rec", folder.path()).unwrap().goals.len(), 2);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let deep = format!("-> {}N{} if", "s(".repeat(2000), ")".repeat(2000));
    for (old, new, line, cause) in [
        ("Nat # ", "Nat : Gone # ", 1, "cannot read gone.rec"),
        ("s : Nat", "s : Nta", 5, "did you mean `Nat`?"),
        ("true : ", "z : ", 6, "`z` is declared twice"),
        ("same(N; N)", "same(N)", 13, "`same` takes 2 arguments"),
        ("same(N; N)", "same(N, true)", 13, "expected a term of sort `Nat`, found one of sort `Bool`"),
        ("same(N; N)", "same(N, it's\"x(N))", 13, "cannot be matched"),
        ("same(N; N)", "true", 13, "no rule can give its value"),
        ("-> N if", "-> M if", 14, "`M` does not occur on the rule's left side"),
        ("-> N if", &deep, 14, "more than 1000 levels deep"),
        ("N <> s(z)", "N < s(z)", 14, "expected `=` or `<>`"),
        ("same(s(z), z)", "s(N)", 16, "`N` is a variable"),
        ("same(s(z), z)", "META", 16, "is not run"),
        ("END-SPEC", "", 16, "but the text ends"),
    ] {
        let error = load_text("nat.rec", &NAT.replacen(old, new, 1)).unwrap_err().to_string();
        assert!(error.contains(&format!("nat.rec:{line}:")) && error.contains(cause), "{cause}: {error}");
    }
}
