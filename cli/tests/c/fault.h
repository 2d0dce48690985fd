// Whether the fault with this name is planted. One build serves them all, and the type without any.
#pragma once
#include <stdlib.h>
#include <string.h>

static inline int planted(const char *name) {
    static const char *chosen;
    if (!chosen) chosen = getenv("FAULT") ? getenv("FAULT") : "";
    return *chosen == *name && !strcmp(chosen, name);
}
