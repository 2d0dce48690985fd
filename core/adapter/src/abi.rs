//! The plain C table that an adapter exports as `adtfuzz_adapter`.
//!
//! Values cross it as words: an integer, truth value or element is one word, a tuple is its
//! fields, a variant is its tag and then its fields, a sequence is its length and then its items,
//! and an object is the number of its slot.

use std::ffi::c_void;

/// The value of [`Table::version`]. It changes with any change to this file's layouts.
pub const VERSION: u32 = 1;
/// How many objects can be alive at once.
pub const SLOTS: usize = 8;

/// Items that live as long as the process.
#[repr(C)]
pub struct Slice<T> {
    /// The first item.
    pub start: *const T,
    /// How many there are.
    pub len: usize,
}

// SAFETY: a `Slice` is a `&'static [T]` with a fixed layout.
unsafe impl<T: Sync> Sync for Slice<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Send for Slice<T> {}

impl<T> From<Vec<T>> for Slice<T> {
    fn from(items: Vec<T>) -> Self {
        let items = items.leak();
        Slice { start: items.as_ptr(), len: items.len() }
    }
}

impl From<&str> for Slice<u8> {
    fn from(text: &str) -> Self {
        text.as_bytes().to_vec().into()
    }
}

/// What `adtfuzz_adapter()` returns.
#[repr(C)]
pub struct Table {
    /// [`VERSION`]. It comes first in every version.
    pub version: u32,
    /// The line at which the adapter starts in `file`.
    pub line: u32,
    /// The adapter's source file.
    pub file: Slice<u8>,
    /// The adapter's folder, where a spec's path starts.
    pub folder: Slice<u8>,
    /// A shipped spec's name, or a path.
    pub spec: Slice<u8>,
    /// The instantiations of the type. Each case uses one.
    pub instances: Slice<Instance>,
    /// Starts a case on this thread.
    pub begin: extern "C" fn(),
    /// Ends it, once its objects are dropped. Returns how many watched elements are still alive.
    pub end: extern "C" fn() -> u64,
    /// Makes a watched element panic at that many comparisons and clones from now, or never if
    /// given 0. Returns what was left of the previous count.
    pub set_fuse: extern "C" fn(u64) -> u64,
    /// Fails if a watched element was dropped twice, or used after its drop.
    pub audit: Call,
}

/// One instantiation of the type under test.
#[repr(C)]
pub struct Instance {
    /// The items that a test needs before it can use the bindings' source.
    pub setup: Slice<u8>,
    /// The spec's options that the adapter sets.
    pub options: Slice<Setting>,
    /// The operations that it has.
    pub bindings: Slice<Binding>,
    /// Drops the object in the slot `destination`.
    pub drop: Call,
}

/// An option and its value.
#[repr(C)]
pub struct Setting {
    /// The option's name in the spec.
    pub name: Slice<u8>,
    /// A number, or 0 or 1.
    pub value: u64,
}

/// One way to perform an operation.
#[repr(C)]
pub struct Binding {
    /// The operation's name in the spec.
    pub name: Slice<u8>,
    /// Such as `(a: &mut Self, key: u16) -> Option<&u8>`.
    pub signature: Slice<u8>,
    /// The expression, for tests.
    pub source: Slice<u8>,
    /// Performs it.
    pub call: Call,
}

/// Returns false if it panicked, and then `message` says where and why.
pub type Call = unsafe extern "C" fn(&mut Frame) -> bool;

/// All that a call reads and writes.
#[repr(C)]
pub struct Frame {
    /// The objects; an empty slot is null.
    pub objects: [*mut c_void; SLOTS],
    /// The next argument.
    pub args: *const u64,
    /// The slot for a result that is an object. What it held is dropped.
    pub destination: usize,
    /// Where the result goes.
    pub out: *mut u64,
    /// How many words of `out` are written.
    pub out_len: usize,
    /// How many words `out` has room for. A call that needs more fails.
    pub out_capacity: usize,
    /// The tag bits that results keep.
    pub shown_tags: u64,
    /// How many bytes of `message` are written.
    pub message_len: usize,
    /// A place in the source, a newline and a message, in UTF-8.
    pub message: [u8; 512],
}
