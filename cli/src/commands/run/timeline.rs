//! A run's totals over time, in a bounded number of samples.

use adtfuzz_engine::oracle::Count;
use serde::Serialize;

use super::post::Post;
use crate::adapter::Coverage;
use crate::findings::Findings;
use crate::fuzzer::tally::Gauge;
use crate::progress::short;

const MAX_SAMPLES: usize = 200;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Sample {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub calls: u64,
    pub cases: u64,
    pub edges: usize,
    /// The bytes that the largest worker holds.
    pub worker_memory: u64,
}

impl Sample {
    pub fn of(posts: &[Post], findings: &Findings, coverage: Option<&Coverage>) -> Sample {
        let running = posts.iter().filter(|post| post.duty.is_some()).map(|post| post.tally.cpu_time());
        Sample {
            seconds: findings.started().elapsed().as_secs_f64(),
            cpu_seconds: (findings.cpu_time() + running.sum()).as_secs_f64(),
            calls: posts.iter().map(|post| post.journal.calls()).sum(),
            cases: posts.iter().map(|post| post.journal.get(Count::Cases)).sum(),
            edges: coverage.map_or(0, Coverage::reached),
            worker_memory: posts.iter().map(|post| post.tally.get(Gauge::Memory)).max().unwrap_or(0),
        }
    }

    /// A line of progress.
    pub fn status(&self, findings: usize) -> String {
        let [calls, speed, cases] =
            [self.calls as f64, self.calls as f64 / self.seconds, self.cases as f64].map(short);
        format!("{calls} calls, {speed} a second, {cases} cases, {} edges, {findings} finding(s)", self.edges)
    }
}

pub struct Timeline {
    pub samples: Vec<Sample>,
    /// The least time between two samples.
    gap: f64,
}

impl Timeline {
    pub fn new() -> Timeline {
        Timeline { samples: vec![Sample::default()], gap: 0.05 }
    }

    /// Keeps `sample` if one is due. When there are too many, every other one goes.
    pub fn offer(&mut self, sample: Sample) {
        if self.samples.last().is_none_or(|last| sample.seconds >= last.seconds + self.gap) {
            self.samples.push(sample);
        }
        if self.samples.len() > MAX_SAMPLES {
            self.samples = self.samples.iter().step_by(2).copied().collect();
            self.gap = 2.0 * sample.seconds / MAX_SAMPLES as f64;
        }
    }

    /// Adds the last sample, in the place of one that is too close for a speed to be measured.
    pub fn close(&mut self, sample: Sample) {
        self.samples.pop_if(|last| last.seconds > 0.0 && sample.seconds < last.seconds + self.gap);
        self.samples.push(sample);
    }
}
