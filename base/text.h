/* Building strings. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"
#include "base/utf8.h"

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* A growing string. A zeroed one is empty. */
typedef struct {
    char *data;
    size_t length, capacity;
} Text;

void text_add(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_list(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* The same with the arguments that the calling function has after `format`. */
#define TEXT_ADD_ARGUMENTS(text, format)                                                           \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        text_add_list(text, format, arguments);                                                    \
        va_end(arguments);                                                                         \
    } while (0)
/* Adds `separator` unless the text is empty. */
void text_separate(Text *text, const char *separator);
const char *text_of(const Text *text) __attribute__((returns_nonnull));
/* Hands the string to the caller, who frees it. */
char *text_release(Text *text) __attribute__((returns_nonnull));
void text_free(Text *text);

/* A formatted string, made printable. The caller frees it. */
char *text_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
/* Appends one, which the array owns. */
void strings_add(Strings *strings, const char *format, ...) PRINTF_LIKE(2);

/* A short string returned by value: `label(...).text` lives until the end of the statement. One
 * that does not fit ends in "...". Build lists with a Join, and long text with a Text. */
typedef struct {
    char text[640];
} Label;

Label label(const char *format, ...) PRINTF_LIKE(1);

/* A list such as "a, b and 3 more". Items beyond the limit, or beyond what a Label holds, are
 * counted. A zeroed one has no limit, and separates items with ", ". */
typedef struct {
    size_t limit;
    const char *separator;
    const char *last_separator; /* such as " and "; NULL for the same as the others */
    size_t count, listed, last_start;
    Label items;
} Join;

void join_add(Join *join, const char *format, ...) PRINTF_LIKE(2);
/* Counts further items without listing them. */
void join_add_unlisted(Join *join, size_t count);
Label join_label(const Join *join);

/* A copy of the text with each character of `forbidden` replaced. */
Label replace_characters(const char *text, const char *forbidden, char replacement);
/* "1 port", "12,852 ports". */
Label counted(uint64_t count, const char *noun);
Label grouped_digits(uint64_t number);
/* "1.5 GB". */
Label byte_size(uint64_t bytes);
/* A bar for each value, from 0 to `top` or to the greatest if that is more: "▁▂▄█", or "_.-#"
 * without `is_utf8`. NAN is a blank. */
Label sparkline(const double *values, size_t count, double top, bool is_utf8);

/* Orders "cn2" before "cn10". */
int text_natural_order(const char *left, const char *right);
int text_compare_natural(const void *left, const void *right); /* for an array of strings */
/* Where the word is among these, some of which may be NULL; otherwise `count`. */
size_t text_index(const char *word, const char *const *words, size_t count);
#define IS_AMONG(word, array) (text_index(word, array, COUNT_OF(array)) < COUNT_OF(array))

/* How much of the text goes on a line of `width` bytes. It breaks at a space, so a longer word gets
 * a line of its own. */
size_t text_first_line(const char *text, size_t width);
