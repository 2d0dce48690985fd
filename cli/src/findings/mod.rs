//! Saves and announces findings, and ends a command with its verdict.

mod documents;
mod summary;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use adtfuzz_engine::oracle::{Count, Journal};
use adtfuzz_engine::platform;
use adtfuzz_engine::report::{Report, Saved};
use adtfuzz_engine::shrink::{Finding, Standing};
use adtfuzz_engine::target::Target;
use adtfuzz_engine::triage::{Bug, Sorted};
use anyhow::Result;

use crate::adapter::{AdapterArgs, symbols};
use crate::progress::{say, tell};
pub use documents::{write_junit, write_page};
pub use summary::Summary;
use summary::{Entry, KnownEntry, Unconfirmed};

/// When a failure was first hit.
#[derive(Clone, Copy)]
pub struct Moment {
    pub at: Instant,
    cpu_seconds: f64,
}

/// The findings of one command.
pub struct Findings<'a> {
    adapter: &'a AdapterArgs,
    json: bool,
    started: Instant,
    /// What building took.
    cpu_before: Duration,
    summary: Summary,
    /// The position among the findings of each bug that is one.
    positions: HashMap<usize, usize>,
}

impl<'a> Findings<'a> {
    /// Starts the clock.
    pub fn new(adapter: &'a AdapterArgs, json: bool) -> Self {
        let (started, cpu_before) = (Instant::now(), platform::children_cpu_time());
        Findings {
            adapter,
            json,
            started,
            cpu_before,
            summary: Summary::default(),
            positions: HashMap::new(),
        }
    }

    pub fn started(&self) -> Instant {
        self.started
    }

    /// A worker's CPU time counts once it has ended.
    pub fn cpu_time(&self) -> Duration {
        platform::cpu_time() + platform::children_cpu_time() - self.cpu_before
    }

    pub fn now(&self) -> Moment {
        Moment { at: Instant::now(), cpu_seconds: self.cpu_time().as_secs_f64() }
    }

    pub fn count(&self) -> usize {
        self.summary.findings.len()
    }

    /// Prints what goes to standard output unless that is taken by JSON.
    pub fn show(&self, text: impl std::fmt::Display) {
        if self.json { tell(text) } else { say(text) }
    }

    /// Warns that a saved case, or a part of it, no longer applies.
    pub fn note_stale(&mut self, reason: String) {
        tell(format_args!("warning: {reason}"));
        self.summary.stale_cases.push(reason);
    }

    /// Acts on a failure that has been sorted into `bugs`. If it came from a finding's own file,
    /// that is its `origin`, and stays its file.
    pub fn record(
        &mut self,
        target: &Target,
        bugs: &[Bug],
        sorted: Sorted,
        hit: Moment,
        origin: Option<&Path>,
    ) {
        let bug = &bugs[sorted.bug()];
        match (sorted, self.positions.get(&sorted.bug())) {
            (Sorted::New(index), _) => {
                let position = self.count();
                self.add(target, &bug.finding, bug.cause.to_string(), hit, origin);
                self.positions.extend((self.count() > position).then_some((index, position)));
            }
            (Sorted::Smaller(_), Some(&position)) => self.replace(target, &bug.finding, position),
            _ => {}
        }
    }

    /// Saves a finding, and only then announces it.
    fn add(&mut self, target: &Target, finding: &Finding, cause: String, hit: Moment, origin: Option<&Path>) {
        let finding = &with_named_frames(finding);
        let (report, folders) = (Report::new(target, finding), self.adapter.folders());
        let is_confirmed = finding.standing == Standing::Confirmed;
        let mut files =
            report.files_in(&if is_confirmed { folders.failures() } else { folders.unconfirmed() });
        if let Some(case) = origin.filter(|_| is_confirmed) {
            let test = case.with_extension(files.test.extension().unwrap_or_default());
            files = Saved { case: case.to_owned(), test };
        }
        let saved = save_somewhere(&report, files);
        if !is_confirmed {
            return self.add_unconfirmed(&report, finding, saved.map(|saved| saved.case));
        }
        let entry = Entry {
            seconds: (hit.at - self.started).as_secs_f64(),
            cpu_seconds: hit.cpu_seconds,
            minimize_seconds: hit.at.elapsed().as_secs_f64(),
            ..self.entry(&report, finding, cause, saved)
        };
        self.show(&entry.report);
        self.summary.findings.push(entry);
    }

    fn add_unconfirmed(&mut self, report: &Report, finding: &Finding, case: Option<PathBuf>) {
        let is_slow = finding.standing == Standing::Slow;
        let why = match finding.repeats {
            Some((0, runs)) if !is_slow => format!("did not happen again in {runs} runs"),
            _ if is_slow => "seems only to be slow".to_owned(),
            _ => "did not happen again".to_owned(),
        };
        let case = case.map(|case| case.display().to_string());
        let place = case.as_ref().map_or(String::new(), |case| format!("; the case is {case}"));
        let message = format!("{}, but that {why}{place}", report.headline());
        tell(format_args!("warning: {message}"));
        let (kind, operation) = (finding.failure.kind, report.operation().to_owned());
        self.summary.unconfirmed.push(Unconfirmed { kind, operation, case, message, is_slow });
    }

