//! The C interface between `eval` and the rules that were compiled for it.

use std::ffi::c_void;

/// How an evaluation ended.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// No guard applies.
    Done,
    /// A guard says that a call panics.
    Panics,
    /// A guard says that a call must not be made.
    Undefined,
    /// No rule covers a call.
    Stuck,
    /// An operator has no value.
    Arithmetic,
    /// The steps are used up.
    Exhausted,
    /// The stack is.
    Stack,
    /// The memory is.
    Memory,
    /// A chain of successors is longer than 32 bits can count.
    TooLarge,
}

/// Why and where an evaluation ended without a normal form.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct Halt {
    pub status: Status,
    /// The function that was called, or `usize::MAX`.
    pub function: usize,
    /// The guard that applied.
    pub rule: usize,
}

/// One term to reduce and print.
#[repr(C)]
pub struct Job {
    /// A goal's calls, and how many there are. An `.adt` term is compiled in, and has none.
    pub calls: *const usize,
    pub len: usize,
    pub steps: u64,
    /// The lowest address that the stack may reach.
    pub stack_floor: usize,
    /// In bytes.
    pub memory: usize,
    /// The first argument of the two functions.
    pub host: *mut c_void,
    /// Takes a piece of the normal form, as UTF-8.
    pub write: unsafe extern "C" fn(*mut c_void, *const u8, usize),
    /// Takes the text of the call too, which may be empty. Unwinding a full stack would take far
    /// longer than filling it, so the thread stays here for good.
    pub halt: unsafe extern "C" fn(*mut c_void, Halt, *const u8, usize) -> !,
}

/// What such a library exports. Only one thread may be running in it at a time.
pub type Evaluate = unsafe extern "C" fn(&Job);
