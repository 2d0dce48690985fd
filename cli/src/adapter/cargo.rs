//! Builds an adapter crate as a shared library, with coverage.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Message;

use super::Sanitizer;

/// Edge counters only. Tracing comparisons would cost a third of the calls.
const COVERAGE: [&str; 5] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "--cfg=fuzzing",
];

/// A profile of our own leaves the user's builds cached. The coverage pass needs one codegen unit,
/// fat LTO can lose its counters, and panics must unwind to be caught.
const PROFILE: [&str; 10] = [
    "inherits='release'",
    "opt-level=3",
    "debug-assertions=true",
    "overflow-checks=true",
    "codegen-units=1",
    "lto=false",
    "incremental=false",
    "panic='unwind'",
    "strip=false",
    // Names the functions that were inlined, in reports.
    "debug='line-tables-only'",
];

/// Builds the adapter crate in `folder`, and gives its library.
pub fn build(folder: &Path) -> Result<PathBuf> {
    build_with(folder, None)
}

/// Builds it with a sanitizer's checks, or with none.
pub fn build_with(folder: &Path, sanitizer: Option<Sanitizer>) -> Result<PathBuf> {
    let mut files = run_cargo(folder, sanitizer)?.into_iter().flat_map(|message| match message {
        Message::CompilerArtifact(artifact) => artifact.filenames,
        _ => Vec::new(),
    });
    match files.rfind(|file| file.extension() == Some(std::env::consts::DLL_EXTENSION)) {
        Some(library) => Ok(library.into()),
        None => bail!("cargo built no shared library in {}", folder.display()),
    }
}

/// Builds it, and gives all that cargo says it made.
pub fn build_messages(folder: &Path) -> Result<Vec<Message>> {
    run_cargo(folder, None)
}

fn run_cargo(folder: &Path, sanitizer: Option<Sanitizer>) -> Result<Vec<Message>> {
    ensure!(
        folder.join("Cargo.toml").is_file(),
        "{} is not an adapter crate: it has no Cargo.toml",
        folder.display()
    );
    let own_flags = std::env::var("RUSTFLAGS").unwrap_or_default();
    let mut flags: Vec<&str> = own_flags.split_whitespace().chain(COVERAGE).collect();
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // Each profile has its own folder, so that switching rebuilds nothing.
    let mut profile = "adtfuzz";
    if let Some(Sanitizer::Address) = sanitizer {
        profile = "adtfuzz-asan";
        flags.extend(["-Zsanitizer=address", "-Cforce-frame-pointers"]);
        // Lets a stable compiler take `-Z`.
        cargo.env("RUSTC_BOOTSTRAP", "1");
    }
    // With `--target`, build scripts and macros do not get the flags.
    cargo.args([
        "rustc",
        "--lib",
        "--crate-type=cdylib",
        "--profile",
        profile,
        "--target",
        env!("HOST_TUPLE"),
    ]);
    cargo
        .args(PROFILE.map(|setting| format!("--config=profile.{profile}.{setting}")))
        .arg("--message-format=json-render-diagnostics");
    if cfg!(target_os = "macos") {
        cargo.args(["--", "-Clink-arg=-Wl,-undefined,dynamic_lookup"]);
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).current_dir(folder).stderr(Stdio::inherit());
    let output = cargo.output().context("cannot run cargo, which builds adapters")?;
    ensure!(
        output.status.success(),
        "the adapter in {} does not compile; cargo's errors are above",
        folder.display()
    );
    Ok(Message::parse_stream(&output.stdout[..]).flatten().collect())
}
