//! What a job's workers count beside the journal, in memory that the run reads.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use adtfuzz_engine::oracle::{Count, Journal};
use adtfuzz_engine::platform::{self, SharedWords};

/// Sizes are counted by their number of bits.
pub const SIZE_CLASSES: usize = 65;
/// Later bugs than this many share the last one's counts.
const BUGS: usize = 1024;

/// A number that starts again with each worker.
#[derive(Clone, Copy)]
pub enum Gauge {
    Cases,
    /// The journal's pulse at the end of the last case.
    Pulse,
    CpuMicros,
    Memory,
}

const GAUGES: usize = Gauge::Memory as usize + 1;

/// One writer at a time: the job's worker.
pub struct Tally {
    gauges: SharedWords,
    /// For each bug: the cases of this worker that it has ended, and their part of the pulse.
    passed_over: SharedWords,
    /// The cases by the size of their largest object, and then the largest of all.
    sizes: SharedWords,
}

impl Tally {
    pub fn new() -> Tally {
        let [gauges, passed_over, sizes] = [GAUGES, 2 * BUGS, SIZE_CLASSES + 1].map(SharedWords::new);
        Tally { gauges, passed_over, sizes }
    }

    /// Makes it ready for the next worker.
    pub fn reset(&self, bugs: usize) {
        self.gauges
            .iter()
            .chain(self.passed_over.iter().take(2 * bugs))
            .for_each(|cell| cell.store(0, Relaxed));
    }

    pub fn get(&self, gauge: Gauge) -> u64 {
        self.gauges[gauge as usize].load(Relaxed)
    }

    fn set(&self, gauge: Gauge, value: u64) {
        self.gauges[gauge as usize].store(value, Relaxed);
    }

    /// Counts a case that has ended, perhaps in a bug that is passed over.
    pub fn note_case(&self, journal: &Journal, bug: Option<usize>) {
        let add =
            |cell: &std::sync::atomic::AtomicU64, amount| cell.store(cell.load(Relaxed) + amount, Relaxed);
        let (pulse, size) = (journal.get(Count::Pulse), journal.get(Count::Largest));
        if let Some(bug) = bug.map(|bug| bug.min(BUGS - 1)) {
            add(&self.passed_over[2 * bug], 1);
            add(&self.passed_over[2 * bug + 1], pulse - self.get(Gauge::Pulse));
        }
        add(&self.gauges[Gauge::Cases as usize], 1);
        self.set(Gauge::Pulse, pulse);
        journal.cell(Count::Largest).store(0, Relaxed);
        add(&self.sizes[(u64::BITS - size.leading_zeros()) as usize], 1);
        self.sizes[SIZE_CLASSES].store(self.largest().max(size), Relaxed);
    }

    /// Measures this process.
    pub fn note_usage(&self) {
        self.set(Gauge::CpuMicros, platform::cpu_time().as_micros() as u64);
        self.set(Gauge::Memory, platform::resident_memory());
    }

    pub fn cpu_time(&self) -> Duration {
        Duration::from_micros(self.get(Gauge::CpuMicros))
    }

    /// How often this worker has passed over a bug.
    pub fn hits(&self, bug: usize) -> u64 {
        self.passed_over[2 * bug.min(BUGS - 1)].load(Relaxed)
    }

    /// The part of this worker's search that a bug has spoilt: of the cases or of the calls, whichever is more.
    pub fn spoilt_by(&self, bug: usize) -> f64 {
        let part = |count: u64, whole: Gauge| count as f64 / self.get(whole).max(1) as f64;
        let pulses = self.passed_over[2 * bug.min(BUGS - 1) + 1].load(Relaxed);
        part(self.hits(bug), Gauge::Cases).max(part(pulses, Gauge::Pulse)).min(1.0)
    }

    /// The cases whose largest object had a size of `bits` bits.
    pub fn cases_of_size(&self, bits: usize) -> u64 {
        self.sizes[bits].load(Relaxed)
    }

    pub fn largest(&self) -> u64 {
        self.sizes[SIZE_CLASSES].load(Relaxed)
    }
}
