//! The bindings that the tests of maps and sets share, and a map on a `Vec`.

#![allow(dead_code, unused_macros, unused_imports)]

/// Entries in a line, found by looking at each.
#[derive(Clone, Debug)]
pub struct Line<K, V>(pub Vec<(K, V)>);

impl<K: Eq, V> Line<K, V> {
    pub fn new() -> Self {
        Line(Vec::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn position(&self, key: &K) -> Option<usize> {
        self.0.iter().position(|entry| entry.0 == *key)
    }

    pub fn get_key_value(&self, key: &K) -> Option<(&K, &V)> {
        self.iter().find(|entry| entry.0 == key)
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.get_key_value(key).map(|entry| entry.1)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.iter_mut().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// A new key goes to the back, and an old one stays where it is.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        if let Some(old) = self.get_mut(&key) {
            return Some(std::mem::replace(old, value));
        }
        self.0.push((key, value));
        None
    }

    pub fn replace_key(&mut self, key: K) -> Option<K> {
        self.position(&key).map(|at| std::mem::replace(&mut self.0[at].0, key))
    }

    pub fn remove_entry(&mut self, key: &K) -> Option<(K, V)> {
        self.position(key).map(|at| self.0.remove(at))
    }

    pub fn move_to(&mut self, key: &K, to: usize) -> Option<&mut V> {
        let entry = self.remove_entry(key)?;
        self.0.insert(to, entry);
        Some(&mut self.0[to].1)
    }

    pub fn move_to_back(&mut self, key: &K) -> Option<&mut V> {
        self.move_to(key, self.len().saturating_sub(1))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key, value));
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = (&K, &mut V)> {
        self.0.iter_mut().map(|(key, value)| (&*key, value))
    }

    pub fn into_iter(self) -> std::vec::IntoIter<(K, V)> {
        self.0.into_iter()
    }
}

/// Binds what `Collection` has, except `eq` and `into_iter`. The instances have keys `K` and a
/// `LIMIT`; each option is to follow `A` or `B`.
macro_rules! collection_adapter {
    (spec = $spec:literal; setup { $($setup:tt)* } options { $($options:tt)* } bindings { $($bindings:tt)* }) => {
        adtfuzz_adapter::adapter! {
            spec = $spec;
            setup {
                use adtfuzz_tests::fault;
                use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
                use std::mem::{replace, take};

                fn hash_of(a: &Subject) -> u64 {
                    let hash = |item| BuildHasherDefault::<DefaultHasher>::default().hash_one(item);
                    a.iter().map(hash).fold(0, u64::wrapping_add)
                }

                $($setup)*
            }
            instances {
                { type K = u8; const LIMIT: usize = usize::MAX; const A: bool = false; const B: bool = false; }
                { type K = Tagged; const LIMIT: usize = 12; const A: bool = true; const B: bool = false; }
                { type K = Tagged; const LIMIT: usize = 20; const A: bool = false; const B: bool = true; }
                { type K = u8; const LIMIT: usize = 0; const A: bool = true; const B: bool = true; }
            }
            options {
                limit = LIMIT;
                $($options)*
            }
            bindings {
                new() => Subject::new();
                with_capacity(n: usize) => Subject::new();
                len(a: &Subject) => a.len();
                is_empty(a: &Subject) => a.len() == 0;
                is_full(a: &Subject) => a.len() == LIMIT;
                clear(a: &mut Subject) => a.clear();
                clone(a: &Subject) => a.clone();
                clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
                hash(a: &Subject, b: &Subject) => hash_of(a) == hash_of(b);
                capacity(a: &Subject) => a.len() + 1;
                reserve(a: &mut Subject, n: usize) => ();
                shrink_to_fit(a: &mut Subject) => ();
                shrink_to(a: &mut Subject, n: usize) => ();
                rebuild(a: &mut Subject) => *a = a.clone();
                check_invariants(a: &Subject) => assert!(a.len() <= LIMIT);
                iter(a: &Subject) => a.iter();
                $($bindings)*
            }
        }
    };
}

