// Enums, records, handles, bytes, a constructor that can fail, and a clock.
#include "adtfuzz.h"

#include "../fault.h"

#ifdef RIGHT
#define planted(name) false
#endif

struct timer { uint64_t at; int urgency; struct timer *next; };
typedef struct { struct timer *first; } Subject;

static uint64_t now;
void adt_begin_case(void) { now = 0; }
void adt_advance(unsigned ms) { now += ms; }

Subject *adt_new(void) { return calloc(1, sizeof(Subject)); }

void adt_drop(Subject *a) {
    for (struct timer *timer; (timer = a->first); free(timer)) a->first = timer->next;
    free(a);
}

struct timer *adt_add(Subject *a, unsigned delay, int urgency) {
    struct timer timer = {now + delay, planted("urgency") && a->first ? ADT_URGENCY_LOW : urgency, a->first};
    return a->first = memcpy(malloc(sizeof timer), &timer, sizeof timer);
}

Subject *adt_from_bytes(const uint8_t *delays, size_t len, int *refusal, size_t *excess) {
    if (len == 0) return *refusal = ADT_REFUSAL_EMPTY, NULL;
    if (len > 3u + planted("refusal")) return *refusal = ADT_REFUSAL_TOO_LONG, *excess = len - 3, NULL;
    Subject *a = adt_new();
    while (len--) adt_add(a, *delays++, ADT_URGENCY_LOW);
    return a;
}

bool adt_is_due(Subject *a, struct timer *timer) {
    struct timer *own = a->first;
    while (own && own != timer) own = own->next;
    return own && own->at + planted("late") <= now;
}

void adt_due(Subject *a, void yield(struct timer *timer, int urgency)) {
    for (struct timer *timer = a->first; timer; timer = timer->next)
        if (timer->at <= now) yield(timer, timer->urgency);
}
