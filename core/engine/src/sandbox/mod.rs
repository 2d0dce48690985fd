//! Runs the oracle in a forked worker, so that whatever the implementation does, the process that
//! reports and saves is left standing, with the journal of the case.

mod aside;
mod replayer;
mod worker;

pub use replayer::{Outcome, Sandbox};
pub use worker::{DiedBetweenCases, Link, Worker};

use std::time::Duration;

/// The CPU time after which one call is a hang.
pub const HANG_LIMIT: Duration = Duration::from_secs(2);

/// The place of a crash by [`MEMORY_LIMIT`](crate::platform::MEMORY_LIMIT).
pub const OUT_OF_MEMORY: &str = "it takes more than 2 GiB";
