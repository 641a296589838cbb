/* The bytes of a file or of standard input ("-"), decompressed if it is gzip or zstd. */
#pragma once

#include "base/error.h"

typedef struct Input Input;

/* `limit` bounds the size, both as stored and as decompressed. */
Input *input_open(const char *path, uint64_t limit, Error *error);
void input_close(Input *input); /* accepts NULL */
void input_close_at(Input *const *input);
#define AUTO_INPUT AUTO(input_close_at)

/* The next bytes, without consuming them. The first call gives at least 64 unless the input is
 * shorter. 0 means the end, or a failure. */
size_t input_peek(Input *input, const uint8_t **bytes);
void input_consume(Input *input, size_t count);
bool input_read(Input *input, void *to, size_t count);

/* Its name, such as "xz"; or NULL. */
const char *input_unsupported_compression(Input *input);
void input_tighten_limit(Input *input, uint64_t limit);
/* See file_protect. */
void input_protect(const Input *input);
const char *input_name(const Input *input);
/* Why the input ended early, with its name; NULL if it has not. */
const char *input_failure(const Input *input);
