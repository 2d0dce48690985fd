//! Adapters in C and C++, as their users run them. Those in `c/` have faults that `$FAULT` plants.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A copy of `c/`, at a path that needs quoting.
struct Workshop {
    root: TempDir,
    environment: Vec<(&'static str, &'static str)>,
}

fn log(output: &Output) -> String {
    format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr))
}

impl Workshop {
    fn new() -> Workshop {
        let root = tempfile::Builder::new().prefix("café #1 $x's ").tempdir().unwrap();
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c/.");
        assert!(Command::new("cp").arg("-R").arg(fixtures).arg(root.path()).status().unwrap().success());
        Workshop { root, environment: Vec::new() }
    }

    fn path(&self, file: &str) -> PathBuf {
        self.root.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn edit(&self, file: &str, from: &str, to: &str) {
        assert!(self.read(file).contains(from), "no `{from}` in:\n{}", self.read(file));
        fs::write(self.path(file), self.read(file).replacen(from, to, 1)).unwrap();
    }

    fn adtfuzz(&self, fault: &str, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adtfuzz"));
        command.args(arguments.split(' ')).envs(self.environment.clone()).env("FAULT", fault);
        command.current_dir(&self.root).output().unwrap()
    }

    fn expect(&self, code: i32, arguments: &str, words: &str) {
        let output = self.adtfuzz("", arguments);
        assert!(
            output.status.code() == Some(code) && log(&output).contains(words),
            "{words}?\n{}",
            log(&output)
        );
    }

    fn passes(&self, adapter: &str) {
        self.expect(0, &format!("run {adapter} --time 0.4 --seed 1"), "pass");
    }

    /// Finds the fault. Its program, built as its heading says, must fail with the fault and pass without.
    fn finds(&self, adapter: &str, fault: &str, kind: &str, words: &str) -> Value {
        let output =
            self.adtfuzz(fault, &format!("run {adapter} --time 60 --seed 1 --json --corpus saved-{fault}"));
        let summary: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", log(&output)));
        let finding = summary["findings"][0].clone();
        assert!(finding["kind"] == kind && log(&output).contains(words), "{fault}: {}", log(&output));
        let test = self.path(finding["test"].as_str().unwrap());
        let program = fs::read_to_string(&test).unwrap();
        let command =
            program.lines().find(|line| line.ends_with("&& ./test")).unwrap().trim_start_matches('/');
        let run = |command: &str, fault: &str| {
            Command::new("sh")
                .args(["-c", command])
                .env("FAULT", fault)
                .current_dir(test.parent().unwrap())
                .output()
                .unwrap()
        };
        let (with, without) = (run(command, fault), run("./test", ""));
        assert!(
            !with.status.success() && without.status.success(),
            "{program}\n{}\n{}",
            log(&with),
            log(&without)
        );
        finding
    }
}

#[test]
fn a_heap_overflow_and_a_wrong_result_are_minimized_to_programs_that_reproduce_them() {
    let shop = Workshop::new();
    shop.passes("table");
    let overflow = shop.finds("table", "overflow", "crash", "heap-buffer-overflow");
    let wrong = shop.finds("table", "gap", "mismatch", "struct table disagrees with map on get");
    assert!(
        overflow["calls"].as_u64() <= Some(3) && wrong["calls"].as_u64() <= Some(5),
        "{overflow} {wrong}"
    );
    // A built library serves as well as its folder.
    let replay = format!(
        "replay table/target/run/adapter.{} {}",
        std::env::consts::DLL_EXTENSION,
        overflow["case"].as_str().unwrap()
    );
    assert!(log(&shop.adtfuzz("overflow", &replay)).contains("heap-buffer-overflow"));
    shop.expect(0, &replay, "pass");
}

#[test]
fn leaks_undefined_behaviour_and_exceptions_have_their_kinds() {
    let shop = Workshop::new();
    shop.finds("table", "leak", "leak", "leaks memory after insert");
    shop.finds("table", "undefined", "crash", "signed integer overflow");
    shop.finds("strings", "throws", "panic", "it throws std::length_error");
}

#[test]
fn init_writes_stubs_and_only_filled_ones_are_bound() {
    let shop = Workshop::new();
    shop.expect(0, "init stack std::vector<T> --lang c++ --dir new", "wrote stubs for 9 operations");
    shop.expect(2, "run new", "give a body to `adt_new`");
    let fill = |stub: &str, body: &str| {
        shop.edit("new/adapter.cpp", &format!("{stub};"), &format!("{stub} {{ {body} }}"))
    };
    fill("Subject adt_new()", "return {};");
    fill("void adt_push(Subject &a, T x)", "a.push_back(x);");
    fill("std::optional<T> adt_top(const Subject &a)", "if (a.empty()) return {}; return a.back();");
    shop.passes("new");
    shop.expect(2, "init stack std::vector<T> --lang c++ --dir new", "has been edited");

    shop.expect(0, "init map table --lang c --dep table/table.c --dir second", "second/adapter.c");
    assert!(shop.read("second/adapter.c").contains("#include \"table.h\""));
    assert!(shop.read("second/adapter.toml").contains("sources = [\"../table/table.c\"]"));
}

#[test]
fn only_what_has_changed_is_built_again() {
    let shop = Workshop::new();
    let built = || {
        shop.expect(3, "run table --time 0", "inconclusive");
        let files = fs::read_dir(shop.path("table/target/run")).unwrap().flatten();
        let products = files.filter(|file| file.path().extension().is_some_and(|it| it == "o" || it == "so"));
        products.map(|file| file.metadata().unwrap().modified().unwrap()).collect::<Vec<_>>()
    };
    let new_since =
        |before: &[std::time::SystemTime]| built().iter().filter(|time| !before.contains(time)).count();
    let before = built();
    assert_eq!(new_since(&before), 0);
    shop.edit("table/table.c", "4, 0}", "4, 0 + 0}");
    assert_eq!(new_since(&before), 2);
    let before = built();
    shop.edit("table/table.h", "A hash", "The hash");
    assert_eq!(new_since(&before), 3);
}

#[test]
fn a_fault_of_the_adapter_is_refused_with_its_place() {
    let mut shop = Workshop::new();
    let refusals = [
        (
            "adapter.c",
            "adt_len",
            "adt_lenn",
            "adapter.c:12\n  the spec has no such operation; did you mean `adt_len`?",
        ),
        (
            "adapter.c",
            "K key, V *value)",
            "K key, V value)",
            "adapter.c:15\n  for the result, `value` must be a pointer",
        ),
        (
            "adapter.c",
            "adt_get(Subject *a, K",
            "adt_get(Subject *a, long",
            "`K` is `i64` here, but `i32` elsewhere",
        ),
        (
            "adapter.c",
            "const V *adt_get(Subject *a, K key) { return ",
            "V adt_get(Subject *a, K key) { return *",
            "no NULL for None",
        ),
        (
            "adapter.c",
            "typedef int32_t",
            "#define ADT_OPTION_LIMT 4\ntypedef int32_t",
            "no option for `ADT_OPTION_LIMT`",
        ),
        ("adapter.c", "{ table_free(a); }", ";", "must give `adt_drop` a body"),
        ("adapter.toml", "\"table.c\"", "", "undefined symbol: table_"),
        ("adapter.toml", "sources", "source", "line 2"),
    ];
    for (file, right, wrong, words) in refusals {
        let (file, original) = (format!("table/{file}"), shop.read(&format!("table/{file}")));
        shop.edit(&file, right, wrong);
        shop.expect(2, "run table", words);
        fs::write(shop.path(&file), original).unwrap();
    }
    shop.environment = vec![("PATH", "")];
    shop.expect(2, "run table", "`clang` cannot be run, and `cc` cannot be run");
}

#[test]
#[ignore = "takes a minute"]
fn every_form_of_binding_passes_and_shows_its_faults() {
    let shop = Workshop::new();
    let faults = [
        ("table", "crash", "double-free assert"),
        ("table", "mismatch", "skips blurs"),
        ("table", "hang", "hang"),
        (
            "vector",
            "mismatch",
            "pop capacity try_push lenient status split_off cmp retain range as_slice into_iter",
        ),
        ("vector", "panic", "strict invariant"),
        ("strings", "mismatch", "extend lenient pop_first retain into_keys"),
        ("strings", "crash", "dangles"),
        ("text", "mismatch", "cuts nul"),
    ];
    ["vector", "strings", "text"].into_iter().for_each(|adapter| shop.passes(adapter));
    for (adapter, kind, faults) in faults {
        for fault in faults.split(' ') {
            shop.finds(adapter, fault, kind, "");
            fs::remove_dir_all(shop.path(&format!("saved-{fault}"))).unwrap();
        }
    }
}

#[test]
#[ignore = "takes ten seconds"]
fn a_c_adapter_with_domain_values_is_either_side_of_a_pair() {
    let shop = Workshop::new();
    fs::create_dir(shop.path("right")).unwrap();
    fs::copy(shop.path("timers/adapter.c"), shop.path("right/adapter.c")).unwrap();
    fs::write(shop.path("right/adapter.toml"), "spec = '../timers/timers.adt'\nflags = ['-DRIGHT']").unwrap();
    shop.passes("timers --against right");
    for (fault, operation) in [("late", "is_due"), ("urgency", "due"), ("refusal", "from_bytes")] {
        shop.finds("timers --against right", fault, "mismatch", &format!("disagree on {operation}"));
    }
    let rust = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("adapters/std-btreemap");
    std::os::unix::fs::symlink(rust, shop.path("rust")).unwrap();
    shop.finds("table --against rust", "gap", "mismatch", "struct table disagrees with map");
    shop.finds("rust --against strings", "dangles", "crash", "std::map<K, V> crashes in remove");
}

#[test]
#[ignore = "needs GCC"]
fn gcc_serves_where_clang_is_absent() {
    let shop = Workshop { environment: vec![("CC", "gcc"), ("CXX", "g++")], ..Workshop::new() };
    ["vector", "strings"].into_iter().for_each(|adapter| shop.passes(adapter));
    shop.finds("table", "overflow", "crash", "heap-buffer-overflow");
    shop.finds("table", "undefined", "crash", "signed integer overflow");
    shop.finds("table", "leak", "leak", "never freed");
    assert!(!log(&shop.adtfuzz("", "run table --time 0")).contains("no coverage"));
}

#[test]
#[ignore = "needs clang, and builds the engine"]
fn clusterfuzzlite_builds_a_target_that_finds_and_minimizes_faults() {
    let shop = Workshop::new();
    fs::create_dir(shop.path(".git")).unwrap();
    shop.expect(0, "add clusterfuzzlite --adapter table", "build.sh");
    let image = TempDir::new().unwrap();
    let name = shop.read(".clusterfuzzlite/Dockerfile").rsplit('/').next().unwrap().trim().to_owned();
    std::os::unix::fs::symlink(shop.root.path(), image.path().join(name)).unwrap();
    let out = image.path().join("out");
    fs::create_dir(&out).unwrap();
    let flags = "-O1 -fsanitize=address -fsanitize=fuzzer-no-link";
    let built = Command::new(shop.path(".clusterfuzzlite/build.sh"))
        .envs([("SRC", image.path()), ("WORK", image.path()), ("OUT", &out)])
        .envs([("CC", "clang"), ("CXX", "clang++"), ("CFLAGS", flags), ("CXXFLAGS", flags)])
        .env("LIB_FUZZING_ENGINE", "-fsanitize=fuzzer")
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("service"))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", log(&built));

    drop(shop);
    let fuzz = |fault: &str| {
        let mut target = Command::new(out.join("table"));
        target.args(["-seed=1", "-runs=2000"]).env("FAULT", fault).current_dir(&out).output().unwrap()
    };
    let clean = fuzz("");
    assert!(clean.status.success(), "{}", log(&clean));
    for (fault, words) in
        [("overflow", "struct table crashes in"), ("gap", "struct table disagrees with map")]
    {
        let output = fuzz(fault);
        assert!(!output.status.success() && log(&output).contains(words), "{}", log(&output));
    }
}
