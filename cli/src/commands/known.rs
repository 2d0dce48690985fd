use std::path::PathBuf;
use std::process::ExitCode;

use adtfuzz_engine::corpus::{inputs_in, is_named_case, write_whole};
use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::report::Report;
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::shrink::Standing;
use adtfuzz_engine::triage::Triage;
use anyhow::{Result, bail, ensure};

use super::replay::is_saved_finding;
use crate::adapter::AdapterArgs;
use crate::progress::{say, tell};

/// Mark findings as known, so that they no longer fail a run or a replay; or list those that are
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz known ordmap ordmap/failures/get_prev-9b5fb2a3.case\n\
    Each becomes a case in `known`. Delete it there to unmark it.")]
pub struct Known {
    #[command(flatten)]
    adapter: AdapterArgs,
    /// Failing cases or libFuzzer artifacts, or folders of them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Known {
    pub fn execute(self) -> Result<ExitCode> {
        let files = self.paths.iter().map(|path| inputs_in(path)).collect::<Result<Vec<_>>>()?.concat();
        let (target, folder) = (self.adapter.load()?, self.adapter.folders().known());
        let (mut triage, mut sandbox) = (Triage::new(&target), Sandbox::new(&target));
        triage.load_known(&folder)?.iter().for_each(|remark| tell(format_args!("warning: {remark}")));
        for path in &files {
            sandbox.restart();
            let (instance, words, failure) = match Input::read(path)?.replay(&mut sandbox)? {
                Replayed::Fail(instance, words, failure) => (instance, words, *failure),
                _ if !self.paths.contains(path) => continue,
                Replayed::Skipped(reasons) => bail!("{}", reasons[0]),
                Replayed::Pass => bail!("{} does not fail, so there is nothing to mark", path.display()),
            };
            let index = triage.sort_saved(instance, &words, failure, is_saved_finding(path))?.bug();
            let bug = &mut triage.bugs[index];
            ensure!(
                bug.finding.standing == Standing::Confirmed,
                "the failure of {} does not repeat",
                path.display()
            );
            if bug.known.is_none() {
                let report = Report::new(&target, &bug.finding);
                let own_name = path.file_name().filter(|_| is_named_case(path)).map(|name| folder.join(name));
                let marker =
                    own_name.filter(|own| !own.exists()).unwrap_or_else(|| report.files_in(&folder).case);
                write_whole(&marker, report.case_text().as_bytes())?;
                bug.known = Some(marker);
            }
        }
        for bug in &triage.bugs {
            bug.known.iter().for_each(|case| say(format_args!("{}: {}", case.display(), bug.cause)));
        }
        if triage.bugs.is_empty() {
            tell(format_args!("{} marks no finding as known", folder.display()));
        }
        Ok(ExitCode::SUCCESS)
    }
}
