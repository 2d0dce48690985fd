//! `adtfuzz build --fuzzer` for where the command is not installed, as in a fuzzing service's image.

use std::path::PathBuf;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [target_crate, adapter, library] = &arguments[..] else {
        bail!("usage: adtfuzz-c ADTFUZZ_TARGET_FOLDER ADAPTER OUT.a")
    };
    println!("{}", adtfuzz_c::fuzz_library(&adtfuzz_c::Project::open(adapter)?, target_crate, library)?);
    Ok(())
}
