//! Generates the references for the specs that `ADTFUZZ_SPECS` lists.

use std::path::Path;
use std::{env, fs};

fn main() -> anyhow::Result<()> {
    println!("cargo::rerun-if-env-changed=ADTFUZZ_SPECS");
    let listed = env::var("ADTFUZZ_SPECS").unwrap_or_default();
    let specs = listed.split(',').map(str::trim).filter(|spec| !spec.is_empty()).map(String::from);
    let (source, files) = adtfuzz_reference::linked::source(&specs.collect::<Vec<_>>())?;
    files.iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("linked.rs"), source)?)
}
