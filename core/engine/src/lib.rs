//! Tests an adapter against its spec. Each module is a stage, and imports only those before it:
//!
//! 1. [`target`] fits an adapter's bindings to a spec's operations.
//! 2. [`case`] holds literal calls, as values, words and text.
//! 3. [`platform`] shares memory and forks.
//! 4. [`oracle`] makes one call on both sides and compares.
//! 5. [`search`] turns bytes into calls, and makes and mutates the bytes.
//! 6. [`sandbox`] runs the oracle in a process that may die.
//! 7. [`corpus`] finds and writes saved files, and [`input`] replays them there.
//! 8. [`shrink`] minimizes a failing case.
//! 9. [`report`] explains it, writes its test and saves both.
//! 10. [`triage`] groups failures by cause, and steers a search away from those that it has met.

pub mod case;
pub mod corpus;
pub mod input;
pub mod oracle;
pub mod platform;
pub mod report;
pub mod sandbox;
pub mod search;
pub mod shrink;
pub mod target;
pub mod triage;

/// A hash that is the same in every release, since corpora and file names depend on it.
pub fn stable_hash(bytes: &[u8]) -> u32 {
    use std::hash::Hasher;
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    (hasher.finish() ^ (hasher.finish() >> 32)) as u32
}
