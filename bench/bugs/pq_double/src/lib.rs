//! `DoublePriorityQueue` against `keyed-priority-queue`.

adtfuzz_adapter::adapter! {
    spec = "keyed-priority-queue";
    setup {
        type K = u8;
        type V = u8;
        type Subject = priority_queue::DoublePriorityQueue<K, V>;
    }
    bindings {
        new() => Subject::new();
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len();
        clear(a: &mut Subject) => a.clear();
        eq(a: &Subject, b: &Subject) => a == b;
        push(a: &mut Subject, item: K, priority: V) => a.push(item, priority);
        push_increase(a: &mut Subject, item: K, priority: V) => a.push_increase(item, priority);
        push_decrease(a: &mut Subject, item: K, priority: V) => a.push_decrease(item, priority);
        change_priority(a: &mut Subject, item: K, priority: V) => a.change_priority(&item, priority);
        change_priority_by(a: &mut Subject, item: K, priority: V) => _ = a.change_priority_by(&item, |old| *old = priority);
        get(a: &Subject, item: K) => a.get(&item);
        remove(a: &mut Subject, item: K) => a.remove(&item);
        iter(a: &Subject) => a.iter();
        iter_mut(a: &mut Subject, wanted: Pred<V>, priority: V) =>
            a.iter_mut().for_each(|(_, old)| if wanted(old) { *old = priority });
        extend(a: &mut Subject, entries: List<(K, V)>) => a.extend(entries);
        from_iter(entries: List<(K, V)>) => Subject::from_iter(entries);
        from_vec(entries: List<(K, V)>) => Subject::from(entries);
        append(a: &mut Subject, b: &mut Subject) => a.append(b);
        push_new(a: &mut Subject, item: K, priority: V) => _ = a.push(item, priority);
        pop_min(a: &mut Subject) => a.pop_min();
        pop_max(a: &mut Subject) => a.pop_max();
        peek_min(a: &Subject) => a.peek_min();
        peek_max(a: &Subject) => a.peek_max();
    }
}
