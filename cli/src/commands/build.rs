use std::path::PathBuf;
use std::process::ExitCode;

use adtfuzz_c::{Compiler, Project};
use anyhow::Result;

use crate::init::folder::Folder;
use crate::progress::say;
use crate::sources;

/// Build a C or C++ adapter, and print the path of its shared library
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz build fuzz-table --fuzzer table.a")]
pub struct Build {
    /// The adapter's folder
    adapter: PathBuf,
    /// Only write the one source that holds the adapter and its table, for a build system of your own
    #[arg(long)]
    table: bool,
    /// Write a static library that exports `LLVMFuzzerTestOneInput`, and print the flags that must follow it
    #[arg(long, value_name = "OUT.a", conflicts_with = "table")]
    fuzzer: Option<PathBuf>,
}

impl Build {
    pub fn execute(self) -> Result<ExitCode> {
        let project = Project::open(&self.adapter)?;
        if let Some(library) = &self.fuzzer {
            // One copy of the engine, built once, serves every adapter.
            let mut cache = Folder::open(&adtfuzz_reference::cache_folder()?.join("fuzzer"), &[])?;
            let root = cache.path().to_owned();
            let target_crate = sources::install(&mut cache, &root, "adtfuzz-target")?;
            cache.keep();
            say(adtfuzz_c::fuzz_library(&project, &target_crate, library)?);
            return Ok(ExitCode::SUCCESS);
        }
        let compiler = Compiler::find(project.language(), !self.table && project.sanitizes())?;
        let build = adtfuzz_c::Build::for_runs(&project, &compiler)?;
        say(if self.table { build.table() } else { build.shared_library() }?.display());
        Ok(ExitCode::SUCCESS)
    }
}
