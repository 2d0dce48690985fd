//! `bit-vec` against a `Vec<bool>`.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "bit-vec";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use std::mem::replace;
        use adtfuzz_tests::fault;
        type Subject = Vec<bool>;

        fn bit(bits: &[bool], i: usize) -> bool {
            i < bits.len() && bits[i]
        }

        fn find(bits: &[bool], x: bool) -> impl DoubleEndedIterator<Item = usize> {
            (0..bits.len()).filter(move |&i| bits[i] == x)
        }

        fn select(a: &[bool], b: &[bool], gate: fn(bool, bool) -> bool) -> impl Iterator<Item = usize> {
            (0..a.len().max(b.len())).filter(move |&i| gate(bit(a, i), bit(b, i)))
        }

        fn assign(a: &mut [bool], b: &[bool], gate: fn(bool, bool) -> bool) -> bool {
            let before = a.to_vec();
            (0..a.len()).for_each(|i| a[i] = gate(a[i], bit(b, i)));
            before != a
        }

        fn widen<'a>(a: &'a mut Subject, b: &[bool]) -> &'a mut Subject {
            if QUIRKS && a.len() < b.len() { a.resize(b.len(), false) }
            a
        }
    }
    instances {
        { const LIMIT: usize = usize::MAX; const QUIRKS: bool = false; }
        { const LIMIT: usize = 12; const QUIRKS: bool = true; }
    }
    options {
        limit = LIMIT;
        truncate_past_end_panics = QUIRKS;
        remove_swaps = QUIRKS;
        capacity_is_length = QUIRKS;
        clear_keeps_length = QUIRKS;
        index_is_total = QUIRKS;
        compares_blocks = QUIRKS;
        union_grows = QUIRKS;
    }
    bindings {
        new() => Subject::new();
        with_capacity(n: usize) => if QUIRKS { vec![false; n] } else { Subject::with_capacity(n) };
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        clear(a: &mut Subject) => if QUIRKS { a.fill(false) } else { a.clear() };
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => if QUIRKS { (a.len(), a).cmp(&(b.len(), b)) } else { a.cmp(b) };
        hash(a: &Subject, b: &Subject) => { let state = RandomState::new(); state.hash_one(a) == state.hash_one(b) };
        capacity(a: &Subject) => a.capacity();
        reserve(a: &mut Subject, n: usize) => a.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        shrink_to(a: &mut Subject, n: usize) => a.shrink_to(n);
        rebuild(a: &mut Subject) => *a = a.clone();
        check_invariants(a: &Subject) => assert!(a.len() <= LIMIT);
        iter(a: &Subject) => a.iter();
        into_iter(a: Subject) => a.into_iter();
        iter_mut(a: &mut Subject) => a.iter_mut();
        first(a: &Subject) => a.first();
        last(a: &Subject) => a.last();
        get(a: &Subject, i: usize) => a.get(i);
        index(a: &Subject, i: usize) => if QUIRKS { bit(a, i) } else { a[i] };
        contains(a: &Subject, i: usize) => bit(a, i);
        range(a: &Subject, range: Range<usize>) => a[range].iter();
        range_mut(a: &mut Subject, range: Range<usize>) => a[range].iter_mut();
        from_iter(items: List<bool>) => Subject::from_iter(items);
        from_elem(x: bool, n: usize) => Subject::from(vec![x; n]);
        slice(a: &Subject, range: Range<usize>) => a[range].to_vec();
        push(a: &mut Subject, x: bool) => a.push(x);
        pop(a: &mut Subject) => a.pop();
        get_mut(a: &mut Subject, i: usize, x: bool) => a.get_mut(i).map(|old| replace(old, x));
        set(a: &mut Subject, i: usize, x: bool) => replace(&mut a[i], x);
        swap(a: &mut Subject, i: usize, j: usize) => a.swap(i, j);
        insert(a: &mut Subject, i: usize, x: bool) => a.insert(i, x);
        remove(a: &mut Subject, i: usize) => if QUIRKS { a.swap_remove(i) } else { a.remove(i) };
        swap_remove(a: &mut Subject, i: usize) => a.swap_remove(i);
        extend(a: &mut Subject, items: List<bool>) => a.extend(items);
        extend_from_within(a: &mut Subject, range: Bounds<usize>) => a.extend_from_within(range);
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        extend_from(a: &mut Subject, b: &Subject) => a.extend(b.clone());
        split_off(a: &mut Subject, at: usize) => a.split_off(at);
        truncate(a: &mut Subject, len: usize) => { assert!(!QUIRKS || len <= a.len()); a.truncate(len) };
        resize(a: &mut Subject, len: usize, x: bool) => a.resize(len, x);
        resize_with(a: &mut Subject, len: usize, x: bool) => a.resize_with(len, || x);
        drain(a: &mut Subject, range: Bounds<usize>) => a.drain(range);
        splice(a: &mut Subject, range: Bounds<usize>, items: List<bool>) => a.splice(range, items);
        fill_range(a: &mut Subject, range: Range<usize>, x: bool) => a[range].fill(x);
        reverse_range(a: &mut Subject, range: Range<usize>) => a[range].reverse();
        copy_within(a: &mut Subject, range: Bounds<usize>, to: usize) => a.copy_within(range, to);
        retain(a: &mut Subject, keep: Pred<bool>) => a.retain(|x| keep(x));
        fill(a: &mut Subject, x: bool) => a.fill(x);
        reverse(a: &mut Subject) => a.reverse();
        rotate_left(a: &mut Subject, by: usize) => a.rotate_left(by);
        rotate_right(a: &mut Subject, by: usize) => a.rotate_right(by);
        put(a: &mut Subject, i: usize) => replace(&mut a[i], true);
        toggle(a: &mut Subject, i: usize) => a[i] ^= true;
        copy_bit(a: &mut Subject, from: usize, to: usize) => a[to] = a[from];
        grow(a: &mut Subject, len: usize) => a.resize(len.max(a.len()), false);
        grow_by(a: &mut Subject, more: usize, x: bool) => a.resize(a.len() + more, x);
        extend_ones(a: &mut Subject, positions: List<usize>) => for i in positions { a.resize(a.len().max(i + 1), false); a[i] = true };
        ones(a: &Subject) => find(a, true);
        zeros(a: &Subject) => find(a, false);
        into_ones(a: Subject) => Vec::from_iter(find(&a, true));
        count_ones(a: &Subject) => find(a, true).filter(|&i| i < 64 || !fault("counts one block")).count();
        count_zeros(a: &Subject) => find(a, false).count();
        first_one(a: &Subject) => find(a, true).next();
        first_zero(a: &Subject) => find(a, false).next();
        last_one(a: &Subject) => find(a, true).next_back();
        last_zero(a: &Subject) => find(a, false).next_back();
        leading_zeros(a: &Subject) => a.iter().take_while(|x| !**x).count();
        leading_ones(a: &Subject) => a.iter().take_while(|x| **x).count();
        trailing_zeros(a: &Subject) => a.iter().rev().take_while(|x| !**x).count();
        trailing_ones(a: &Subject) => a.iter().rev().take_while(|x| **x).count();
        any(a: &Subject) => a.contains(&true);
        all(a: &Subject) => !a.contains(&false);
        count_ones_in(a: &Subject, range: Range<usize>) => find(&a[range], true).count();
        count_zeros_in(a: &Subject, range: Range<usize>) => find(&a[range], false).count();
        any_in(a: &Subject, range: Range<usize>) => a[range].contains(&true);
        all_in(a: &Subject, range: Range<usize>) => !a[range].contains(&false);
        ones_in(a: &Subject, range: Range<usize>) => find(&a[range], true);
        toggle_range(a: &mut Subject, range: Range<usize>) => a[range].iter_mut().for_each(|x| *x ^= true);
        negate(a: &mut Subject) => a.iter_mut().for_each(|x| *x ^= true);
        shift_left(a: &mut Subject, by: usize) => { if !fault("rotates for a shift") { a[..by].fill(false) } a.rotate_left(by) };
        shift_right(a: &mut Subject, by: usize) => { a.rotate_right(by); a[..by].fill(false) };
        union_with(a: &mut Subject, b: &Subject) => _ = assign(widen(a, b), b, |x, y| x | y);
        symmetric_difference_with(a: &mut Subject, b: &Subject) => _ = assign(widen(a, b), b, |x, y| x ^ y);
        intersect_with(a: &mut Subject, b: &Subject) => if fault("keeps its tail") { a.iter_mut().zip(b).for_each(|(x, y)| *x &= y) } else { assign(a, b, |x, y| x & y); };
        difference_with(a: &mut Subject, b: &Subject) => _ = assign(a, b, |x, y| x & !y);
        union(a: &Subject, b: &Subject) => select(a, b, |x, y| x | y);
        union_count(a: &Subject, b: &Subject) => select(a, b, |x, y| x | y).count();
        symmetric_difference(a: &Subject, b: &Subject) => select(a, b, |x, y| x ^ y);
        symmetric_difference_count(a: &Subject, b: &Subject) => select(a, b, |x, y| x ^ y).count();
        intersection(a: &Subject, b: &Subject) => select(a, b, |x, y| x & y);
        intersection_count(a: &Subject, b: &Subject) => select(a, b, |x, y| x & y).count();
        difference(a: &Subject, b: &Subject) => select(a, b, |x, y| x & !y);
        difference_count(a: &Subject, b: &Subject) => select(a, b, |x, y| x & !y).count();
        is_disjoint(a: &Subject, b: &Subject) => !find(a, true).any(|i| bit(b, i));
        is_subset(a: &Subject, b: &Subject) => find(a, true).all(|i| bit(b, i));
        is_superset(a: &Subject, b: &Subject) => find(b, true).all(|i| bit(a, i));
        and(a: &mut Subject, b: &Subject) => assign(a, b, |x, y| x & y);
        or(a: &mut Subject, b: &Subject) => assign(a, b, |x, y| x | y);
        xor(a: &mut Subject, b: &Subject) => assign(a, b, |x, y| x ^ y);
        and_not(a: &mut Subject, b: &Subject) => assign(a, b, |x, y| x & !y);
        nand(a: &mut Subject, b: &Subject) => assign(a, b, |x, y| !(x & y));
        nor(a: &mut Subject, b: &Subject) => assign(a, b, |x, y| !(x | y));
        xnor(a: &mut Subject, b: &Subject) => assign(a, b, |x, y| x == y);
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["counts one block", "rotates for a shift", "keeps its tail"]);
}