/// Adds what `Keyed` has. The setup defines `replace_key`, `insert_entry`, `or_insert` and
/// `remove_entry`, in which maps differ.
macro_rules! keyed_adapter {
    (spec = $spec:literal; setup { $($setup:tt)* } options { $($options:tt)* } bindings { $($bindings:tt)* }) => {
        $crate::keyed::collection_adapter! {
            spec = $spec;
            setup {
                type V = u8;

                fn insert(a: &mut Subject, key: K, value: V) -> Option<V> {
                    if A {
                        replace_key(a, key.clone());
                    }
                    insert_entry(a, key, value)
                }

                fn extend(a: &mut Subject, entries: impl IntoIterator<Item = (K, V)>) {
                    entries.into_iter().for_each(|(key, value)| _ = insert(a, key, value));
                }

                fn collect(entries: impl IntoIterator<Item = (K, V)>) -> Subject {
                    let mut a = Subject::new();
                    extend(&mut a, entries);
                    a
                }

                fn fits(a: &Subject, key: &K) -> bool {
                    a.len() < LIMIT || a.get(key).is_some()
                }

                $($setup)*
            }
            options {
                insert_replaces_key = A;
                $($options)*
            }
            bindings {
                insert(a: &mut Subject, key: K, value: V) => insert(a, key, value);
                from_iter(entries: List<(K, V)>) => collect(entries);
                extend(a: &mut Subject, entries: List<(K, V)>) => extend(a, entries);
                unit(key: K, value: V) => collect([(key, value)]);
                insert_within_capacity(a: &mut Subject, key: K, value: V) =>
                    if fits(a, &key) { Ok(insert(a, key, value)) } else { Err((key, value)) };
                append(a: &mut Subject, b: &mut Subject) => extend(a, replace(b, Subject::new()).into_iter());
                get(a: &Subject, key: K) => a.get(&key);
                get_key_value(a: &Subject, key: K) => a.get_key_value(&key);
                contains_key(a: &Subject, key: K) => a.get(&key).is_some();
                index(a: &Subject, key: K) => a.get(&key).unwrap();
                remove(a: &mut Subject, key: K) => remove_entry(a, &key).map(|entry| entry.1);
                remove_entry(a: &mut Subject, key: K) => remove_entry(a, &key);
                discard(a: &mut Subject, key: K) => remove_entry(a, &key).is_some();
                remove_many(a: &mut Subject, keys: List<K>) => keys.iter().for_each(|key| _ = remove_entry(a, key));
                retain(a: &mut Subject, keep: Pred<V>) => a.retain(|_, value| keep(value));
                retain_keys(a: &mut Subject, keep: Pred<K>) => a.retain(|key, _| keep(key));
                get_mut(a: &mut Subject, key: K, value: V) => a.get_mut(&key).map(|old| replace(old, value));
                get_disjoint_mut(a: &mut Subject, j: K, k: K, x: V, y: V) => {
                    assert!(j != k);
                    (a.get_mut(&j).map(|old| replace(old, x)), a.get_mut(&k).map(|old| replace(old, y)))
                };
                fill_where(a: &mut Subject, chosen: Pred<K>, value: V) =>
                    a.iter_mut().filter(|entry| chosen(entry.0)).for_each(|entry| *entry.1 = value);
                or_insert(a: &mut Subject, key: K, value: V) => or_insert(a, key, value);
                or_insert_within_capacity(a: &mut Subject, key: K, value: V) =>
                    if fits(a, &key) { Ok(or_insert(a, key, value)) } else { Err(value) };
                insert_entry(a: &mut Subject, key: K, value: V) => insert_entry(a, key, value);
                and_modify(a: &mut Subject, key: K, modified: V, value: V) => {
                    a.get_mut(&key).map(|old| *old = modified);
                    or_insert(a, key, value)
                };
                try_insert(a: &mut Subject, key: K, value: V) => match a.get(&key) {
                    Some(&old) => Err(old),
                    None => Ok(or_insert(a, key, value)),
                };
                keys(a: &Subject) => a.iter().map(|entry| entry.0);
                values(a: &Subject) => a.iter().map(|entry| entry.1);
                iter_mut(a: &mut Subject) => a.iter_mut();
                values_mut(a: &mut Subject) => a.iter_mut().map(|entry| entry.1);
                into_keys(a: Subject) => a.into_iter().map(|entry| entry.0);
                into_values(a: Subject) => a.into_iter().map(|entry| entry.1);
                $($bindings)*
            }
        }
    };
}

