// Judy's bit set, Judy1, against `int-set`.

#include "adtfuzz.h"

#include <Judy.h>

typedef Pvoid_t Subject;

Subject adt_new(void) { return NULL; }
void adt_drop(Subject *a) { Judy1FreeArray(a, PJE0); }
void adt_clear(Subject *a) { Judy1FreeArray(a, PJE0); }
Word_t adt_len(Subject a) { return Judy1Count(a, 0, -1, PJE0); }
bool adt_insert(Subject *a, Word_t x) { return Judy1Set(a, x, PJE0); }
bool adt_remove(Subject *a, Word_t x) { return Judy1Unset(a, x, PJE0); }
bool adt_contains(Subject a, Word_t x) { return Judy1Test(a, x, PJE0); }
bool adt_first(Subject a, Word_t *x) { return *x = 0, Judy1First(a, x, PJE0); }
bool adt_last(Subject a, Word_t *x) { return *x = -1, Judy1Last(a, x, PJE0); }
Word_t adt_rank(Subject a, Word_t x) { return Judy1Count(a, 0, x, PJE0); }
bool adt_select(Subject a, uint32_t i, Word_t *x) { return Judy1ByCount(a, i + 1ul, x, PJE0); }
Word_t adt_range_cardinality(Subject a, Word_t first, Word_t last) { return Judy1Count(a, first, last, PJE0); }

void adt_iter(Subject a, bool yield(Word_t member)) {
    Word_t x = 0;
    for (int found = Judy1First(a, &x, PJE0); found && yield(x);) found = Judy1Next(a, &x, PJE0);
}
