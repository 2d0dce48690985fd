// `std::map` against `ordered-map`.

#include "adtfuzz.h"

#include <map>

using K = int;
using V = uint16_t;
using Subject = std::map<K, V>;

static const Subject::value_type *entry(const Subject &a, Subject::const_iterator at) {
    return at == a.end() ? nullptr : &*at;
}

Subject adt_new() { return {}; }
Subject adt_clone(const Subject &a) { return a; }
void adt_clone_from(Subject &a, const Subject &source) { a = source; }
size_t adt_len(const Subject &a) { return a.size(); }
bool adt_is_empty(const Subject &a) { return a.empty(); }
void adt_clear(Subject &a) { a.clear(); }
bool adt_eq(const Subject &a, const Subject &b) { return a == b; }
int adt_cmp(const Subject &a, const Subject &b) { return (a > b) - (a < b); }
void adt_insert(Subject &a, K key, V value) { a.insert_or_assign(key, value); }
void adt_insert_2(Subject &a, K key, V value) { a[key] = value; }
V adt_or_insert(Subject &a, K key, V value) { return a.try_emplace(key, value).first->second; }
bool adt_discard(Subject &a, K key) { return a.erase(key); }
bool adt_contains_key(const Subject &a, K key) { return a.count(key); }
ADT_CHECKED V adt_index(const Subject &a, K key) { return a.at(key); }
auto adt_get_key_value(const Subject &a, K key) { return entry(a, a.find(key)); }
auto adt_get_next(const Subject &a, K key) { return entry(a, a.lower_bound(key)); }
auto adt_first_key_value(const Subject &a) { return entry(a, a.begin()); }
auto adt_last_key_value(const Subject &a) { return a.empty() ? nullptr : &*a.rbegin(); }
auto &adt_iter(const Subject &a) { return a; }

std::optional<V> adt_remove(Subject &a, K key) {
    auto node = a.extract(key);
    return node ? std::optional(node.mapped()) : std::nullopt;
}

void adt_range(const Subject &a, K start, K end, void yield(K key, V value)) {
    for (auto at = a.lower_bound(start), stop = a.lower_bound(end); at != stop; ++at) yield(at->first, at->second);
}
