//! Replays cases with the engine, the reference and the adapter all linked as Rust. Nothing here
//! forks, runs rustc or loads a library, none of which Miri can do.

use std::path::{Path, PathBuf};

use adtfuzz_embedded::{Table, here, setup};
use adtfuzz_engine::case::Case;
use adtfuzz_engine::corpus::{Folders, inputs_in, is_named_case, saved_in};
use adtfuzz_engine::input::Input;
use adtfuzz_engine::oracle::{Journal, Oracle, Verdict};
use adtfuzz_engine::report::Report;
use adtfuzz_engine::search::Search;
use adtfuzz_engine::shrink::{Finding, Standing};
use adtfuzz_engine::target::Target;
use adtfuzz_reference::linked::Linked;
use anyhow::{Result, bail, ensure};

include!(concat!(env!("OUT_DIR"), "/linked.rs"));

/// Replays what `ADTFUZZ_REPLAY` names, or else the cases in `folder` that are not known findings.
pub fn replay(adapter: &'static Table, folder: &Path) -> Result<()> {
    let advice = "set ADTFUZZ_SPECS to its name or absolute path";
    let (target, folders) = (setup::target(adapter, Some((&linked(), advice)))?, Folders(folder.into()));
    let files = match setup::variable::<PathBuf>("ADTFUZZ_REPLAY")? {
        Some(path) => inputs_in(&path)?,
        None => {
            let is_known = |path: &Path| folders.known().join(path.file_name().unwrap_or_default()).exists();
            let saved = [saved_in(&folders.failures())?, saved_in(&folders.corpus())?].concat();
            saved.into_iter().filter(|path| is_named_case(path) && !is_known(path)).collect()
        }
    };
    ensure!(!files.is_empty(), "there is no case to replay; save one, or set ADTFUZZ_REPLAY");

    let journal = Journal::new(&target);
    for path in files {
        // If Miri stops the test, this says where.
        eprintln!("replaying {}", path.display());
        let mut result = Ok(());
        match Input::read(&path)? {
            Input::Plan(bytes) => {
                let verdict = Search::new(&target, &journal, setup::has_bursts()).run(&bytes);
                result = judged(&target, &journal, verdict)
            }
            Input::Case(file) => {
                let skipped = here::replay(&mut Oracle::new(&target, &journal), &file, |verdict| {
                    if result.is_ok() {
                        result = judged(&target, &journal, verdict);
                    }
                });
                if let (Some(reason), Ok(())) = (skipped, &result) {
                    bail!("inconclusive: {reason}");
                }
            }
        }
        result?;
    }
    Ok(())
}

fn judged(target: &Target, journal: &Journal, verdict: Verdict) -> Result<()> {
    let failure = match verdict {
        Verdict::Pass => return Ok(()),
        Verdict::SpecError(message) => bail!(message),
        Verdict::Fail(failure) => *failure,
    };
    let (instance, words) = journal.case();
    let case = Case::from_words(target, instance, &words);
    let case = case.truncated(case.calls());
    let finding = Finding { case, failure, repeats: None, standing: Standing::Confirmed };
    bail!(Report::new(target, &finding).explain(&[]))
}
