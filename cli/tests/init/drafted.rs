//! Specs that `init` drafts, compiled and run.

use crate::{Desk, assert_has};

/// A correct type with most kinds of value, a panic that it promises, and listings in a hash table's order.
const LOTS: &str = "
use std::collections::HashMap;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u32);
pub struct Terms { pub room: std::num::NonZeroU8, pub stay: Duration }
#[derive(Clone)]
pub struct Lot { pub name: String, pub tags: Vec<u8> }
#[non_exhaustive]
pub enum Refusal { Full, Wait(Duration) }

pub struct Lots { terms: Terms, lots: HashMap<u32, (Lot, Instant)>, issued: u32 }

impl Lots {
    pub fn new(terms: Terms) -> Option<Self> {
        (!terms.stay.is_zero()).then(|| Lots { terms, lots: HashMap::new(), issued: 0 })
    }
    pub fn add(&mut self, lot: &Lot, now: Instant) -> Result<Key, Refusal> {
        if self.lots.len() >= self.terms.room.get().into() { return Err(Refusal::Full) }
        self.issued += 1;
        self.lots.insert(self.issued, (lot.clone(), now + self.terms.stay));
        Ok(Key(self.issued))
    }
    /// # Panics
    /// If the lot is gone.
    pub fn take(&mut self, key: Key, now: Instant) -> Result<Lot, Refusal> {
        match self.lots[&key.0].1.checked_duration_since(now) {
            Some(left) => Err(Refusal::Wait(left)),
            None => Ok(self.lots.remove(&key.0).unwrap().0),
        }
    }
    pub fn names(&self, start: impl AsRef<str>) -> Vec<String> {
        self.lots.values().map(|it| it.0.name.clone()).filter(|it| it.starts_with(start.as_ref())).collect()
    }
    pub fn any(&self) -> Option<&str> { self.lots.values().next().map(|it| &*it.0.name) }
    pub fn len(&self) -> usize { self.lots.len() }
    pub fn check_invariants(&self) -> bool { self.lots.len() <= self.terms.room.get().into() }
    pub fn save(&self, to: std::fs::File) { drop(to) }
}
";

#[test]
fn a_draft_accuses_no_correct_type_and_tells_a_faulty_version_from_it() {
    let desk = Desk::new();
    desk.write_crate("new", "lots", "", LOTS);
    desk.write_crate("old", "lots", "", LOTS);
    let printed = desk.adtfuzz("", "init Lots --dep new --against-dep old", 0);
    assert_has(
        &printed,
        &["drafted 8 operations", "left out `save`: no value of `File`", "--against fuzz-lots/against"],
    );
    assert_has(
        &desk.read("fuzz-lots/lots.adt"),
        &["type Key = Handle;", "struct Lot { name: Text, tags: Bytes }", "fn advance("],
    );
    let run =
        |status| desk.adtfuzz("", "run fuzz-lots --against fuzz-lots/against --time 1 --seed 1", status);
    desk.adtfuzz("", "run fuzz-lots --time 0.5", 0);
    run(0);

    desk.write("old/src/lib.rs", &LOTS.replace("now + self.terms.stay", "now + 2 * self.terms.stay"));
    assert_has(&run(1), &["take"]);
    desk.write("new/src/lib.rs", &LOTS.replace("len() >= self.terms", "len() > self.terms"));
    assert_has(&desk.adtfuzz("", "run fuzz-lots --time 20 --corpus fresh", 1), &["check_invariants"]);
}
