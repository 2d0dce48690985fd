//! An adapter as a static library that exports `LLVMFuzzerTestOneInput`, for fuzzing services.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::build::{Build, quote_word};
use super::compiler::{Compiler, given_flags};
use super::project::Project;

/// What Rust's standard library needs.
const SYSTEM_LIBRARIES: [&str; 2] = ["-lpthread", "-ldl"];

/// Writes `library`, which holds the adapter, the code under test, the engine and the spec. Gives
/// the flags that must follow it when it is linked, quoted for a shell.
///
/// `target_crate` is the folder of `adtfuzz-target`, which builds the engine.
pub fn fuzz_library(project: &Project, target_crate: &Path, library: &Path) -> Result<String> {
    // A service chooses the sanitizer and the coverage, and says so in the flags.
    let is_told = given_flags(project.language()).iter().any(|flag| flag.starts_with("-fsanitize"));
    let compiler = Compiler::find(project.language(), !is_told && project.sanitizes())?;
    ensure!(is_told || compiler.is_clang(), "a fuzz target needs clang, which has libFuzzer");
    let ours = compiler.sanitizer_flags().into_iter().chain(["-fsanitize=fuzzer-no-link".to_owned()]);
    let build = Build::new(project, &compiler, "fuzzer", ours.filter(|_| !is_told).collect())?;
    let objects = build.objects(None)?;

    let archive = build.folder.join("whole.a");
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["run", "--quiet", "--features=build", "--bin=adtfuzz-library", "--manifest-path"]);
    cargo
        .arg(std::path::absolute(target_crate)?.join("Cargo.toml"))
        .arg("--")
        .arg(&archive)
        .arg(&project.settings.spec);
    run(
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "").current_dir(&project.folder),
        "cargo, which builds the engine",
    )?;
    run(
        Command::new(std::env::var_os("AR").unwrap_or_else(|| "ar".into()))
            .arg("rs")
            .arg(&archive)
            .args(objects),
        "ar",
    )?;
    fs::copy(&archive, library).with_context(|| format!("cannot write {}", library.display()))?;
    fs::remove_file(archive)?;

    let sanitizers = compiler.sanitizer_flags();
    let flags =
        sanitizers.iter().take(1).chain(&project.link_flags).map(String::as_str).chain(SYSTEM_LIBRARIES);
    Ok(flags.map(quote_word).collect::<Vec<_>>().join(" "))
}

fn run(command: &mut Command, name: &str) -> Result<()> {
    let status = command.stdout(std::io::stderr()).status().with_context(|| format!("cannot run {name}"))?;
    ensure!(status.success(), "{} failed; its errors are above", command.get_program().display());
    Ok(())
}
