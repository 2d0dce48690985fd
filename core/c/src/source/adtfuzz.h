#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <optional>
#include <string>
#include <tuple>
#endif

// Marks a binding that must abort or throw where the spec says that it panics.
#define ADT_CHECKED
