//! Where cells live during `eval`: a free list for each size, fed from large chunks. One thread
//! runs at a time, so all of it is global.

use std::alloc::{GlobalAlloc, Layout, System, alloc, dealloc};
use std::ptr::{NonNull, null_mut};

use super::job::Status;
use super::machine::{check_stack, halt};
use super::node::Nesting;

/// Larger cells come from the system.
const MAX_POOLED: usize = 512;
const FIRST_CHUNK: usize = 1 << 20;
/// A large page. Fresh memory costs several times less in those.
const CHUNK: usize = 2 << 20;

/// A free cell starts with the address of the next.
static mut FREE: [*mut u8; 2 * (MAX_POOLED / 8 + 1)] = [null_mut(); _];
/// The unused part of the last chunk.
static mut FRESH: std::ops::Range<*mut u8> = null_mut()..null_mut();
static mut CHUNKS: Vec<(*mut u8, Layout)> = Vec::new();
static mut NESTING: Nesting = Nesting::new();
/// Bytes: in use, and allowed.
static mut USED: usize = 0;
static mut LIMIT: usize = usize::MAX;

/// # Safety
/// No other thread is running in this library, and none that `halted` will.
pub unsafe fn begin(limit: usize, halted: bool) {
    // SAFETY: this thread is alone, and a halted job's cells have no owner that will ever run.
    unsafe {
        if halted {
            (&raw mut CHUNKS).replace(Vec::new()).into_iter().for_each(|(at, layout)| dealloc(at, layout));
            (FREE, FRESH, NESTING) = ([null_mut(); _], null_mut()..null_mut(), Nesting::new());
            USED = 0;
        }
        LIMIT = limit;
    }
}

#[inline(always)]
fn class(layout: Layout) -> usize {
    layout.size() / 8 * 2 + usize::from(layout.align() > 8)
}

/// # Safety
/// The layout is a cell's: whole words, aligned to 8 or 16. This thread is alone.
#[inline(always)]
pub unsafe fn allocate(layout: Layout) -> NonNull<u8> {
    // SAFETY: a list holds only free cells of its layout, and `Counted` never returns null.
    unsafe {
        if layout.size() > MAX_POOLED {
            return NonNull::new_unchecked(alloc(layout));
        }
        let cell = NonNull::new(FREE[class(layout)]).unwrap_or_else(|| carve(layout));
        FREE[class(layout)] = cell.cast().read();
        cell
    }
}

/// # Safety
/// `cell` comes from [`allocate`] with this layout, and is not used again.
#[inline(always)]
pub unsafe fn free(cell: NonNull<u8>, layout: Layout) {
    // SAFETY: the cell is ours again, and has room for an address.
    unsafe {
        if layout.size() > MAX_POOLED {
            return dealloc(cell.as_ptr(), layout);
        }
        cell.cast().write(FREE[class(layout)]);
        FREE[class(layout)] = cell.as_ptr();
    }
}

/// A list of fresh cells, side by side.
#[cold]
#[inline(never)]
unsafe fn carve(layout: Layout) -> NonNull<u8> {
    const BATCH: usize = 4096;
    // SAFETY: this thread is alone. A batch lies within its chunk, at a multiple of its size.
    unsafe {
        if FRESH.start == FRESH.end {
            let first = FRESH.start.is_null();
            let (size, align) = if first { (FIRST_CHUNK, BATCH) } else { (8 * CHUNK, CHUNK) };
            let chunk =
                Layout::from_size_align_unchecked(size.min(LIMIT / 4 / align * align).max(align), align);
            let start = alloc(chunk);
            #[cfg(target_os = "linux")]
            if !first {
                unsafe extern "C" {
                    fn madvise(start: *mut std::ffi::c_void, len: usize, advice: i32) -> i32;
                }
                const MADV_HUGEPAGE: i32 = 14;
                madvise(start.cast(), chunk.size(), MADV_HUGEPAGE);
            }
            let chunks = &raw mut CHUNKS;
            (*chunks).push((start, chunk));
            FRESH = start..start.add(chunk.size());
        }
        let (start, mut next) = (FRESH.start, null_mut());
        FRESH.start = start.add(BATCH);
        for index in (0..BATCH / layout.size()).rev() {
            let cell = start.add(index * layout.size());
            cell.cast::<*mut u8>().write(next);
            next = cell;
        }
        NonNull::new_unchecked(start)
    }
}

#[inline(always)]
pub fn nesting<T>(read: impl FnOnce(&Nesting) -> T) -> T {
    let nesting = &raw const NESTING;
    // SAFETY: this thread is alone, and only `begin` replaces it.
    read(unsafe { &*nesting })
}

/// Halts if a walk over a term cannot go deeper.
#[inline(always)]
pub fn descend(_: usize) {
    check_stack();
}

#[cold]
pub fn too_large() -> ! {
    halt(Status::TooLarge)
}

/// The library's allocator, which halts at the job's limit.
pub struct Counted;

impl Counted {
    unsafe fn grow(freed: usize, size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        // SAFETY: this thread is alone.
        let fits = unsafe {
            USED = USED.saturating_sub(freed).saturating_add(size);
            USED <= LIMIT
        };
        let memory = if fits { allocate() } else { null_mut() };
        if memory.is_null() { halt(Status::Memory) } else { memory }
    }
}

// SAFETY: it hands on the system's memory, and halting does not unwind.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        unsafe { Self::grow(0, layout.size(), || System.alloc(layout)) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: passed on to the caller.
        unsafe { Self::grow(layout.size(), size, || System.realloc(memory, layout, size)) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe {
            USED = USED.saturating_sub(layout.size());
            System.dealloc(memory, layout);
        }
    }
}
