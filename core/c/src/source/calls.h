// What surrounds each call and each case: aborts and exceptions are caught, and allocations counted.

#ifdef __cplusplus
extern "C" {
#endif
// These are there if AddressSanitizer is.
__attribute__((weak)) int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                                    void (*)(const volatile void *));
__attribute__((weak)) int __asan_report_present(void);
#ifdef __cplusplus
}
#endif

// While a binding runs, what is allocated and freed is its own. The compiler must not assume
// that `malloc` leaves these alone.
static volatile bool adtf_counting;
static volatile int64_t adtf_blocks;
static ADTF_UNWATCHED void adtf_on_malloc(const volatile void *block, size_t size) {
    if (adtf_counting) adtf_blocks = adtf_blocks + 1;
}
static ADTF_UNWATCHED void adtf_on_free(const volatile void *block) {
    if (adtf_counting) adtf_blocks = adtf_blocks - 1;
}

// The sort of which a binding has given a variant that does not exist.
static const char *adtf_no_variant;

static ADTF_UNWATCHED bool adtf_fail(adtf_state *frame, const char *function, const char *how, const char *more) {
    size_t len = (size_t)snprintf(frame->message, sizeof frame->message, "%s: %s\n%s", function, how, more);
    frame->message_len = len < sizeof frame->message ? len : sizeof frame->message - 1;
    return false;
}

typedef bool adtf_body(adtf_state *adtf_frame, const uint64_t *adtf_in, adtf_words *adtf_out);

ADTF_INLINE bool adtf_try(adtf_state *frame, adtf_body *body, const char *function) {
#ifdef __cpp_exceptions
    try {
        return body(frame, frame->args, &frame->out);
    } catch (...) {
        std::string how = "it throws ";
        char *type = abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), NULL, NULL, NULL);
        how += type ? type : "an exception";
        free(type);
        try {
            throw;
        } catch (const std::exception &error) {
            return adtf_fail(frame, function, how.c_str(), error.what());
        } catch (...) {
            return adtf_fail(frame, function, how.c_str(), "");
        }
    }
#else
    return body(frame, frame->args, &frame->out);
#endif
}

static sigjmp_buf adtf_landing;
static volatile bool adtf_may_abort;
static struct sigaction adtf_outer_action;

// POSIX lets a handler of SIGABRT jump away. If it returns, the process ends.
static ADTF_UNWATCHED void adtf_on_abort(int number, siginfo_t *info, void *context) {
    if (adtf_may_abort && !(__asan_report_present && __asan_report_present())) siglongjmp(adtf_landing, 1);
    if (adtf_outer_action.sa_flags & SA_SIGINFO) {
        adtf_outer_action.sa_sigaction(number, info, context);
    } else {
        sigaction(SIGABRT, &adtf_outer_action, NULL);
        raise(SIGABRT);
    }
}

static __attribute__((noinline, unused)) bool adtf_try_checked(adtf_state *frame, adtf_body *body, const char *function) {
    if (sigsetjmp(adtf_landing, 0)) return adtf_may_abort = false, adtf_fail(frame, function, "it aborts", "");
    adtf_may_abort = true;
    bool returned = adtf_try(frame, body, function);
    adtf_may_abort = false;
    return returned;
}

static ADTF_UNWATCHED bool adtf_leave(adtf_state *frame, bool returned, const char *function) {
    for (; adtf_loan_count > 0; adtf_loan_count--)
        adtf_loans[adtf_loan_count - 1].release(adtf_loans[adtf_loan_count - 1].block);
    adtf_counting = false;
    if (adtf_no_variant) returned = adtf_fail(frame, function, "it gives no variant of the result's sort", adtf_no_variant);
    adtf_no_variant = NULL;
    if (frame->out.len <= frame->out.capacity) return returned;
    frame->out.len = frame->out.capacity;
    return adtf_fail(frame, function, "the result does not end", "");
}

// The adapter begins a case at its first call, since the process that only reads the table begins one too.
static bool adtf_case_is_new;

#define ADTF_SLOT(slot) (&adtf_frame->objects[(slot) % ADTF_SLOTS])
#define ADTF_BODY(name) static bool name(adtf_state *adtf_frame, const uint64_t *adtf_in, adtf_words *adtf_out)
#define ADTF_ENTRY(name, body, checked, function) \
    static ADTF_UNWATCHED bool name(adtf_state *frame) { \
        if (adtf_case_is_new) adtf_case_is_new = false, adtf_begin_case(); \
        frame->out.len = 0, adtf_counting = true; \
        return adtf_leave(frame, checked ? adtf_try_checked(frame, body, function) : adtf_try(frame, body, function), function); \
    }

static void adtf_begin(void) {
#ifndef ADT_IGNORE_LEAKS
    static bool hooked;
    if (!hooked && __sanitizer_install_malloc_and_free_hooks)
        hooked = true, __sanitizer_install_malloc_and_free_hooks(adtf_on_malloc, adtf_on_free);
#endif
    adtf_blocks = 0;
    if (ADTF_CATCHES) {
        // For each case, since workers and libFuzzer set handlers of their own.
        struct sigaction ours, outer;
        memset(&ours, 0, sizeof ours);
        ours.sa_sigaction = adtf_on_abort, ours.sa_flags = SA_SIGINFO | SA_NODEFER;
        sigaction(SIGABRT, &ours, &outer);
        if (outer.sa_sigaction != adtf_on_abort) adtf_outer_action = outer;
    }
    adtf_case_is_new = true;
}

static uint64_t adtf_end(void) {
    if (ADTF_CATCHES) sigaction(SIGABRT, &adtf_outer_action, NULL);
    adtf_counting = true;
    adtf_free_strings();
    adtf_forget_handles();
    adtf_counting = false;
    return adtf_blocks > 0 ? (uint64_t)adtf_blocks : 0;
}
