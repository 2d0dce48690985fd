//! `RoaringBitmap` before 0.11 against `int-set`.

adtfuzz_adapter::adapter! {
    spec = "int-set";
    setup {
        type T = u32;
        type Subject = roaring::RoaringBitmap;

        /// Ranges are of `u64` in 0.7, and of `u32` from 0.8 on. A literal lets the compiler pick.
        fn widened<U: From<T>>(range: std::ops::Range<T>, _literal: U) -> std::ops::Range<U> {
            range.start.into()..range.end.into()
        }
    }
    options {
        greatest = u32::MAX;
    }
    bindings {
        new() => Subject::new();
        from_iter(members: List<T>) => Subject::from_iter(members);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        insert(a: &mut Subject, x: T) => a.insert(x);
        remove(a: &mut Subject, x: T) => a.remove(x);
        contains(a: &Subject, x: T) => a.contains(x);
        extend(a: &mut Subject, members: List<T>) => a.extend(members);
        first(a: &Subject) => a.min();
        last(a: &Subject) => a.max();
        union(a: Subject, b: &Subject) => a | b;
        intersection(a: Subject, b: &Subject) => a & b;
        difference(a: Subject, b: &Subject) => a - b;
        symmetric_difference(a: Subject, b: &Subject) => a ^ b;
        is_subset(a: &Subject, b: &Subject) => a.is_subset(b);
        is_disjoint(a: &Subject, b: &Subject) => a.is_disjoint(b);
        insert_range(a: &mut Subject, range: Range<T>) => a.insert_range(widened(range, 0));
        remove_range(a: &mut Subject, range: Range<T>) => a.remove_range(widened(range, 0));
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
    }
}