/// Adds what `ByKey` has, for a map of std.
macro_rules! std_map_adapter {
    (spec = $spec:literal; setup { $($setup:tt)* } bindings { $($bindings:tt)* }) => {
        $crate::keyed::keyed_adapter! {
            spec = $spec;
            setup {
                fn replace_key(a: &mut Subject, key: K) {
                    a.remove(&key).map(|value| a.insert(key, value));
                }

                fn insert_entry(a: &mut Subject, key: K, value: V) -> Option<V> {
                    if fault("an entry replaces its key") {
                        replace_key(a, key.clone());
                    }
                    a.insert(key, value)
                }

                fn or_insert(a: &mut Subject, key: K, value: V) -> V {
                    *a.entry(key).or_insert(value)
                }

                fn remove_entry(a: &mut Subject, key: &K) -> Option<(K, V)> {
                    a.remove_entry(key)
                }

                fn merge(a: &Subject, b: &Subject, pick: fn(Option<V>, Option<V>) -> Option<V>) -> Subject {
                    let entry = |key: &K| Some((key.clone(), pick(a.get(key).copied(), b.get(key).copied())?));
                    a.keys().chain(b.keys()).filter_map(entry).collect()
                }

                fn is_submap(a: &Subject, b: &Subject) -> bool {
                    a.iter().all(|(key, value)| b.get(key) == Some(value))
                }

                $($setup)*
            }
            options {
                union_prefers_other = B;
            }
            bindings {
                eq(a: &Subject, b: &Subject) => a == b;
                into_iter(a: Subject) => a.into_iter();
                alter(a: &mut Subject, key: K, value: Option<V>) => match value {
                    Some(value) => insert(a, key, value),
                    None => a.remove(&key),
                };
                union(a: &Subject, b: &Subject) => match B || fault("the larger wins a union") && b.len() > a.len() {
                    true => merge(b, a, Option::or),
                    false => merge(a, b, Option::or),
                };
                intersection(a: &Subject, b: &Subject) => merge(a, b, |x, y| y.and(x));
                difference(a: &Subject, b: &Subject) => merge(a, b, |x, y| x.filter(|_| y.is_none()));
                symmetric_difference(a: &Subject, b: &Subject) => merge(a, b, Option::xor);
                union_with(a: &Subject, b: &Subject) => merge(a, b, Option::max);
                intersection_with(a: &Subject, b: &Subject) => merge(a, b, |x, y| Some(x?.max(y?)));
                is_submap(a: &Subject, b: &Subject) => is_submap(a, b);
                is_proper_submap(a: &Subject, b: &Subject) => is_submap(a, b) && a != b;
                $($bindings)*
            }
        }
    };
}

/// Binds what `Distinct` has, for a set of std.
macro_rules! std_set_adapter {
    (spec = $spec:literal; setup { $($setup:tt)* } bindings { $($bindings:tt)* }) => {
        $crate::keyed::collection_adapter! {
            spec = $spec;
            setup {
                fn insert(a: &mut Subject, x: K) -> bool {
                    if A || fault("insert replaces") { a.replace(x).is_none() } else { a.insert(x) }
                }

                $($setup)*
            }
            options {
                insert_replaces_key = A;
            }
            bindings {
                eq(a: &Subject, b: &Subject) => a == b;
                into_iter(a: Subject) => a.into_iter();
                insert(a: &mut Subject, x: K) => insert(a, x);
                from_iter(items: List<K>) => Subject::from_iter(items);
                extend(a: &mut Subject, items: List<K>) => a.extend(items);
                unit(x: K) => Subject::from([x]);
                insert_within_capacity(a: &mut Subject, x: K) =>
                    if a.len() < LIMIT || a.contains(&x) { Ok(insert(a, x)) } else { Err(x) };
                replace(a: &mut Subject, x: K) => a.replace(x);
                get_or_insert(a: &mut Subject, x: K) => {
                    a.insert(x.clone());
                    a.get(&x).unwrap()
                };
                append(a: &mut Subject, b: &mut Subject) => a.extend(take(b));
                contains(a: &Subject, x: K) => a.contains(&x);
                get(a: &Subject, x: K) => a.get(&x);
                remove(a: &mut Subject, x: K) => a.remove(&x);
                take(a: &mut Subject, x: K) => a.take(&x);
                remove_many(a: &mut Subject, items: List<K>) => items.iter().for_each(|x| _ = a.remove(x));
                retain(a: &mut Subject, keep: Pred<K>) => a.retain(|x| keep(x));
                bitor(a: &Subject, b: &Subject) => a | b;
                bitand(a: &Subject, b: &Subject) => a & b;
                sub(a: &Subject, b: &Subject) => if fault("sub is symmetric") { a ^ b } else { a - b };
                bitxor(a: &Subject, b: &Subject) => a ^ b;
                is_disjoint(a: &Subject, b: &Subject) => a.is_disjoint(b);
                is_subset(a: &Subject, b: &Subject) => a.is_subset(b);
                is_proper_subset(a: &Subject, b: &Subject) => a.is_subset(b) && a != b;
                is_superset(a: &Subject, b: &Subject) => a.is_superset(b);
                union(a: &Subject, b: &Subject) => a.union(b);
                intersection(a: &Subject, b: &Subject) => a.intersection(b);
                difference(a: &Subject, b: &Subject) => a.difference(b);
                symmetric_difference(a: &Subject, b: &Subject) => a.symmetric_difference(b);
                $($bindings)*
            }
        }
    };
}

pub(crate) use {collection_adapter, keyed_adapter, std_map_adapter, std_set_adapter};
