//! How a command ended: what `--json` prints, and what the other reports are made from.

use std::process::ExitCode;

use adtfuzz_engine::oracle::{Blame, Kind};
use anyhow::Result;
use serde::Serialize;

use crate::progress::{say, short};

#[derive(Default, Serialize)]
pub struct Summary {
    pub verdict: &'static str,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub cases: u64,
    pub calls: u64,
    pub findings: Vec<Entry>,
    pub known: Vec<KnownEntry>,
    pub unconfirmed: Vec<Unconfirmed>,
    /// Why saved cases, or steps of them, no longer apply.
    pub stale_cases: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inconclusive_because: Option<String>,
    #[serde(flatten)]
    pub more: serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
pub struct Entry {
    pub kind: Kind,
    pub blame: Blame,
    pub operation: String,
    pub cause: String,
    pub hits: u64,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub minimize_seconds: f64,
    pub steps: usize,
    pub calls: u64,
    /// Nothing if no disk took it.
    pub case: Option<String>,
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<f64>,
    pub headline: String,
    pub report: String,
}

#[derive(Serialize)]
pub struct KnownEntry {
    pub case: String,
    pub cause: String,
    pub hits: u64,
}

/// A failure that no replay met.
#[derive(Serialize)]
pub struct Unconfirmed {
    pub kind: Kind,
    pub operation: String,
    pub case: Option<String>,
    pub message: String,
    pub is_slow: bool,
}

impl Summary {
    /// Prints it as JSON or as a last line, and gives the exit status.
    pub fn print(&self, json: bool) -> Result<ExitCode> {
        if json {
            say(serde_json::to_string(self)?);
        } else {
            let Summary { verdict, seconds, .. } = self;
            let known =
                if self.known.is_empty() { String::new() } else { format!(", {} known", self.known.len()) };
            let found = format!("{} finding(s){known}", self.findings.len());
            let (calls, cases) = (short(self.calls as f64), short(self.cases as f64));
            let what = self.inconclusive_because.as_ref().unwrap_or(&found);
            say(format_args!("{verdict}: {what}; {calls} calls in {cases} cases, {seconds:.2} s"));
        }
        Ok(ExitCode::from(match self.verdict {
            "fail" => 1,
            "inconclusive" => 3,
            _ => 0,
        }))
    }
}
