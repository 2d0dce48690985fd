// Texts in and out, on a buffer that moves as it grows.
#include "adtfuzz.h"

#include "../fault.h"

#define ADT_OPTION_POSITIONS_COUNT_CHARS false

typedef struct buffer { size_t len; char bytes[]; } Subject;

Subject *adt_new(void) { return calloc(1, sizeof(Subject)); }
void adt_drop(Subject *a) { free(a); }
size_t adt_len(Subject *a) { return a->len; }
const char *adt_as_str(Subject *a, size_t *len) { return *len = a->len - (planted("cuts") && a->len == 2), a->bytes; }
void adt_truncate(Subject *a, size_t len) { a->len = len < a->len ? len : a->len; }

void adt_push_str(Subject **a, const char *text, size_t len) {
    len = planted("nul") ? strlen(text) : len;
    *a = realloc(*a, sizeof(Subject) + (*a)->len + len);
    memcpy((*a)->bytes + (*a)->len, text, len);
    (*a)->len += len;
}
