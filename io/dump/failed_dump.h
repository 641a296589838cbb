/* Distinguishes a failed dump of forwarding tables from an unrelated file. */
#pragma once

#include "base/lines.h"

/* What was seen of a file that no reader took. A zeroed one stands for an empty file. */
typedef struct {
    const char *compression; /* one that we cannot undo, or NULL */
    bool is_binary, starts_with_zeros, has_table_lines;
    uint32_t lines; /* that are not empty */
    char first_line[100];
    char tool_error[100]; /* the first line in which a tool for tables gives up */
} FileProbe;

bool is_named_for_tables(const char *path);
FileProbe probe_begin(Input *input);
void probe_line(FileProbe *probe, const Line *line);
/* "it is empty", if the file was probably meant to hold tables; otherwise nothing. */
Label probe_failure(const FileProbe *probe, const char *path);
