#include "report/output/output.h"

#include <inttypes.h>
#include <math.h>

#define PARAGRAPH_WIDTH 78

void output_inset_table(Output *output, const Table *table, const char *indent)
{
    output->format->table(output, table, indent);
}

void output_table(Output *output, const Table *table)
{
    output_section(output);
    output_inset_table(output, table, "");
}

void output_section(Output *output)
{
    if (output->format->section)
        output->format->section(output);
}

void output_print(Output *output, const char *format, ...)
{
    if (!output->format->print)
        return;
    AUTO(text_free) Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    output->format->print(output, text_of(&text));
}

void output_omitted(Output *output, const char *prefix, size_t count)
{
    if (count)
        output_print(output, "%sand %s more; --verbose lists them\n", prefix,
                     grouped_digits(count).text);
}

size_t output_limit(const Output *output, size_t count, size_t limit)
{
    return output->verbose ? count : MIN(count, limit);
}

void output_paragraph(Output *output, const char *text)
{
    while (*text) {
        const size_t length = text_first_line(text, PARAGRAPH_WIDTH);
        output_print(output, "%.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

void output_open_object(Output *output, const char *key)
{
    if (output->format->open_object)
        output->format->open_object(output, key);
}

void output_close_object(Output *output)
{
    if (output->format->close_object)
        output->format->close_object(output);
    if (!output->depth)
        map_free(&output->keys);
}

void output_member(Output *output, const char *key, json_t *value)
{
    if (output->format->member &&
        (output->depth != 1 || map_tally(&output->keys, hash_text(key)) == 1))
        output->format->member(output, key, value ? value : json_null());
    json_decref(value);
}

void write_empty_line(Output *output)
{
    if (output->has_content)
        fputc('\n', output->stream);
    output->has_content = true;
}

/* printf takes most of the time over millions of rows. */
static void write_number(FILE *stream, uint64_t number)
{
    char digits[24];
    char *start = digits + sizeof digits;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    fwrite_unlocked(start, 1, (size_t)(digits + sizeof digits - start), stream);
}

/* An array in JSON, and numbers between blanks in CSV. */
static void write_series(FILE *stream, const Cell *cell, bool is_json)
{
    fputs(is_json ? "[" : "", stream);
    for (size_t i = 0; i < cell->number; i++) {
        fputs(!i ? "" : is_json ? ", " : " ", stream);
        if (isnan(cell->series[i]))
            fputs(is_json ? "null" : "?", stream);
        else
            fprintf(stream, "%.15g", cell->series[i]);
    }
    fputs(is_json ? "]" : "", stream);
}

void write_scalar(FILE *stream, const Cell *cell, const char *quote)
{
    switch (cell->kind) {
    case CELL_GUID: fprintf(stream, "%s0x%016" PRIx64 "%s", quote, cell->number, quote); break;
    case CELL_REAL: fprintf(stream, "%.10g", cell->real); break;
    case CELL_BOOL: fputs(cell->number ? "true" : "false", stream); break;
    case CELL_SERIES: write_series(stream, cell, *quote); break;
    case CELL_NULL:
    case CELL_TEXT:
    case CELL_HOSTS: break;
    case CELL_NUMBER:
    case CELL_LID: write_number(stream, cell->number); break;
    }
}
