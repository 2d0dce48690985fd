// GCC calls a function at each block, and libFuzzer reads counters: this keeps the one for the other.
#include <stdint.h>

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end);

enum { BITS = 13, COUNTERS = 1 << BITS };
static uint8_t counters[COUNTERS];
// libFuzzer wants an address and flags for each counter, and uses them only to print.
static uintptr_t places[2 * COUNTERS];

__attribute__((visibility("hidden"))) void __sanitizer_cov_trace_pc(void) {
    // An offset is the same wherever the library is loaded, so that a seed repeats a run.
    uint32_t offset = (uint32_t)((uintptr_t)counters - (uintptr_t)__builtin_return_address(0));
    counters[offset * 0x9e3779b1u >> (32 - BITS)]++;
}

__attribute__((constructor)) static void register_counters(void) {
    for (int at = 0; at < COUNTERS; at++) places[2 * at] = (uintptr_t)at + 1;
    __sanitizer_cov_8bit_counters_init(counters, counters + COUNTERS);
    __sanitizer_cov_pcs_init(places, places + 2 * COUNTERS);
}
