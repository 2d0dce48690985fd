//! The edge counters of a loaded adapter, and which of them any worker has reached.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use adtfuzz_engine::platform::SharedWords;
use anyhow::Result;
use object::{Object, ObjectSection, ReadCache};

use super::symbols::{self, Symbols};

pub struct Coverage {
    /// Held open, since a long run can outlast the library's name.
    library: File,
    /// What was added to the library's addresses when it was loaded.
    base: usize,
    counters: *mut u8,
    /// Each edge's address and flags.
    places: &'static [[usize; 2]],
    /// The counters of all cases, or-ed together.
    reached: SharedWords,
}

impl Coverage {
    /// That of a library that has been loaded, unless it was built without counters.
    pub fn of(path: &Path) -> Result<Option<Coverage>> {
        let library = File::open(path)?;
        let reader = ReadCache::new(&library);
        let object = object::File::parse(&reader)?;
        let [Some(counters), Some(places)] =
            ["__sancov_cntrs", "__sancov_pcs"].map(|name| object.section_by_name(name))
        else {
            return Ok(None);
        };
        let base = symbols::load_address(path, &object)?;
        let edges = counters.size().min(places.size() / size_of::<[usize; 2]>() as u64) as usize;
        let (counters, places) = (base + counters.address() as usize, base + places.address() as usize);
        // SAFETY: the section is a table of that many pairs, and the library is never unloaded.
        let places = unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(places), edges) };
        let (counters, reached) =
            (std::ptr::with_exposed_provenance_mut(counters), SharedWords::new(edges / 8 + 1));
        drop(object);
        Ok(Some(Coverage { library, base, counters, places, reached }))
    }

    pub fn edges(&self) -> usize {
        self.places.len()
    }

    /// Lends out how often this process has taken each edge since the counters were cleared.
    pub fn with_counters<R>(&self, read: impl FnOnce(&mut [u8]) -> R) -> R {
        // SAFETY: the section has a byte for each edge, and the implementation does not run meanwhile.
        read(unsafe { std::slice::from_raw_parts_mut(self.counters, self.edges()) })
    }

    /// In a worker: marks the edges that have a count.
    pub fn note(&self) {
        self.with_counters(|counters| {
            // Most blocks are all zeros, which takes a few vector instructions to see.
            for (block, cells) in counters.chunks(64).zip(self.reached.chunks(8)) {
                if block.iter().fold(0, |bits, count| bits | count) == 0 {
                    continue;
                }
                let (words, rest) = block.as_chunks::<8>();
                let last = std::iter::once_with(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
                for (cell, word) in
                    cells.iter().zip(words.iter().copied().chain(last).map(u64::from_le_bytes))
                {
                    if word & !cell.load(Relaxed) != 0 {
                        cell.fetch_or(word, Relaxed);
                    }
                }
            }
        })
    }

    /// Whether each edge has been reached.
    fn marks(&self) -> impl Iterator<Item = bool> {
        self.reached
            .iter()
            .flat_map(|cell| cell.load(Relaxed).to_le_bytes())
            .take(self.edges())
            .map(|bits| bits != 0)
    }

    /// How many edges have been reached.
    pub fn reached(&self) -> usize {
        self.marks().filter(|&reached| reached).count()
    }

    /// The library's functions, with whether each has been reached.
    pub fn functions(&self) -> Result<Vec<symbols::Function>> {
        let edges = self.places.iter().map(|place| place[0].wrapping_sub(self.base) as u64).zip(self.marks());
        Symbols::read(&self.library, |symbols| symbols.functions(edges.collect()))
    }
}