    /// Puts a smaller case of a finding into the files that have been announced.
    fn replace(&mut self, target: &Target, finding: &Finding, position: usize) {
        let (old, finding) = (&self.summary.findings[position], &with_named_frames(finding));
        let (Some(case), Some(test)) = (&old.case, &old.test) else { return };
        let (report, files) = (Report::new(target, finding), Saved { case: case.into(), test: test.into() });
        if report.save_as(&files).is_ok() {
            let new = self.entry(&report, finding, old.cause.clone(), Some(files));
            tell(format_args!(
                "note: {case} is now a smaller case, of {} step(s) and {} call(s)",
                new.steps, new.calls
            ));
            let Entry { seconds, cpu_seconds, minimize_seconds, .. } = *old;
            self.summary.findings[position] = Entry { seconds, cpu_seconds, minimize_seconds, ..new };
        }
    }

    /// All but its times.
    fn entry(&self, report: &Report, finding: &Finding, cause: String, saved: Option<Saved>) -> Entry {
        let text = |path: &Path| path.display().to_string();
        let blamed = Some(cause.clone()).filter(|cause| cause.split(' ').next() != Some(report.operation()));
        let mut more = Vec::from_iter(blamed.map(|cause| ("due to", cause)));
        if let Some(saved) = &saved {
            more.push(("test", text(&saved.test)));
            more.extend(self.adapter.command("replay", &saved.case).map(|command| ("replay", command)));
        }
        Entry {
            kind: finding.failure.kind,
            blame: finding.failure.blame,
            operation: report.operation().to_owned(),
            cause,
            hits: 1,
            seconds: 0.0,
            cpu_seconds: 0.0,
            minimize_seconds: 0.0,
            steps: finding.case.written().count(),
            calls: finding.case.calls(),
            case: saved.as_ref().map(|saved| text(&saved.case)),
            test: saved.as_ref().map(|saved| text(&saved.test)),
            repeats: finding.repeats.map(|(failures, runs)| f64::from(failures) / f64::from(runs)),
            headline: report.headline(),
            report: report.explain(&more),
        }
    }

    /// The verdict on the cases in `journals`. With no finding, `doubt` makes it inconclusive.
    pub fn conclude(mut self, journals: &[&Journal], bugs: &[Bug], doubt: Option<String>) -> Summary {
        for (index, bug) in bugs.iter().enumerate() {
            if let Some(&position) = self.positions.get(&index) {
                self.summary.findings[position].hits = bug.hits;
            }
            let known = |case: &PathBuf| KnownEntry {
                case: case.display().to_string(),
                cause: bug.cause.to_string(),
                hits: bug.hits,
            };
            self.summary.known.extend(bug.known.as_ref().map(known));
        }
        let is_explained = bugs.iter().any(Bug::explains_stray_deaths);
        let unrepeated = self.summary.unconfirmed.iter().find(|failure| !failure.is_slow && !is_explained);
        let doubt = doubt.or(unrepeated.map(|failure| failure.message.clone())).filter(|_| self.count() == 0);
        Summary {
            verdict: if self.count() > 0 {
                "fail"
            } else if doubt.is_some() {
                "inconclusive"
            } else {
                "pass"
            },
            inconclusive_because: doubt,
            seconds: self.started.elapsed().as_secs_f64(),
            cpu_seconds: self.cpu_time().as_secs_f64(),
            cases: journals.iter().map(|journal| journal.get(Count::Cases)).sum(),
            calls: journals.iter().map(|journal| journal.calls()).sum(),
            ..self.summary
        }
    }

    /// Concludes, and prints the verdict with `more` fields.
    pub fn finish(
        self,
        journals: &[&Journal],
        doubt: Option<String>,
        more: serde_json::Map<String, serde_json::Value>,
    ) -> Result<ExitCode> {
        let json = self.json;
        Summary { more, ..self.conclude(journals, &[], doubt) }.print(json)
    }
}

fn with_named_frames(finding: &Finding) -> Finding {
    let mut finding = finding.clone();
    finding.failure.message = symbols::name_frames(&finding.failure.message);
    finding
}

/// A full disk must not lose a finding: it goes to the temporary folder, or else only to the log.
fn save_somewhere(report: &Report, files: Saved) -> Option<Saved> {
    let Err(error) = report.save_as(&files) else { return Some(files) };
    tell(format_args!("warning: {error:#}; saving in the temporary folder"));
    let folder = tempfile::TempDir::with_prefix("adtfuzz-").map_err(anyhow::Error::from);
    let saved = folder.and_then(|folder| report.save(folder.path()).inspect(|_| _ = folder.keep()));
    saved
        .inspect_err(|error| tell(format_args!("warning: {error:#}; the case is:\n{}", report.case_text())))
        .ok()
}
