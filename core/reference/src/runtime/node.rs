//! A field of a recursive sort. Terms can be deeper than the stack, so dropping one does not
//! recurse far, and comparing one gives up.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::rc::Rc;

use super::abi::Status;
use super::value::{Printer, Show};

const MAX_DROP_DEPTH: usize = 64;
const MAX_COMPARE_DEPTH: usize = 1500;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static DEFERRED: RefCell<Vec<Rc<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Empty only while it is dropped.
#[derive(Clone)]
pub struct Node<T: 'static>(Option<Rc<T>>);

impl<T: Clone> Node<T> {
    pub fn new(value: T) -> Self {
        Node(Some(Rc::new(value)))
    }

    pub fn into_inner(mut self) -> T {
        Rc::unwrap_or_clone(self.0.take().expect("it has not been dropped"))
    }
}

impl<T> Node<T> {
    pub fn get(&self) -> &T {
        self.0.as_ref().expect("it has not been dropped")
    }
}

impl<T> Drop for Node<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(last) = self.0.take().filter(|value| Rc::strong_count(value) == 1) {
            drop_shallowly(last);
        }
    }
}

fn drop_shallowly(value: Rc<dyn Any>) {
    let depth = DEPTH.get();
    if depth >= MAX_DROP_DEPTH {
        return DEFERRED.with_borrow_mut(|deferred| deferred.push(value));
    }
    DEPTH.set(depth + 1);
    drop(value);
    while let Some(next) = (depth == 0).then(|| DEFERRED.with_borrow_mut(Vec::pop)).flatten() {
        drop(next);
    }
    DEPTH.set(depth);
}

impl<T: Ord> Ord for Node<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        if std::ptr::eq(self.get(), other.get()) {
            return Ordering::Equal;
        }
        let depth = DEPTH.replace(DEPTH.get() + 1);
        if depth == MAX_COMPARE_DEPTH {
            DEPTH.set(0);
            std::panic::resume_unwind(Box::new(Status::Exhausted));
        }
        let order = self.get().cmp(other.get());
        DEPTH.set(depth);
        order
    }
}

impl<T: Ord> PartialOrd for Node<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> PartialEq for Node<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T: Ord> Eq for Node<T> {}

impl<T: Show> Show for Node<T> {
    fn show(&self, printer: &mut Printer) {
        self.get().show(printer);
    }
}
