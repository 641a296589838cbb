/* A report in the making. Write errors show in the stream's error flag. */
#pragma once

#include "analysis/table/table.h"

#include <jansson.h>
#include <stdio.h>

#define JSON_SCHEMA 1

/* Every report comes in three forms, and a format draws one of them. */
typedef enum {
    FORM_PROSE, /* sentences, with tables between them */
    FORM_TREE,  /* objects, values and tables */
    FORM_ROWS,  /* tables alone */
} Form;

typedef struct Output Output;

/* Only `table` is needed; a format that lacks one of the others drops what it is given. */
typedef struct {
    const char *name;
    Form form;
    void (*table)(Output *output, const Table *table, const char *indent);
    void (*section)(Output *output);
    void (*print)(Output *output, const char *text);
    void (*open_object)(Output *output, const char *key);
    void (*close_object)(Output *output);
    void (*member)(Output *output, const char *key, const json_t *value);
} Format;

struct Output {
    FILE *stream;
    const Format *format;
    bool verbose;     /* prose lists everything, however long */
    bool has_content; /* what comes next needs a separator */
    int depth;        /* of objects */
    Map keys;         /* of the outermost one, which several actions may add to */
};

static inline Form output_form(const Output *output)
{
    return output->format->form;
}

/* A table as a section of its own; and one within prose. */
void output_table(Output *output, const Table *table);
void output_inset_table(Output *output, const Table *table, const char *indent);

void output_section(Output *output);
void output_print(Output *output, const char *format, ...) PRINTF_LIKE(2);
/* "and 3 more; --verbose lists them", unless `count` is 0. */
void output_omitted(Output *output, const char *prefix, size_t count);
/* How many of `count` items to list: all with --verbose, otherwise at most `limit`. */
size_t output_limit(const Output *output, size_t count, size_t limit);
/* Prints the text in lines that fit a terminal. */
void output_paragraph(Output *output, const char *text);

void output_open_object(Output *output, const char *key); /* NULL for the outermost */
void output_close_object(Output *output);
void output_member(Output *output, const char *key, json_t *value); /* takes the value */

/* For formats: an empty line between sections; and a cell that is neither text nor null. */
void write_empty_line(Output *output);
void write_scalar(FILE *stream, const Cell *cell, const char *quote);

extern const Format format_text, format_json, format_csv, format_hostlist;
extern const Format *const formats_all[]; /* it ends with NULL */
