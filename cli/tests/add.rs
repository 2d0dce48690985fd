//! What `adtfuzz add` writes. The scripts in `.ci/embedded` build and run it.

mod desk;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use desk::{Desk, NEW, VEC, finished};
use walkdir::WalkDir;

const FUZZ: &str = "[package]\r\nname = \"own\" # Ours.\r\nedition = \"2021\"\r\n[package.metadata]\r\n\
    cargo-fuzz = true\r\n[[bin]]\r\nname = \"parse\"\r\npath = \"parse.rs\"\r\n";

/// A repository that is a workspace, with an adapter that is not its member.
fn project(adapter: &str, spec: &str, members: &str) -> Desk {
    let desk = Desk::new();
    desk.write(".git/HEAD", "");
    desk.write("Cargo.toml", &format!("[workspace]\nresolver = \"2\"\nmembers = [{members}]\n"));
    desk.write("specs/pile.adt", "use stack;\nspec Pile<T>: Stack<T> {}\n");
    desk.write_adapter(adapter, spec, VEC, &format!("{NEW} push(a: &mut Subject, x: T) => a.push(x);"));
    desk
}

fn add(desk: &Desk, arguments: &str) -> String {
    let ran = desk.adtfuzz(&format!("add {arguments}"));
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran.out + &ran.err
}

fn read(desk: &Desk, file: &str) -> String {
    desk.read(&file.into())
}

/// Every file but cargo's own.
fn files(desk: &Desk) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = WalkDir::new(desk.0.path()).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "Cargo.lock");
    files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
}

#[test]
fn targets_join_a_fuzz_folder_that_is_in_a_workspace() {
    let desk = project("joining", "stack", "\"fuzz\"");
    desk.write_adapter("own-spec", "../specs/pile.adt", VEC, NEW);
    desk.write("fuzz/Cargo.toml", FUZZ);
    desk.write("fuzz/parse.rs", "");
    desk.write("fuzz/build.rs", "fn main() {\r\n    prepare();\r\n}\r\n");
    assert!(add(&desk, "fuzz joining").contains("next: cargo fuzz run -s none joining"));
    add(&desk, "fuzz own-spec");

    let linked = "adtfuzz_target::link(&[\"../specs/pile.adt\", \"stack\"]).unwrap();\r\n    prepare();";
    assert!(read(&desk, "fuzz/build.rs").contains(linked));
    assert!(read(&desk, "fuzz/fuzz_targets/own_spec.rs").contains("fuzz!(own_spec::Adapter);"));
    let manifest = read(&desk, "fuzz/Cargo.toml");
    assert!(manifest.contains("# Ours.\r\n") && !manifest.replace("\r\n", "").contains('\n'), "{manifest}");
    let workspace =
        cargo_metadata::MetadataCommand::new().current_dir(desk.0.path()).no_deps().exec().unwrap();
    assert_eq!(workspace.packages.len(), 1, "nothing of ours is a member");

    let before = files(&desk);
    add(&desk, "fuzz joining");
    desk.adtfuzz("add fuzz joining --name parse").assert_refused("another target named `parse`");
    desk.adtfuzz("add fuzz joining --name own_spec").assert_refused("another target named `own_spec`");
    desk.adtfuzz("add fuzz joining --name ../up").assert_refused("will not do");
    desk.adtfuzz("add fuzz joining --fuzz-dir own-spec").assert_refused("is not cargo fuzz's");
    assert!(files(&desk) == before, "a second or a refused command changes nothing");
}

#[test]
fn the_test_is_one_line_and_is_added_once() {
    let desk = project("tested", "stack", "");
    add(&desk, "test tested");
    let before = files(&desk);
    add(&desk, "test tested");
    assert!(files(&desk) == before);
    assert!(
        read(&desk, "tested/src/lib.rs").ends_with("\nadtfuzz_target::test!(matches_its_spec, Adapter);\n")
    );
    assert!(read(&desk, "tested/Cargo.toml").contains("path = \"../.adtfuzz/adtfuzz-target\""));
}

#[test]
fn clusterfuzz_files_keep_names_as_text_and_leave_edits_alone() {
    let desk = project("clustered", "stack", "");
    desk.adtfuzz("add clusterfuzzlite").assert_refused("`adtfuzz add fuzz ADAPTER` makes one");
    desk.adtfuzz("add clusterfuzzlite --fuzz-dir clustered").assert_refused("is not cargo fuzz's");
    add(&desk, "fuzz clustered --fuzz-dir f$(x)");
    desk.write(".clusterfuzzlite/Dockerfile", "FROM mine\n");
    assert!(add(&desk, "clusterfuzzlite --fuzz-dir f$(x)").contains("Dockerfile is left as it is"));
    assert_eq!(read(&desk, ".clusterfuzzlite/Dockerfile"), "FROM mine\n");
    assert!(read(&desk, ".clusterfuzzlite/build.sh").contains("/'f$(x)'\n"));
    let script = desk.0.path().join(".clusterfuzzlite/build.sh");
    assert_eq!(finished(Command::new("bash").arg("-n").arg(script)).code, 0);

    let submit = "oss-fuzz --fuzz-dir f$(x) --dir out --contact a\"b --repository";
    desk.adtfuzz(&format!("add {submit} git@example.org:pile")).assert_refused("https://");
    add(&desk, &format!("{submit} https://example.org/a;b/Pile.git"));
    assert!(read(&desk, "out/Dockerfile").contains("'https://example.org/a;b/Pile.git' $SRC/pile\n"));
    assert!(read(&desk, "out/project.yaml").contains("primary_contact: \"a\\\"b\"\n"));
    assert!(read(&desk, ".github/workflows/cifuzz.yml").contains("oss-fuzz-project-name: \"pile\""));
}
