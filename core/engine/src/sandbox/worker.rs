//! A child process that runs cases, and what its death means.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{HANG_LIMIT, OUT_OF_MEMORY};
use crate::oracle::{Count, Failure, Journal, Kind, Verdict};
use crate::platform::{self, Child};
use crate::target::Target;

/// A call that waits uses no CPU time, so it is given this many times its limit by the clock.
const WAIT_FACTOR: u32 = 5;
/// A worker that makes no call for this long is stuck in our own code.
const MAX_IDLE: Duration = Duration::from_secs(120);
/// After a longer gap between two looks, the worker may have been suspended with us, as by Ctrl-Z.
const MAX_GAP: Duration = Duration::from_millis(250);
const WATCH_INTERVAL: Duration = Duration::from_millis(20);
const LOG_TAIL: u64 = 16 << 10;

/// The error of a worker that crashed with no case to blame, after it had run others.
#[derive(Debug)]
pub struct DiedBetweenCases(String);

impl std::fmt::Display for DiedBetweenCases {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a worker died between cases, of memory that an earlier one had corrupted ({})", self.0)
    }
}

/// One end of a pair of pipes.
pub struct Link {
    reader: PipeReader,
    writer: PipeWriter,
}

impl Link {
    /// Sends a message.
    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let json = serde_json::to_vec(message)?;
        self.writer.write_all(&[&(json.len() as u32).to_le_bytes()[..], &json].concat())
    }

    /// In a worker: waits for the parent's next message.
    pub fn request<T: DeserializeOwned>(&mut self) -> Option<T> {
        platform::await_parent(&self.reader);
        self.receive()
    }

    /// Waits for a message. Gives nothing if the other end has gone.
    pub fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut len = [0; 4];
        self.reader.read_exact(&mut len).ok()?;
        let mut json = Vec::new();
        (&mut self.reader).take(u32::from_le_bytes(len).into()).read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    }
}

/// The parent's hold on a worker, which is killed when this is dropped.
pub struct Worker {
    child: Child,
    /// To and from the worker.
    pub link: Link,
    log: File,
    /// The journal's pulse at the last look, and when that was.
    last_pulse: (u64, Instant),
    /// For how long it has been seen to stand still.
    stalled: Duration,
    blocked: bool,
}

impl AsRawFd for Worker {
    fn as_raw_fd(&self) -> std::os::fd::RawFd {
        self.link.reader.as_raw_fd()
    }
}

impl Worker {
    /// Forks a worker that runs `work`, which must record into `journal`.
    pub fn start(journal: &Journal, work: impl FnOnce(Link)) -> Result<Worker> {
        let ((from_parent, to_child), (from_child, to_parent)) = (io::pipe()?, io::pipe()?);
        let log = tempfile::tempfile().context("cannot make a temporary file")?;
        let pulse = journal.cell(Count::Pulse);
        pulse.store(0, std::sync::atomic::Ordering::Relaxed);
        let theirs = Link { reader: from_parent, writer: to_parent };
        let child = Child::fork(&log, pulse, move || work(theirs)).context("cannot start a worker")?;
        Ok(Worker {
            child,
            link: Link { reader: from_child, writer: to_child },
            log,
            last_pulse: (0, Instant::now()),
            stalled: Duration::ZERO,
            blocked: false,
        })
    }

    /// Kills the worker if it has been inside one call for too long without using CPU time.
    /// Also keeps its log from filling the disk.
    pub fn watch(&mut self, journal: &Journal, limit: Duration) {
        let pulse = journal.get(Count::Pulse);
        let in_call = pulse % 2 == 1;
        let (before, then) = std::mem::replace(&mut self.last_pulse, (pulse, Instant::now()));
        self.stalled =
            if pulse == before { self.stalled + then.elapsed().min(MAX_GAP) } else { Duration::ZERO };
        if self.stalled > if in_call { limit * WAIT_FACTOR } else { MAX_IDLE } {
            self.blocked = true;
            self.child.kill();
        }
        if self.log.stream_position().is_ok_and(|written| written > 1 << 24) {
            _ = self.log.set_len(0).and_then(|()| self.log.rewind());
        }
    }

    /// Waits for the one verdict that the worker sends, or for its death, and ends it.
    pub fn verdict(mut self, target: &Target, journal: &Journal) -> Result<Verdict> {
        self.answer(target, journal, HANG_LIMIT).map(|answer| answer.unwrap_or_else(Verdict::Fail))
    }

    /// Waits for the worker's next message, or gives the failure of which it died.
    pub fn answer<T: DeserializeOwned>(
        &mut self,
        target: &Target,
        journal: &Journal,
        hang_limit: Duration,
    ) -> Result<Result<T, Box<Failure>>> {
        while platform::first_readable(&[self], WATCH_INTERVAL).is_none() {
            self.watch(journal, hang_limit);
        }
        match self.link.receive() {
            Some(message) => Ok(Ok(message)),
            None => Ok(Err(Box::new(self.cause_of_death(target, journal)?))),
        }
    }

    /// What killed a worker that has closed its pipe. If the implementation was not running, it
    /// may still have corrupted memory, so the last call is blamed and a replay must confirm it.
    pub fn cause_of_death(&mut self, target: &Target, journal: &Journal) -> Result<Failure> {
        let status = self.child.wait();
        let mut log = Vec::new();
        let written = self.log.stream_position()?;
        self.log.seek(io::SeekFrom::Start(written.saturating_sub(LOG_TAIL)))?;
        self.log.read_to_end(&mut log)?;
        let message = String::from_utf8_lossy(&log).trim().to_owned();

        let (instance, words) = journal.case();
        let last = target.instances[instance].calls(&words).last();
        let own_panic =
            (status.code() == Some(101) || self.blocked || message.contains("overflowed its stack"))
                && journal.get(Count::Pulse).is_multiple_of(2);
        if last.is_none() && status.signal().is_some() && !self.blocked && journal.get(Count::Pulse) > 0 {
            bail!(DiedBetweenCases(format!("{status}\n{message}").trim().to_owned()))
        }
        let Some((last, _)) = last.filter(|_| !own_panic) else {
            bail!("adtfuzz's worker failed outside the implementation ({status}):\n{message}")
        };
        let (kind, place) = match (status.code(), status.signal()) {
            _ if self.blocked => (Kind::Hang, "it waits for ever".to_owned()),
            (Some(platform::EXIT_HANG), _) => (Kind::Hang, "it does not return".to_owned()),
            (Some(platform::EXIT_MEMORY), _) => (Kind::Crash, OUT_OF_MEMORY.to_owned()),
            _ => (Kind::Crash, last_words(&message).unwrap_or_else(|| status.to_string())),
        };
        Ok(Failure { place, message, blame: journal.blame(), ..Failure::new(kind, last.index) })
    }
}

/// How a process died, where the runtime or a sanitizer has said so, without what varies from run to run.
fn last_words(log: &str) -> Option<String> {
    let summary = log
        .lines()
        .filter_map(|line| line.strip_prefix("SUMMARY: "))
        .find(|line| line.contains("Sanitizer: "));
    match summary {
        _ if log.contains("has overflowed its stack") => Some("it overflows its stack".to_owned()),
        Some(summary) => Some(summary.split_whitespace().take(2).join(" ")),
        None if log.contains(": Assertion `") => {
            let line = log.lines().find(|line| line.contains(": Assertion `"))?;
            Some(format!("an assertion fails at {}", line.split(": ").nth(1)?.rsplit('/').next()?))
        }
        None => log.contains("memory allocation of ").then(|| "an allocation fails".to_owned()),
    }
}
