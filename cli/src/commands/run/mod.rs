mod failures;
mod post;
mod session;
mod tested;
mod timeline;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use adtfuzz_engine::platform;
use adtfuzz_engine::triage::Bug;
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::json;

use crate::adapter::{AdapterArgs, Coverage};
use crate::findings::{Summary, write_junit, write_page};
use crate::progress::{say, tell};
use session::Session;
use tested::Tested;

const MAX_JOBS: usize = 1024;
/// Reading a library's debug information would take longer than a run that is shorter than this.
const LIST_FUNCTIONS_AFTER: f64 = 0.9;

/// Search for a disagreement with the spec, minimize it and save it
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz run ordmap --time 60 --skip range,nth_back")]
pub struct Run {
    #[command(flatten)]
    adapter: AdapterArgs,
    /// Stop after this long, building excluded [default: at the first finding, or at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// With one job and the same corpus, a seed repeats a run [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many workers search at once, or `all` for one on each core
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = jobs)]
    jobs: usize,
    /// Go on after a finding, and report each bug once
    #[arg(long)]
    keep_going: bool,
    /// Make only single calls with small arguments
    #[arg(long)]
    no_bursts: bool,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
    /// Where the page on what was tested goes [default: report.html beside the corpus]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn jobs(text: &str) -> Result<usize> {
    let jobs = if text == "all" { std::thread::available_parallelism()?.get() } else { text.parse()? };
    ensure!((1..=MAX_JOBS).contains(&jobs), "it must be from 1 to {MAX_JOBS}, or `all`");
    Ok(jobs)
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let library = self.adapter.library()?;
        let target = self.adapter.load_library(&library)?;
        super::check::before_run(&target)?;
        let coverage = Coverage::of(&library)?;
        if coverage.is_none() && !crate::adapter::is_instrumented(&library)? {
            tell(
                "WARNING: this library reports no coverage, so the search is blind to its code; pass the adapter's folder to have it built with coverage",
            );
        }
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        tell(format_args!("testing against {} with seed {seed}", target.spec.name));
        platform::catch_interrupts();

        let mut session = Session::new(&self, target, coverage, seed)?;
        session.replay_saved()?;
        session.search()?;
        self.report(session, seed)
    }

    fn report(&self, session: Session, seed: u64) -> Result<ExitCode> {
        let tested = Tested::of(&session, seed);
        let Session { target, coverage, posts, findings, triage, loss, .. } = session;
        let doubt = (!tested.has_observed).then(|| "no observer was compared on a changed object".to_owned());
        let is_explained = triage.bugs.iter().any(Bug::explains_stray_deaths);
        let loss = loss.filter(|_| !is_explained).map(|loss| format!("{loss}; try --sanitizer address"));
        let journals = posts.iter().map(|post| post.journal).collect_vec();
        let more = serde_json::from_value(json!(tested))?;
        let summary = Summary { more, ..findings.conclude(&journals, &triage.bugs, loss.or(doubt)) };

        let mut details = tested.details();
        let functions = match coverage {
            None => Err("The library was built without edge counters.".to_owned()),
            Some(_) if summary.seconds < LIST_FUNCTIONS_AFTER && self.html.is_none() => {
                Err("A run of under a second lists them only if it is given --html.".to_owned())
            }
            Some(coverage) => {
                coverage.functions().map_err(|error| format!("They cannot be read: {error:#}."))
            }
        };
        details["functions"] = json!(functions.as_ref().ok());
        details["no_functions"] = json!(functions.err());
        details["adapter"] = json!(self.adapter.name());
        details["spec"] = json!(target.spec.name);
        let page = self.html.clone().unwrap_or_else(|| self.adapter.folders().0.join("report.html"));
        let text = tested.text(write_page(&page, &summary, details).then(|| page.display().to_string()));

        if let Some(path) = &self.junit {
            let is_blamed = |name: &String| {
                triage.bugs.iter().any(|bug| bug.operations().contains(name))
                    || summary.findings.iter().any(|found| found.operation == *name)
            };
            let passed =
                tested.calls_by_operation.iter().filter(|(name, calls)| **calls > 0 && !is_blamed(name));
            write_junit(
                path,
                &summary,
                &self.adapter.name(),
                &passed.map(|(name, _)| name.clone()).collect_vec(),
            );
        }
        let gap = if summary.findings.is_empty() { "" } else { "\n" };
        if self.json {
            tell(format_args!("{gap}{text}"))
        } else {
            say(format_args!("{gap}{text}"))
        }
        summary.print(self.json)
    }
}
