//! From the ADAPTER argument to a loaded target: builds a crate with coverage, or takes a library.

mod against;
mod cargo;
mod coverage;
pub mod sanitizer;
pub mod symbols;

use std::path::{Path, PathBuf};

use adtfuzz_engine::corpus::Folders;
use adtfuzz_engine::target::{Adapter, Target};
use anyhow::{Context, Result, ensure};

pub use cargo::{build, build_messages};
pub use coverage::Coverage;
pub use sanitizer::Sanitizer;

#[derive(clap::Args)]
pub struct AdapterArgs {
    /// An adapter crate's folder, which is built for you, or a built shared library
    adapter: PathBuf,
    /// A second implementation, which decides where the spec's rules do not
    #[arg(long, value_name = "ADAPTER")]
    against: Option<PathBuf>,
    /// Holds all that is saved, such as `corpus`, `failures` and `known` [default: the adapter's folder]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Operations, bindings (`extend#2`) or iterator moves (`nth`, `it.len`) for plans to leave out
    #[arg(long, value_name = "OP,…", value_delimiter = ',')]
    skip: Vec<String>,
    /// Check the implementation's memory accesses too; stable Rust will do
    #[arg(long, value_name = "NAME")]
    sanitizer: Option<Sanitizer>,
}

impl AdapterArgs {
    /// What reports call it.
    pub fn name(&self) -> String {
        let path = self.adapter.canonicalize().unwrap_or_else(|_| self.adapter.clone());
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Where the corpus and the failures are.
    pub fn folders(&self) -> Folders {
        let beside = || Path::new("adtfuzz-data").join(self.adapter.file_stem().unwrap_or_default());
        let usual = || if self.adapter.is_dir() { self.adapter.clone() } else { beside() };
        Folders(self.corpus.clone().unwrap_or_else(usual))
    }

    /// The built library.
    pub fn library(&self) -> Result<PathBuf> {
        self.library_at(&self.adapter)
    }

    /// The built library of any adapter. If it needs a sanitizer's runtime, the command starts
    /// again with that loaded, so call this before anything is printed or saved.
    pub fn library_at(&self, adapter: &Path) -> Result<PathBuf> {
        let kind =
            adapter.metadata().with_context(|| format!("cannot open the adapter {}", adapter.display()))?;
        if let Some(library) = crate::c::library(adapter, self.sanitizer.is_some())? {
            return Ok(library);
        }
        if kind.is_dir() {
            if !sanitizer::is_preloaded() {
                self.sanitizer.map(Sanitizer::load_runtime).transpose()?;
            }
            return cargo::build_with(adapter, self.sanitizer);
        }
        let built_with = Sanitizer::of_library(adapter)?;
        ensure!(
            self.sanitizer.is_none() || built_with == self.sanitizer,
            "{} was built without the sanitizer; pass the adapter's folder",
            adapter.display()
        );
        built_with.map(Sanitizer::load_runtime).transpose()?;
        Ok(adapter.to_owned())
    }

    /// A command to paste, such as `adtfuzz replay ADAPTER FILE`, with the options that it must share with this one.
    pub fn command(&self, subcommand: &str, file: &Path) -> Result<String> {
        let text = |path: &Path| path.display().to_string();
        let mut words = vec!["adtfuzz".to_owned(), subcommand.to_owned(), text(&self.adapter), text(file)];
        words.extend(self.against.iter().flat_map(|other| ["--against".to_owned(), text(other)]));
        words.extend(self.corpus.iter().flat_map(|folder| ["--corpus".to_owned(), text(folder)]));
        words.extend(
            self.sanitizer
                .map(|Sanitizer::Address| ["--sanitizer", "address"].map(str::to_owned))
                .into_iter()
                .flatten(),
        );
        Ok(shlex::try_join(words.iter().map(String::as_str))?)
    }

    /// Builds and loads the adapter and its spec.
    pub fn load(&self) -> Result<Target> {
        self.load_library(&self.library()?)
    }

    /// Loads the built library and its spec.
    pub fn load_library(&self, library: &Path) -> Result<Target> {
        let mut target = load(library)?;
        self.against.as_ref().map(|other| self.pair(&mut target, library, other)).transpose()?;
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
    mentions(library, "__sanitizer_cov_8bit_counters_init")
}

/// Whether a library's file holds this text.
pub fn mentions(library: &Path, symbol: &str) -> Result<bool> {
    let bytes = std::fs::read(library).with_context(|| format!("cannot read {}", library.display()))?;
    Ok(memchr::memmem::find(&bytes, symbol.as_bytes()).is_some())
}
