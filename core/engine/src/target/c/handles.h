// The handles of each type, numbered from 0 as they first appear in a case.
static struct adtf_handles {
    uint64_t *values;
    // An open hash table of twice `room` cells, each a handle's number plus one.
    size_t *cells, len, room;
} adtf_handles[ADTF_HANDLE_TYPES];

static inline size_t *adtf_handle_cell(const struct adtf_handles *known, uint64_t value) {
    size_t at = value * 0x9e3779b97f4a7c15u >> 32, *cell;
    while (*(cell = &known->cells[at++ % (2 * known->room)]) && known->values[*cell - 1] != value) {}
    return cell;
}

static inline uint64_t adtf_handle_number(int type, uint64_t value) {
    struct adtf_handles *known = &adtf_handles[type];
    if (known->len == known->room) {
        known->room = 2 * known->room + 16;
        known->values = (uint64_t *)realloc(known->values, known->room * sizeof(uint64_t));
        free(known->cells);
        known->cells = (size_t *)calloc(2 * known->room, sizeof(size_t));
        for (size_t at = 0; at < known->len; at++) *adtf_handle_cell(known, known->values[at]) = at + 1;
    }
    size_t *cell = adtf_handle_cell(known, value);
    if (!*cell) known->values[known->len] = value, *cell = ++known->len;
    return *cell - 1;
}

#define adtf_handle(type, number) (adtf_handles[type].values[number])

static inline void adtf_forget_handles(void) {
    for (int type = 0; type < ADTF_HANDLE_TYPES; type++) free(adtf_handles[type].values), free(adtf_handles[type].cells);
    memset(adtf_handles, 0, sizeof adtf_handles);
}
