//! A value of a recursive sort, in one word. A constant is an odd number, and any other
//! constructor is a pointer to a counted cell of just its own size.
//!
//! Terms can be deeper than the stack. Every walk loops on one field, dropping puts off what lies
//! too deep, and comparing asks the heap before it goes down.

use std::alloc::Layout;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::hint::assert_unchecked;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::ptr::NonNull;

use super::heap;
use super::show::{Printer, Show};

/// One owner, in a header. The bits below it are the tag: a spec's files cannot declare more
/// constructors than they tell apart, and memory cannot hold more owners than those above it count.
const ONE: u64 = 1 << 24;
const MAX_DROP_DEPTH: usize = 64;

/// What the generator says of one sort.
///
/// # Safety
/// The tags are `0..n`, and those in `CELLS` have their [`Has`].
pub unsafe trait Kind: Sized + 'static {
    /// The tags of the constructors without fields.
    const CONSTANTS: &[usize];
    /// The tags of the others.
    const CELLS: &[usize];
    /// Whether a term can be deep in a field other than the one that `release` returns.
    const BRANCHES: bool;

    /// Frees the cell and drops its fields, except for one of this sort.
    ///
    /// # Safety
    /// The node is a cell, and its only owner.
    unsafe fn release(node: Node<Self>) -> Option<Node<Self>>;

    /// The order of the fields, or else the last fields, which are of this sort.
    ///
    /// # Safety
    /// Both are cells with one tag.
    unsafe fn compare<'a>(nodes: Pair<'a, Self>) -> ControlFlow<Ordering, Pair<'a, Self>>;

    fn show(node: &Node<Self>, printer: &mut Printer);
}

pub type Pair<'a, K> = (&'a Node<K>, &'a Node<K>);

/// The constructor with this tag has these fields.
pub trait Has<const TAG: usize> {
    type Fields: Clone;
}

#[repr(C)]
pub struct Cell<F> {
    header: u64,
    pub fields: F,
}

pub struct Node<K: Kind>(NonNull<u64>, PhantomData<K>);

/// The memory of a cell that was taken apart, if nothing else owned it.
pub struct Spare<F>(Option<NonNull<Cell<F>>>);

/// A drop that was put off.
type Deferred = (NonNull<u64>, unsafe fn(NonNull<u64>));

/// How deep a drop or a comparison is now, and what is left to drop.
pub struct Nesting {
    pub depth: std::cell::Cell<usize>,
    deferred: RefCell<Vec<Deferred>>,
}

impl Nesting {
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Nesting { depth: std::cell::Cell::new(0), deferred: RefCell::new(Vec::new()) }
    }
}

impl<K: Kind> Node<K> {
    /// Also stands for a field that is filled in later.
    #[inline(always)]
    pub fn constant(tag: usize) -> Self {
        Node(NonNull::without_provenance(NonZero::<usize>::MIN | tag << 1), PhantomData)
    }

    #[inline(always)]
    pub fn build<const TAG: usize>(fields: <K as Has<TAG>>::Fields) -> Self
    where
        K: Has<TAG>,
    {
        Self::reuse::<TAG, ()>(Spare(None), fields)
    }

    /// Builds in the spare cell, if there is one and it fits.
    #[inline(always)]
    pub fn reuse<const TAG: usize, G>(mut spare: Spare<G>, fields: <K as Has<TAG>>::Fields) -> Self
    where
        K: Has<TAG>,
    {
        let layout = Layout::new::<Cell<<K as Has<TAG>>::Fields>>();
        let fitting = if layout == Layout::new::<Cell<G>>() { spare.0.take() } else { None };
        // SAFETY: the header gives the layout a size. Either memory has it, and nothing owns that.
        unsafe {
            let cell = fitting.map_or_else(|| heap::allocate(layout), NonNull::cast);
            cell.cast().write(Cell { header: ONE | TAG as u64, fields });
            let node = Node(cell.cast(), PhantomData);
            assert_unchecked(!node.is_constant());
            node
        }
    }

    #[inline(always)]
    fn is_constant(&self) -> bool {
        self.0.addr().get() & 1 == 1
    }

    #[inline(always)]
    pub fn tag(&self) -> usize {
        let tag = match (K::CONSTANTS, K::CELLS) {
            ([only], _) if self.is_constant() => *only,
            ([_, _, ..], _) if self.is_constant() => self.0.addr().get() >> 1,
            (_, [only]) => *only,
            // SAFETY: it is no constant, so it owns a cell.
            _ => (unsafe { self.0.read() } % ONE) as usize,
        };
        // SAFETY: `Kind` promises it.
        unsafe { assert_unchecked(tag < K::CONSTANTS.len() + K::CELLS.len()) };
        tag
    }

    #[inline(always)]
    pub fn cell<const TAG: usize>(&self) -> *mut Cell<<K as Has<TAG>>::Fields>
    where
        K: Has<TAG>,
    {
        self.0.as_ptr().cast()
    }

    /// # Safety
    /// It has this tag.
    #[inline(always)]
    pub unsafe fn fields<const TAG: usize>(&self) -> &<K as Has<TAG>>::Fields
    where
        K: Has<TAG>,
    {
        // SAFETY: the tag gives the cell's type, and fields never change once they can be read.
        unsafe { &(*self.cell::<TAG>()).fields }
    }

