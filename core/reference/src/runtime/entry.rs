//! Entering and leaving the reference: slots, budgets and errors.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::abi::{Context, SLOTS, Status};
use super::value::{Printer, Show};

pub struct Objects<S>([Option<S>; SLOTS]);

impl<S> Objects<S> {
    #[inline(always)]
    pub fn take(&mut self, slot: usize) -> S {
        self.0[slot % SLOTS].take().expect("the engine names only live objects")
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> &S {
        self.0[slot % SLOTS].as_ref().expect("the engine names only live objects")
    }

    #[inline(always)]
    pub fn put(&mut self, slot: usize, object: Option<S>) {
        self.0[slot % SLOTS] = object;
    }
}

pub extern "C" fn open<S>() -> *mut c_void {
    Box::into_raw(Box::new(Objects::<S>([const { None }; SLOTS]))).cast()
}

/// # Safety
/// `objects` comes from `open::<S>` and is not used again.
pub unsafe extern "C" fn close<S>(objects: *mut c_void) {
    // SAFETY: the caller hands back the box that `open` made.
    drop(unsafe { Box::from_raw(objects.cast::<Objects<S>>()) });
}

/// Runs one step, and turns a [`Context::fail`] inside it into its status.
///
/// # Safety
/// `cx.objects` comes from `open::<S>`, and the other pointers in `cx` are as their docs say.
#[inline(always)]
pub unsafe fn enter<S>(
    cx: &mut Context,
    step: impl FnOnce(&mut Context, &mut Objects<S>) -> Status,
) -> Status {
    // SAFETY: the caller vouches for the type, and nothing else refers to the objects in a step.
    let objects = unsafe { &mut *cx.objects.cast() };
    (cx.out_len, cx.message_len) = (0, 0);
    catch_unwind(AssertUnwindSafe(|| step(cx, objects))).unwrap_or_else(status_of)
}

#[cold]
fn status_of(payload: Box<dyn std::any::Any + Send>) -> Status {
    payload.downcast().map_or(Status::Stuck, |status| *status)
}

impl Context {
    /// Ends the step. Unlike a panic, this does not run the process's panic hook.
    #[cold]
    pub fn fail(&mut self, status: Status, message: &str) -> ! {
        self.message_len = (0..=message.len().min(self.message.len()))
            .rfind(|&at| message.is_char_boundary(at))
            .unwrap_or(0);
        self.message[..self.message_len].copy_from_slice(&message.as_bytes()[..self.message_len]);
        resume_unwind(Box::new(status))
    }

    #[cold]
    #[inline(never)]
    pub fn show_call(&self, name: &str, method: bool, arguments: &[&dyn Show]) -> String {
        let mut printer = Printer::new(self);
        printer.call(name, method, arguments);
        printer.text
    }

    /// Counts a recursive call, and says whether it is one too many.
    #[inline(always)]
    pub fn recurse(&mut self) -> bool {
        let marker = 0u8;
        self.work += 1;
        self.work > self.work_limit || (&raw const marker).addr() < self.stack_floor
    }

    /// Counts work on `items` items. The slack lets the next [`Self::recurse`] name the term.
    #[inline(always)]
    pub fn spend(&mut self, items: usize) {
        self.work = self.work.saturating_add(items as u64 / 4);
        if self.work > self.work_limit.saturating_add(1 << 20) {
            self.fail(Status::Exhausted, "a sequence of millions of items");
        }
    }

    #[inline(always)]
    pub fn fire(&mut self, rule: usize) {
        // SAFETY: the engine provides a counter for each rule of the spec that was compiled.
        unsafe { *self.fired.add(rule) += 1 };
    }

    #[inline(always)]
    pub fn option(&mut self, index: usize) -> u64 {
        self.consulted |= 1 << index;
        self.options[index]
    }

    #[inline(always)]
    pub fn emit(&mut self, word: u64) {
        if self.out_len == self.out_capacity {
            self.fail(Status::Exhausted, "a result of millions of items");
        }
        // SAFETY: `out` has room for `out_capacity` words.
        unsafe { self.out.add(self.out_len).write(word) };
        self.out_len += 1;
    }

    #[inline(always)]
    pub fn checked(&mut self, left: i128, mark: &str, right: i128, result: Option<i128>) -> i128 {
        result.unwrap_or_else(|| self.no_value(left, mark, right))
    }

    #[cold]
    #[inline(never)]
    fn no_value(&mut self, left: i128, mark: &str, right: i128) -> ! {
        self.fail(Status::Stuck, &format!("{left} {mark} {right}"))
    }
}

/// Reads words that are known to encode the types asked for.
pub struct Words(pub *const u64);

impl Words {
    /// # Safety
    /// There is a word left.
    #[inline(always)]
    pub unsafe fn word(&mut self) -> u64 {
        // SAFETY: the caller knows from the types that this word exists.
        unsafe {
            self.0 = self.0.add(1);
            *self.0.sub(1)
        }
    }
}
