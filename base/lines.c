#include "base/lines.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/parse.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#define ESCAPE 0x1B
#define BELL 0x07
#define END_OF_INPUT UINT32_MAX

#define REPLACEMENT "\xEF\xBF\xBD"
#define UTF16_CHUNK 4096

typedef struct {
    Input *input;
    iconv_t from_utf16; /* NULL for other text */
    iconv_t from_1252;  /* NULL until it is needed */
    char utf16[UTF16_CHUNK], utf8[UTF16_CHUNK * 2];
    size_t utf16_left;         /* the start of a character that the last chunk cut */
    const uint8_t *next, *end; /* the part of the input in hand */
    uint32_t held;             /* a character read ahead, or 0 */
    uint32_t returns;          /* CRs after the one that ended the last line */
    bool seen_newline, plain;
    size_t length;
    char raw[LIMIT_LINE_BYTES + 8];
    char clean[LIMIT_LINE_BYTES * 3 + 8];
    bool passes_zeros;
} Reader;

/* Converts what it can of `*left` bytes, and returns the end of the result. `unit` bytes that are
 * no character become U+FFFD. */
static char *to_utf8(iconv_t converter, size_t unit, char **from, size_t *left, char *to)
{
    size_t room = *left * 3;
    while (iconv(converter, from, left, &to, &room) == (size_t)-1 && errno == EILSEQ) {
        to = stpcpy(to, REPLACEMENT);
        *from += unit;
        *left -= unit;
    }
    return to;
}

static bool refill(Reader *reader)
{
    size_t count = input_peek(reader->input, &reader->next);
    reader->end = reader->next + count;
    if (reader->from_utf16) {
        char *from = reader->utf16;
        count = MIN(count, UTF16_CHUNK - reader->utf16_left);
        memcpy(from + reader->utf16_left, reader->next, count);
        reader->utf16_left += count;
        reader->next = (uint8_t *)reader->utf8;
        reader->end =
            (uint8_t *)to_utf8(reader->from_utf16, 2, &from, &reader->utf16_left, reader->utf8);
        memmove(reader->utf16, from, reader->utf16_left);
    }
    input_consume(reader->input, count);
    return count;
}

static uint32_t next_byte(Reader *reader)
{
    if (reader->held) {
        const uint32_t held = reader->held;
        reader->held = 0;
        return held;
    }
    while (reader->next == reader->end)
        if (!refill(reader))
            return END_OF_INPUT;
    return *reader->next++;
}

/* UTF-16 shows in its BOM or, without one, in the zero half of ASCII characters. */
static const char *utf16_kind(const uint8_t *bytes, size_t count)
{
    if (count >= 2 && bytes[0] == 0xFF && bytes[1] == 0xFE)
        return "UTF-16LE";
    if (count >= 2 && bytes[0] == 0xFE && bytes[1] == 0xFF)
        return "UTF-16BE";
    if (count >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
        return "UTF-16LE";
    return count >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3] ? "UTF-16BE" : NULL;
}

static bool open_converter(const char *encoding, iconv_t *converter, Error *error)
{
    *converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)*converter != -1)
        return true;
    *converter = NULL;
    return FAIL(error, "cannot convert from %s: %s", encoding, strerror(errno));
}

/* Dumps run to gigabytes, nearly all of it printable ASCII. */
static void copy_ascii_run(Reader *reader)
{
    if (reader->held)
        return;
    const size_t room =
        MIN((size_t)(reader->end - reader->next), LIMIT_LINE_BYTES - reader->length);
    size_t run = 0;
    while (run < room && (uint8_t)(reader->next[run] - ' ') < 0x5F)
        run++;
    memcpy(reader->raw + reader->length, reader->next, run);
    reader->length += run;
    reader->next += run;
}

/* Terminal logs end lines in CR CR LF, or CR NUL. Returns whether an LF followed. */
static bool skip_rest_of_line_end(Reader *reader)
{
    uint32_t unit;
    reader->returns = 0;
    do {
        unit = next_byte(reader);
        reader->returns += unit == '\r';
    } while (unit == '\r' || unit == 0);
    if (unit != '\n')
        reader->held = unit;
    return unit == '\n';
}

typedef enum { RAW_NEWLINE, RAW_CRLF, RAW_RETURN, RAW_END, RAW_BINARY, RAW_TOO_LONG } RawEnd;

static RawEnd skip_rest_of_line(Reader *reader)
{
    uint32_t unit;
    do
        unit = next_byte(reader);
    while (unit != '\n' && unit != END_OF_INPUT);
    return unit == '\n' ? RAW_NEWLINE : RAW_END;
}

static RawEnd read_raw_line(Reader *reader)
{
    reader->length = 0;
    reader->plain = true;
    while (reader->length <= LIMIT_LINE_BYTES) {
        copy_ascii_run(reader);
        const uint32_t unit = next_byte(reader);
        switch (unit) {
        case END_OF_INPUT: return RAW_END;
        case 0:
            if (!reader->passes_zeros)
                return RAW_BINARY;
            if (!reader->length || reader->raw[reader->length - 1] != '?')
                reader->raw[reader->length++] = '?';
            continue;
        case '\n': return RAW_NEWLINE;
        case '\r': return skip_rest_of_line_end(reader) ? RAW_CRLF : RAW_RETURN;
        default: break;
        }
        reader->plain &= unit == '\t' || (unit >= ' ' && unit < 0x7F);
        reader->raw[reader->length++] = (char)unit;
    }
    return reader->passes_zeros ? skip_rest_of_line(reader) : RAW_TOO_LONG;
}

