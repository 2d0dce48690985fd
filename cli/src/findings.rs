//! Saves and announces findings, and ends a command with its verdict.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use adtfuzz_engine::oracle::{Count, Journal, Kind};
use adtfuzz_engine::platform;
use adtfuzz_engine::report::Report;
use adtfuzz_engine::shrink::{Finding, Standing};
use adtfuzz_engine::target::Target;
use anyhow::Result;
use serde::Serialize;

use crate::adapter::AdapterArgs;
use crate::progress::{say, short, tell};

/// What `--json` prints.
#[derive(Serialize)]
struct Summary<'a> {
    verdict: &'static str,
    seconds: f64,
    cpu_seconds: f64,
    cases: u64,
    calls: u64,
    findings: &'a [Entry],
    #[serde(skip_serializing_if = "Option::is_none")]
    inconclusive_because: Option<String>,
    #[serde(flatten)]
    more: serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
struct Entry {
    kind: Kind,
    operation: String,
    seconds: f64,
    cpu_seconds: f64,
    minimize_seconds: f64,
    steps: usize,
    calls: u64,
    case: String,
    test: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats: Option<f64>,
}

/// When a failure was first hit.
#[derive(Clone, Copy)]
pub struct Moment {
    at: Instant,
    cpu_seconds: f64,
}

/// The findings of one command.
pub struct Findings<'a> {
    adapter: &'a AdapterArgs,
    json: bool,
    started: Instant,
    /// What building took.
    cpu_before: f64,
    entries: Vec<Entry>,
    /// A failure that no replay met.
    doubt: Option<String>,
}

impl<'a> Findings<'a> {
    /// Starts the clock.
    pub fn new(adapter: &'a AdapterArgs, json: bool) -> Self {
        Findings {
            adapter,
            json,
            started: Instant::now(),
            cpu_before: platform::children_cpu_time().as_secs_f64(),
            entries: Vec::new(),
            doubt: None,
        }
    }

    pub fn started(&self) -> Instant {
        self.started
    }

    /// A worker's CPU time counts once it has ended.
    pub fn now(&self) -> Moment {
        Moment {
            at: Instant::now(),
            cpu_seconds: (platform::cpu_time() + platform::children_cpu_time()).as_secs_f64()
                - self.cpu_before,
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn folder(&self) -> PathBuf {
        self.adapter.data_folder().join("failures")
    }

    /// Saves a finding, and only then announces it.
    pub fn add(&mut self, target: &Target, finding: &Finding, hit: Moment) -> Result<()> {
        let report = Report::new(target, finding);
        if finding.standing != Standing::Confirmed {
            let case = report.save(&self.adapter.data_folder().join("unconfirmed"))?.case;
            let why = if finding.standing == Standing::Slow {
                "seems only to be slow"
            } else {
                "did not happen again"
            };
            let message = format!("{}, but that {why}; the case is {}", report.headline(), case.display());
            tell(format_args!("warning: {message}"));
            self.doubt = self.doubt.take().or((finding.standing == Standing::Unrepeated).then_some(message));
            return Ok(());
        }
        let saved = report.save(&self.folder()).or_else(|error| {
            tell(format_args!("warning: {error:#}; saving in the temporary folder"));
            report.save(&tempfile::Builder::new().prefix("adtfuzz-").tempdir()?.keep())
        });
        let saved =
            saved.inspect_err(|_| tell(format_args!("{}\n\n{}", report.explain(&[]), report.case_text())))?;
        let text = |path: &Path| path.display().to_string();
        let replay = self.adapter.command("replay", &saved.case)?;
        let explanation = report.explain(&[("test", text(&saved.test)), ("replay", replay)]);
        if self.json {
            tell(explanation)
        } else {
            say(explanation)
        }
        self.entries.push(Entry {
            kind: finding.failure.kind,
            operation: report.operation().to_owned(),
            seconds: (hit.at - self.started).as_secs_f64(),
            cpu_seconds: hit.cpu_seconds,
            minimize_seconds: hit.at.elapsed().as_secs_f64(),
            steps: finding.case.written().count(),
            calls: finding.case.calls(),
            case: text(&saved.case),
            test: text(&saved.test),
            repeats: finding.repeats.map(|(failures, runs)| f64::from(failures) / f64::from(runs)),
        });
        Ok(())
    }

    /// Prints the verdict on the cases in `journals`. With no finding, `doubt` makes it inconclusive.
    pub fn finish(
        self,
        journals: &[&Journal],
        doubt: Option<String>,
        more: serde_json::Map<String, serde_json::Value>,
    ) -> Result<ExitCode> {
        let doubt = doubt.or(self.doubt.clone()).filter(|_| self.entries.is_empty());
        let (verdict, code) = if !self.entries.is_empty() {
            ("fail", 1)
        } else if doubt.is_some() {
            ("inconclusive", 3)
        } else {
            ("pass", 0)
        };
        let (cases, calls) = journals.iter().fold((0, 0), |(cases, calls), journal| {
            (cases + journal.get(Count::Cases), calls + journal.calls())
        });
        let (seconds, cpu_seconds) = (self.started.elapsed().as_secs_f64(), self.now().cpu_seconds);
        if self.json {
            say(serde_json::to_string(&Summary {
                verdict,
                seconds,
                cpu_seconds,
                cases,
                calls,
                findings: &self.entries,
                inconclusive_because: doubt,
                more,
            })?);
        } else {
            let what = doubt.unwrap_or_else(|| format!("{} finding(s)", self.entries.len()));
            say(format_args!(
                "{verdict}: {what}; {} calls in {} cases, {seconds:.2} s",
                short(calls as f64),
                short(cases as f64)
            ));
        }
        Ok(ExitCode::from(code))
    }
}
