mod sieve;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use adtfuzz_engine::case::Case;
use adtfuzz_engine::corpus::{Folders, PARTIAL, inputs_in, is_named_case, saved_in, write_whole};
use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::stable_hash;
use adtfuzz_engine::target::Target;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::adapter::{AdapterArgs, Coverage};
use crate::fuzzer::inbox::{adopt_abandoned, entry_name};
use crate::progress::{say, short, tell};
use sieve::{Plan, sift};

/// Show, merge or prune what runs have saved
#[derive(clap::Args)]
pub struct Corpus {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say what is saved and how each case fares, or print the calls that some entries make
    Show {
        #[command(flatten)]
        adapter: AdapterArgs,
        /// Entries to print as cases, or folders of them
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Add every case from elsewhere, and the plans that reach something new
    Merge {
        #[command(flatten)]
        adapter: AdapterArgs,
        /// Files or folders, such as another run's or cargo fuzz's; they are left as they are
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Delete the plans that reach nothing beyond what smaller ones do; cases are never deleted
    Prune {
        #[command(flatten)]
        adapter: AdapterArgs,
        /// Only count them
        #[arg(long)]
        dry_run: bool,
    },
}

impl Corpus {
    pub fn execute(self) -> Result<ExitCode> {
        let (Action::Show { adapter, .. } | Action::Merge { adapter, .. } | Action::Prune { adapter, .. }) =
            &self.action;
        let (library, folders) = (adapter.library()?, adapter.folders());
        let (target, coverage) = (adapter.load_library(&library)?, Coverage::of(&library)?);
        adopt_abandoned(&folders);
        let inputs = |paths: &[PathBuf]| {
            paths.iter().map(|path| inputs_in(path)).flatten_ok().collect::<Result<Vec<_>>>()
        };
        match &self.action {
            Action::Show { paths, .. } if paths.is_empty() => overview(&target, coverage.as_ref(), &folders)?,
            Action::Show { paths, .. } => print_calls(&target, &inputs(paths)?)?,
            Action::Merge { paths, .. } => merge(&target, coverage.as_ref(), &folders, inputs(paths)?)?,
            Action::Prune { dry_run, .. } => {
                let coverage = coverage.context(
                    "this library reports no coverage, so pruning would lose what the corpus reaches",
                )?;
                let mut bindings = target.instances.iter().flat_map(|instance| &instance.bindings);
                let skips = bindings.any(|binding| binding.skipped) || !target.skipped_moves.is_empty();
                ensure!(!skips, "pruning with --skip would lose the plans that use what is skipped");
                prune(&target, &coverage, &folders, *dry_run)?
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

type SavedCase = (PathBuf, Input);

/// The plans among `files`, the smallest first, and the cases.
fn read_all(files: Vec<PathBuf>) -> Result<(Vec<Plan>, Vec<SavedCase>)> {
    let (mut plans, mut cases) = (Vec::new(), Vec::new());
    for path in files {
        match Input::read(&path)? {
            Input::Plan(bytes) => plans.push(Plan { path, bytes }),
            case => cases.push((path, case)),
        }
    }
    plans.sort_by_key(|plan| plan.bytes.len());
    Ok((plans, cases))
}

fn overview(target: &Target, coverage: Option<&Coverage>, folders: &Folders) -> Result<()> {
    let (plans, seeds) = read_all(saved_in(&folders.corpus())?)?;
    let sifted = sift(target, coverage, &plans)?;
    let bytes = short(plans.iter().map(|plan| plan.bytes.len()).sum::<usize>() as f64);
    let edges = coverage
        .map_or(String::new(), |coverage| format!(", {} of {} edges", coverage.reached(), coverage.edges()));
    say(format_args!(
        "{}: {} plans, {bytes} bytes, {} calls{edges}; {} fail, {} add nothing",
        folders.corpus().display(),
        plans.len(),
        short(sifted.calls as f64),
        sifted.failing,
        sifted.needed.iter().filter(|needed| !**needed).count()
    ));
    let (mut sandbox, mut cases) = (Sandbox::new(target), seeds);
    for folder in [folders.failures(), folders.known(), folders.unconfirmed()] {
        cases.extend(read_all(saved_in(&folder)?)?.1);
    }
    for (path, case) in cases {
        match case.replay(&mut sandbox)? {
            Replayed::Pass => say(format_args!("{}: passes", path.display())),
            Replayed::Skipped(reasons) => {
                say(format_args!("{}: no longer applies ({})", path.display(), reasons[0]))
            }
            Replayed::Fail(instance, _, failure) => {
                let operation = &target.instances[instance].bindings[failure.binding].name;
                say(format_args!("{}: fails in {operation}", path.display()));
                sandbox.restart();
            }
        }
    }
    Ok(())
}

fn print_calls(target: &Target, files: &[PathBuf]) -> Result<()> {
    let mut sandbox = Sandbox::new(target);
    for path in files {
        let remark = match Input::read(path)?.replay(&mut sandbox)? {
            Replayed::Pass => "passes".to_owned(),
            Replayed::Skipped(reasons) => format!("no longer applies whole\n{}", reasons.join("\n")),
            Replayed::Fail(..) => "fails in its last call".to_owned(),
        };
        let (instance, words) = sandbox.journal.case();
        let comment = format!("{} {remark}", path.display());
        say(Case::from_words(target, instance, &words).to_text(target, &comment).trim_end());
    }
    Ok(())
}

fn merge(target: &Target, coverage: Option<&Coverage>, folders: &Folders, files: Vec<PathBuf>) -> Result<()> {
    let ((offered, cases), (mut plans, _)) = (read_all(files)?, read_all(saved_in(&folders.corpus())?)?);
    let (own, offers, mut added) = (plans.len(), offered.len(), [0, 0]);
    plans.extend(offered);
    // Without coverage nothing is known to be useless.
    let needed = coverage
        .map(|coverage| sift(target, Some(coverage), &plans))
        .transpose()?
        .map(|sifted| sifted.needed);
    let mut contents: std::collections::HashSet<_> = plans[..own].iter().map(|plan| &plan.bytes).collect();
    for (at, plan) in plans.iter().enumerate().skip(own) {
        if needed.as_ref().is_none_or(|needed| needed[at]) && contents.insert(&plan.bytes) {
            write_whole(&folders.corpus().join(entry_name(&plan.bytes)), &plan.bytes)?;
            added[0] += 1;
        }
    }
    for (path, _) in &cases {
        added[1] += usize::from(copy_case(path, folders)?);
    }
    say(format_args!(
        "added {} of {offers} plans and {} of {} cases to {}",
        added[0],
        added[1],
        cases.len(),
        folders.0.display()
    ));
    Ok(())
}

/// Copies a case, with its test, to the folder of the same name or else to the corpus. Says whether it was new.
fn copy_case(path: &Path, folders: &Folders) -> Result<bool> {
    let alike = |folder: &PathBuf| folder.file_name() == path.parent().and_then(Path::file_name);
    let folder = [folders.failures(), folders.known(), folders.unconfirmed()].into_iter().find(alike);
    let (has_test, folder, text) =
        (folder.is_some(), folder.unwrap_or_else(|| folders.corpus()), fs::read(path)?);
    let stem = if is_named_case(path) { path.file_stem() } else { path.file_name() };
    let stem = stem.unwrap_or_default().to_string_lossy();
    let names = [format!("{stem}.case"), format!("{stem}-{:08x}.case", stable_hash(&text))]
        .map(|name| folder.join(name));
    if names.iter().any(|name| fs::read(name).is_ok_and(|there| there == text)) {
        return Ok(false);
    }
    let name = &names[usize::from(names[0].exists())];
    for extension in ["rs", "c", "cpp"].into_iter().filter(|_| has_test) {
        if let Ok(test) = fs::read(path.with_extension(extension)) {
            write_whole(&name.with_extension(extension), &test)?;
        }
    }
    write_whole(name, &text).map(|()| true)
}

fn prune(target: &Target, coverage: &Coverage, folders: &Folders, dry_run: bool) -> Result<()> {
    let (plans, _) = read_all(saved_in(&folders.corpus())?)?;
    let needed = sift(target, Some(coverage), &plans)?.needed;
    let spare = plans
        .iter()
        .zip(needed)
        .filter(|(_, needed)| !needed)
        .map(|(plan, _)| plan.path.clone())
        .collect_vec();
    let did = if dry_run { "would delete" } else { "deleted" };
    for path in spare.iter().cloned().chain(abandoned_parts(folders)).filter(|_| !dry_run) {
        fs::remove_file(&path)
            .unwrap_or_else(|error| tell(format_args!("warning: cannot delete {}: {error}", path.display())));
    }
    say(format_args!(
        "{did} {} of {} plans; the rest reach the same {} edges",
        spare.len(),
        plans.len(),
        coverage.reached()
    ));
    Ok(())
}

/// The files that runs were writing when they were killed.
fn abandoned_parts(folders: &Folders) -> impl Iterator<Item = PathBuf> {
    let is_old = |entry: &fs::DirEntry| {
        let age = entry.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
        matches!(age, Ok(Ok(age)) if age.as_secs() > 60)
    };
    let entries = [folders.0.clone(), folders.corpus(), folders.failures()]
        .into_iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten();
    entries
        .filter(move |entry| entry.file_name().to_string_lossy().starts_with(PARTIAL) && is_old(entry))
        .map(|entry| entry.path())
}
