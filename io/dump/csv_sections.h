/* The layout of ibdiagnet2.db_csv: START_NAME, a row of column names, rows, END_NAME. */
#pragma once

#include "base/array.h"

#define SECTION_COLUMNS_MAX 16

/* Where the wanted columns are. Those that are not wanted are never kept. */
typedef struct {
    size_t width;
    size_t position[SECTION_COLUMNS_MAX]; /* from 1; 0 if the section lacks it */
} Columns;

/* The wanted cells of a row. Those that are absent or "N/A" are empty. */
typedef struct {
    const char *of[SECTION_COLUMNS_MAX];
} Cells;

/* The name after `prefix`, if the line is such a marker; otherwise NULL. Changes the text only
 * then. */
const char *section_marker(char *text, const char *prefix);
/* Names match in any letter case, since the sections spell them differently. `names` ends with
 * NULL. */
Columns section_columns(char *header, const char *const *names);
/* Splits the row in place. False unless it has as many cells as the header. */
bool section_cells(char *row, const Columns *columns, Cells *cells);
