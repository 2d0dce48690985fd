use std::path::{Path, PathBuf};
use std::process::ExitCode;

use adtfuzz_engine::corpus::{inputs_in, is_named_case};
use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::report::Report;
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::triage::{Sorted, Triage};
use anyhow::Result;

use crate::adapter::AdapterArgs;
use crate::findings::{Findings, write_junit};
use crate::progress::tell;

const MAX_REASONS: usize = 10;

/// Run saved cases, corpus entries and raw libFuzzer artifacts
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz replay ordmap ordmap/failures")]
pub struct Replay {
    #[command(flatten)]
    adapter: AdapterArgs,
    /// Files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Show how the spec derives each expected value
    #[arg(long)]
    trace: bool,
}

/// Whether a file was saved as a finding, and not written by hand: it has its test beside it, and a hash in its name.
pub fn is_saved_finding(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_hash = |hash: &str| hash.len() == 8 && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_named_case(path)
        && stem.rsplit_once('-').is_some_and(|(_, hash)| is_hash(hash))
        && ["rs", "c", "cpp"].iter().any(|extension| path.with_extension(extension).is_file())
}

impl Replay {
    pub fn execute(self) -> Result<ExitCode> {
        let files = self.paths.iter().map(|path| inputs_in(path)).collect::<Result<Vec<_>>>()?.concat();
        let target = self.adapter.load()?;
        let mut findings = Findings::new(&self.adapter, self.json);
        let (mut sandbox, mut triage) = (Sandbox::new(&target), Triage::new(&target));
        let (mut incomplete, mut passed, mut has_failed) = (0, Vec::new(), false);
        for path in &files {
            let input = Input::read(path)?;
            if let Input::Case(file) = &input
                && file.spec != target.spec.name
            {
                tell(format_args!(
                    "warning: {} is for `{}`, not `{}`",
                    path.display(),
                    file.spec,
                    target.spec.name
                ));
            }
            match input.replay(&mut sandbox)? {
                Replayed::Pass => passed.extend(self.junit.as_ref().map(|_| path.display().to_string())),
                Replayed::Skipped(reasons) => {
                    reasons.into_iter().take(MAX_REASONS).for_each(|reason| findings.note_stale(reason));
                    incomplete += 1;
                }
                Replayed::Fail(instance, words, failure) => {
                    let hit = findings.now();
                    if !std::mem::replace(&mut has_failed, true) {
                        triage.load_known(&self.adapter.folders().known())?;
                    }
                    let guess = triage
                        .recognize(instance, &words, &failure)
                        .filter(|_| matches!(input, Input::Plan(_)));
                    // A corpus can hold thousands of plans that meet one bug, so ever fewer of them are minimized.
                    let bug = match guess.filter(|&bug| !(triage.bugs[bug].hits + 1).is_power_of_two()) {
                        Some(bug) => {
                            triage.bugs[bug].hits += 1;
                            bug
                        }
                        None => {
                            let sorted =
                                triage.sort_saved(instance, &words, *failure, is_saved_finding(path))?;
                            findings.record(&target, &triage.bugs, sorted, hit, None);
                            if self.trace && matches!(sorted, Sorted::New(_)) {
                                findings.show(
                                    Report::new(&target, &triage.bugs[sorted.bug()].finding).derivation()?,
                                );
                            }
                            sorted.bug()
                        }
                    };
                    let bug = &triage.bugs[bug];
                    let known = if bug.known.is_some() { ", as is known" } else { "" };
                    tell(format_args!("{} fails{known}: {}", path.display(), bug.cause));
                    sandbox.restart();
                }
            }
        }
        sandbox.restart();
        let doubt = match incomplete {
            0 => (sandbox.journal.calls() == 0).then(|| "there was no call to replay".to_owned()),
            _ => Some(format!("{incomplete} of {} input(s) could not run whole", files.len())),
        };
        let summary = findings.conclude(&[&sandbox.journal], &triage.bugs, doubt);
        self.junit.inspect(|path| _ = write_junit(path, &summary, &self.adapter.name(), &passed));
        summary.print(self.json)
    }
}
