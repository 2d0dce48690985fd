//! From the ADAPTER argument to a loaded target: builds a crate with coverage, or takes a library.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use adtfuzz_engine::target::{Adapter, Target};
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Message;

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
const PROFILE: [&str; 9] = [
    "inherits='release'",
    "opt-level=3",
    "debug-assertions=true",
    "overflow-checks=true",
    "codegen-units=1",
    "lto=false",
    "incremental=false",
    "panic='unwind'",
    "strip=false",
];

#[derive(clap::Args)]
pub struct AdapterArgs {
    /// An adapter crate's folder, which is built for you, or a built shared library
    adapter: PathBuf,
    /// Holds all that is saved, in `corpus` and `failures` [default: the adapter's folder]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Operations, bindings (`extend#2`) or iterator moves (`nth`, `it.len`) for plans to leave out
    #[arg(long, value_name = "OP,…", value_delimiter = ',')]
    skip: Vec<String>,
}

impl AdapterArgs {
    /// The adapter as the user named it.
    pub fn path(&self) -> &Path {
        &self.adapter
    }

    /// Where the corpus and the failures are.
    pub fn data_folder(&self) -> PathBuf {
        let beside = || Path::new("adtfuzz-data").join(self.adapter.file_stem().unwrap_or_default());
        self.corpus
            .clone()
            .unwrap_or_else(|| if self.adapter.is_dir() { self.adapter.clone() } else { beside() })
    }

    /// The built library.
    pub fn library(&self) -> Result<PathBuf> {
        let kind = self
            .adapter
            .metadata()
            .with_context(|| format!("cannot open the adapter {}", self.adapter.display()))?;
        if kind.is_dir() { build(&self.adapter) } else { Ok(self.adapter.clone()) }
    }

    /// Builds and loads the adapter and its spec.
    pub fn load(&self) -> Result<Target> {
        self.load_library(&self.library()?)
    }

    /// Loads the built library and its spec.
    pub fn load_library(&self, library: &Path) -> Result<Target> {
        let mut target = load(library)?;
        self.skip
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
            .try_for_each(|name| target.skip(name))?;
        Ok(target)
    }
}

/// Loads a library and its spec. The target lives as long as the process, as the library does.
pub fn load(library: &Path) -> Result<Target> {
    Target::load(Adapter::open(library)?)
}

/// Whether a library reports coverage to libFuzzer.
pub fn is_instrumented(library: &Path) -> Result<bool> {
    Ok(memchr::memmem::find(&std::fs::read(library)?, b"__sanitizer_cov_8bit_counters_init").is_some())
}

/// Builds the adapter crate in `folder`, and gives its library.
pub fn build(folder: &Path) -> Result<PathBuf> {
    let mut files = build_messages(folder)?.into_iter().flat_map(|message| match message {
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
    ensure!(
        folder.join("Cargo.toml").is_file(),
        "{} is not an adapter crate: it has no Cargo.toml",
        folder.display()
    );
    let own_flags = std::env::var("RUSTFLAGS").unwrap_or_default();
    let flags: Vec<&str> = own_flags.split_whitespace().chain(COVERAGE).collect();
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // With `--target`, build scripts and macros do not get the flags.
    cargo.args([
        "rustc",
        "--lib",
        "--crate-type=cdylib",
        "--profile=adtfuzz",
        "--target",
        env!("HOST_TUPLE"),
    ]);
    cargo
        .args(PROFILE.map(|setting| format!("--config=profile.adtfuzz.{setting}")))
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
