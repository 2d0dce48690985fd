mod session;

use std::process::ExitCode;
use std::time::Duration;

use adtfuzz_engine::platform;
use anyhow::{Context, Result};

use crate::adapter::{self, AdapterArgs};
use crate::progress::tell;
use session::Session;

/// Search for a disagreement with the spec, minimize it and save it
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz run ordmap --time 60 --skip range,nth_back")]
pub struct Run {
    #[command(flatten)]
    adapter: AdapterArgs,
    /// Stop after this long, building excluded [default: at the first finding, or at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// With one job and the same corpus, a seed repeats a run [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many workers search at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,
    /// Go on after a finding, and pass over those like it
    #[arg(long)]
    keep_going: bool,
    /// Make only single calls with small arguments
    #[arg(long)]
    no_bursts: bool,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let library = self.adapter.library()?;
        let target = self.adapter.load_library(&library)?;
        if !adapter::is_instrumented(&library)? {
            tell(
                "WARNING: this library reports no coverage, so the search is blind to its code; pass the adapter's folder to have it built with coverage",
            );
        }
        let corpus = self.adapter.data_folder().join("corpus");
        std::fs::create_dir_all(&corpus).with_context(|| format!("cannot create {}", corpus.display()))?;
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        tell(format_args!("testing against {} with seed {seed}", target.spec.name));
        platform::catch_interrupts();

        let mut session = Session::new(&self, target, corpus, seed);
        session.replay_saved()?;
        session.search()?;
        session.finish(seed)
    }
}
