// A hash table with open addressing.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table {
    struct cell { int32_t key; uint16_t value; bool used; } *cells;
    size_t size, len;
};

struct table *table_new(void);
void table_free(struct table *table);
uint16_t *table_find(struct table *table, int32_t key);
void table_put(struct table *table, int32_t key, uint16_t value);
bool table_take(struct table *table, int32_t key, uint16_t *value);
