// GLib's `GTree` against `ordered-map`.

#include "adtfuzz.h"

#include <glib.h>

typedef gpointer K;
typedef gpointer V;
typedef GTree Subject;

static int compare(gconstpointer left, gconstpointer right) { return (left > right) - (left < right); }

static bool entry(GTreeNode *node, K *key, V *value) {
    if (node) *key = g_tree_node_key(node), *value = g_tree_node_value(node);
    return node;
}

Subject *adt_new(void) { return g_tree_new(compare); }
void adt_drop(Subject *a) { g_tree_unref(a); }
int adt_len(Subject *a) { return g_tree_nnodes(a); }
void adt_clear(Subject *a) { g_tree_remove_all(a); }
void adt_insert(Subject *a, K key, V value) { g_tree_insert(a, key, value); }
void adt_insert_2(Subject *a, K key, V value) { g_tree_replace(a, key, value); }
bool adt_discard(Subject *a, K key) { return g_tree_remove(a, key); }
bool adt_discard_2(Subject *a, K key) { return g_tree_steal(a, key); }
V adt_get(Subject *a, K key) { return g_tree_lookup(a, key); }
bool adt_get_key_value(Subject *a, K key, K *found, V *value) { return g_tree_lookup_extended(a, key, found, value); }
bool adt_first_key_value(Subject *a, K *key, V *value) { return entry(g_tree_node_first(a), key, value); }
bool adt_last_key_value(Subject *a, K *key, V *value) { return entry(g_tree_node_last(a), key, value); }
bool adt_get_next(Subject *a, K key, K *found, V *value) { return entry(g_tree_lower_bound(a, key), found, value); }

bool adt_get_prev(Subject *a, K key, K *found, V *value) {
    GTreeNode *above = g_tree_upper_bound(a, key);
    return entry(above ? g_tree_node_previous(above) : g_tree_node_last(a), found, value);
}

void adt_iter(Subject *a, bool yield(K key, V value)) {
    GTreeNode *node = g_tree_node_first(a);
    while (node && yield(g_tree_node_key(node), g_tree_node_value(node))) node = g_tree_node_next(node);
}

void adt_range(Subject *a, K start, K end, void yield(K key, V value)) {
    for (GTreeNode *node = g_tree_lower_bound(a, start); node && g_tree_node_key(node) < end; node = g_tree_node_next(node))
        yield(g_tree_node_key(node), g_tree_node_value(node));
}

// An AVL tree of n nodes is less than 1.45 log2(n + 2) high.
bool adt_check_invariants(Subject *a) { return g_tree_height(a) <= 1.45 * g_bit_storage(g_tree_nnodes(a) + 2); }
