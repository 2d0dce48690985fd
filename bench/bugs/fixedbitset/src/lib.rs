//! `FixedBitSet` against `bit-vec`.

adtfuzz_adapter::adapter! {
    spec = "bit-vec";
    setup {
        type Subject = fixedbitset::FixedBitSet;
    }
    options {
        capacity_is_length = true;
        clear_keeps_length = true;
        index_is_total = true;
        union_grows = true;
    }
    bindings {
        with_capacity(n: usize) => Subject::with_capacity(n);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        clear(a: &mut Subject) => a.clear();
        grow(a: &mut Subject, len: usize) => a.grow(len);
        put(a: &mut Subject, i: usize) => a.put(i);
        put(a: &mut Subject, i: usize) => a.insert(i);
        set(a: &mut Subject, i: usize, x: bool) => a.set(i, x);
        copy_bit(a: &mut Subject, from: usize, to: usize) => a.copy_bit(from, to);
        contains(a: &Subject, i: usize) => a.contains(i);
        index(a: &Subject, i: usize) => a[i];
        count_ones(a: &Subject) => a.count_ones(..);
        count_ones_in(a: &Subject, range: Range<usize>) => a.count_ones(range);
        count_zeros_in(a: &Subject, range: Range<usize>) => a.count_zeroes(range);
        all_in(a: &Subject, range: Range<usize>) => a.contains_all_in_range(range);
        any_in(a: &Subject, range: Range<usize>) => a.contains_any_in_range(range);
        fill_range(a: &mut Subject, range: Range<usize>, x: bool) => a.set_range(range, x);
        toggle_range(a: &mut Subject, range: Range<usize>) => a.toggle_range(range);
        extend_ones(a: &mut Subject, positions: List<usize>) => a.extend(positions);
        ones(a: &Subject) => a.ones();
        first_one(a: &Subject) => a.minimum();
        last_one(a: &Subject) => a.maximum();
        any(a: &Subject) => !a.is_clear();
        all(a: &Subject) => a.is_full();
        eq(a: &Subject, b: &Subject) => a == b;
        union_with(a: &mut Subject, b: &Subject) => a.union_with(b);
        intersect_with(a: &mut Subject, b: &Subject) => a.intersect_with(b);
        difference_with(a: &mut Subject, b: &Subject) => a.difference_with(b);
        symmetric_difference_with(a: &mut Subject, b: &Subject) => a.symmetric_difference_with(b);
        union_count(a: &Subject, b: &Subject) => a.union_count(b);
        intersection_count(a: &Subject, b: &Subject) => a.intersection_count(b);
        difference_count(a: &Subject, b: &Subject) => a.difference_count(b);
        symmetric_difference_count(a: &Subject, b: &Subject) => a.symmetric_difference_count(b);
        is_subset(a: &Subject, b: &Subject) => a.is_subset(b);
        is_disjoint(a: &Subject, b: &Subject) => a.is_disjoint(b);
    }
}