static const char *skip_escape_sequence(const char *at)
{
    if (*at == '[') {
        for (at++; *at >= ' ' && *at < '@';)
            at++;
    } else if (*at == ']') {
        while (*at && *at != BELL && *at != ESCAPE)
            at++;
        at += *at == ESCAPE;
    } else {
        while (*at >= ' ' && *at < '0')
            at++;
    }
    return *at ? at + 1 : at;
}

static bool is_space_like(uint32_t c)
{
    return c == '\f' || c == '\v' || c == 0xA0 || (c >= 0x2000 && c <= 0x200A) || c == 0x202F ||
           c == 0x3000;
}

/* BOMs (also in the middle of joined files), zero-width marks, the bell and DOS's end of file. */
static bool is_invisible(uint32_t c)
{
    return c == 0xFEFF || c == 0x200B || c == 0x200E || c == 0x200F || c == 0x2060 || c == BELL ||
           c == 0x1A;
}

/* A byte that is not UTF-8 is taken for Windows-1252. NULL on failure. */
static char *clean_line(Reader *reader, Error *error)
{
    reader->raw[reader->length] = '\0';
    if (reader->plain)
        return reader->raw;
    char *to = reader->clean;
    for (const char *at = reader->raw; *at;) {
        uint32_t character;
        const size_t size = utf8_decode(at, &character);
        char *end = mempcpy(to, at, size);
        if (!size && !reader->from_1252 &&
            !open_converter("WINDOWS-1252", &reader->from_1252, error))
            return NULL;
        if (!size) {
            end = to_utf8(reader->from_1252, 1, &(char *){(char *)at}, &(size_t){1}, to);
            utf8_decode(to, &character);
        }
        at += MAX(size, 1);
        if (character == ESCAPE)
            at = skip_escape_sequence(at);
        else if (character == '\b')
            to -= to > reader->clean && (unsigned char)to[-1] < 0x80;
        else if (is_space_like(character))
            *to++ = ' ';
        else if (!is_invisible(character))
            to = end;
    }
    *to = '\0';
    return reader->clean;
}

static LinesResult read_all(Reader *reader, LineHandler *handler, void *context, Line *line,
                            Error *error)
{
    for (;;) {
        const RawEnd end = read_raw_line(reader);
        if (input_failure(reader->input))
            return LINES_FAILED;
        if (end == RAW_BINARY || end == RAW_TOO_LONG)
            return FAIL_WITH(
                LINES_NOT_TEXT, error, "%s",
                end == RAW_BINARY
                    ? "not text: it holds a NUL byte"
                    : label("line longer than the limit of %d bytes", LIMIT_LINE_BYTES).text);
        if (end == RAW_END && !reader->length)
            return LINES_READ;
        char *text = clean_line(reader, error);
        if (!text)
            return LINES_FAILED;
        line->indented = is_blank(*text);
        line->text = trim(text);
        line->terminated = end != RAW_END;
        line->had_return = end == RAW_CRLF || end == RAW_RETURN;
        if (!handler(context, line, error))
            return LINES_FAILED;
        /* Where LF ends lines, an editor does not count a stray CR as one. */
        reader->seen_newline |= end == RAW_NEWLINE || end == RAW_CRLF;
        line->number += end != RAW_RETURN ? 1 : reader->seen_newline ? 0 : 1 + reader->returns;
    }
}

static LinesResult read_lines(Input *input, bool passes_zeros, LineHandler *handler, void *context,
                              Error *error)
{
    input_protect(input); /* nothing that we write can stand in for a text */
    AUTO_FREE Reader *reader = NEW(Reader, 1);
    reader->passes_zeros = passes_zeros;
    reader->input = input;
    const size_t count = input_peek(input, &reader->next);
    const char *utf16 = utf16_kind(reader->next, count);
    reader->end = reader->next;

    Line line = {.file = input_name(input), .number = 1};
    const LinesResult result = !utf16 || open_converter(utf16, &reader->from_utf16, error)
                                   ? read_all(reader, handler, context, &line, error)
                                   : LINES_FAILED;
    if (input_failure(input))
        error_set(error, "%s", input_failure(input));
    else if (result != LINES_READ)
        error_set(error, "%s:%u: %s", line.file, line.number, error->text);
    if (reader->from_utf16)
        iconv_close(reader->from_utf16);
    if (reader->from_1252)
        iconv_close(reader->from_1252);
    return result;
}

LinesResult lines_read(Input *input, LineHandler *handler, void *context, Error *error)
{
    return read_lines(input, false, handler, context, error);
}

LinesResult lines_read_past_zeros(Input *input, LineHandler *handler, void *context, Error *error)
{
    return read_lines(input, true, handler, context, error);
}

bool lines_read_config(const char *path, LineHandler *handler, void *context, Error *error)
{
    AUTO_INPUT Input *input = input_open(path, LIMIT_CONFIG_BYTES, error);
    return input && lines_read(input, handler, context, error) == LINES_READ;
}

void line_normalize_punctuation(char *text)
{
    char *to = text;
    while (*text) {
        uint32_t c;
        const size_t length = MAX(utf8_decode(text, &c), 1);
        if ((c >= 0x2010 && c <= 0x2015) || c == 0x2212) {
            *to++ = '-';
        } else if (c >= 0x201C && c <= 0x201E) {
            *to++ = '"';
        } else {
            memmove(to, text, length);
            to += length;
        }
        text += length;
    }
    *to = '\0';
}

char *line_strip_comment(char *text, const char *markers)
{
    bool quoted = false;
    char *at = text;
    for (; *at && (quoted || !strchr(markers, *at)); at++)
        quoted ^= *at == '"';
    *at = '\0';
    return trim(text);
}
