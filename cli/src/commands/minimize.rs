use std::path::PathBuf;
use std::process::ExitCode;

use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::triage::Triage;
use anyhow::Result;

use crate::adapter::AdapterArgs;
use crate::findings::Findings;

/// Shrink a saved case or a raw libFuzzer artifact, and save the result with its test
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz minimize ordmap fuzz/artifacts/ordmap/crash-0123abcd")]
pub struct Minimize {
    #[command(flatten)]
    adapter: AdapterArgs,
    /// The input, which is left as it is
    file: PathBuf,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
}

impl Minimize {
    pub fn execute(self) -> Result<ExitCode> {
        let input = Input::read(&self.file)?;
        let target = self.adapter.load()?;
        let (mut findings, mut sandbox) = (Findings::new(&self.adapter, self.json), Sandbox::new(&target));
        let mut doubt = None;
        match input.replay(&mut sandbox)? {
            Replayed::Pass => {}
            Replayed::Skipped(reasons) => doubt = reasons.into_iter().next(),
            Replayed::Fail(instance, words, failure) => {
                let hit = findings.now();
                let mut triage = Triage::new(&target);
                let sorted = triage.sort(instance, &words, *failure)?;
                findings.record(&target, &triage.bugs, sorted, hit, None);
            }
        }
        sandbox.restart();
        findings.finish(&[&sandbox.journal], doubt, Default::default())
    }
}
