//! Makes each call on the reference and on the implementation, and compares what they give.
//!
//! A call is written into the journal, from which both sides read it, so the case so far is on
//! record whenever the implementation runs.

mod against;
mod call;
mod earlier;
mod failure;
mod iterator;
mod journal;
mod open;
mod pending;
mod replay;
mod replies;
mod verdict;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use adtfuzz_adapter::abi::{Frame, SLOTS};
use adtfuzz_reference::abi::{Context, Status, Step};

use crate::target::{Action, Binding, Instance, Target};

use against::{Other, Outcome};
pub use earlier::{Earlier, Given};
pub use journal::{Count, Journal};
pub use open::MAX_LISTED;
pub use verdict::{Answer, Blame, Claim, Failure, Kind, Verdict};

/// The most words in one result.
const RESULT_WORDS: usize = 1 << 22;
/// Stack that the reference leaves for printing and dropping terms.
const STACK_MARGIN: usize = 512 << 10;

/// The case is over. The oracle knows why.
#[derive(Debug)]
pub struct Ended;

/// Whether a call was made, or declined.
pub type Made = Result<bool, Ended>;

/// The objects of one case, on both sides.
pub struct Oracle<'t> {
    /// What is under test.
    pub target: &'t Target,
    /// The current case's instance.
    pub instance: &'t Instance,
    journal: &'t Journal,
    counts: &'t [AtomicU64; journal::COUNTS],
    calls_by_operation: &'t [AtomicU64],
    words: &'t [AtomicU64],
    /// The journal's words up to `made` are calls; those up to `written` are the next call so far.
    made: usize,
    written: usize,
    cx: Context,
    frame: Frame,
    /// Room for the reference's result, the implementation's, and that of a call that is no step.
    results: [Vec<u64>; 3],
    /// Spare room for reading objects back.
    listing: Vec<u64>,
    set_aside: Vec<u64>,
    /// A bit for each slot: it holds an object; that object has been changed.
    live: u8,
    changed: u8,
    /// A bit for each slot: the reference has its object's model; that could not be read back.
    known: u8,
    unreadable: u8,
    /// Whether a call of this case has changed an object in a way that no rule says.
    has_lost_models: bool,
    /// What this case's calls have given.
    pub earlier: Earlier<'t>,
    other: Option<Box<Other<'t>>>,
    /// Whether it is one of two, so that a panic which no rule forbids is judged by the other's.
    is_paired: bool,
    outcome: Outcome,
    /// Calls and words so far in this case.
    calls: u64,
    traffic: u64,
    /// Whether calls that must panic are made, or declined.
    pub makes_panics: bool,
    /// At which comparison or clone of the next call an element is to panic.
    armed: Option<u64>,
    panicked: Vec<u64>,
    unmade: Vec<u64>,
    /// Whether a leak has proved to be one.
    has_leaked: bool,
    /// For each instance, the guess at its unset options, which lasts from case to case. The
    /// upper half is the second implementation's.
    guesses: Vec<u128>,
    /// Steps of the last replay that could not be made.
    pub skipped: u64,
    verdict: Verdict,
}

