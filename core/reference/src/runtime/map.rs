//! The prelude's `Map`: a shared `BTreeMap`, changed in place when it has one owner.

use std::collections::BTreeMap;
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::rc::Rc;

use super::Context;
use super::seq::Seq;
use super::show::{Printer, Show, Value};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Map<K, V>(Rc<BTreeMap<K, V>>);

fn owned<K: Clone, V: Clone>((key, value): (&K, &V)) -> (K, V) {
    (key.clone(), value.clone())
}

fn bound<K>(key: &K, or_at: bool) -> Bound<&K> {
    if or_at { Included(key) } else { Excluded(key) }
}

impl<K: Value, V: Value> Map<K, V> {
    #[inline(always)]
    fn edit(&mut self, cx: &mut Context) -> &mut BTreeMap<K, V> {
        if Rc::strong_count(&self.0) > 1 {
            cx.spend(self.0.len() * 2);
        }
        Rc::make_mut(&mut self.0)
    }
}

/// The prelude's native functions, with their signatures.
impl<K: Value, V: Value> Map<K, V> {
    pub fn new(_: &mut Context) -> Self {
        Map(Rc::default())
    }

    pub fn from(cx: &mut Context, entries: Seq<(K, V)>) -> Self {
        cx.spend(entries.count() * 8);
        // `collect` would keep the later of two equal keys.
        let mut map = BTreeMap::new();
        entries.iter().cloned().for_each(|(key, value)| drop(map.insert(key, value)));
        Map(Rc::new(map))
    }

    pub fn entries(cx: &mut Context, map: &Self) -> Seq<(K, V)> {
        cx.spend(map.0.len());
        let mut entries = Vec::with_capacity(map.0.len());
        map.0.iter().for_each(|entry| entries.push(owned(entry)));
        Seq::of(entries)
    }

    #[inline]
    pub fn len(_: &mut Context, map: &Self) -> i128 {
        map.0.len() as i128
    }

    #[inline]
    pub fn entry(_: &mut Context, map: &Self, key: &K) -> Option<(K, V)> {
        map.0.get_key_value(key).map(owned)
    }

    #[inline]
    pub fn insert(cx: &mut Context, mut map: Self, key: K, value: V) -> (Self, Option<V>) {
        let old = map.edit(cx).insert(key, value);
        (map, old)
    }

    #[inline]
    pub fn remove(cx: &mut Context, mut map: Self, key: &K) -> (Self, Option<(K, V)>) {
        let old = map.edit(cx).remove_entry(key);
        (map, old)
    }

    pub fn first(_: &mut Context, map: &Self) -> Option<(K, V)> {
        map.0.first_key_value().map(owned)
    }

    pub fn last(_: &mut Context, map: &Self) -> Option<(K, V)> {
        map.0.last_key_value().map(owned)
    }

    pub fn before(_: &mut Context, map: &Self, key: &K, or_at: bool) -> Option<(K, V)> {
        map.0.range((Unbounded, bound(key, or_at))).next_back().map(owned)
    }

    pub fn after(_: &mut Context, map: &Self, key: &K, or_at: bool) -> Option<(K, V)> {
        map.0.range((bound(key, or_at), Unbounded)).next().map(owned)
    }

    pub fn between(cx: &mut Context, map: &Self, first: &K, last: &K) -> Seq<(K, V)> {
        if first > last {
            return Seq::nil();
        }
        let entries = Seq::of(map.0.range((Included(first), Included(last))).map(owned).collect());
        cx.spend(entries.count());
        entries
    }

    pub fn split_off(cx: &mut Context, mut map: Self, key: &K) -> (Self, Self) {
        let rest = map.edit(cx).split_off(key);
        (map, Map(Rc::new(rest)))
    }
}

impl<K: Value, V: Value> Show for Map<K, V> {
    fn show(&self, printer: &mut Printer) {
        printer.call("Map::from", false, &[&Seq::of(self.0.iter().map(owned).collect())]);
    }
}
