/* Why something failed, as a sentence for the user. Safe to print whatever went into it. */
#pragma once

#include "base/text.h"

typedef struct {
    char text[2048];
} Error;

/* The arguments may include error->text itself, to add context. */
void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);

#define FAIL(error, ...) FAIL_WITH(false, error, __VA_ARGS__)
#define FAIL_WITH(result, error, ...) (error_set(error, __VA_ARGS__), result)

/* Finds `word` among the names of some `kind` of thing, or fails with a suggestion and the list. */
bool choose_name(const char *kind, const char *word, const char *const *names, size_t count,
                 size_t *index, Error *error);
