#include "adtfuzz.h"

#include "../fault.h"
#include "table.h"

typedef int32_t K;
typedef uint16_t V;
typedef struct table Subject;

Subject *adt_new(void) { return table_new(); }
void adt_drop(Subject *a) { table_free(a); }
size_t adt_len(Subject *a) { return a->len; }
void adt_insert(Subject *a, K key, V value) { table_put(a, key, value); }
const V *adt_get(Subject *a, K key) { return table_find(a, key); }
bool adt_remove(Subject *a, K key, V *value) { return table_take(a, key, value); }
// A stub, which is not bound.
void adt_clear(Subject *a);

void adt_iter(Subject *a, void yield(K key, V value)) {
    for (struct cell *cell = a->cells + planted("skips"); cell < a->cells + a->size; cell++)
        if (cell->used) yield(cell->key, planted("blurs") ? cell->value | 1 : cell->value);
}
