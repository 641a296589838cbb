#include "base/parse.h"

#include <string.h>

const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

char *trim(char *text)
{
    text += skip_blanks(text) - text;
    size_t length = strlen(text);
    while (length && is_blank(text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && !strcmp(text + length - tail, suffix);
}

bool take(const char **cursor, const char *words)
{
    const char *at = skip_blanks(*cursor);
    for (; *words; words++) {
        if (*words == ' ')
            at = skip_blanks(at);
        else if (*at++ != *words)
            return false;
    }
    *cursor = at;
    return true;
}

static unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    const unsigned letter = (unsigned)(c | 0x20) - 'a';
    return letter < 6 ? letter + 10 : 16;
}

static bool take_digits(const char **cursor, const char *at, unsigned base, uint64_t max,
                        uint64_t *value)
{
    const char *start = at;
    uint64_t total = 0;
    for (unsigned digit; (digit = digit_value(*at)) < base; at++)
        if (__builtin_mul_overflow(total, base, &total) ||
            __builtin_add_overflow(total, digit, &total))
            return false;
    if (at == start || total > max)
        return false;
    *cursor = at;
    *value = total;
    return true;
}

static bool has_hex_prefix(const char *text)
{
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

bool take_decimal(const char **cursor, uint64_t max, uint64_t *value)
{
    return take_digits(cursor, skip_blanks(*cursor), 10, max, value);
}

bool take_hex(const char **cursor, uint64_t max, uint64_t *value)
{
    const char *at = skip_blanks(*cursor);
    return take_digits(cursor, has_hex_prefix(at) ? at + 2 : at, 16, max, value);
}

bool take_number(const char **cursor, uint64_t max, uint64_t *value)
{
    return has_hex_prefix(skip_blanks(*cursor)) ? take_hex(cursor, max, value)
                                                : take_decimal(cursor, max, value);
}

bool parse_number(const char *text, uint64_t max, uint64_t *value)
{
    return take_number(&text, max, value) && !*skip_blanks(text);
}

bool parse_guid(const char *text, uint64_t *guid)
{
    if (has_hex_prefix(text) || strlen(text) == 16)
        return take_hex(&text, UINT64_MAX, guid) && !*text;
    uint64_t whole = 0;
    for (int group = 0; group < 4; group++) {
        uint64_t part;
        if ((group && !take(&text, ":")) || !take_hex(&text, UINT16_MAX, &part))
            return false;
        whole = whole << 16 | part;
    }
    *guid = whole;
    return !*text;
}

bool contains_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasestr(text, parts[i]))
            return true;
    return false;
}
