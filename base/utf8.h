/* UTF-8: decoding, copying, width, and making foreign text printable. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Copies as much as fits, never cutting a UTF-8 character. */
void text_copy(char *to, size_t size, const char *from);
#define TEXT_COPY(array, from) text_copy(array, sizeof(array), from)

/* A copy that is valid UTF-8 without controls: other bytes become \xNN. The caller frees it. */
char *text_printable(const char *raw) __attribute__((returns_nonnull));
void text_copy_printable(char *to, size_t size, const char *raw);
#define TEXT_COPY_PRINTABLE(array, raw) text_copy_printable(array, sizeof(array), raw)

/* The length of the valid UTF-8 character at `text`, or 0. */
size_t utf8_decode(const char *text, uint32_t *character);

/* Terminal columns. */
size_t text_width(const char *text);
