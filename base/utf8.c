#include "base/utf8.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

void text_copy(char *to, size_t size, const char *from)
{
    size_t length = strnlen(from, size);
    if (length == size) {
        length--;
        while (length && ((unsigned char)from[length] & 0xC0) == 0x80)
            length--;
    }
    memmove(to, from, length);
    to[length] = '\0';
}

size_t utf8_decode(const char *text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    const size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *character = value;
    return length;
}

/* C0 and C1 controls, and the characters that break lines or reverse the text around them. */
static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x061C || c == 0x200E || c == 0x200F ||
           (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) || c == 0xFEFF;
}

char *text_printable(const char *raw)
{
    char *safe = NEW(char, strlen(raw) * 4 + 1);
    size_t used = 0;
    while (*raw) {
        uint32_t character;
        const size_t length = utf8_decode(raw, &character);
        if (length && !is_control(character)) {
            memcpy(safe + used, raw, length);
            used += length;
            raw += length;
        } else {
            used += (size_t)sprintf(safe + used, "\\x%02x", (unsigned char)*raw++);
        }
    }
    return mem_resize(safe, used + 1, 1);
}

void text_copy_printable(char *to, size_t size, const char *raw)
{
    AUTO_FREE char *safe = text_printable(raw);
    text_copy(to, size, safe);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        uint32_t character;
        const size_t length = utf8_decode(text, &character);
        const int columns = length > 1 ? wcwidth((wchar_t)character) : 1;
        width += columns < 0 ? 1 : (size_t)columns;
        text += MAX(length, 1);
    }
    return width;
}
