//! A reference that can say how it got a result.

use std::ffi::c_void;

use adtfuzz_spec::Spec;
use adtfuzz_spec::ir::FnId;
use adtfuzz_spec::rewrite::Trace;
use anyhow::Result;

use crate::abi::Table;
use crate::runtime::trace::{Note, Observer};
use crate::{cache, generate};

const EXPORTS: &str = "#[unsafe(no_mangle)] pub static adtfuzz_traced: &Table = &TABLE;
#[unsafe(no_mangle)] pub static adtfuzz_observe: unsafe extern \"C\" fn(Option<&Observer>) = observe;\n";

type Observe = unsafe extern "C" fn(Option<&Observer>);

/// It gives what [`load`](crate::load) gives, more slowly, and makes no loops of recursion.
pub struct Traced {
    /// Its entry points.
    pub table: &'static Table,
    observe: Observe,
}

struct Recorder<'a, 's> {
    trace: &'a mut Trace<'s>,
    operation: FnId,
    depth: usize,
    /// Whether the outermost call is the operation's, and not one that measures its result.
    wanted: bool,
}

impl Traced {
    /// Compiles it, unless it is cached.
    pub fn load(spec: &Spec) -> Result<Traced> {
        let library = cache::library(&spec.name, &(generate::traced(spec) + EXPORTS), &["-Copt-level=1"])?;
        // SAFETY: the source ends in `EXPORTS`, and the library is never unloaded.
        unsafe {
            let table = **library.get::<*const &'static Table>(b"adtfuzz_traced")?;
            Ok(Traced { table, observe: **library.get::<*const Observe>(b"adtfuzz_observe")? })
        }
    }

    /// Runs `work`, and leaves in `trace` the last time that it made the reference try `operation`.
    pub fn record<T>(&self, operation: FnId, trace: &mut Trace, work: impl FnOnce() -> T) -> T {
        struct Stop(Observe);
        impl Drop for Stop {
            fn drop(&mut self) {
                // SAFETY: no observer is set.
                unsafe { self.0(None) }
            }
        }
        let mut recorder = Recorder { trace, operation, depth: 0, wanted: false };
        let _stop = Stop(self.observe);
        // SAFETY: `_stop` takes the observer away before the recorder goes.
        unsafe { (self.observe)(Some(&Observer { host: (&raw mut recorder).cast(), note })) };
        work()
    }
}

unsafe extern "C" fn note(host: *mut c_void, note: Note, number: usize, text: *const u8, len: usize) {
    // SAFETY: the library passes the observer's host, and text of its own.
    let (this, text) = unsafe { (&mut *host.cast::<Recorder>(), std::slice::from_raw_parts(text, len)) };
    let text = || String::from_utf8_lossy(text).into_owned();
    if let (Note::Enter, 0) = (note, this.depth) {
        this.wanted = number == this.operation;
        if this.wanted {
            this.trace.clear();
        }
    }
    match note {
        Note::Enter => this.depth += 1,
        Note::Fire => {}
        Note::Leave => this.depth -= 1,
    }
    match note {
        _ if !this.wanted => {}
        Note::Enter => this.trace.enter(number, text),
        Note::Fire => this.trace.fire(number),
        Note::Leave => this.trace.leave(text),
    }
}
