//! CRoaring, through the croaring crate.

adtfuzz_adapter::adapter! {
    spec = "../roaring.adt";
    setup { type Subject = croaring::Bitmap; }
    options { greatest = u32::MAX; }
    bindings {
        new() => Subject::new();
        from_iter(members: List<u32>) => Subject::of(&members);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.cardinality();
        insert(a: &mut Subject, x: u32) => a.add_checked(x);
        remove(a: &mut Subject, x: u32) => a.remove_checked(x);
        insert_range(a: &mut Subject, range: Bounds<u32>) => a.add_range(range);
        remove_range(a: &mut Subject, range: Bounds<u32>) => a.remove_range(range);
        optimize(a: &mut Subject) => _ = a.run_optimize();
        iter(a: &Subject) => a.iter(), advance_to(it, x: u32) => if it.peek().is_some_and(|at| at < x) { it.reset_at_or_after(x) };
        serialize_plain(a: Subject) => { a.remove_run_compression(); a.serialize::<croaring::Portable>() };
        serialize(a: &Subject) => a.serialize::<croaring::Portable>();
        deserialize(bytes: Bytes) => Subject::try_deserialize::<croaring::Portable>(&bytes);
        union(a: &Subject, b: &Subject) => a.or(b);
        union_with(a: &mut Subject, b: &Subject) => a.or_inplace(b);
        intersection(a: &Subject, b: &Subject) => a.and(b);
        intersect_with(a: &mut Subject, b: &Subject) => a.and_inplace(b);
        difference(a: &Subject, b: &Subject) => a.andnot(b);
        difference_with(a: &mut Subject, b: &Subject) => a.andnot_inplace(b);
        symmetric_difference(a: &Subject, b: &Subject) => a.xor(b);
        symmetric_difference_with(a: &mut Subject, b: &Subject) => a.xor_inplace(b);
    }
}
