//! `RangeInclusiveMap` before 1.3 against `interval-map`.

adtfuzz_adapter::adapter! {
    spec = "interval-map";
    setup {
        type K = u8;
        type V = u8;
        type Subject = rangemap::RangeInclusiveMap<K, V>;
    }
    options {
        inclusive = true;
        empty_range_panics = true;
    }
    bindings {
        new() => Subject::new();
        clone(a: &Subject) => a.clone();
        insert(a: &mut Subject, range: RangeInclusive<K>, value: V) => a.insert(range, value);
        remove(a: &mut Subject, range: RangeInclusive<K>) => a.remove(range);
        get(a: &Subject, point: K) => a.get(&point);
        get_key_value(a: &Subject, point: K) => a.get_key_value(&point);
        contains_key(a: &Subject, point: K) => a.contains_key(&point);
        gaps(a: &Subject, range: RangeInclusive<K>) => a.gaps(&range);
        iter(a: &Subject) => a.iter();
    }
}
