//! A hand-written model harness, as its maintainer would write it. Each call on the map counts,
//! the `len` after each operation too.

#![no_main]

use std::collections::BTreeMap;
use std::mem::replace;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Debug, arbitrary::Arbitrary)]
enum Op {
    Insert(u8, u16),
    Remove(u8),
    Get(u8),
    ContainsKey(u8),
    GetMut(u8, u16),
    First,
    Last,
    Iter,
}

static CALLS: AtomicU64 = AtomicU64::new(0);

extern "C" fn print_calls() {
    eprintln!("peer: {} calls checked", CALLS.load(Relaxed));
}

fn run(ops: &[Op]) {
    let (mut map, mut model) = (imbl::OrdMap::<u8, u16>::new(), BTreeMap::new());
    for op in ops {
        match *op {
            Op::Insert(key, value) => assert_eq!(map.insert(key, value), model.insert(key, value)),
            Op::Remove(key) => assert_eq!(map.remove(&key), model.remove(&key)),
            Op::Get(key) => assert_eq!(map.get(&key), model.get(&key)),
            Op::ContainsKey(key) => assert_eq!(map.contains_key(&key), model.contains_key(&key)),
            Op::GetMut(key, value) => {
                let swap = |old: &mut u16| replace(old, value);
                assert_eq!(map.get_mut(&key).map(swap), model.get_mut(&key).map(swap));
            }
            Op::First => assert_eq!(map.get_min().map(|(key, value)| (key, value)), model.first_key_value()),
            Op::Last => assert_eq!(map.get_max().map(|(key, value)| (key, value)), model.last_key_value()),
            Op::Iter => assert!(map.iter().eq(&model)),
        }
        assert_eq!(map.len(), model.len());
    }
    assert!(map.iter().eq(&model));
    CALLS.store(CALLS.load(Relaxed) + 2 * ops.len() as u64 + 2, Relaxed);
}

// SAFETY: `print_calls` is a plain function.
libfuzzer_sys::fuzz_target!(init: unsafe { libc::atexit(print_calls) }, |ops: Vec<Op>| run(&ops));
