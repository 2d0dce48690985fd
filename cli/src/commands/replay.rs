use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::shrink::{Signature, minimize};
use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::adapter::AdapterArgs;
use crate::findings::Findings;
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
}

/// The inputs at or below `path`, in order. In a folder, those are all but sources, reports, hidden
/// files and build folders.
pub fn inputs_in(path: &Path) -> Result<Vec<PathBuf>> {
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(entry.file_name().as_encoded_bytes().starts_with(b".")
                || entry.path().join("CACHEDIR.TAG").exists())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_type().is_file() && entry.depth() == 0 || visible(entry))
    {
        let entry = entry.map_err(|error| {
            error.into_io_error().unwrap_or_else(|| std::io::Error::other("its links form a loop"))
        });
        let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
        let is_source = entry.path().extension().is_some_and(|extension| {
            ["rs", "c", "toml", "lock", "md", "adt", "html", "xml", "json"]
                .iter()
                .any(|known| extension == *known)
        });
        if !entry.file_type().is_dir() && (entry.depth() == 0 || !is_source) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

impl Replay {
    pub fn execute(self) -> Result<ExitCode> {
        let files = self.paths.iter().map(|path| inputs_in(path)).collect::<Result<Vec<_>>>()?.concat();
        let target = self.adapter.load()?;
        let (mut findings, mut seen) = (Findings::new(&self.adapter, self.json), HashSet::new());
        let (mut sandbox, mut shrinking) = (Sandbox::new(&target), Sandbox::new(&target));
        let mut incomplete = 0;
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
                Replayed::Pass => {}
                Replayed::Skipped(reasons) => {
                    reasons
                        .iter()
                        .take(MAX_REASONS)
                        .for_each(|reason| tell(format_args!("warning: {reason}")));
                    incomplete += 1;
                }
                Replayed::Fail(instance, words, failure) => {
                    tell(format_args!("{} fails", path.display()));
                    // A corpus can hold thousands of plans that meet one bug.
                    if seen.insert(Signature::of(&target.instances[instance], &failure))
                        || matches!(input, Input::Case(_))
                    {
                        let hit = findings.now();
                        let finding = minimize(&mut shrinking, instance, &words, *failure)?;
                        findings.add(&target, &finding, hit)?;
                    }
                    sandbox.restart();
                }
            }
        }
        sandbox.restart();
        let doubt = match incomplete {
            0 => (sandbox.journal.calls() == 0).then(|| "there was no call to replay".to_owned()),
            _ => Some(format!("{incomplete} of {} input(s) could not run whole", files.len())),
        };
        findings.finish(&[&sandbox.journal], doubt, Default::default())
    }
}
