//! bitvec's `BitVec` against `bit-vec`.

// `shift_left` and `shift_right` have new names in 1.1.
#![allow(deprecated)]

adtfuzz_adapter::adapter! {
    spec = "bit-vec";
    setup {
        type Subject = bitvec::vec::BitVec<u8, bitvec::order::Lsb0>;
    }
    options {
        truncate_past_end_panics = false;
        remove_swaps = false;
        compares_blocks = false;
    }
    bindings {
        new() => Subject::new();
        from_elem(x: bool, n: usize) => Subject::repeat(x, n);
        slice(a: &Subject, range: Range<usize>) => a[range].to_bitvec();
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        push(a: &mut Subject, x: bool) => a.push(x);
        pop(a: &mut Subject) => a.pop();
        insert(a: &mut Subject, i: usize, x: bool) => a.insert(i, x);
        remove(a: &mut Subject, i: usize) => a.remove(i);
        set(a: &mut Subject, i: usize, x: bool) => a.set(i, x);
        extend(a: &mut Subject, bits: List<bool>) => a.extend(bits);
        extend_from_within(a: &mut Subject, range: Range<usize>) => a.extend_from_within(range);
        splice(a: &mut Subject, range: Range<usize>, bits: List<bool>) => Vec::from_iter(a.splice(range, bits));
        drain(a: &mut Subject, range: Range<usize>) => a.drain(range);
        truncate(a: &mut Subject, len: usize) => a.truncate(len);
        resize(a: &mut Subject, len: usize, x: bool) => a.resize(len, x);
        split_off(a: &mut Subject, at: usize) => a.split_off(at);
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        fill_range(a: &mut Subject, range: Range<usize>, x: bool) => a[range].fill(x);
        reverse_range(a: &mut Subject, range: Range<usize>) => a[range].reverse();
        rotate_left(a: &mut Subject, by: usize) => a.rotate_left(by);
        shift_left(a: &mut Subject, by: usize) => a.shift_left(by);
        shift_right(a: &mut Subject, by: usize) => a.shift_right(by);
        count_ones_in(a: &Subject, range: Range<usize>) => a[range].count_ones();
        first_one(a: &Subject) => a.first_one();
        last_zero(a: &Subject) => a.last_zero();
        iter(a: &Subject) => a.iter().by_vals();
    }
}
