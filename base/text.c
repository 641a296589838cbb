#include "base/text.h"

#include "base/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void text_add_list(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int printed = vsnprintf(NULL, 0, format, again);
    va_end(again);
    const size_t length = printed > 0 ? (size_t)printed : 0;
    text->data = array_grow(text->data, &text->capacity, text->length + length + 1, 1);
    vsnprintf(text->data + text->length, length + 1, format, arguments);
    text->length += length;
}

void text_add(Text *text, const char *format, ...)
{
    TEXT_ADD_ARGUMENTS(text, format);
}

void text_separate(Text *text, const char *separator)
{
    if (text->length)
        text_add(text, "%s", separator);
}

const char *text_of(const Text *text)
{
    return text->data ? text->data : "";
}

char *text_release(Text *text)
{
    char *data = text->data ? text->data : mem_copy_text("");
    *text = (Text){0};
    return data;
}

void text_free(Text *text)
{
    free(text->data);
    *text = (Text){0};
}

char *text_format(const char *format, ...)
{
    AUTO(text_free) Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    return text_printable(text_of(&text));
}

void strings_add(Strings *strings, const char *format, ...)
{
    AUTO(text_free) Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    ARRAY_PUSH(*strings, text_printable(text_of(&text)));
}

static void __attribute__((format(printf, 2, 0)))
format_label(Label *result, const char *format, va_list arguments)
{
    static const char ellipsis[] = "...";
    if (vsnprintf(result->text, sizeof result->text, format, arguments) < (int)sizeof result->text)
        return;
    text_copy(result->text, sizeof result->text - strlen(ellipsis), result->text);
    memcpy(strchr(result->text, '\0'), ellipsis, sizeof ellipsis);
}

Label label(const char *format, ...)
{
    Label result;
    va_list arguments;
    va_start(arguments, format);
    format_label(&result, format, arguments);
    va_end(arguments);
    return result;
}

#define JOIN_ENDING_BYTES sizeof " and 18,446,744,073,709,551,615 more"

static const char *separator_of(const Join *join)
{
    return join->separator ? join->separator : ", ";
}

void join_add(Join *join, const char *format, ...)
{
    const bool is_full = join->listed < join->count || (join->limit && join->count >= join->limit);
    join->count++;
    if (is_full)
        return;
    Label item;
    va_list arguments;
    va_start(arguments, format);
    format_label(&item, format, arguments);
    va_end(arguments);
    const size_t used = strlen(join->items.text);
    if (used && used + strlen(item.text) + JOIN_ENDING_BYTES > sizeof item.text)
        return;
    join->items = label("%s%s%s", join->items.text, used ? separator_of(join) : "", item.text);
    join->last_start = used;
    join->listed++;
}

void join_add_unlisted(Join *join, size_t count)
{
    join->count += count;
}

Label join_label(const Join *join)
{
    const char *items = join->items.text;
    if (join->listed < join->count)
        return label("%s and %s more", items, grouped_digits(join->count - join->listed).text);
    if (!join->last_separator || !join->last_start)
        return join->items;
    return label("%.*s%s%s", (int)join->last_start, items, join->last_separator,
                 items + join->last_start + strlen(separator_of(join)));
}

Label replace_characters(const char *text, const char *forbidden, char replacement)
{
    Label copy = label("%s", text);
    for (char *at = copy.text; (at = strpbrk(at, forbidden)); at++)
        *at = replacement;
    return copy;
}

Label grouped_digits(uint64_t number)
{
    const Label digits = label("%" PRIu64, number);
    Label result;
    size_t length = 0;
    for (size_t i = 0, count = strlen(digits.text); i < count; i++) {
        if (i && (count - i) % 3 == 0)
            result.text[length++] = ',';
        result.text[length++] = digits.text[i];
    }
    result.text[length] = '\0';
    return result;
}

Label counted(uint64_t count, const char *noun)
{
    const size_t length = strlen(noun);
    const bool hisses = noun[length - 1] == 's' || (length > 1 && !strcmp(noun + length - 2, "ch"));
    return label("%s %s%s", grouped_digits(count).text, noun,
                 count == 1 ? ""
                 : hisses   ? "es"
                            : "s");
}

Label byte_size(uint64_t bytes)
{
    static const char prefixes[] = "kMGTPE";
    if (bytes < 1000)
        return label("%" PRIu64 " B", bytes);
    double value = (double)bytes / 1000;
    size_t prefix = 0;
    while (value >= 999.95) {
        value /= 1000;
        prefix++;
    }
    return label("%.1f %cB", value, prefixes[prefix]);
}

int text_natural_order(const char *left, const char *right)
{
    return strverscmp(left, right);
}

int text_compare_natural(const void *left, const void *right)
{
    return text_natural_order(*(char *const *)left, *(char *const *)right);
}

size_t text_index(const char *word, const char *const *words, size_t count)
{
    size_t index = 0;
    while (index < count && (!words[index] || strcmp(word, words[index]) != 0))
        index++;
    return index;
}

size_t text_first_line(const char *text, size_t width)
{
    if (strnlen(text, width + 1) <= width)
        return strlen(text);
    const char *space = memrchr(text, ' ', width + 1);
    return space ? (size_t)(space - text) : strcspn(text, " ");
}

Label sparkline(const double *values, size_t count, double top, bool is_utf8)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}, *const plain[] = {
                                                                                      "_", ".", ",",
                                                                                      "-", "=", "+",
                                                                                      "*", "#"};
    for (size_t i = 0; i < count; i++)
        top = values[i] > top ? values[i] : top;
    Join bars = {.separator = ""};
    for (size_t i = 0; i < count; i++) {
        /* Only 0 gets the lowest bar. */
        const size_t height = values[i] > 0 ? 1 + (size_t)(values[i] / top * 6 + 0.5) : 0;
        join_add(&bars, "%s", isnan(values[i]) ? " " : (is_utf8 ? blocks : plain)[height]);
    }
    return join_label(&bars);
}
