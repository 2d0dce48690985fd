//! `cargo fuzz fmt` and `tmin`, which are settled before libFuzzer starts.

use std::{env, fs};

use adtfuzz_engine::case::Case;
use adtfuzz_engine::input::{Input, Replayed};
use adtfuzz_engine::oracle::Verdict;
use adtfuzz_engine::platform::{self, supervise::within};
use adtfuzz_engine::report::Report;
use adtfuzz_engine::sandbox::{HANG_LIMIT, Sandbox, Worker};
use adtfuzz_engine::shrink::{Cause, Finding};
use anyhow::Result;

use super::arguments::Arguments;
use super::supervisor::Supervisor;

/// The size of a plan's header, and of each of its steps.
const STEP_BYTES: usize = 16;
const DELETING_TIME: u32 = 4;

/// Under `fmt`, describes the input and exits. Under `tmin`, gives a smaller input with the same
/// bug, or exits as libFuzzer does when it finds none.
pub fn serve(supervisor: &mut Supervisor, arguments: &Arguments) -> Result<Option<Vec<u8>>> {
    let ([path], target) = (&arguments.inputs[..], supervisor.known.target) else { return Ok(None) };
    // cargo fuzz asks libfuzzer-sys in this way, which would answer with a list of bytes.
    if let Some(answer) = env::var_os("RUST_LIBFUZZER_DEBUG_PATH") {
        let input = Input::read(path)?;
        let text = match (finding_of(supervisor, &input)?, input) {
            (Some((finding, _)), _) => Report::new(target, &finding).case_text(),
            (None, Input::Case(file)) => file.text().to_owned(),
            (None, Input::Plan(_)) => {
                let (instance, words) = supervisor.journal.case();
                Case::from_words(target, instance, &words).to_text(target, "")
            }
        };
        fs::write(answer, text)?;
        platform::exit_now(0);
    }
    if !arguments.wants_smaller() {
        return Ok(None);
    }
    let (input, len) = (Input::read(path)?, path.metadata()?.len() as usize);
    let smaller = match (finding_of(supervisor, &input)?, input) {
        (None, _) => None,
        // A case is the better result: it can be read, and means the same in every release.
        (Some((finding, cause)), input) => match (finding.case.to_text(target, "").into_bytes(), input) {
            (text, Input::Plan(plan)) if text.len() >= len => Some(fewer_steps(supervisor, plan, &cause)?),
            (text, _) => Some(text),
        },
    };
    Ok(Some(smaller.filter(|smaller| smaller.len() < len).unwrap_or_else(|| platform::exit_now(0))))
}

fn finding_of(supervisor: &mut Supervisor, input: &Input) -> Result<Option<(Finding, Cause)>> {
    match input {
        Input::Case(_) => match input.replay(&mut Sandbox::new(supervisor.known.target))? {
            Replayed::Fail(instance, words, failure) => supervisor.finding(instance, &words, *failure),
            _ => Ok(None),
        },
        Input::Plan(plan) => {
            let Verdict::Fail(failure) = run_plan(supervisor, plan)? else { return Ok(None) };
            let (instance, words) = supervisor.journal.case();
            supervisor.finding(instance, &words, *failure)
        }
    }
}

/// Runs a plan as the fuzzer would, but in a worker.
fn run_plan(Supervisor { known, journal, .. }: &Supervisor, plan: &[u8]) -> Result<Verdict> {
    let worker = Worker::start(journal, |mut link| {
        platform::limit_calls(HANG_LIMIT);
        let (mut search, detour) = known.searches(journal);
        let failed = known.sift(journal, search.run(plan)).filter(|verdict| *verdict != Verdict::Pass);
        _ = link.send(&failed.or_else(|| Some(detour?.run(plan))).unwrap_or(Verdict::Pass));
    })?;
    worker.verdict(known.target, journal)
}

/// Deletes runs of steps while the plan fails, and keeps the result if its cause is the same.
fn fewer_steps(supervisor: &mut Supervisor, original: Vec<u8>, cause: &Cause) -> Result<Vec<u8>> {
    let mut plan = original.clone();
    let delete = || -> Result<()> {
        let mut width = (plan.len() / STEP_BYTES).next_power_of_two() * STEP_BYTES;
        while width >= STEP_BYTES {
            let mut at = STEP_BYTES;
            while at < plan.len() && !platform::interrupted() {
                let shorter = [&plan[..at], plan.get(at + width..).unwrap_or_default()].concat();
                match run_plan(supervisor, &shorter)? {
                    Verdict::Fail(_) => plan = shorter,
                    _ => at += width,
                }
            }
            width /= 2;
        }
        Ok(())
    };
    within(DELETING_TIME, delete).0?;
    let is_same = plan.len() < original.len()
        && finding_of(supervisor, &Input::Plan(plan.clone()))?.is_some_and(|(_, new)| new.is_like(cause));
    Ok(if is_same { plan } else { original })
}
