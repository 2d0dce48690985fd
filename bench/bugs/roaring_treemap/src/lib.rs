//! `RoaringTreemap` against `int-set`.

adtfuzz_adapter::adapter! {
    spec = "int-set";
    setup {
        type T = u64;
        type Subject = roaring::RoaringTreemap;

        /// An iterator and the last member it has left. As in the baseline's harness, `advance_to` has a
        /// narrower form for runs that must skip it, which is not called with a target past that member.
        struct Within<'a>(roaring::treemap::Iter<'a>, Option<T>);

        impl Iterator for Within<'_> {
            type Item = T;

            fn next(&mut self) -> Option<T> {
                let member = self.0.next();
                self.1 = self.1.filter(|&last| member.is_some_and(|member| member < last));
                member
            }
        }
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
        insert_range(a: &mut Subject, range: RangeInclusive<T>) => a.insert_range(range);
        remove_range(a: &mut Subject, range: RangeInclusive<T>) => a.remove_range(range);
        contains_range(a: &Subject, range: RangeInclusive<T>) => a.contains_range(range);
        range_cardinality(a: &Subject, range: RangeInclusive<T>) => a.range_cardinality(range);
        try_push(a: &mut Subject, x: T) => a.try_push(x).is_ok();
        rank(a: &Subject, x: T) => a.rank(x);
        select(a: &Subject, i: T) => a.select(i);
        optimize(a: &mut Subject) => _ = a.optimize();
        iter(a: &Subject) => a.iter(),
            advance_to(it, x: T) => it.advance_to(x),
            advance_back_to(it, x: T) => it.advance_back_to(x);
        iter(a: &Subject) => Within(a.iter(), a.max()),
            advance_to(it, x: T) => if Some(x) <= it.1 { it.0.advance_to(x) } else { it.by_ref().for_each(drop) };
        into_iter(a: Subject) => a.into_iter();
    }
}
