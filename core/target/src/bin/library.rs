//! `adtfuzz-library OUT.a SPEC` builds a fuzz target, less its adapter and libFuzzer, as a static
//! library. It is for adapters that are not written in Rust.

use std::path::Path;

use adtfuzz_target::nested::{Engine, Entry, Result};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [library, spec] = &arguments[..] else { return Err("usage: adtfuzz-library OUT.a SPEC".into()) };
    let program = std::env::current_exe()?;
    let target_folder = program.ancestors().nth(2).ok_or("this program is not in a target folder")?;
    let engine = Engine::new(target_folder, env!("HOST_TUPLE").into(), env!("HOST_TUPLE").into())?;
    engine.build(Entry::FuzzTarget, &[spec], Path::new(library)).map(drop)
}