    /// The fields, moved out if this is their only owner.
    ///
    /// # Safety
    /// It has this tag.
    #[inline(always)]
    pub unsafe fn take<const TAG: usize>(self) -> (<K as Has<TAG>>::Fields, Spare<<K as Has<TAG>>::Fields>)
    where
        K: Has<TAG>,
    {
        let cell = ManuallyDrop::new(self).cell::<TAG>();
        // SAFETY: the tag gives the cell's type. Our share of it is given up once, on either path.
        unsafe {
            if (*cell).header < 2 * ONE {
                return ((&raw const (*cell).fields).read(), Spare(Some(NonNull::new_unchecked(cell))));
            }
            (*cell).header -= ONE;
            ((*cell).fields.clone(), Spare(None))
        }
    }

    /// The fields, with the cell freed.
    ///
    /// # Safety
    /// It has this tag, and is the only owner.
    #[inline(always)]
    pub unsafe fn dissolve<const TAG: usize>(self) -> <K as Has<TAG>>::Fields
    where
        K: Has<TAG>,
    {
        // SAFETY: passed on to the caller.
        unsafe {
            assert_unchecked(self.0.read() < 2 * ONE);
            self.take::<TAG>().0
        }
    }

    /// Gives up a share, unless it is the last. Says whether it is.
    ///
    /// # Safety
    /// Only the last owner is used again.
    #[inline(always)]
    unsafe fn let_go(&self) -> bool {
        if self.is_constant() {
            return false;
        }
        // SAFETY: it is no constant, so it owns a cell.
        unsafe {
            let header = self.0.read();
            if header >= 2 * ONE {
                self.0.write(header - ONE);
            }
            header < 2 * ONE
        }
    }
}

impl<K: Kind> Clone for Node<K> {
    #[inline(always)]
    fn clone(&self) -> Self {
        if !self.is_constant() {
            // SAFETY: it owns a cell, and is counted in it. Nodes are not shared between threads.
            unsafe {
                let header = self.0.read();
                assert_unchecked(header.wrapping_sub(ONE) < 1 << 62);
                self.0.write(header + ONE);
            }
        }
        Node(self.0, PhantomData)
    }
}

impl<K: Kind> Drop for Node<K> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: this node is not used again, and `release` is called for the last owner alone.
        unsafe {
            if self.let_go() {
                release::<K>(self.0);
            }
        }
    }
}

/// # Safety
/// `cell` is of this kind, and the caller was its last owner.
#[inline(never)]
unsafe fn release<K: Kind>(mut cell: NonNull<u64>) {
    let depth = if K::BRANCHES { heap::nesting(|nesting| nesting.depth.get()) } else { 0 };
    if depth == MAX_DROP_DEPTH {
        return defer((cell, release::<K>));
    } else if K::BRANCHES {
        heap::nesting(|nesting| nesting.depth.set(depth + 1));
    }
    // SAFETY: each round starts with a cell whose last owner this is.
    unsafe {
        while let Some(next) = K::release(Node(cell, PhantomData)).map(ManuallyDrop::new)
            && next.let_go()
        {
            cell = next.0;
        }
    }
    if K::BRANCHES {
        while depth == 0
            && let Some((cell, release)) = heap::nesting(|nesting| nesting.deferred.borrow_mut().pop())
        {
            // SAFETY: the pair was put off by a call that could have made this one.
            unsafe { release(cell) };
        }
        heap::nesting(|nesting| nesting.depth.set(depth));
    }
}

#[cold]
fn defer(drop: Deferred) {
    heap::nesting(|nesting| nesting.deferred.borrow_mut().push(drop));
}

impl<F> Drop for Spare<F> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(cell) = self.0 {
            // SAFETY: `take` has moved the fields out, and nothing else owns the cell.
            unsafe { heap::free(cell.cast(), Layout::new::<Cell<F>>()) };
        }
    }
}

/// Only the last use gets the cell.
impl<F> Clone for Spare<F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Spare(None)
    }
}

impl<K: Kind> Ord for Node<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        let depth = heap::nesting(|nesting| nesting.depth.replace(nesting.depth.get() + 1));
        heap::descend(depth);
        let mut nodes = (self, other);
        let order = loop {
            if nodes.0.0 == nodes.1.0 || nodes.0.tag() != nodes.1.tag() {
                break nodes.0.tag().cmp(&nodes.1.tag());
            }
            // SAFETY: the tags are equal, and equal constants are one word.
            match unsafe { K::compare(nodes) } {
                ControlFlow::Continue(last) => nodes = last,
                ControlFlow::Break(order) => break order,
            }
        };
        heap::nesting(|nesting| nesting.depth.set(depth));
        order
    }
}

impl<K: Kind> PartialOrd for Node<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Kind> PartialEq for Node<K> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || !self.is_constant() && !other.is_constant() && self.cmp(other).is_eq()
    }
}

impl<K: Kind> Eq for Node<K> {}

impl<K: Kind> Show for Node<K> {
    fn show(&self, printer: &mut Printer) {
        K::show(self, printer);
    }
}
