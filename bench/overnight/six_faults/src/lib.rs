//! A vector with six planted faults. Most can be reached by several routes, and seen by several observers.

adtfuzz_adapter::adapter! {
    spec = "vec";
    setup {
        type T = Watched;
        type Subject = Vec<T>;

        /// A wrong result, which only later calls show.
        fn insert(a: &mut Subject, i: usize, x: T) {
            let i = if a.len() > 4 && i == 3 { 2 } else { i };
            a.insert(i, x)
        }

        /// A panic.
        fn remove(a: &mut Subject, i: usize) -> T {
            assert!(a.len() < 7 || i != 5, "planted");
            a.remove(i)
        }

        /// A segmentation fault.
        fn reverse(a: &mut Subject) {
            if a.len() >= 9 {
                // SAFETY: none; this is the fault.
                unsafe { (8 as *mut u8).write_volatile(0) }
            }
            a.reverse()
        }

        /// A hang.
        fn swap(a: &mut Subject, i: usize, j: usize) {
            while a.len() > 5 && i == j && i < a.len() {
                std::hint::spin_loop()
            }
            a.swap(i, j)
        }

        /// A double drop: an element that stays is dropped.
        fn truncate(a: &mut Subject, len: usize) {
            if len >= 2 && len < a.len().saturating_sub(3) {
                // SAFETY: none; this is the fault.
                drop(unsafe { std::ptr::read(&a[len - 1]) })
            }
            a.truncate(len)
        }

        /// A leak.
        fn clear(a: &mut Subject) {
            if a.len() > 2 {
                std::mem::forget(a.pop())
            }
            a.clear()
        }
    }
    bindings {
        new() => Subject::new();
        from_iter(items: List<T>) => Subject::from_iter(items);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        eq(a: &Subject, b: &Subject) => a == b;
        first(a: &Subject) => a.first();
        last(a: &Subject) => a.last();
        get(a: &Subject, i: usize) => a.get(i);
        contains(a: &Subject, x: T) => a.contains(&x);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        push(a: &mut Subject, x: T) => a.push(x);
        pop(a: &mut Subject) => a.pop();
        extend(a: &mut Subject, items: List<T>) => a.extend(items);
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        split_off(a: &mut Subject, at: usize) => a.split_off(at);
        swap_remove(a: &mut Subject, i: usize) => a.swap_remove(i);
        retain(a: &mut Subject, keep: Pred<T>) => a.retain(|x| keep(x));
        drain(a: &mut Subject, range: Bounds<usize>) => a.drain(range);
        insert(a: &mut Subject, i: usize, x: T) => insert(a, i, x);
        remove(a: &mut Subject, i: usize) => remove(a, i);
        reverse(a: &mut Subject) => reverse(a);
        swap(a: &mut Subject, i: usize, j: usize) => swap(a, i, j);
        truncate(a: &mut Subject, len: usize) => truncate(a, len);
        clear(a: &mut Subject) => clear(a);
    }
}
