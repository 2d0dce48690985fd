// What only the compiler knows of the adapter's types: their names for the engine, and their words.

typedef enum { ADTF_OTHER, ADTF_INTEGER, ADTF_TRUTH, ADTF_POINTER, ADTF_STRING } adtf_kind;

ADTF_INLINE uint64_t adtf_decode(adtf_kind kind, uint64_t word) {
    return kind == ADTF_STRING    ? (uintptr_t)adtf_string_for(word)
           : kind == ADTF_POINTER ? (uintptr_t)adtf_pointer(word)
                                  : word;
}

ADTF_INLINE uint64_t adtf_encode(adtf_kind kind, uint64_t bits) {
    const char *text = (const char *)(uintptr_t)bits;
    if (kind == ADTF_STRING) return text ? adtf_string_number(text, strlen(text)) : UINT64_MAX;
    return kind == ADTF_POINTER ? adtf_pointer_number(bits) : bits;
}

static inline const char *adtf_name(adtf_kind kind, bool has_sign, size_t size) {
    static const char *const integers[2][4] = {{"u8", "u16", "u32", "u64"}, {"i8", "i16", "i32", "i64"}};
    if (kind != ADTF_INTEGER) return kind == ADTF_TRUTH ? "bool" : kind == ADTF_STRING ? "String" : "u32";
    return integers[has_sign][(size > 1) + (size > 2) + (size > 4)];
}

#ifdef __cplusplus
template <class adtf_R, class... adtf_A> adtf_R adtf_result_of(adtf_R (*)(adtf_A...));

template <class adtf_T> constexpr adtf_kind adtf_kind_of() {
    if (std::is_same_v<adtf_T, bool>) return ADTF_TRUTH;
    if (std::is_integral_v<adtf_T>) return ADTF_INTEGER;
    if (std::is_convertible_v<adtf_T, std::string_view>) return ADTF_STRING;
    return std::is_pointer_v<adtf_T> ? ADTF_POINTER : std::is_enum_v<adtf_T> ? ADTF_INTEGER : ADTF_OTHER;
}

template <class adtf_T> ADTF_INLINE adtf_T adtf_value(uint64_t word) {
    if constexpr (std::is_same_v<adtf_T, std::string>) {
        char text[ADTF_STRING_BYTES];
        return std::string(text, adtf_spell(word, text));
    } else if constexpr (adtf_kind_of<adtf_T>() == ADTF_STRING) {
        return adtf_T(adtf_string_for(word));
    } else {
        return (adtf_T)adtf_decode(adtf_kind_of<adtf_T>(), word);
    }
}

template <class adtf_T> ADTF_INLINE uint64_t adtf_word(const adtf_T &value) {
    if constexpr (std::is_class_v<adtf_T> && adtf_kind_of<adtf_T>() == ADTF_STRING) {
        return adtf_string_number(std::string_view(value).data(), std::string_view(value).size());
    } else {
        return adtf_encode(adtf_kind_of<adtf_T>(), (uint64_t)value);
    }
}

#define ADTF_ASSERT static_assert
#define ADTF_SOME(...) std::declval<std::remove_reference_t<__VA_ARGS__> &>()
#define ADTF_TYPE(...) std::decay_t<decltype(__VA_ARGS__)>
#define ADTF_KIND(...) (adtf_kind_of<__VA_ARGS__>())
#define ADTF_SIGNED(...) (std::is_signed_v<__VA_ARGS__>)
#define ADTF_IS_POINTER(...) (std::is_pointer_v<__VA_ARGS__>)
#define ADTF_VALUE(word, ...) adtf_value<__VA_ARGS__>(word)
#define ADTF_WORD(...) adtf_word(__VA_ARGS__)
#else
#define ADTF_ASSERT _Static_assert
#define ADTF_SOME(type) (*(type *)0)
// The comma drops `const`.
#define ADTF_TYPE(value) __typeof__(((void)0, value))
// The builtin gives 1 to 4 for integers of all sorts, and 5 for pointers.
#define ADTF_CLASS(type) __builtin_classify_type(ADTF_SOME(type))
#define ADTF_KIND(type) \
    _Generic(ADTF_SOME(type), bool: ADTF_TRUTH, char *: ADTF_STRING, const char *: ADTF_STRING, \
             default: ADTF_CLASS(type) == 5 ? ADTF_POINTER : ADTF_CLASS(type) < 5 ? ADTF_INTEGER : ADTF_OTHER)
#define ADTF_SIGNED(type) (ADTF_CLASS(type) < 5 && (type)-1 < (type)0)
#define ADTF_IS_POINTER(type) (ADTF_CLASS(type) == 5)
#define ADTF_VALUE(word, type) ((type)adtf_decode(ADTF_KIND(type), word))
#define ADTF_WORD(value) adtf_encode(ADTF_KIND(ADTF_TYPE(value)), (uint64_t)(value))
#endif

#define ADTF_IS_ELEMENT(...) (ADTF_KIND(__VA_ARGS__) != ADTF_OTHER)
#define ADTF_IS_INTEGER(...) (ADTF_KIND(__VA_ARGS__) == ADTF_INTEGER)
#define ADTF_NAME(...) adtf_name(ADTF_KIND(__VA_ARGS__), ADTF_SIGNED(__VA_ARGS__), sizeof(__VA_ARGS__))
