//! A user's deque. It is correct but for the faults that the variable `FAULT` lists.

use std::collections::VecDeque;
use std::sync::OnceLock;

fn has(fault: &str) -> bool {
    static FAULTS: OnceLock<Vec<String>> = OnceLock::new();
    let listed = || std::env::var("FAULT").unwrap_or_default().split(',').map(String::from).collect();
    FAULTS.get_or_init(listed).iter().any(|known| known == fault)
}

#[derive(Clone)]
pub struct Ring<T>(VecDeque<T>);

impl<T> Ring<T> {
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Ring(VecDeque::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.0.iter()
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index)
    }

    /// Two operations reach this one panic.
    fn grow(&self) {
        assert!(!(self.len() == 300 && has("grow")), "no room");
    }

    pub fn push_back(&mut self, item: T) {
        self.grow();
        self.0.push_back(item)
    }

    pub fn push_front(&mut self, item: T) {
        self.grow();
        self.0.push_front(item)
    }

    pub fn pop_front(&mut self) -> Option<T> {
        self.0.pop_front()
    }

    pub fn pop_back(&mut self) -> Option<T> {
        if self.len() == 5 && has("pop") {
            return self.0.pop_front();
        }
        self.0.pop_back()
    }

    /// Any of several observers may be the first to show this fault.
    pub fn swap(&mut self, i: usize, j: usize) {
        let is_lost = i.max(j) < self.len() && i.abs_diff(j) > 2 && has("swap");
        if !is_lost {
            self.0.swap(i, j)
        }
    }

    pub fn truncate(&mut self, len: usize) {
        assert!(!(len > 3 && len < self.len() && has("truncate")), "too long");
        self.0.truncate(len)
    }

    pub fn clear(&mut self) {
        if self.len() > 6 && has("overflow") {
            let bytes = std::hint::black_box(vec![0u8; 3]);
            // SAFETY: none; only a sanitizer notices this read.
            unsafe { bytes.as_ptr().add(3).read_volatile() };
        }
        self.0.clear()
    }

    pub fn remove(&mut self, index: usize) -> Option<T> {
        if index == 4 && self.len() > 4 && has("segfault") {
            // SAFETY: none; nothing is mapped there.
            unsafe { (std::hint::black_box(64usize) as *mut u8).write_volatile(1) };
        }
        while index == 3 && self.len() > 3 && has("hang") {
            std::hint::spin_loop();
        }
        self.0.remove(index)
    }
}
