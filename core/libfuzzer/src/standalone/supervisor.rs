//! The process that minimizes and reports. It never calls the implementation.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::ExitStatus;

use adtfuzz_embedded::known::Known;
use adtfuzz_embedded::test::save;
use adtfuzz_engine::case::Case;
use adtfuzz_engine::corpus::Folders;
use adtfuzz_engine::oracle::{Count, Failure, Journal, Verdict};
use adtfuzz_engine::platform::supervise::{Ward, within};
use adtfuzz_engine::report::{Report, printable};
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::shrink::{Cause, Finding, Standing};
use adtfuzz_engine::stable_hash;
use anyhow::{Result, bail};

/// The answer to a failure that is no finding.
pub const GO_ON: u8 = 1;
/// Seconds for minimizing, and then for finding the cause. ClusterFuzz gives an input 25, and cargo bolero 10.
const MINIMIZING_TIME: u32 = 4;
const BLAMING_TIME: u32 = 2;
/// libFuzzer's exit code after Ctrl-C.
const INTERRUPTED: i32 = 72;

pub struct Supervisor {
    pub known: Known<'static>,
    pub journal: &'static Journal,
    /// Where findings are saved, unless the adapter's sources are elsewhere.
    pub folders: Option<Folders>,
}

impl Supervisor {
    /// Answers the fuzzer until it ends, and reports the case in which it died, if it did.
    pub fn watch(&mut self, fuzzer: Ward, mut link: UnixStream) -> Result<ExitStatus> {
        let mut has_reported = false;
        for question in BufReader::new(link.try_clone()?).lines().map_while(Result::ok) {
            let failure = match serde_json::from_str(&question) {
                Ok(Verdict::Fail(failure)) => *failure,
                Ok(Verdict::SpecError(message)) => bail!(message),
                _ => break,
            };
            let (instance, words) = self.journal.case();
            if let Some((finding, cause)) = self.finding(instance, &words, failure)? {
                self.report(&finding);
                eprintln!("{}", crash_state(&cause));
                has_reported = true;
            }
            _ = link.write_all(&[if has_reported { 0 } else { GO_ON }]);
        }
        let (status, was_stopped) = fuzzer.wait();
        let has_died = !status.success() && !was_stopped && status.code() != Some(INTERRUPTED);
        if has_died && !has_reported && self.journal.get(Count::Words) > 0 {
            self.report_death()?;
        }
        Ok(status)
    }

    /// Minimizes a failure in good time. Gives nothing if it is known, or is not to be trusted.
    pub fn finding(
        &mut self,
        instance: usize,
        words: &[u64],
        failure: Failure,
    ) -> Result<Option<(Finding, Cause)>> {
        let (target, triage) = (self.known.target, &mut self.known.triage);
        let (sorted, was_cut_short) = within(MINIMIZING_TIME, || triage.sort(instance, words, failure));
        let bug = &triage.bugs[sorted?.bug()];
        let mut cause = bug.cause.clone();
        if was_cut_short {
            cause = within(BLAMING_TIME, || Cause::of(&mut Sandbox::new(target), &bug.finding)).0?;
        }
        if triage.bugs.iter().any(|other| other.known.is_some() && other.cause.is_like(&cause)) {
            return Ok(None);
        } else if bug.finding.standing != Standing::Confirmed {
            if bug.hits == 1 {
                eprintln!(
                    "warning: {}, but no replay confirms it",
                    Report::new(target, &bug.finding).headline()
                );
            }
            return Ok(None);
        }
        Ok(Some((bug.finding.clone(), cause)))
    }

    /// The case goes into the log too, which may be all that its reader gets.
    fn report(&self, finding: &Finding) {
        let report = Report::new(self.known.target, finding);
        let saved = self.folders.as_ref().map(|folders| save(&report, &folders.failures()).0);
        eprintln!("\n{}\n\n{}", report.explain(&saved.unwrap_or_default()), report.case_text());
    }

    /// libFuzzer or a sanitizer has said how the fuzzer died, and ClusterFuzz goes by that.
    fn report_death(&mut self) -> Result<()> {
        let (target, (instance, words)) = (self.known.target, self.journal.case());
        let verdict = Sandbox::new(target).replay(instance, &words)?.verdict;
        let finding = match verdict {
            Verdict::Fail(failure) => self.finding(instance, &words, *failure)?,
            _ => None,
        };
        if let Some((finding, _)) = finding {
            self.report(&finding);
        } else if self.journal.get(Count::Pulse) % 2 == 1 {
            let comment = "The fuzzer ended in the last of these calls.";
            eprintln!("\n{}", Case::from_words(target, instance, &words).to_text(target, comment));
        }
        Ok(())
    }
}

/// ClusterFuzz groups crashes by this line, without its digits, and merges similar ones unless they have a hash.
fn crash_state(cause: &Cause) -> String {
    let group = cause.group();
    let letter = |digit: u8| char::from(if digit <= b'9' { digit - b'0' + b'g' } else { digit });
    let hash: String = format!("{:08x}", stable_hash(group.as_bytes())).bytes().map(letter).collect();
    format!("Assertion failure: FuzzerHash={hash} {}", printable(&group))
}
