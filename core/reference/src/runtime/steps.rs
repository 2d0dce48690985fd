//! Small things that generated rules do.

use std::mem::ManuallyDrop;

use super::heap;

/// Passes a value that is only read in registers, where a reference would put it in memory.
///
/// # Safety
/// The copy is only read, and only while the value is alive.
#[inline(always)]
pub unsafe fn lend<T>(value: &T) -> ManuallyDrop<T> {
    // SAFETY: the copy is never dropped.
    ManuallyDrop::new(unsafe { std::ptr::read(value) })
}

/// The other side of a test that has been made before.
///
/// # Safety
/// It is never called.
#[inline(always)]
pub unsafe fn impossible() -> ! {
    // SAFETY: passed on to the caller.
    unsafe { std::hint::unreachable_unchecked() }
}

/// `more` successors of a term that is held as their number.
#[inline(always)]
pub fn successors(count: u32, more: u64) -> u32 {
    u32::try_from(u64::from(count).saturating_add(more)).unwrap_or_else(|_| heap::too_large())
}
