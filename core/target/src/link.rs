//! For build scripts: compiles the engine and some specs outside cargo fuzz's flags.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use adtfuzz_spec::diagnostic::Source;
use anyhow::{Context, Result, ensure};

/// Makes these specs, each a shipped name or a path from the crate's folder, available to its targets.
pub fn link(specs: &[&str]) -> Result<()> {
    let core =
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("adtfuzz's crates stand in one folder")?;
    let folder = PathBuf::from(env::var_os("OUT_DIR").context("`link` is for build scripts")?).join("linked");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("lib.rs"), source(specs)?)?;
    let manifest = format!(
        "[package]\nname = \"adtfuzz-linked\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\ncrate-type = [\"staticlib\"]\n\
         [dependencies]\nadtfuzz-libfuzzer = {{ path = {:?} }}\n[workspace]\n",
        core.join("libfuzzer")
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    // The versions that adtfuzz is tested with.
    _ = fs::copy(core.with_file_name("Cargo.lock"), folder.join("Cargo.lock"));

    // One engine serves every sanitizer and profile, so it is built beside them.
    let target = env::var("TARGET")?;
    let built = folder
        .ancestors()
        .find(|above| above.join("CACHEDIR.TAG").exists())
        .unwrap_or(&folder)
        .join("adtfuzz-linked");
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["build", "--release", "--target", &target, "--target-dir"]).arg(&built).current_dir(&folder);
    let inherited = env::vars_os().map(|(name, _)| name).filter(|name| {
        let name = name.to_string_lossy();
        name.ends_with("FLAGS") || name.starts_with("CARGO_PROFILE_") || name == "RUSTC_WORKSPACE_WRAPPER"
    });
    inherited.for_each(|name| _ = cargo.env_remove(name));
    ensure!(cargo.env("CARGO_ENCODED_RUSTFLAGS", "").status()?.success(), "cannot build adtfuzz's engine");
    fs::copy(built.join(target).join("release/libadtfuzz_linked.a"), folder.join("libadtfuzz_linked.a"))?;
    println!(
        "cargo::rustc-link-search=native={}\ncargo::rerun-if-changed={}",
        folder.display(),
        core.display()
    );
    Ok(())
}

fn source(specs: &[&str]) -> Result<String> {
    let (mut modules, mut references) = (String::new(), String::new());
    for (index, name) in specs.iter().enumerate() {
        let files = RefCell::new(Vec::new());
        let spec = adtfuzz_spec::load_with(name, &|path| {
            println!("cargo::rerun-if-changed={}", path.display());
            Source::read(path)
                .inspect(|source| files.borrow_mut().push((source.name.clone(), source.text.clone())))
        })?;
        modules += &format!("mod spec{index} {{\n{}}}\n", adtfuzz_reference::generate(&spec));
        references += &format!(
            "Linked {{ spec: {name:?}, files: &{:?}, table: (&raw const spec{index}::TABLE).cast() }}, ",
            files.into_inner()
        );
    }
    Ok(format!(
        "#![allow(warnings)]\nuse adtfuzz_libfuzzer::standalone::*;\n{modules}
#[unsafe(no_mangle)] extern \"C\" fn adtfuzz_start(adapter: &'static Table) {{ unsafe {{ start(adapter, &[{references}]) }} }}\n"
    ))
}
