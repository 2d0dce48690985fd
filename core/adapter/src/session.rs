//! The adapter's side of a call: words in and out, objects in slots, and panics caught.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::abi::{self, Frame, SLOTS};
use crate::handle::Handle;
use crate::{fixture, watched};

thread_local! {
    static IN_CASE: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// A frame during a call, when its pointers are valid and its arguments fit the binding.
#[repr(transparent)]
pub struct Wire(Frame);

impl Wire {
    /// The next word of the arguments.
    #[inline(always)]
    pub fn read(&mut self) -> u64 {
        // SAFETY: the engine writes the arguments that the signature declares, and each
        // `Argument` reads the words of its declared shape.
        unsafe {
            self.0.args = self.0.args.add(1);
            *self.0.args.sub(1)
        }
    }

    /// Adds a word to the result.
    #[inline(always)]
    pub fn write(&mut self, word: u64) {
        if self.0.out_len == self.0.out_capacity {
            endless();
        }
        // SAFETY: `out` has room for `out_capacity` words.
        unsafe { self.0.out.add(self.0.out_len).write(word) };
        self.0.out_len += 1;
    }

    /// Writes a count that is known only once `write_items` has written them.
    #[inline(always)]
    pub(crate) fn counted(&mut self, write_items: impl FnOnce(&mut Self) -> u64) {
        let at = self.0.out_len;
        self.write(0);
        let count = write_items(self);
        // SAFETY: the word at `at` was written just above.
        unsafe { self.0.out.add(at).write(count) };
    }

    pub(crate) fn shown_tags(&self) -> u64 {
        self.0.shown_tags
    }

    /// The slot that the next argument names.
    #[inline(always)]
    pub(crate) fn slot(&mut self) -> &mut *mut std::ffi::c_void {
        let slot = self.read() as usize;
        &mut self.0.objects[slot % SLOTS]
    }

    /// Puts `object` into the destination, and drops what was there.
    pub(crate) fn store<S>(&mut self, object: Option<S>) {
        let object = object.map_or(std::ptr::null_mut(), |object| Box::into_raw(Box::new(object)));
        let old = std::mem::replace(&mut self.0.objects[self.0.destination % SLOTS], object.cast());
        if !old.is_null() {
            // SAFETY: a case uses one instance, so every object in a slot is a box of its `S`.
            drop(unsafe { Box::from_raw(old.cast::<S>()) });
        }
    }
}

#[cold]
fn endless() -> ! {
    LAST_PANIC.set("its result\nthe result does not end".to_owned());
    panic::resume_unwind(Box::new(()))
}

/// Runs `body`, and catches its panic.
///
/// # Safety
/// The frame's pointers are valid, and its arguments are those that `body` reads.
#[inline(always)]
pub unsafe fn enter(frame: &mut Frame, body: impl FnOnce(&mut Wire)) -> bool {
    frame.out_len = 0;
    // SAFETY: `Wire` is a transparent wrapper, whose promises the caller makes.
    let wire = unsafe { &mut *(&raw mut *frame).cast::<Wire>() };
    panic::catch_unwind(AssertUnwindSafe(|| body(wire))).is_ok() || fail(frame, &LAST_PANIC.take())
}

#[cold]
fn fail(frame: &mut Frame, message: &str) -> bool {
    frame.message_len = message.len().min(frame.message.len());
    frame.message[..frame.message_len].copy_from_slice(&message.as_bytes()[..frame.message_len]);
    false
}

/// # Safety
/// The slots hold only boxes of `S`.
pub unsafe extern "C" fn drop_object<S>(frame: &mut Frame) -> bool {
    // SAFETY: `store` reads no argument, and the caller vouches for the slots.
    unsafe { enter(frame, |wire| wire.store::<S>(None)) }
}

extern "C" fn begin() {
    // Not at load time: libfuzzer-sys installs a hook that aborts, and ours must come after it.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let outer = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location().filter(|_| IN_CASE.get()) {
            Some(at) => {
                let (text, string) =
                    (info.payload().downcast_ref::<&str>(), info.payload().downcast_ref::<String>());
                let message = text.copied().or(string.map(String::as_str)).unwrap_or("(not text)");
                LAST_PANIC.set(format!("{}:{}\n{message}", at.file(), at.line()));
            }
            None => outer(info),
        }));
    });
    IN_CASE.set(true);
    watched::Watched::reset();
}

extern "C" fn end() -> u64 {
    Handle::forget_all();
    fixture::forget_all();
    IN_CASE.set(false);
    watched::Watched::alive() as u64
}

extern "C" fn set_fuse(count: u64) -> u64 {
    watched::Watched::panic_at(count)
}

extern "C" fn audit(frame: &mut Frame) -> bool {
    watched::Watched::misuse().is_none_or(|misuse| fail(frame, &format!("a watched element\n{misuse}")))
}

// These two are kept out of the macros: inlined for every binding, they add half to a build.
#[inline(never)]
pub fn signature(params: &[(&str, &str, String)], result: String) -> String {
    let param = |(name, written, shape): &(&str, &str, String)| {
        // A test must name a handle's type, which only the binding's text tells.
        let is_plain = written.chars().all(|c| c.is_alphanumeric() || "_<> ,".contains(c));
        format!(
            "{name}: {}",
            if shape == "Handle<_>" && written.starts_with("Handle") && is_plain { *written } else { shape }
        )
    };
    let params: Vec<String> = params.iter().map(param).collect();
    format!("({}) -> {result}", params.join(", "))
}

#[inline(never)]
pub fn binding(name: &str, describe: fn() -> String, source: &str, call: abi::Call) -> abi::Binding {
    abi::Binding { name: name.into(), signature: describe().as_str().into(), source: source.into(), call }
}

pub fn table(spec: &str, folder: &str, file: &str, line: u32, instances: Vec<abi::Instance>) -> abi::Table {
    let (spec, folder, file, instances) = (spec.into(), folder.into(), file.into(), instances.into());
    abi::Table { version: abi::VERSION, line, file, folder, spec, instances, begin, end, set_fuse, audit }
}
