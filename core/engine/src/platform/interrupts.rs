//! Ctrl-C, as a request to stop once all is saved.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(super) static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes the first Ctrl-C or SIGTERM set [`interrupted`], and a second one end the process. A file
/// that passes the limit on sizes then fails to be written, as on a full disk.
pub fn catch_interrupts() {
    extern "C" fn note(signal: libc::c_int) {
        INTERRUPTED.store(true, Relaxed);
        // SAFETY: `signal` may be called in a handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // SAFETY: ignoring a signal has no preconditions.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the handler only stores a flag.
        unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) };
    }
}

/// Whether the user has asked to stop.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Relaxed) && !UNINTERRUPTED.get()
}

thread_local!(static UNINTERRUPTED: Cell<bool> = const { Cell::new(false) });

/// Does a short job that would go wrong if it stopped early. A second Ctrl-C still ends the process.
pub fn uninterrupted<R>(job: impl FnOnce() -> R) -> R {
    let before = UNINTERRUPTED.replace(true);
    let result = job();
    UNINTERRUPTED.set(before);
    result
}
