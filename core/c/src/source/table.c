// Written by adtfuzz: an adapter, and the table through which it is called.
#include "@ADAPTER@"

// What follows is C and C++ at once, and any of it may go unused.
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-value"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <cxxabi.h>
#include <exception>
#include <string>
#include <tuple>
#include <typeinfo>
#endif

#define ADTF_INLINE static inline __attribute__((always_inline))
// For code that touches only our own memory, and whose paths say nothing of the code under test.
#ifdef __clang__
#define ADTF_UNWATCHED __attribute__((no_sanitize("address", "undefined", "coverage")))
#else
#define ADTF_UNWATCHED __attribute__((no_sanitize("address", "undefined")))
#endif

enum { ADTF_SLOTS = @SLOTS@, ADTF_LISTS = @LISTS@, ADTF_CATCHES = @CATCHES@ };
enum { @MOVES@ };

// The layouts of adtfuzz-adapter's `abi` module.
typedef struct { const void *start; size_t len; } adtf_slice;
typedef struct { uint64_t *start; size_t len, capacity; } adtf_words;
typedef struct {
    Subject *objects[ADTF_SLOTS];
    const uint64_t *args;
    size_t destination;
    adtf_words out;
    uint64_t shown_tags;
    size_t message_len;
    char message[512];
} adtf_state;
typedef bool adtf_call(adtf_state *);
typedef struct { adtf_slice name; uint64_t value; } adtf_setting;
typedef struct { adtf_slice name, signature, source; adtf_call *call; } adtf_binding;
typedef struct { adtf_slice setup, options, bindings; adtf_call *drop; } adtf_instance;
typedef struct {
    uint32_t version, line;
    adtf_slice file, folder, spec, instances;
    void (*begin)(void);
    uint64_t (*end)(void);
    uint64_t (*set_fuse)(uint64_t);
    adtf_call *audit;
} adtf_table;

static void adtf_begin_case(void) { @BEGIN@ }

@ELEMENTS@
@TYPES@
@WORDS@
@CALLS@
#define ADTF_SIZES(table, instance, binding, frame) \
    (sizeof(adtf_table) == table && sizeof(adtf_instance) == instance && sizeof(adtf_binding) == binding && \
     sizeof(adtf_state) == frame)
ADTF_ASSERT(ADTF_SIZES(@SIZES@), "the table is not laid out as adtfuzz reads it");

static adtf_slice adtf_text(const char *text) {
    adtf_slice slice = {text, strlen(text)};
    return slice;
}

// The texts up to a NULL, as one.
static char *adtf_join(const char *text, ...) {
    char *whole = (char *)calloc(1, 1);
    va_list more;
    for (va_start(more, text); text; text = va_arg(more, const char *))
        whole = strcat((char *)realloc(whole, strlen(whole) + strlen(text) + 1), text);
    va_end(more);
    return whole;
}

static adtf_binding adtf_bind(const char *name, const char *signature, const char *function, adtf_call *call) {
    adtf_binding binding = {adtf_text(name), adtf_text(signature), adtf_text(function), call};
    return binding;
}

static void *adtf_kept(const void *items, size_t size) { return memcpy(malloc(size), items, size); }

// C has no watched elements.
static uint64_t adtf_set_fuse(uint64_t count) { return 0; }
static bool adtf_audit(adtf_state *frame) { return true; }

@BOX@
@DROP_LINE@
static void adtf_replace(Subject **slot, Subject *made) { Subject *adtf_old = *slot; *slot = made; if (adtf_old) { @DROP@ } } ADTF_BODY(adtf_drop_body) { adtf_replace(ADTF_SLOT(adtf_frame->destination), NULL); return true; } ADTF_ENTRY(adtf_drop, adtf_drop_body, false, "adt_drop")
@GLUE@
#line 1 "the table"
#ifdef __cplusplus
extern "C"
#endif
__attribute__((visibility("default"))) const adtf_table *adtfuzz_adapter(void) {
    static const adtf_table *built;
    static const char *volatile mark = @MARK@;
    if (built || !mark) return built;
    adtf_binding bindings[] = {
@BINDINGS@
    };
#line 1 "the adapter's options"
    adtf_setting options[] = {@OPTIONS@{{NULL, 0}, 0}};
    adtf_instance instance = {
        adtf_text(adtf_join(@SETUP@, (char *)NULL)),
        {adtf_kept(options, sizeof options), sizeof options / sizeof *options - 1},
        {adtf_kept(bindings, sizeof bindings), sizeof bindings / sizeof *bindings},
        adtf_drop,
    };
    adtf_table table = {
        @VERSION@, 1, adtf_text(@FILE@), adtf_text(@FOLDER@), adtf_text(@SPEC@),
        {adtf_kept(&instance, sizeof instance), 1}, adtf_begin, adtf_end, adtf_set_fuse, adtf_audit,
    };
    return built = (const adtf_table *)adtf_kept(&table, sizeof table);
}
