/* One JSON object, with a line for each row of a table. */
#include "report/output/output.h"

/* With only ASCII in the output, no terminal or locale can misread it. */
#define JSON_FLAGS (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10))

static void write_key(Output *output, const char *key)
{
    fprintf(output->stream, "%s\n%*s\"%s\": ", output->has_content ? "," : "", output->depth * 2,
            "", key);
    output->has_content = true;
}

static void write_json_text(FILE *stream, const char *text)
{
    const char *at = text;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    if (!*at) {
        fprintf(stream, "\"%s\"", text);
        return;
    }
    json_auto_t *string = json_string(text);
    json_dumpf(string ? string : json_null(), stream, JSON_FLAGS);
}

static void write_json_hosts(FILE *stream, const HostSet *hosts)
{
    fputc('[', stream);
    for (size_t i = 0; i < hosts->count && hosts->items[i]->name; i++) {
        fputs(i ? ", " : "", stream);
        write_json_text(stream, hosts->items[i]->name);
    }
    fputc(']', stream);
}

static void write_json_row(FILE *stream, const Table *table, Row *row)
{
    const char *separator = "{\"";
    for (size_t column = 0; column < table->column_count; column++) {

        if (!table->columns[column].key)
            continue;
        const Cell cell = row_cell(row, &table->columns[column]);
        fputs_unlocked(separator, stream);
        fputs_unlocked(table->columns[column].key, stream);
        fputs_unlocked("\": ", stream);
        separator = ", \"";
        if (cell.kind == CELL_NULL)
            fputs_unlocked("null", stream);
        else if (cell.kind == CELL_TEXT)
            write_json_text(stream, cell.text);
        else if (cell.kind == CELL_HOSTS)
            write_json_hosts(stream, cell.hosts);
        else
            write_scalar(stream, &cell, "\"");
    }
    fputc('}', stream);
}

static void write_json_table(Output *output, const Table *table, const char *indent)
{
    (void)indent;
    bool any = false;
    Row row;
    write_key(output, table->key);
    fputc('[', output->stream);
    for (size_t index = 0; index < table->row_count && !ferror(output->stream); index++) {
        if (!table_row(table, index, &row))
            continue;
        fprintf(output->stream, "%s\n%*s", any ? "," : "", output->depth * 2 + 2, "");
        write_json_row(output->stream, table, &row);
        any = true;
    }
    if (any)
        fprintf(output->stream, "\n%*s", output->depth * 2, "");
    fputc(']', output->stream);
}

static void open_object(Output *output, const char *key)
{
    if (key)
        write_key(output, key);
    fputc('{', output->stream);
    output->depth++;
    output->has_content = false;
}

static void close_object(Output *output)
{
    output->depth--;
    fprintf(output->stream, "\n%*s}%s", output->depth * 2, "", output->depth ? "" : "\n");
    output->has_content = true;
}

static void write_member(Output *output, const char *key, const json_t *value)
{
    write_key(output, key);
    json_dumpf(value, output->stream, JSON_FLAGS);
}

const Format format_json = {
    .name = "json",
    .form = FORM_TREE,
    .table = write_json_table,
    .open_object = open_object,
    .close_object = close_object,
    .member = write_member,
};
