//! What is known of one bug.

use std::path::PathBuf;
use std::time::Duration;

use crate::oracle::Kind;
use crate::sandbox::HANG_LIMIT;
use crate::shrink::{Cause, Finding, Signature};

/// The failures that have one cause.
pub struct Bug {
    /// What they share.
    pub cause: Cause,
    /// The causes of those that came by other operations, which share the code at fault.
    pub(super) aliases: Vec<Cause>,
    /// The smallest of them.
    pub finding: Finding,
    /// The file that marks it as known.
    pub known: Option<PathBuf>,
    /// How often it has been met.
    pub hits: u64,
    /// Whether one of its failures was a hang.
    pub hangs: bool,
    /// What minimizing one of its failures takes, and the time saved up for doing so again.
    pub(super) minimizing_time: Duration,
    pub(super) credit: Duration,
    /// How it has shown before minimizing, and whether in a case that called its cause's operation.
    pub(super) symptoms: Vec<(Signature, bool)>,
}

impl Bug {
    pub(super) fn causes(&self) -> impl Iterator<Item = &Cause> {
        std::iter::once(&self.cause).chain(&self.aliases)
    }

    /// The operations that a search must leave out so as not to meet it.
    pub fn operations(&self) -> impl Iterator<Item = &String> {
        self.causes().map(|cause| &cause.operation)
    }

    /// Whether it is known, and may have corrupted the memory of a worker whose death no replay meets.
    pub fn explains_stray_deaths(&self) -> bool {
        self.known.is_some() && self.cause.may_corrupt_memory()
    }

    pub(super) fn new(cause: Cause, finding: Finding, minimizing_time: Duration) -> Bug {
        let (hangs, credit) = (finding.failure.kind == Kind::Hang, Duration::ZERO);
        let minimizing_time = minimizing_time + if hangs { HANG_LIMIT } else { Duration::ZERO };
        Bug {
            cause,
            finding,
            known: None,
            hits: 0,
            hangs,
            minimizing_time,
            credit,
            symptoms: Vec::new(),
            aliases: Vec::new(),
        }
    }
}
