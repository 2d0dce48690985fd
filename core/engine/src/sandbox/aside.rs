//! Runs a closure in a worker of its own, for jobs that make too many replays to ask for each.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Sandbox, Worker};
use crate::oracle::{Journal, Oracle};
use crate::platform;

impl Sandbox<'_> {
    /// Runs `work` with an oracle, and gives the last message that it sent before it ended or died.
    pub fn aside<M: Serialize + DeserializeOwned>(
        &self,
        work: impl for<'a> FnOnce(Oracle<'a>, &'a Journal, &mut dyn FnMut(&M)),
    ) -> Result<Option<M>> {
        let mut worker = Worker::start(&self.journal, |mut link| {
            platform::limit_calls(self.hang_limit);
            let oracle = Oracle::new(self.target, &self.journal);
            work(oracle, &self.journal, &mut |message| _ = link.send(message));
        })?;
        let mut last = None;
        while !platform::interrupted() {
            if platform::first_readable(&[&worker], Duration::from_millis(100)).is_none() {
                worker.watch(&self.journal, self.hang_limit);
            } else if let Some(message) = worker.link.receive() {
                last = Some(message);
            } else {
                break;
            }
        }
        Ok(last)
    }
}
