/* Which rows and columns of a table to show, and in what order. The command line's --match,
 * --where, --sort, --columns and --limit and the browser's filter and sort are all this. */
#pragma once

#include "analysis/table/condition.h"
#include "analysis/table/sort.h"

typedef struct {
    char *column;
    bool descending;
} Ordering;

/* A zeroed one keeps everything as it is. */
typedef struct {
    Selectors match;
    ARRAY(Condition) where;
    char *search; /* part of a cell, or of a name, LID or GUID of the row's nodes; may be NULL */
    ARRAY(Ordering) sort;
    Strings columns;
    bool has_limit;
    uint32_t limit;
    NameOrder names;
    /* Rows that are left out, unless no others are found. May be NULL. */
    bool (*is_clutter)(const Row *row);
} TableQuery;

/* These take an option's value. The last two take lists, as in "-utilization,name". */
bool query_add_match(TableQuery *query, const char *text, Error *error);
bool query_add_condition(TableQuery *query, const char *text, Error *error);
bool query_add_sort(TableQuery *query, const char *text, Error *error);
bool query_add_columns(TableQuery *query, const char *text, Error *error);
/* A typed filter: words such as "errors>0" are conditions, and the rest is text to search for. */
void query_add_typed(TableQuery *query, const char *text);
void query_free(TableQuery *query);

bool query_is_empty(const TableQuery *query);
/* Whether the table has all the columns that it names. */
bool query_fits(const TableQuery *query, const Table *table, Error *error);

typedef struct {
    Table table;       /* borrows the whole one; free it with table_free */
    size_t clutter;    /* rows that were left out as that */
    size_t over_limit; /* and those that the limit cut off */
    /* A column that was tested and is unknown in every row, or NULL. It is the query's. */
    const char *unknown_column;
} Selection;

/* It fails if a column is not there, or does not hold what it is compared with. The caller frees
 * the selection's table in either case. */
bool table_select(const Table *table, const TableQuery *query, Selection *selection, Error *error);
