/* Small steps for hand-written parsers. Each `take` moves the cursor only when it succeeds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

const char *skip_blanks(const char *text);
/* Cuts blanks off both ends, in place. */
char *trim(char *text);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
bool contains_any(const char *text, const char *const *parts,
                  size_t count); /* in any letter case */

/* These skip leading blanks. In `words`, a space stands for any run of blanks, or none. */
bool take(const char **cursor, const char *words);
bool take_decimal(const char **cursor, uint64_t max, uint64_t *value);
bool take_hex(const char **cursor, uint64_t max, uint64_t *value); /* "0x" is optional */
/* Hex after "0x", otherwise decimal: a leading zero never means octal. */
bool take_number(const char **cursor, uint64_t max, uint64_t *value);

/* Like take_number, for a string that holds nothing else. */
bool parse_number(const char *text, uint64_t max, uint64_t *value);
/* "0x2c90300a1b2c1", 16 bare hex digits, or "0002:c903:00a1:b2c1". */
bool parse_guid(const char *text, uint64_t *guid);
