// The forms that C++ adds, and both kinds of string.
#include "adtfuzz.h"

#include <map>
#include <stdexcept>
#include <vector>

#include "../fault.h"

using K = std::string;
using V = const char *;
using Subject = std::map<K, V>;

Subject adt_new() { return {}; }
auto adt_len(const Subject &a) { return a.size(); }
auto &adt_iter(const Subject &a) { return a; }

void adt_insert(Subject &a, const K &key, V value) {
    if (planted("throws") && a.size() == 3) throw std::length_error("too full");
    a[key] = value;
}

void adt_extend(Subject &a, const K *keys, const V *values, size_t len) {
    for (size_t at = 0; at < len; at++)
        if (!planted("extend") || !a.count(keys[at])) a[keys[at]] = values[at];
}

ADT_CHECKED V adt_index(Subject &a, K key) { return planted("lenient") && !a.count(key) ? "" : a.at(key); }

std::optional<std::pair<K, V>> adt_pop_first(Subject &a) {
    if (a.empty()) return {};
    auto node = a.extract(planted("pop_first") ? --a.end() : a.begin());
    return std::pair(node.key(), node.mapped());
}

const V *adt_remove(Subject &a, K key) {
    static V kept;
    auto node = a.extract(key);
    return !node ? nullptr : planted("dangles") ? &node.mapped() : &(kept = node.mapped());
}

void adt_retain_keys(Subject &a, bool keep(const K &)) {
    for (auto at = a.begin(); at != a.end();) at = keep(at->first) != planted("retain") ? std::next(at) : a.erase(at);
}

std::vector<K> adt_into_keys(Subject a) {
    std::vector<K> keys;
    for (auto &[key, value] : a) keys.push_back(planted("into_keys") && key.size() > 3 ? key + "?" : key);
    return keys;
}
