//! Runs the compiler's commands, each only if it or a file that it read has changed.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::SystemTime;

use adtfuzz_engine::corpus::write_whole;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// One command that writes one file.
pub struct Job {
    /// Without `-o`.
    pub command: Vec<String>,
    pub output: PathBuf,
    /// The files that it reads, or nothing if it can list them itself.
    pub inputs: Option<Vec<PathBuf>>,
}

/// What an output was made from.
#[derive(Serialize, Deserialize, PartialEq)]
struct Stamp {
    command: Vec<String>,
    compiler: String,
    /// When each was changed and how long it is, unless it is absent.
    inputs: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
}

pub struct Make<'a> {
    /// Where commands run.
    pub folder: &'a Path,
    /// The compiler's version.
    pub compiler: &'a str,
}

impl Make<'_> {
    /// Runs those of `jobs` that are out of date, several at once.
    pub fn run(&self, jobs: &[Job]) -> Result<()> {
        let width = std::thread::available_parallelism().map_or(1, usize::from);
        let (mut running, mut outcome) = (VecDeque::new(), Ok(()));
        let mut waiting = jobs.iter().filter(|job| !self.is_fresh(job));
        loop {
            if let Some(job) = (outcome.is_ok() && running.len() < width).then(|| waiting.next()).flatten() {
                outcome = self.start(job).map(|child| running.push_back((job, SystemTime::now(), child)));
            } else if let Some((job, started, child)) = running.pop_front() {
                outcome = outcome.and(self.finish(job, started, child));
            } else {
                return outcome;
            }
        }
    }

    fn stamp(&self, job: &Job, inputs: Vec<PathBuf>) -> Stamp {
        let state = |path: &Path| {
            fs::metadata(self.folder.join(path)).and_then(|it| Ok((it.modified()?, it.len()))).ok()
        };
        let inputs = inputs.into_iter().map(|path| (path.clone(), state(&path))).collect();
        Stamp { command: job.command.clone(), compiler: self.compiler.to_owned(), inputs }
    }

    fn is_fresh(&self, job: &Job) -> bool {
        let old =
            fs::read(job.beside("stamp")).ok().and_then(|json| serde_json::from_slice::<Stamp>(&json).ok());
        job.output.is_file()
            && old.is_some_and(|old| {
                old == self.stamp(job, old.inputs.iter().map(|input| input.0.clone()).collect())
            })
    }

    fn start(&self, job: &Job) -> Result<Child> {
        _ = fs::remove_file(job.beside("stamp"));
        let mut command = Command::new(&job.command[0]);
        command.args(&job.command[1..]).arg("-o").arg(job.beside("partial"));
        if job.inputs.is_none() {
            command.args(["-MD", "-MT", "output", "-MF"]).arg(job.beside("d"));
        }
        command
            .current_dir(self.folder)
            .stdout(std::io::stderr())
            .spawn()
            .with_context(|| format!("cannot run {}", job.command[0]))
    }

    fn finish(&self, job: &Job, started: SystemTime, mut child: Child) -> Result<()> {
        ensure!(
            child.wait()?.success(),
            "the adapter in {} does not build; the compiler's errors are above",
            self.folder.display()
        );
        // A run that has the old library loaded keeps it.
        fs::rename(job.beside("partial"), &job.output)?;
        let listed = || fs::read(job.beside("d")).map(|rule| prerequisites(&String::from_utf8_lossy(&rule)));
        let stamp = self.stamp(job, job.inputs.clone().map_or_else(listed, Ok)?);
        let edited_meanwhile = stamp
            .inputs
            .iter()
            .flat_map(|input| input.1)
            .any(|(at, _)| (started..SystemTime::now()).contains(&at));
        if edited_meanwhile {
            Ok(())
        } else {
            Ok(fs::write(job.beside("stamp"), serde_json::to_vec(&stamp)?)?)
        }
    }
}

impl Job {
    fn beside(&self, extension: &str) -> PathBuf {
        format!("{}.{extension}", self.output.display()).into()
    }
}

/// The files after the colon of a rule for make.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let files = rule.split_once(':').unwrap_or_default().1.replace("\\\n", " ").replace("\\ ", "\0");
    files
        .split_ascii_whitespace()
        .map(|file| file.replace('\0', " ").replace("\\#", "#").replace("$$", "$").into())
        .collect()
}

/// Writes a file unless it has this text, so that nothing is built again for it.
pub fn update(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        Ok(())
    } else {
        write_whole(path, text.as_bytes())
    }
}
