//! `FixedBitSet`, with the few methods that 0.1 has, against `bit-vec`.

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
    }
}
