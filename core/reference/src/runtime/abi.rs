//! The C interface between the engine and a compiled reference.
//!
//! Values cross it as words: an integer, truth value or element is one word, a tuple is its
//! fields, a variant is its tag and then its fields, a sequence is its length and then its items,
//! and an object is the number of its slot.

use std::ffi::c_void;

/// How many objects can be alive at once.
pub const SLOTS: usize = 8;

/// How a step ended.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// The objects have changed, and the output holds the result.
    Done,
    /// The call must panic. Nothing has changed.
    Panics,
    /// The call must not be made. Nothing has changed.
    Undefined,
    /// The call is too large for a search. Nothing has changed.
    Costly,
    /// The operation is open, and no rule applies. Nothing has changed.
    Open,
    /// The spec judges the result: call again with `actual` set. Nothing has changed.
    NeedsResult,
    /// No rule allows `actual`. The objects are lost.
    Rejected,
    /// The step ran out of work, stack or output; `message` says where. The objects are lost.
    Exhausted,
    /// A term has no value; `message` shows it. The objects are lost.
    Stuck,
}

/// All that a step reads and writes.
#[repr(C)]
pub struct Context {
    /// The call's arguments.
    pub args: *const u64,
    /// The implementation's result, or null before it is known.
    pub actual: *const u64,
    /// Where the result goes.
    pub out: *mut u64,
    /// How many words of `out` are written.
    pub out_len: usize,
    /// How many words `out` has room for.
    pub out_capacity: usize,
    /// The slot for a result that is an object.
    pub destination: usize,
    /// The objects, from [`Table::open`].
    pub objects: *mut c_void,
    /// Recursive steps and items touched, so far.
    pub work: u64,
    /// The `work` at which a step is exhausted.
    pub work_limit: u64,
    /// The lowest address that the stack may reach.
    pub stack_floor: usize,
    /// How often each rule has fired.
    pub fired: *mut u64,
    /// The rule that decided the last step.
    pub rule: usize,
    /// A bit for each option that has been read.
    pub consulted: u64,
    /// Whether `costly` rules decline a step.
    pub frugal: bool,
    /// Set if the call may panic in place of giving its result.
    pub may_panic: bool,
    /// Each object's `size`.
    pub sizes: [u64; SLOTS],
    /// For each parameter, the bits to flip so that its words order as its values do.
    pub flip: [u64; 4],
    /// For each parameter, the bits that tell equal values apart.
    pub tag_mask: [u64; 4],
    /// The tag bits that results keep.
    pub shown_tags: u64,
    /// Each option's value.
    pub options: [u64; 64],
    /// How many bytes of `message` are written.
    pub message_len: usize,
    /// UTF-8.
    pub message: [u8; 512],
}

/// One operation, or one way to describe the object whose slot is the only argument.
pub type Step = unsafe extern "C" fn(&mut Context) -> Status;

/// What a compiled reference exports.
#[repr(C)]
pub struct Table {
    /// Makes a set of empty slots.
    pub open: extern "C" fn() -> *mut c_void,
    /// Frees what `open` made.
    pub close: unsafe extern "C" fn(*mut c_void),
    /// Empties the slot `destination`.
    pub discard: Step,
    /// Gives the spec's `contents`, if it has them.
    pub contents: Option<Step>,
    /// Gives the normal form as calls, each a function's number and its arguments other than the
    /// object, if the constructors are operations.
    pub constructor_calls: Option<Step>,
    /// Fills the slot `destination` by `Spec::read_back`, from what the observers gave.
    pub read_back: Option<Step>,
    /// Whether the spec tells its objects' sizes. If not, all are 0.
    pub has_size: bool,
    /// One step for each of `Spec::operations`.
    pub step: extern "C" fn(usize) -> Step,
}
