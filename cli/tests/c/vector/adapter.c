// Every form that a C binding can take, on a vector that is held by value.
#include "adtfuzz.h"

#include "../fault.h"

#define ADT_OPTION_LIMIT 300
#define ADT_OPTION_REMOVE_SWAPS false

typedef void *T;
typedef struct {
    size_t len;
    T items[ADT_OPTION_LIMIT];
} Subject;

void adt_new(Subject *a) { a->len = 0; }
void adt_drop(Subject *a) {}
Subject adt_clone(const Subject *a) { return *a; }
void adt_push(Subject *a, T x) { a->items[a->len++] = x; }
T adt_pop(Subject *a) { return a->len && !(planted("pop") && a->len == 70) ? a->items[--a->len] : NULL; }

#define COUNTER(name, amount) int adt_##name(const Subject *a) { return amount; }
COUNTER(len, (int)a->len)
COUNTER(capacity, planted("capacity") ? 2 : ADT_OPTION_LIMIT)

#if 0
void adt_clear(Subject *a) { abort(); }
#endif

void adt_extend(Subject *a, const T items[], size_t len) {
    for (size_t at = 0; at < len + (planted("extend") && len > 20); at++) adt_push(a, items[at]);
}

void adt_from_iter(const T *items, size_t len, Subject *a) { adt_extend(a, items, len); }

bool adt_try_push(Subject *a, T x, T *error) {
    if (a->len == ADT_OPTION_LIMIT) return *error = planted("try_push") ? NULL : x, false;
    return adt_push(a, x), true;
}

ADT_CHECKED T adt_index(const Subject *a, size_t i) {
    if (planted("lenient") && i == a->len) return NULL;
    if (i >= a->len || (planted("strict") && i == 3)) abort();
    return a->items[i];
}

bool adt_remove(Subject *a, unsigned char i, T *item) {
    if (i >= a->len) return planted("status");
    *item = a->items[i];
    memmove(&a->items[i], &a->items[i + 1], (--a->len - i) * sizeof(T));
    return true;
}

// Unchecked, so it is never called past the end.
Subject adt_split_off(Subject *a, size_t at) {
    Subject rest = {0};
    assert(at <= a->len);
    adt_extend(&rest, a->items + at, a->len - at);
    a->len = at + (planted("split_off") && rest.len == 2);
    return rest;
}

int adt_cmp(const Subject *a, const Subject *b) {
    for (size_t at = 0; at < a->len && at < b->len; at++)
        if (a->items[at] != b->items[at]) return a->items[at] < b->items[at] ? -7 : 7;
    return planted("cmp") ? 0 : (int)a->len - (int)b->len;
}

void adt_retain(Subject *a, bool (*keep)(T)) {
    size_t len = a->len;
    for (size_t at = a->len = 0; at < len; at++)
        if (keep(a->items[at]) || (planted("retain") && at == 2)) adt_push(a, a->items[at]);
}

void adt_range(const Subject *a, size_t first, size_t last, bool yield(T)) {
    while (first < last + !planted("range") && yield(a->items[first])) first++;
}

void adt_as_slice(const Subject *a, void yield(T item)) {
    for (size_t at = 0; at < a->len; at++) yield(a->items[planted("as_slice") && at == 40 ? 0 : at]);
}

void adt_into_iter(Subject a, void yield(T item)) {
    for (size_t at = 0; at < a.len; at++) yield(a.items[planted("into_iter") && at == 2 ? 1 : at]);
}

bool adt_check_invariants(const Subject *a) { return !planted("invariant") || a->len != 5; }
