// `std::deque` against `deque`.

#include "adtfuzz.h"

#include <algorithm>
#include <deque>

using T = uint32_t;
using Subject = std::deque<T>;

Subject adt_new() { return {}; }
Subject adt_from_iter(const T *items, size_t len) { return Subject(items, items + len); }
Subject adt_clone(const Subject &a) { return a; }
size_t adt_len(const Subject &a) { return a.size(); }
void adt_clear(Subject &a) { a.clear(); }
void adt_shrink_to_fit(Subject &a) { a.shrink_to_fit(); }
bool adt_eq(const Subject &a, const Subject &b) { return a == b; }
void adt_push_back(Subject &a, T x) { a.push_back(x); }
void adt_push_front(Subject &a, T x) { a.push_front(x); }
void adt_pop_back(Subject &a) { if (!a.empty()) a.pop_back(); }
void adt_pop_front(Subject &a) { if (!a.empty()) a.pop_front(); }
const T *adt_front(const Subject &a) { return a.empty() ? nullptr : &a.front(); }
const T *adt_back(const Subject &a) { return a.empty() ? nullptr : &a.back(); }
const T *adt_get(const Subject &a, size_t i) { return i < a.size() ? &a[i] : nullptr; }
ADT_CHECKED T adt_index(const Subject &a, size_t i) { return a.at(i); }
void adt_insert(Subject &a, size_t i, T x) { a.insert(a.begin() + i, x); }
void adt_remove_at(Subject &a, size_t i) { a.erase(a.begin() + i); }
void adt_resize(Subject &a, size_t len, T x) { a.resize(len, x); }
void adt_insert_many(Subject &a, size_t i, const T *items, size_t len) { a.insert(a.begin() + i, items, items + len); }
void adt_drain(Subject &a, size_t start, size_t end) { a.erase(a.begin() + start, a.begin() + end); }
void adt_retain(Subject &a, bool keep(T)) { a.erase(std::remove_if(a.begin(), a.end(), [&](T x) { return !keep(x); }), a.end()); }
auto &adt_iter(const Subject &a) { return a; }