impl<'t> Oracle<'t> {
    /// An oracle that records into `journal`.
    pub fn new(target: &'t Target, journal: &'t Journal) -> Self {
        let other = target.other.as_ref().zip(journal.other.as_ref()).map(|(target, journal)| {
            let mut oracle = Oracle::new(target, journal);
            oracle.is_paired = true;
            Box::new(Other { oracle, is_out: false })
        });
        let mut results = [RESULT_WORDS; 3].map(Vec::with_capacity);
        // SAFETY: both are C structs of integers, truth values and raw pointers.
        let (mut cx, mut frame): (Context, Frame) = unsafe { std::mem::zeroed() };
        (cx.out, cx.out_capacity) = (results[0].as_mut_ptr(), RESULT_WORDS / 2);
        (frame.out, frame.out_capacity) = (results[1].as_mut_ptr(), RESULT_WORDS);
        cx.objects = (target.reference.open)();
        cx.fired = journal.fired().as_ptr().cast_mut().cast();
        Oracle {
            target,
            instance: &target.instances[0],
            journal,
            counts: journal.all_counts(),
            calls_by_operation: journal.calls_by_operation(),
            words: &journal.words,
            made: 0,
            written: 0,
            cx,
            frame,
            results,
            listing: Vec::new(),
            set_aside: Vec::new(),
            live: 0,
            changed: 0,
            known: u8::MAX,
            unreadable: 0,
            has_lost_models: false,
            earlier: Earlier::default(),
            is_paired: other.is_some(),
            other,
            outcome: Outcome::default(),
            calls: 0,
            traffic: 0,
            makes_panics: true,
            armed: None,
            panicked: Vec::new(),
            unmade: Vec::new(),
            has_leaked: false,
            guesses: vec![0; target.instances.len()],
            skipped: 0,
            verdict: Verdict::Pass,
        }
    }

    /// Runs `calls` as one case, with the current guess at the unset options.
    fn attempt(
        &mut self,
        instance: usize,
        frugal: bool,
        calls: impl FnOnce(&mut Self) -> Result<(), Ended>,
    ) -> Verdict {
        let guess = self.guesses[instance];
        self.begin(instance, frugal, guess as u64);
        if let Some(other) = &mut self.other {
            other.is_out = false;
            other.oracle.begin(instance, frugal, (guess >> 64) as u64);
        }
        _ = calls(self);
        // After a failure the objects may be corrupt, so they are left alone.
        if self.verdict == Verdict::Pass {
            self.makes_panics = true;
            _ = (0..SLOTS).try_for_each(|slot| self.drop_object(slot));
        }
        let theirs =
            self.other.as_ref().and_then(|other| other.oracle.end()).map(|leak| (Blame::Other, leak));
        let leak = self.end().map(|leak| (Blame::Subject, leak)).or(theirs);
        if let Some((blame, message)) = leak.filter(|_| self.verdict == Verdict::Pass) {
            self.fail(Failure { message, blame, ..Failure::new(Kind::Leak, self.dropper().index) });
        }
        std::mem::replace(&mut self.verdict, Verdict::Pass)
    }

    /// Ends the case, and says what has leaked, if anything.
    fn end(&self) -> Option<String> {
        let leaked = (self.target.adapter.table.end)();
        (leaked > 0 && self.panicked.is_empty()).then(|| {
            let what = ["element(s) were never dropped", "block(s) were never freed"];
            format!("{leaked} {}", what[usize::from(self.target.adapter.is_c())])
        })
    }

    fn begin(&mut self, instance: usize, frugal: bool, guess: u64) {
        (0..SLOTS).for_each(|slot| self.forget(slot));
        self.frame.objects = [std::ptr::null_mut(); SLOTS];
        self.instance = &self.target.instances[instance];
        (self.made, self.written, self.calls, self.traffic, self.skipped, self.changed) = (0, 0, 0, 0, 0, 0);
        (self.armed, self.makes_panics, self.cx.frugal, self.cx.work, self.cx.consulted) =
            (None, true, frugal, 0, 0);
        self.panicked.clear();
        self.unmade.clear();
        self.earlier.clear();
        (self.known, self.unreadable, self.has_lost_models) = (u8::MAX, 0, false);
        self.show_tags(1);
        for (index, element) in self
            .instance
            .elements
            .iter()
            .enumerate()
            .filter_map(|(index, known)| Some((index, known.as_ref()?)))
        {
            (self.cx.flip[index], self.cx.tag_mask[index]) =
                (element.flip(), u64::from(self.instance.watched && element.rust == "Tagged"));
        }
        for (index, value) in self.instance.options.iter().enumerate() {
            self.cx.options[index] = value.unwrap_or(guess >> index & 1);
        }
        let here = (&raw const instance).addr();
        self.cx.stack_floor =
            here - stacker::remaining_stack().unwrap_or(1 << 20).saturating_sub(STACK_MARGIN).min(here);
        self.counts[Count::Words as usize].store(0, Relaxed);
        self.counts[Count::Other as usize].store(0, Relaxed);
        self.counts[Count::Instance as usize].store(instance as u64, Relaxed);
        self.count(Count::Cases);
        (self.target.adapter.table.begin)();
    }

