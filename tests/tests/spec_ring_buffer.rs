//! `ring-buffer` against a `VecDeque` that evicts.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "ring-buffer";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use std::mem::replace;
        use adtfuzz_tests::fault;
        use std::collections::VecDeque;
        type T = u8;

        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct Subject {
            items: VecDeque<T>,
            capacity: usize,
        }

        impl Subject {
            fn new(capacity: usize) -> Self {
                Subject { items: VecDeque::new(), capacity }
            }

            fn is_full(&self) -> bool {
                self.items.len() == self.capacity
            }

            fn push_back(&mut self, x: T) -> Option<T> {
                if self.capacity == 0 || self.is_full() && fault("drops the newest") { return Some(x) }
                let evicted = if self.is_full() { self.items.pop_front() } else { None };
                self.items.push_back(x);
                evicted
            }

            fn push_front(&mut self, x: T) -> Option<T> {
                self.items.make_contiguous().reverse();
                let evicted = self.push_back(x);
                self.items.make_contiguous().reverse();
                evicted
            }

            fn extend(&mut self, items: Vec<T>) {
                let most = if fault("extends by the oldest") { self.capacity } else { items.len() };
                items.into_iter().take(most).for_each(|x| _ = self.push_back(x));
            }

            fn place(&self, i: usize) -> usize {
                if WRAPS { i.checked_rem(self.items.len()).unwrap_or(i) } else { i }
            }
        }
    }
    instances {
        { const LIMIT: usize = usize::MAX; const WRAPS: bool = false; }
        { const LIMIT: usize = 5; const WRAPS: bool = true; }
        { const LIMIT: usize = 0; const WRAPS: bool = false; }
    }
    options {
        limit = LIMIT;
        positions_wrap = WRAPS;
    }
    bindings {
        new() => Subject::new(LIMIT);
        with_capacity(n: usize) => Subject::new(n);
        len(a: &Subject) => a.items.len();
        is_empty(a: &Subject) => a.items.is_empty();
        is_full(a: &Subject) => a.is_full();
        clear(a: &mut Subject) => a.items.clear();
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        hash(a: &Subject, b: &Subject) => { let state = RandomState::new(); state.hash_one(a) == state.hash_one(b) };
        capacity(a: &Subject) => a.capacity;
        rebuild(a: &mut Subject) => *a = a.clone();
        check_invariants(a: &Subject) => assert!(a.items.len() <= a.capacity);
        from_iter(items: List<T>) => { let mut a = Subject::new(LIMIT); a.extend(items); a };
        iter(a: &Subject) => a.items.iter();
        into_iter(a: Subject) => a.items.into_iter();
        iter_mut(a: &mut Subject) => a.items.iter_mut();
        range(a: &Subject, range: Bounds<usize>) => a.items.range(range);
        range_mut(a: &mut Subject, range: Bounds<usize>) => a.items.range_mut(range);
        front(a: &Subject) => a.items.front();
        back(a: &Subject) => a.items.back();
        contains(a: &Subject, x: T) => a.items.contains(&x);
        push_back(a: &mut Subject, x: T) => a.push_back(x);
        push_front(a: &mut Subject, x: T) => a.push_front(x);
        try_push_back(a: &mut Subject, x: T) => if a.is_full() { Err(x) } else { Ok(a.items.push_back(x)) };
        try_push_front(a: &mut Subject, x: T) => if a.is_full() { Err(x) } else { Ok(a.items.push_front(x)) };
        pop_front(a: &mut Subject) => a.items.pop_front();
        pop_back(a: &mut Subject) => a.items.pop_back();
        get(a: &Subject, i: usize) => a.items.get(a.place(i));
        index(a: &Subject, i: usize) => a.items[a.place(i)];
        nth_back(a: &Subject, i: usize) => a.items.iter().nth_back(i);
        get_mut(a: &mut Subject, i: usize, x: T) => { let i = a.place(i); a.items.get_mut(i).map(|old| replace(old, x)) };
        front_mut(a: &mut Subject, x: T) => a.items.front_mut().map(|old| replace(old, x));
        back_mut(a: &mut Subject, x: T) => a.items.back_mut().map(|old| replace(old, x));
        swap(a: &mut Subject, i: usize, j: usize) => a.items.swap(i, j);
        remove(a: &mut Subject, i: usize) => a.items.remove(i);
        swap_remove_front(a: &mut Subject, i: usize) => a.items.swap_remove_front(i);
        swap_remove_back(a: &mut Subject, i: usize) => a.items.swap_remove_back(i);
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        truncate(a: &mut Subject, len: usize) => a.items.truncate(len);
        truncate_front(a: &mut Subject, len: usize) => while a.items.len() > len { a.items.pop_front(); };
        drain(a: &mut Subject, range: Bounds<usize>) => a.items.drain(range);
        retain(a: &mut Subject, keep: Pred<T>) => a.items.retain(|x| keep(x));
        fill_spare(a: &mut Subject, x: T) => a.items.resize(a.capacity, x);
        fill(a: &mut Subject, x: T) => a.items = vec![x; if fault("fills its length") { a.items.len() } else { a.capacity }].into();
        make_contiguous(a: &mut Subject) => a.items.make_contiguous();
        as_slices(a: &Subject) => a.items.as_slices();
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["drops the newest", "extends by the oldest", "fills its length"]);
}
