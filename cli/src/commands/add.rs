use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::add::{Adapted, clusterfuzz, fuzz, test};

/// Add a test, a cargo fuzz target or continuous fuzzing to your project
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz add fuzz ordmap && adtfuzz add clusterfuzzlite")]
pub struct Add {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// A test that replays what is saved and searches briefly; cargo bolero runs it too
    Test {
        /// An adapter crate's folder
        adapter: PathBuf,
    },
    /// A target in a new or existing cargo fuzz folder
    Fuzz {
        /// An adapter crate's folder
        adapter: PathBuf,
        /// The target's name [default: that of the adapter's folder]
        #[arg(long)]
        name: Option<String>,
        /// [default: the nearest `fuzz` around the adapter, or a new one at the project's root]
        #[arg(long, value_name = "DIR")]
        fuzz_dir: Option<PathBuf>,
    },
    /// `.clusterfuzzlite` and a GitHub workflow, for all cargo fuzz targets
    Clusterfuzzlite {
        /// [default: the nearest `fuzz`]
        #[arg(long, value_name = "DIR")]
        fuzz_dir: Option<PathBuf>,
        /// Build these C or C++ adapters instead
        #[arg(long, value_name = "FOLDER,…", value_delimiter = ',', conflicts_with = "fuzz_dir")]
        adapter: Vec<PathBuf>,
    },
    /// The folder to submit to OSS-Fuzz and a GitHub workflow, for all cargo fuzz targets
    OssFuzz {
        /// [default: the nearest `fuzz`]
        #[arg(long, value_name = "DIR")]
        fuzz_dir: Option<PathBuf>,
        /// Build these C or C++ adapters instead
        #[arg(long, value_name = "FOLDER,…", value_delimiter = ',', conflicts_with = "fuzz_dir")]
        adapter: Vec<PathBuf>,
        #[command(flatten)]
        submission: clusterfuzz::Submission,
    },
}

impl Add {
    pub fn execute(self) -> Result<ExitCode> {
        match self.what {
            What::Test { adapter } => test::add(&Adapted::load(&adapter)?),
            What::Fuzz { adapter, name, fuzz_dir } => fuzz::add(&Adapted::load(&adapter)?, name, fuzz_dir),
            What::Clusterfuzzlite { fuzz_dir, adapter } => clusterfuzz::add(fuzz_dir, &adapter, None),
            What::OssFuzz { fuzz_dir, adapter, submission } => {
                clusterfuzz::add(fuzz_dir, &adapter, Some(submission))
            }
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
