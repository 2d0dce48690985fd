// Lists, texts, predicates and iterator scripts, to and from words.

enum { ADTF_MAX_WORDS = 1 << 22 };

// A word past the capacity is counted, but not kept.
ADTF_INLINE void adtf_put(adtf_words *out, uint64_t word) {
    size_t at = out->len++;
    if (at < out->capacity) out->start[at] = word;
}

// What a call's arguments take lasts until it ends, be it by an abort.
typedef struct {
    void *block;
    void (*release)(void *);
} adtf_loan;
static adtf_loan adtf_loans[256];
static size_t adtf_loan_count;

static inline void *adtf_lend(void *block, void (*release)(void *)) {
    adtf_loan loan = {block, release};
    adtf_loans[adtf_loan_count++] = loan;
    return block;
}

#ifdef __cplusplus
template <class adtf_T> adtf_T *adtf_array(size_t len) {
    return (adtf_T *)adtf_lend(new adtf_T[len](), [](void *block) { delete[] (adtf_T *)block; });
}
#define ADTF_ARRAY(len, ...) adtf_array<__VA_ARGS__>(len)
#else
#define ADTF_ARRAY(len, type) ((type *)adtf_lend(calloc(len, sizeof(type)), free))
#endif

// The text is UTF-8, with a NUL after it.
static ADTF_UNWATCHED char *adtf_take_text(const uint64_t **in, size_t *len) {
    const uint64_t *codes = *in + 1, *end = *in = codes + codes[-1];
    size_t size = 1;
    for (const uint64_t *code = codes; code < end; code++)
        size += 1 + (*code >= 0x80) + (*code >= 0x800) + (*code >= 0x10000);
    char *text = (char *)adtf_lend(malloc(size), free), *at = text;
    for (; codes < end; codes++) {
        int more = (*codes >= 0x80) + (*codes >= 0x800) + (*codes >= 0x10000);
        *at++ = (char)((more ? 0xff80 >> more : 0) | *codes >> 6 * more);
        while (more--) *at++ = (char)(0x80 | (*codes >> 6 * more & 0x3f));
    }
    *at = 0, *len = size - 1;
    return text;
}

// A byte that is not UTF-8 becomes a number past all characters.
static inline void adtf_put_text(adtf_words *out, const unsigned char *text, size_t len) {
    static const uint32_t least[4] = {0, 0x80, 0x800, 0x10000};
    size_t head = out->len;
    adtf_put(out, 0);
    for (size_t at = 0, more; at < len; at += 1 + more) {
        uint32_t code = text[at];
        more = (code >= 0xc0) + (code >= 0xe0) + (code >= 0xf0);
        bool valid = code < 0x80 || (more > 0 && code < 0xf8 && more < len - at);
        code &= more ? 0x3fu >> more : 0x7f;
        for (size_t next = at + 1; valid && next <= at + more; next++)
            valid = text[next] >> 6 == 2, code = code << 6 | (text[next] & 0x3f);
        if (!valid || code < least[more] || code > 0x10ffff || code >> 11 == 0x1b) code = 0x110000u + text[at], more = 0;
        adtf_put(out, code);
    }
    if (head < out->capacity) out->start[head] = out->len - head - 1;
}

// A predicate is `Below(x)`, `AtLeast(x)`, `OneOf(list)` or `NoneOf(list)`.
static inline const uint64_t *adtf_after_pred(const uint64_t *pred) {
    return pred + 2 + (pred[0] < 2 ? 0 : pred[1]);
}

static ADTF_UNWATCHED bool adtf_holds(const uint64_t *pred, uint64_t word, bool has_sign) {
    bool holds = pred[0] < 2 && (has_sign ? (int64_t)word < (int64_t)pred[1] : word < pred[1]);
    for (uint64_t at = 0; pred[0] >= 2 && at < pred[1] && !holds; at++) holds = pred[2 + at] == word;
    return holds != (pred[0] % 2 == 1);
}

// The items that a binding has given so far. Item n is the words from `starts[n]` to `starts[n + 1]`.
typedef struct {
    adtf_words words;
    uint64_t count, wanted;
    uint32_t starts[ADTF_MAX_WORDS + 1];
    uint64_t room[ADTF_MAX_WORDS];
} adtf_list;
static adtf_list adtf_lists[ADTF_LISTS];

static ADTF_UNWATCHED void adtf_start_list(adtf_list *list, uint64_t wanted) {
    adtf_words words = {list->room, 0, ADTF_MAX_WORDS};
    list->words = words, list->count = 0, list->wanted = wanted;
}

// Says whether more are wanted.
static ADTF_UNWATCHED bool adtf_end_item(adtf_list *list) {
    if (++list->count > ADTF_MAX_WORDS || list->words.len > ADTF_MAX_WORDS) return false;
    list->starts[list->count] = (uint32_t)list->words.len;
    return list->count < list->wanted;
}

// How many items a script can reach. It is a count, and then each move with its number, if it has one.
static ADTF_UNWATCHED uint64_t adtf_consumed(const uint64_t *script) {
    uint64_t total = 0;
    for (uint64_t moves = *script++; moves--;) {
        uint64_t move = *script++, n = move == ADTF_NTH || move == ADTF_TAKE ? *script++ : 0;
        if (move > ADTF_TAKE || n > ADTF_MAX_WORDS) return UINT64_MAX;
        total += n + (move == ADTF_NEXT || move == ADTF_NTH);
    }
    return total;
}

// Writes a head, and then `count` items from `first` on.
static ADTF_UNWATCHED void adtf_put_items(adtf_words *out, const adtf_list *list, uint64_t head, uint64_t first,
                                          uint64_t count) {
    size_t start = count ? list->starts[first] : 0, len = count ? list->starts[first + count] - start : 0;
    adtf_put(out, head);
    if (out->len + len <= out->capacity) memcpy(out->start + out->len, list->room + start, len * sizeof(uint64_t));
    out->len += len;
}

// Writes the list, or what each move of a script would give on an iterator over it.
static ADTF_UNWATCHED void adtf_put_list(adtf_words *out, const adtf_list *list, const uint64_t *script) {
    static const uint64_t whole[] = {1, ADTF_FOLD};
    if (list->count > ADTF_MAX_WORDS || list->words.len > ADTF_MAX_WORDS) {
        out->len = out->capacity + 1;
        return;
    }
    script = script ? script : whole;
    for (uint64_t moves = *script++, at = 0; moves--;) {
        uint64_t move = *script++, n = move == ADTF_NTH || move == ADTF_TAKE ? *script++ : 0, left = list->count - at;
        if (move == ADTF_NEXT || move == ADTF_NTH) {
            adtf_put_items(out, list, n < left, at + n, n < left);
            if (n >= left) return;
            at += n + 1;
        } else if (move == ADTF_SIZE_HINT) {
            adtf_put(out, 0), adtf_put(out, UINT64_MAX);
        } else if (move == ADTF_COUNT) {
            adtf_put(out, left);
        } else if (move == ADTF_LAST) {
            adtf_put_items(out, list, left > 0, list->count - 1, left > 0);
        } else {
            n = move == ADTF_TAKE && n < left ? n : left;
            adtf_put_items(out, list, n, at, n);
        }
    }
}
