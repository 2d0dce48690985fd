// GLib's `GHashTable` against `map`.

#include "adtfuzz.h"

#include <glib.h>

typedef gpointer K;
typedef gpointer V;
typedef GHashTable Subject;

Subject *adt_new(void) { return g_hash_table_new(NULL, NULL); }
void adt_drop(Subject *a) { g_hash_table_unref(a); }
guint adt_len(Subject *a) { return g_hash_table_size(a); }
void adt_clear(Subject *a) { g_hash_table_remove_all(a); }
void adt_insert(Subject *a, K key, V value) { g_hash_table_insert(a, key, value); }
void adt_insert_2(Subject *a, K key, V value) { g_hash_table_replace(a, key, value); }
V adt_get(Subject *a, K key) { return g_hash_table_lookup(a, key); }
bool adt_contains_key(Subject *a, K key) { return g_hash_table_contains(a, key); }
bool adt_discard(Subject *a, K key) { return g_hash_table_remove(a, key); }

bool adt_get_key_value(Subject *a, K key, K *found, V *value) {
    return g_hash_table_lookup_extended(a, key, found, value);
}

// `g_hash_table_steal_extended` is not bound to `remove_entry`: in GLib 2.74 it does not give the
// value of an entry whose key and value are the same pointer.

void adt_iter(Subject *a, bool yield(K key, V value)) {
    GHashTableIter it;
    gpointer key, value;
    for (g_hash_table_iter_init(&it, a); g_hash_table_iter_next(&it, &key, &value) && yield(key, value);) {}
}

void adt_retain(Subject *a, bool keep(V value)) {
    GHashTableIter it;
    gpointer value;
    for (g_hash_table_iter_init(&it, a); g_hash_table_iter_next(&it, NULL, &value);)
        if (!keep(value)) g_hash_table_iter_remove(&it);
}
