/* Tables. One definition of a column serves text, CSV, JSON, the browser and HTML. Cells are made
 * on demand, so a table of twenty million routes takes no memory. */
#pragma once

#include "topo/model/hosts.h"
#include "topo/plan/lid_plan.h"

#include <stddef.h>

typedef enum {
    CELL_NULL,
    CELL_TEXT,
    CELL_NUMBER,
    CELL_REAL,
    CELL_BOOL,
    CELL_GUID,
    CELL_LID,
    CELL_HOSTS,  /* an array of names in JSON, and a host list elsewhere */
    CELL_SERIES, /* `number` values: an array in JSON, and a sparkline for people */
} CellKind;

typedef struct Cell Cell;

/* A filter makes a cell for every row and column. Above 80 bytes, gcc clears one with a string
 * instruction, which is slow. */
struct Cell {
    CellKind kind;
    bool is_wordy; /* a number that people see as words */
    uint64_t number;
    double real;
    const char *text;
    union {
        const HostSet *hosts; /* of CELL_HOSTS */
        const double *series; /* of any other kind; NAN is unknown */
    };
    /* All of these may be NULL. */
    const char *shown;                   /* what people see instead of the value */
    Label (*show)(const Cell *cell);     /* the same, made only if it is looked at */
    const Node *node;                    /* what the text names; `number` may add a port */
    const Port *port;                    /* that port */
    uint64_t (*scale)(const char *text); /* orders texts such as speeds; 0 for any other text */
};

typedef struct Table Table;

typedef struct {
    const Table *table;
    const Fabric *fabric;
    size_t index;
    const void *item;  /* if the table has items */
    const Port *port;  /* what the row is about, if anything; port 0 for a whole node */
    const Host *host;  /* if it is about a whole host */
    Label text, shown; /* room for the texts of a cell, which last until the next is made */
} Row;

typedef Cell Getter(Row *row, size_t argument);
#define GETTER(name) Cell name(Row *row, size_t argument __attribute__((unused)))

typedef struct {
    const char *key;   /* in JSON and CSV; NULL to show it to people only */
    const char *title; /* for people; NULL to give it to programs only */
    Getter *get;
    size_t argument;
    bool zero_is_unknown;
    bool not_in_hostlist; /* --format hostlist leaves its hosts out */
    bool names_nodes;     /* selectors are tried on it, where the rows are of no fabric */
    bool is_amount;       /* a search need not look at it, even while no cell is known */
    const char *(*name_of)(unsigned value); /* makes a word of the number; it may give NULL */
} Column;

struct Table {
    const char *key;
    const Column *columns;
    size_t column_count;
    size_t row_count;
    const Fabric *fabric;
    const Placement *placement;
    /* The rows are ports; or items, which `ids` may choose and order; or just numbers. */
    Indices ids; /* owned */
    const void *items;
    size_t item_size;
    const void *data;
    /* Sets the row's port, if that is not its id. False leaves the row out. May be NULL. */
    bool (*open_row)(Row *row);
    bool is_terse;        /* people are spared the columns in which nothing is known */
    bool rows_are_cables; /* a row is as much about its port's peer */
    const void *viewer;   /* for the getters of columns that a viewer adds */

    /* Only in a selection (query.h), which owns its columns and these names of them. */
    const Table *whole;
    Strings names;
};

#define TABLE_COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)
#define TABLE_ITEMS(array)                                                                         \
    .items = (array).items, .item_size = sizeof *(array).items, .row_count = (array).count

#define TABLE_SET_ITEMS(table, array)                                                              \
    ((table)->items = (array).items, (table)->item_size = sizeof *(array).items,                   \
     (table)->row_count = (array).count)

/* False if the row is left out. */
bool table_row(const Table *table, size_t index, Row *row);
void table_free(Table *table);

/* What a user calls the column: its key, or else its title in lower case. */
Label column_name(const Column *column);
/* NULL, with the nearest name in the error, if the table has no such column. */
const Column *table_column(const Table *table, const char *name, Error *error);

Cell row_cell(Row *row, const Column *column);

Cell cell_text(const char *text);      /* NULL is unknown; the text must outlive the cell */
Cell cell_label(Row *row, Label text); /* empty is unknown */
Cell cell_number(uint64_t number);
Cell cell_number_if(bool known, uint64_t number);
Cell cell_real_if(bool known, double real);
Cell cell_bool(bool value);
Cell cell_guid(uint64_t guid);    /* 0 is unknown */
Cell cell_lid(uint32_t lid);      /* 0 and 0xFFFF are "none" */
Cell cell_name(const Node *node); /* NULL is unknown */
Cell cell_hosts(const HostSet *hosts);
/* The name, which people see with the port: "leaf1:21". `port` may be NULL. */
Cell cell_place(const Fabric *fabric, const Port *port);
/* A number that people see as "12,852". */
Cell cell_count_if(bool known, uint64_t count);

/* Changes how people see the cell. */
Cell cell_shown_as(Row *row, Cell cell, Label shown);

/* The cell for people. The result may point into `buffer`. */
const char *cell_shown(const Cell *cell, Label *buffer);
bool cell_is_numeric(const Cell *cell);
