//! The roaring crate.

adtfuzz_adapter::adapter! {
    spec = "../roaring.adt";
    setup { type Subject = roaring::RoaringBitmap; }
    options { greatest = u32::MAX; }
    bindings {
        new() => Subject::new();
        from_iter(members: List<u32>) => Subject::from_iter(members);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        eq(a: &Subject, b: &Subject) => a == b;
        insert(a: &mut Subject, x: u32) => a.insert(x);
        remove(a: &mut Subject, x: u32) => a.remove(x);
        contains(a: &Subject, x: u32) => a.contains(x);
        insert_range(a: &mut Subject, range: Bounds<u32>) => a.insert_range(range);
        remove_range(a: &mut Subject, range: Bounds<u32>) => a.remove_range(range);
        remove_smallest(a: &mut Subject, n: u64) => a.remove_smallest(n);
        optimize(a: &mut Subject) => _ = a.optimize();
        iter(a: &Subject) => a.iter(),
            advance_to(it, x: u32) => it.advance_to(x),
            advance_back_to(it, x: u32) => it.advance_back_to(x);
        serialize(a: &Subject) => { let mut out = vec![]; a.serialize_into(&mut out).unwrap(); out };
        serialize_plain(a: Subject) => { let mut out = vec![]; a.remove_run_compression(); a.serialize_into(&mut out).unwrap(); out };
        deserialize(bytes: Bytes) => Subject::deserialize_from(&bytes[..]).ok();
        union(a: Subject, b: Subject) => a | b;
        union(a: Subject, b: &Subject) => a | b;
        union(a: &Subject, b: Subject) => a | b;
        union(a: &Subject, b: &Subject) => a | b;
        union_with(a: &mut Subject, b: Subject) => *a |= b;
        union_with(a: &mut Subject, b: &Subject) => *a |= b;
        intersection(a: Subject, b: Subject) => a & b;
        intersection(a: Subject, b: &Subject) => a & b;
        intersection(a: &Subject, b: Subject) => a & b;
        intersection(a: &Subject, b: &Subject) => a & b;
        intersect_with(a: &mut Subject, b: Subject) => *a &= b;
        intersect_with(a: &mut Subject, b: &Subject) => *a &= b;
        difference(a: Subject, b: Subject) => a - b;
        difference(a: Subject, b: &Subject) => a - b;
        difference(a: &Subject, b: Subject) => a - b;
        difference(a: &Subject, b: &Subject) => a - b;
        difference_with(a: &mut Subject, b: Subject) => *a -= b;
        difference_with(a: &mut Subject, b: &Subject) => *a -= b;
        symmetric_difference(a: Subject, b: Subject) => a ^ b;
        symmetric_difference(a: Subject, b: &Subject) => a ^ b;
        symmetric_difference(a: &Subject, b: Subject) => a ^ b;
        symmetric_difference(a: &Subject, b: &Subject) => a ^ b;
        symmetric_difference_with(a: &mut Subject, b: Subject) => *a ^= b;
        symmetric_difference_with(a: &mut Subject, b: &Subject) => *a ^= b;
    }
}
