/* Suggestions for misspelt words. */
#pragma once

#include "base/text.h"

/* The candidate that `word` is probably a misspelling of, or NULL. */
const char *text_closest(const char *word, const char *const *candidates, size_t count);
/* " (did you mean 'x'?)", or nothing. */
Label text_suggestion(const char *word, const char *const *candidates, size_t count);
