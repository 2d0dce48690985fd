//! With the feature `test`, compiles the engine for `test!`.

#[allow(dead_code)]
#[path = "src/nested.rs"]
mod nested;

use std::env;

use nested::{Engine, Entry};

fn main() -> nested::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(fuzzing_libfuzzer, fuzzing_afl, fuzzing_honggfuzz)");
    println!("cargo::rustc-env=HOST_TUPLE={}", env::var("HOST")?);
    let is_set = |name| env::var_os(name).is_some();
    if is_set("CARGO_FEATURE_TEST") && !is_set("CARGO_CFG_MIRI") {
        let entry = if is_set("CARGO_CFG_FUZZING_LIBFUZZER") { Entry::Callbacks } else { Entry::Test };
        Engine::in_build_script()?.link(entry, &[], "adtfuzz_test")?;
    }
    Ok(())
}
