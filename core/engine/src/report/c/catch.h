// Runs a statement that may abort or throw, and notes whether it did.
#include <setjmp.h>
#include <signal.h>
static sigjmp_buf adtf_landing;
static volatile bool adtf_panicked;
static void adtf_on_abort(int number) { siglongjmp(adtf_landing, number); }
#ifdef __cplusplus
#define ADTF_TRY(...) try { __VA_ARGS__ } catch (...) {}
#else
#define ADTF_TRY(...) { __VA_ARGS__ }
#endif
#define ADTF_CATCH(...) do { \
    adtf_panicked = true; \
    signal(SIGABRT, adtf_on_abort); \
    if (!sigsetjmp(adtf_landing, 1)) { ADTF_TRY(__VA_ARGS__ adtf_panicked = false;) } \
    signal(SIGABRT, SIG_DFL); \
} while (0)
