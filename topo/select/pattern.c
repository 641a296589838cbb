#include "topo/select/pattern.h"

#include "base/parse.h"

#include <inttypes.h>
#include <string.h>

#define TEXT_MAX 512

/* The positions in the text at which the pattern so far can end. */
typedef struct {
    bool at[TEXT_MAX + 1];
} Positions;

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

static bool holds_ranges(const char *inside)
{
    return inside[strspn(inside, "0123456789,- ")] == ']';
}

static bool take_range(const char **cursor, PatternRange *range)
{
    const char *start = skip_blanks(*cursor);
    if (!take_decimal(cursor, UINT64_MAX, &range->low))
        return false;
    range->width = (size_t)(*cursor - start);
    range->high = range->low;
    return !take(cursor, "-") || take_decimal(cursor, UINT64_MAX, &range->high);
}

static bool check_ranges(const char *pattern, const char *inside, Error *error)
{
    PatternRange range;
    bool readable;
    do {
        readable = take_range(&inside, &range) && range.width <= PATTERN_DIGITS_MAX;
        if (readable && range.low > range.high)
            return FAIL(error, "a range in '%s' runs backwards", pattern);
    } while (readable && take(&inside, ","));
    return (readable && take(&inside, "]")) ||
           FAIL(error, "cannot read the host list '%s'; write ranges like cn[001-064,100]",
                pattern);
}

bool pattern_check(const char *pattern, Error *error)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == ']')
            return FAIL(error, "'%s' has a ']' without a '['", pattern);
        if (*at != '[')
            continue;
        const char *close = at + 1 + strcspn(at + 1, "[]");
        if (*close != ']')
            return FAIL(error, "'%s' has a '[' without a ']'", pattern);
        if (holds_ranges(at + 1) && !check_ranges(pattern, at + 1, error))
            return false;
        at = close;
    }
    return true;
}

bool pattern_take_range(const char **cursor, PatternRange *range)
{
    take(cursor, ",");
    return take_range(cursor, range);
}

bool pattern_take_piece(const char **cursor, PatternPiece *piece)
{
    const char *at = *cursor;
    if (!*at)
        return false;
    *piece = (PatternPiece){at, strcspn(at, "*?["), NULL};
    at += piece->length;
    if (*at == '[' && holds_ranges(at + 1))
        piece->ranges = at + 1;
    *cursor = *at == '[' ? strchr(at, ']') + 1 : at + (*at != '\0');
    return true;
}

static void match_numbers(const char *inside, const char *text, size_t start, Positions *next)
{
    PatternRange range;
    while (pattern_take_range(&inside, &range)) {
        uint64_t value = 0;
        for (size_t digits = 1; digits <= PATTERN_DIGITS_MAX && is_digit(text[start + digits - 1]);
             digits++) {
            value = value * 10 + (uint64_t)(text[start + digits - 1] - '0');
            const bool padded_right =
                digits == range.width || (digits > range.width && text[start] != '0');
            next->at[start + digits] |= padded_right && value >= range.low && value <= range.high;
        }
    }
}

static bool class_holds(const char *inside, char c)
{
    const bool negated = *inside == '!' || *inside == '^';
    bool found = false;
    for (inside += negated; *inside != ']'; inside++) {
        const char low = lower(*inside);
        if (inside[1] == '-' && inside[2] != ']')
            inside += 2;
        found |= lower(c) >= low && lower(c) <= lower(*inside);
    }
    return found != negated;
}

static void match_element(const char *element, const char *text, size_t start, Positions *next)
{
    uint32_t character;
    if (*element == '[' && holds_ranges(element + 1)) {
        match_numbers(element + 1, text, start, next);
    } else if (*element == '?') {
        const size_t length = utf8_decode(text + start, &character);
        next->at[start + length] |= length > 0;
    } else {
        next->at[start + 1] |= *element == '[' ? class_holds(element + 1, text[start])
                                               : lower(*element) == lower(text[start]);
    }
}

bool pattern_matches(const char *pattern, const char *text)
{
    /* Most patterns differ from most names in their literal beginning. */
    for (; *pattern && !strchr("*?[", *pattern); pattern++, text++)
        if (lower(*pattern) != lower(*text))
            return false;
    const size_t length = strlen(text);
    if (length > TEXT_MAX)
        return false;

    Positions now = {{true}};
    for (; *pattern; pattern = *pattern == '[' ? strchr(pattern, ']') + 1 : pattern + 1) {
        const bool *first = memchr(now.at, true, length + 1);
        if (!first)
            return false;
        Positions next = {{false}};
        for (size_t start = (size_t)(first - now.at); start <= length; start++) {
            if (*pattern == '*')
                next.at[start] = true;
            else if (now.at[start] && start < length)
                match_element(pattern, text, start, &next);
        }
        now = next;
    }
    return now.at[length];
}

static bool append_ranges(Strings *stems, const PatternPiece *piece, size_t most)
{
    Strings longer = {0};
    ARRAY_EACH (char *const, stem, *stems) {
        PatternRange range;
        if (!piece->ranges)
            strings_add(&longer, "%s%.*s", *stem, (int)piece->length, piece->text);
        for (const char *at = piece->ranges; at && pattern_take_range(&at, &range);)
            for (uint64_t number = range.low; number <= range.high && longer.count <= most;
                 number++)
                strings_add(&longer, "%s%.*s%0*" PRIu64, *stem, (int)piece->length, piece->text,
                            (int)range.width, number);
    }
    strings_free(stems);
    *stems = longer;
    return longer.count <= most;
}

bool pattern_expand(const char *pattern, size_t most, Strings *names)
{
    AUTO(strings_free) Strings stems = {0};
    strings_add(&stems, "%s", "");
    PatternPiece piece;
    for (const char *at = pattern; pattern_take_piece(&at, &piece);)
        if (names->count > most || !append_ranges(&stems, &piece, most - names->count))
            return false;
    /* What the pieces passed over, such as a class of letters, leaves names that do not match. */
    if (strpbrk(pattern, "*?") || !stems.count || !pattern_matches(pattern, stems.items[0]))
        return false;
    ARRAY_EACH (char *const, stem, stems)
        strings_add(names, "%s", *stem);
    return true;
}
