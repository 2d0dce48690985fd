//! Where a reference's cells live. Any thread may run a reference, so this keeps nothing global.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::ptr::NonNull;

use super::abi::Status;
use super::node::Nesting;

/// The engine leaves stack for this many levels.
const MAX_DEPTH: usize = 1500;

thread_local!(static NESTING: Nesting = const { Nesting::new() });

/// # Safety
/// The layout is not empty.
#[inline]
pub unsafe fn allocate(layout: Layout) -> NonNull<u8> {
    // SAFETY: the caller vouches for the size.
    NonNull::new(unsafe { alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout))
}

/// # Safety
/// `cell` comes from [`allocate`] with this layout, and is not used again.
#[inline]
pub unsafe fn free(cell: NonNull<u8>, layout: Layout) {
    // SAFETY: passed on to the caller.
    unsafe { dealloc(cell.as_ptr(), layout) }
}

#[inline]
pub fn nesting<T>(read: impl FnOnce(&Nesting) -> T) -> T {
    NESTING.with(read)
}

/// Ends the step if a walk over a term cannot go deeper.
#[inline]
pub fn descend(depth: usize) {
    if depth == MAX_DEPTH {
        too_large();
    }
}

#[cold]
pub fn too_large() -> ! {
    nesting(|nesting| nesting.depth.set(0));
    std::panic::resume_unwind(Box::new(Status::Exhausted))
}
