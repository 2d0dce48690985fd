//! Adapters inside the user's crate.

use crate::{Desk, PILE, assert_has};

const ROOT: &str = "# Ours.\r\n[workspace]\r\nresolver = '2'\r\nmembers = ['crates/*']\r\n[workspace.lints.rust]\r\nwarnings = 'deny'\r\n";
const LIBRARY: &str = "#![no_std]\n#![forbid(unsafe_code)]\nextern crate alloc;\n#[allow(dead_code)]\nmod outer {\n    mod pile;\n}\n";

/// A workspace whose crate has two stacks in a module that not even its root can see.
fn workspace() -> Desk {
    let desk = Desk::new();
    desk.write("Cargo.toml", ROOT);
    let more = "[features]\nwipe = []\n[lints]\nworkspace = true\n";
    desk.write_crate("crates/shop", "shop", more, LIBRARY);
    let sound = PILE.replace("pub ", "pub(crate) ");
    let faulty = sound.replace("Pile", "Stack").replace("self.0.first()", "self.0.last()");
    desk.write("crates/shop/src/outer/pile.rs", &format!("use alloc::vec::Vec;\n{sound}{faulty}"));
    desk
}

#[test]
fn two_private_types_run_against_each_other_and_a_normal_build_has_none_of_it() {
    let desk = workspace();
    desk.adtfuzz("crates/shop", "init 'Pile<u8>' --against 'Stack<u8>' --dir ../../fuzz", 0);
    assert_has(&desk.read("crates/shop/src/outer/pile.rs"), &["#[cfg(any(test, fuzzing))]\nmod fuzz;"]);
    assert_has(&desk.read("Cargo.toml"), &["# Ours.\r\n", "exclude = [\".adtfuzz\"]\r\n", "cfg(fuzzing)"]);
    assert_has(&desk.adtfuzz("", "run fuzz --against fuzz/against --time 20", 1), &["bottom"]);

    let said = desk.cargo("", "build --workspace");
    assert!(said.contains("shop") && !said.contains("adtfuzz") && !said.contains("warning"), "{said}");
    desk.cargo("", "check --workspace --tests");
}

#[test]
fn a_failure_puts_the_crate_back() {
    let desk = workspace();
    let files = ["Cargo.toml", "crates/shop/Cargo.toml", "crates/shop/src/outer/pile.rs"];
    let before = files.map(|file| desk.read(file));
    assert_has(&desk.adtfuzz("crates/shop", "init stack 'Pile<u8, u8>'", 2), &["cannot use the type"]);
    assert_eq!(files.map(|file| desk.read(file)), before);
    for left in [".adtfuzz", "crates/shop/fuzz-pile", "crates/shop/src/outer/pile"] {
        assert!(!desk.path(left).exists(), "{left}");
    }
}