    #[inline(always)]
    fn count(&self, count: Count) {
        journal::add(&self.counts[count as usize], 1);
    }

    fn show_tags(&mut self, mask: u64) {
        (self.cx.shown_tags, self.frame.shown_tags) = (mask, mask);
    }

    /// Empties a slot of the reference.
    fn forget(&mut self, slot: usize) {
        if self.is_live(slot) {
            self.cx.destination = slot;
            self.step(self.target.reference.discard);
            let largest = &self.counts[Count::Largest as usize];
            largest.store(largest.load(Relaxed).max(std::mem::take(&mut self.cx.sizes[slot])), Relaxed);
            self.live &= !(1 << slot);
        }
    }

    fn dropper(&self) -> &'t Binding {
        self.instance
            .bindings
            .iter()
            .rfind(|binding| binding.action == Action::Drop)
            .expect("every instance can drop")
    }

    /// Drops the object in `slot`, if there is one.
    pub fn drop_object(&mut self, slot: usize) -> Result<(), Ended> {
        if self.is_live(slot) {
            self.discard_call();
            self.extend(&[self.dropper().index as u64, slot as u64]);
            self.call(self.dropper())?;
        }
        Ok(())
    }

    /// Whether `slot` holds an object.
    #[inline(always)]
    pub fn is_live(&self, slot: usize) -> bool {
        self.live >> slot & 1 == 1
    }

    /// The size of the object in `slot`, by the spec.
    #[inline(always)]
    pub fn size(&self, slot: usize) -> u64 {
        self.cx.sizes[slot % SLOTS]
    }

    /// An estimate of this case's time so far, in plain calls, that is the same on every run.
    #[inline(always)]
    pub fn cost(&self) -> u64 {
        self.calls + self.traffic / 8 + self.cx.work / 4
    }

    #[inline(always)]
    fn step(&mut self, step: Step) -> Status {
        self.cx.work_limit = self.cx.work + call::MAX_WORK;
        // SAFETY: the step belongs to the reference whose objects and counters `cx` has. Its
        // arguments were laid out by a shape that was fitted to its types, and name live objects.
        unsafe { step(&mut self.cx) }
    }

    /// What the reference gave last.
    fn expected(&self) -> &[u64] {
        // SAFETY: the reference has written `out_len` words of the buffer that we own.
        unsafe { std::slice::from_raw_parts(self.cx.out, self.cx.out_len) }
    }

    /// What the implementation gave last.
    fn actual(&self) -> &[u64] {
        // SAFETY: the adapter has written `out_len` words of the buffer that we own.
        unsafe { std::slice::from_raw_parts(self.frame.out, self.frame.out_len) }
    }

    /// What one of the reference's descriptions says of the live object in `slot`.
    pub fn describe(&mut self, description: Option<Step>, slot: usize) -> Option<&[u64]> {
        if !self.is_live(slot) {
            return None;
        } else if self.instance.observers.are_the_model {
            return self.list_contents(slot);
        } else if !self.knows(slot) {
            return None;
        }
        let slot = slot as u64;
        self.cx.args = &raw const slot;
        let done = self.step(description?) == Status::Done;
        self.traffic += self.cx.out_len as u64;
        done.then(|| self.expected())
    }
}

/// The slots whose bits are set.
fn slots_in(bits: u8) -> impl Iterator<Item = usize> {
    (0..if bits == 0 { 0 } else { SLOTS }).filter(move |slot| bits >> slot & 1 == 1)
}

impl Drop for Oracle<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` got these objects from the same reference.
        unsafe { (self.target.reference.close)(self.cx.objects) };
    }
}
