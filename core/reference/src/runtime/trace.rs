//! What a reference that was compiled for tracing tells of each call of a function with rules.

use std::cell::Cell;
use std::ffi::c_void;

use super::abi::Context;
use super::show::{Printer, Show};

#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Note {
    /// With a function and the text of its call.
    Enter,
    /// With a rule.
    Fire,
    /// With the text of a value, which is empty after guards.
    Leave,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Observer {
    pub host: *mut c_void,
    /// Takes `host`, a note, its number and its text.
    pub note: unsafe extern "C" fn(*mut c_void, Note, usize, *const u8, usize),
}

thread_local!(static OBSERVER: Cell<Option<Observer>> = const { Cell::new(None) });

/// Sets this thread's observer, or none.
///
/// # Safety
/// The observer can be called until it is replaced.
pub unsafe extern "C" fn observe(observer: Option<&Observer>) {
    OBSERVER.set(observer.copied());
}

fn tell(cx: &Context, note: Note, number: usize, show: impl FnOnce(&mut Printer)) {
    if let Some(observer) = OBSERVER.get() {
        let mut printer = Printer::new(cx);
        show(&mut printer);
        // SAFETY: `observe` was promised it.
        unsafe { (observer.note)(observer.host, note, number, printer.text.as_ptr(), printer.text.len()) };
    }
}

pub fn note_call(cx: &Context, id: usize, name: &str, method: bool, arguments: &[&dyn Show]) {
    tell(cx, Note::Enter, id, |printer| printer.call(name, method, arguments));
}

pub fn note_rule(cx: &Context, rule: usize) {
    tell(cx, Note::Fire, rule, |_| {});
}

pub fn note_value(cx: &Context, value: Option<&dyn Show>) {
    tell(cx, Note::Leave, 0, |printer| printer.list("", &mut value.into_iter(), ""));
}
