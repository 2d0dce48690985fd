#include "table.h"

#include <assert.h>

#include "../fault.h"

static size_t home(const struct table *table, int32_t key) { return ((uint32_t)key * 2654435761u >> 12) % table->size; }

static struct cell *cell_for(struct table *table, int32_t key) {
    size_t at = home(table, key);
    while (table->cells[at].used && table->cells[at].key != key)
        at = planted("overflow") ? at + 1 : (at + 1) % table->size;
    return &table->cells[at];
}

struct table *table_new(void) {
    struct table empty = {calloc(4, sizeof(struct cell)), 4, 0};
    return memcpy(malloc(sizeof empty), &empty, sizeof empty);
}

void table_free(struct table *table) {
    free(table->cells);
    if (planted("double-free") && table->len == 2) free(table->cells);
    free(table);
}

uint16_t *table_find(struct table *table, int32_t key) {
    volatile int32_t doubled = planted("undefined") ? key * 2 : 0;
    (void)doubled;
    struct cell *cell = cell_for(table, key);
    return cell->used ? &cell->value : NULL;
}

static void grow(struct table *table) {
    struct table old = *table;
    assert(!planted("assert") || old.size < 64);
    table->size *= 2;
    table->cells = calloc(table->size, sizeof(struct cell));
    for (size_t at = 0; at < old.size; at++)
        if (old.cells[at].used) *cell_for(table, old.cells[at].key) = old.cells[at];
    if (!planted("leak")) free(old.cells);
}

void table_put(struct table *table, int32_t key, uint16_t value) {
    if (4 * table->len >= 3 * table->size) grow(table);
    struct cell *cell = cell_for(table, key);
    table->len += !cell->used;
    *cell = (struct cell){key, value, true};
}

bool table_take(struct table *table, int32_t key, uint16_t *value) {
    struct cell *cell = cell_for(table, key);
    if (!cell->used) return false;
    *value = cell->value, cell->used = false, table->len--;
    while (planted("hang") && *(volatile size_t *)&table->len == 1) {}
    // The keys behind the gap must move up, or they cannot be found.
    for (size_t at = cell - table->cells; !planted("gap") && table->cells[at = (at + 1) % table->size].used;) {
        struct cell moved = table->cells[at];
        table->cells[at].used = false;
        *cell_for(table, moved.key) = moved;
    }
    return true;
}
