use std::path::PathBuf;
use std::process::ExitCode;

use adtfuzz_c::{Compiler, Project};
use anyhow::{Result, ensure};

use crate::progress::say;

/// Build a C or C++ adapter, and print the path of its shared library
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz build fuzz-table --fuzzer table.a")]
pub struct Build {
    /// The adapter's folder
    adapter: PathBuf,
    /// Only write the one source that holds the adapter and its table, for a build system of your own
    #[arg(long)]
    table: bool,
}

impl Build {
    pub fn execute(self) -> Result<ExitCode> {
        ensure!(
            Project::is_in(&self.adapter),
            "{} is not the folder of a C or C++ adapter",
            self.adapter.display()
        );
        let project = Project::open(&self.adapter)?;
        let compiler = Compiler::find(project.language(), !self.table && project.sanitizes())?;
        let build = adtfuzz_c::Build::for_runs(&project, &compiler)?;
        say(if self.table { build.table() } else { build.shared_library() }?.display());
        Ok(ExitCode::SUCCESS)
    }
}
