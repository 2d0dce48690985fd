// Pointer number n. It is never NULL and points to nothing, and pointers order as their numbers do.
#define adtf_pointer(n) ((void *)(8 * (uintptr_t)(n) + 8))

static inline uint64_t adtf_pointer_number(uint64_t address) {
    return address % 8 ? UINT64_MAX : address / 8 - 1;
}

// Strings have up to seven of these letters, and are numbered in alphabetical order.
static const char adtf_letters[5][5] = {"a", "b", "\303\251", "\342\202\254", "\360\235\204\236"};
static const unsigned char adtf_letter_bytes[5] = {1, 1, 2, 3, 4};
// How many strings share their first letter, their first two, and so on.
static const uint32_t adtf_sharing[7] = {19531, 3906, 781, 156, 31, 6, 1};
enum { ADTF_STRING_BYTES = 32 };

static inline size_t adtf_spell(uint64_t number, char text[ADTF_STRING_BYTES]) {
    size_t len = 0;
    for (int at = 0; at < 7 && number--; number %= adtf_sharing[at++]) {
        size_t letter = number / adtf_sharing[at] % 5;
        memcpy(text + len, adtf_letters[letter], 4);
        len += adtf_letter_bytes[letter];
    }
    text[len] = 0;
    return len;
}

static inline uint64_t adtf_string_number(const char *text, size_t len) {
    uint64_t number = 0;
    for (int at = 0; len > 0; at++) {
        size_t letter = 0, bytes;
        while (letter < 5 && *text != *adtf_letters[letter]) letter++;
        if (at == 7 || letter == 5 || len < (bytes = adtf_letter_bytes[letter])) return UINT64_MAX;
        for (size_t byte = 1; byte < bytes; byte++)
            if (text[byte] != adtf_letters[letter][byte]) return UINT64_MAX;
        number += 1 + letter * adtf_sharing[at];
        text += bytes, len -= bytes;
    }
    return number;
}

// Each string is a new copy, so that comparing addresses shows. It lasts until the case ends.
static void *adtf_strings;

static inline char *adtf_string(const char *text) {
    size_t size = strlen(text) + 1;
    void **block = (void **)malloc(sizeof *block + size);
    *block = adtf_strings, adtf_strings = block;
    return (char *)memcpy(block + 1, text, size);
}

static inline char *adtf_string_for(uint64_t number) {
    char text[ADTF_STRING_BYTES];
    adtf_spell(number, text);
    return adtf_string(text);
}

static inline void adtf_free_strings(void) {
    for (void *block; (block = adtf_strings); free(block)) adtf_strings = *(void **)block;
}
