//! `adtfuzz init` as a user calls it. No test needs a registry.

mod drafted;
mod guide;
mod private;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A stack under other names than the spec's.
const PILE: &str = "
pub struct Pile<T>(Vec<T>);
impl<T> Pile<T> {
    pub fn new() -> Self { Pile(Vec::new()) }
    pub fn push(&mut self, x: T) { self.0.push(x) }
    pub fn pop(&mut self) -> Option<T> { self.0.pop() }
    pub fn peek(&self) -> Option<&T> { self.0.last() }
    pub fn len(&self) -> u64 { self.0.len() as u64 }
    pub fn bottom(&self) -> Option<&T> { self.0.first() }
    #[cfg(feature = \"wipe\")]
    pub fn clear(&mut self) { self.0.clear() }
}
";

struct Desk(TempDir);

impl Desk {
    fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    /// A desk with the crate `pile` on it.
    fn with_crate(source: &str) -> Desk {
        let desk = Desk::new();
        desk.write_crate("pile", "pile", "[features]\nwipe = []", source);
        desk
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn write_crate(&self, folder: &str, name: &str, more: &str, source: &str) {
        let manifest = format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{more}");
        self.write(&format!("{folder}/Cargo.toml"), &manifest);
        self.write(&format!("{folder}/src/lib.rs"), source);
    }

    /// Runs `adtfuzz` in `folder`, checks its exit status, and gives all that it prints.
    fn adtfuzz(&self, folder: &str, arguments: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adtfuzz"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.path(folder));
        command.env("ADTFUZZ_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("init-cache"));
        let output =
            command.env("CARGO_NET_OFFLINE", "true").env_remove("CARGO_TARGET_DIR").output().unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "adtfuzz {arguments}\n{printed}");
        printed
    }

    /// Runs cargo, which must succeed, and gives what it says of its work.
    fn cargo(&self, folder: &str, arguments: &str) -> String {
        let mut cargo = Command::new(env!("CARGO"));
        let output = cargo
            .args(arguments.split(' '))
            .arg("--offline")
            .env_remove("CARGO_TARGET_DIR")
            .current_dir(self.path(folder))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{said}");
        said
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[test]
fn binds_the_crate_one_stands_in_and_leaves_it_built() {
    let desk = Desk::with_crate(PILE);
    let printed = desk.adtfuzz("pile/src", "init stack 'Pile<T>' --dir ../fuzz", 0);
    assert_has(&printed, &["without a binding: is_empty, clear", "no binding calls: bottom", "T = Watched"]);
    assert_has(
        &desk.read("pile/fuzz/src/lib.rs"),
        &["type Subject = pile::Pile<T>;", "top(a: &Subject) => a.peek();"],
    );
    assert!(!desk.adtfuzz("pile", "run fuzz --time 0.5", 0).contains("Compiling"));
}

#[test]
fn an_adapter_moves_with_its_crate_and_finds_a_bug() {
    let desk = Desk::with_crate(&PILE.replace("self.0.pop()", "self.0.truncate(40); self.0.pop()"));
    desk.adtfuzz("", "init stack 'pile::Pile<u8>' --dep pile --dir pile/fuzz --features wipe", 0);
    assert_has(&desk.read("pile/fuzz/src/lib.rs"), &["type T = u8;", "a.clear()"]);
    fs::rename(desk.path("pile"), desk.path("moved")).unwrap();
    let manifest = desk.read("moved/fuzz/Cargo.toml");
    assert!(!manifest.contains("\"/"), "{manifest}");
    desk.adtfuzz("", "run moved/fuzz --time 20", 1);
}

#[test]
fn replaces_only_what_it_wrote() {
    let desk = Desk::with_crate(PILE);
    let init = |ty: &str, status| desk.adtfuzz("pile", &format!("init stack '{ty}' --dir fuzz"), status);
    init("Pile<u8>", 0);
    init("Pile<u64>", 0);
    let written = desk.read("pile/fuzz/src/lib.rs");
    assert_has(&written, &["Pile<u64>"]);
    init("Missing<T>", 2);
    assert_eq!(desk.read("pile/fuzz/src/lib.rs"), written);

    desk.write("pile/fuzz/src/lib.rs", &format!("{written}// mine\n"));
    assert_has(&init("Pile<T>", 2), &["has been edited"]);
    assert!(desk.read("pile/fuzz/src/lib.rs").ends_with("// mine\n"));
    assert_has(&desk.adtfuzz("pile", "init stack 'Pile<T>' --dir .", 2), &["was not written by `init`"]);
    assert_eq!(desk.read("pile/src/lib.rs"), PILE);
}

#[test]
fn honours_a_workspace_and_leaves_it_working() {
    let desk = Desk::new();
    let root = "[workspace]\nresolver = '2'\nmembers = ['crates/*']\n[patch.crates-io]\nshelf = { path = 'vendor/shelf' }";
    desk.write("Cargo.toml", root);
    desk.write_crate("vendor/shelf", "shelf", "", PILE);
    desk.write_crate("crates/pile", "pile", "[dependencies]\nshelf = '0.1'", "pub use shelf::Pile;");
    desk.cargo("", "generate-lockfile");
    let lock = desk.read("Cargo.lock");

    desk.adtfuzz("", "init stack 'pile::Pile<u8>' --dir fuzz/outside", 0);
    assert_has(&desk.read("fuzz/outside/Cargo.toml"), &["[patch.crates-io]", "\"../../vendor/shelf\""]);
    assert_eq!(desk.read("Cargo.lock"), lock);
    // The workspace's pattern makes members of these two.
    desk.adtfuzz("", "init stack 'pile::Pile<u8>' --dir crates/first", 0);
    desk.adtfuzz("", "init stack 'pile::Pile<i8>' --dir crates/second", 0);
    desk.cargo("", "check --workspace");
}

#[test]
fn a_persistent_method_is_not_taken_for_one_that_changes() {
    let desk = Desk::with_crate(
        "#[derive(Clone, Default)]
        pub struct List(Vec<u16>);
        impl List {
            pub fn push(&self, x: u16) -> Self { List([&self.0[..], &[x]].concat()) }
            pub fn pop(&self) -> Option<u16> { self.0.last().copied() }
            pub fn len(&self) -> usize { self.0.len() }
        }",
    );
    desk.write(
        "mine.adt",
        "spec Mine<T> {
        constructor fn default() -> Self;
        constructor fn push(&mut self, x: T);
        fn pop(&mut self) -> Option<T>;
        default().pop() = (default(), None);
        s.push(x).pop() = (s, Some(x));
        fn len(&self) -> Int;
        default().len() = 0;
        s.push(_).len() = s.len() + 1;
    }",
    );
    assert_has(
        &desk.adtfuzz("", "init mine.adt List --dep pile --dir fuzz", 0),
        &["without a binding: pop\n"],
    );
    assert_has(
        &desk.read("fuzz/src/lib.rs"),
        &["spec = \"../mine.adt\";", "type T = u16;", "*a = a.push(x);"],
    );
    desk.adtfuzz("", "run fuzz --time 0.5", 0);
}

#[test]
fn only_a_type_that_cannot_grow_gets_a_limit() {
    let desk = Desk::with_crate(
        "#[derive(Default)]
        pub struct Row<T, const N: usize, G = ()>(Vec<T>, G);
        pub trait Ends<T> { fn push(&mut self, x: T); }
        impl<T: Copy, const N: usize, G> Ends<T> for Row<T, N, G> { fn push(&mut self, x: T) { self.0.push(x) } }
        impl<T, const N: usize, G> Row<T, N, G> { pub fn capacity(&self) -> usize { N } }
        impl<T, const N: usize> Row<T, N, ((), ())> { pub fn spilled(&self) -> bool { self.0.len() > N } }",
    );
    let printed = desk.adtfuzz("pile", "init vec 'Row<T, 5>' --dir bounded", 0);
    assert_has(&printed, &["limit: 5", "T = [u8; 3]"]);
    assert_has(&desk.read("pile/bounded/src/lib.rs"), &["use pile::Ends;", "limit = 5;"]);
    assert!(!printed.contains("Watched"), "{printed}");
    assert!(!desk.adtfuzz("pile", "init vec 'Row<u8, 5, ((), ())>' --dir spilling", 0).contains("limit: "));
}

#[test]
fn a_std_type_needs_no_crate() {
    let desk = Desk::new();
    assert_has(&desk.adtfuzz("", "init queue 'VecDeque<String>'", 0), &["next: adtfuzz run fuzz-vecdeque"]);
    desk.adtfuzz("", "run fuzz-vecdeque --time 0.5", 0);
}

#[test]
fn a_bare_name_is_the_crates_own_before_it_is_stds() {
    let desk = Desk::with_crate(&PILE.replace("Pile", "LinkedList"));
    desk.adtfuzz("pile", "init stack 'LinkedList<u8>' --dir fuzz", 0);
    assert_has(&desk.read("pile/fuzz/src/lib.rs"), &["type Subject = pile::LinkedList<u8>;"]);
}

#[test]
fn bad_arguments_are_explained_and_leave_nothing() {
    let desk = Desk::with_crate(PILE);
    let cases = [
        ("stak 'Vec<T>'", "no shipped spec is named `stak`"),
        ("missing.adt 'Vec<T>'", "cannot read missing.adt"),
        ("stack 'Vec<T'", "is not a Rust type"),
        ("stack '&str'", "is not the path of a type"),
        ("stack 'pile::Pile<T>'", "add `--dep"),
        ("stack 'pile::Pile<T>' --dep nowhere", "neither a folder nor NAME@REQUIREMENT"),
        ("stack 'pile::Pile<T>' --dep pile/src", "has no Cargo.toml"),
        ("stack 'pile::Pile<T>' --dep pile@one", "not a version requirement"),
        ("stack 'pile::Pile<T>' --dep pile --features wine", "wine"),
        ("stack 'pile::Heap<T>' --dep pile", "cannot use the type `pile::Heap<T>`"),
        ("stack 'other::Pile<T>' --dep pile", "`--dep` names another crate"),
        ("map 'pile::Pile<K>' --dep pile", "has no usual way to add"),
        ("stack", "add the TYPE"),
        ("'Vec<T>'", "cannot draft a spec"),
        ("Pile --dep pile --against Pile", "against itself"),
        ("stack 'Pile<T>' --dep pile --against-features wipe", "needs `--against`"),
        ("stack 'im::Vector<T>' --dep im@15 --private", "needs a crate's folder"),
        ("stack 'Vec<T>' --features std", "`--features` needs a crate"),
    ];
    for (arguments, explanation) in cases {
        assert_has(&desk.adtfuzz("", &format!("init {arguments} --dir new/fuzz"), 2), &[explanation]);
        assert!(!desk.path("new").exists(), "{arguments}");
    }
}
