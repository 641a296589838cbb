/* A post-mortem's tables. Each borrows what it is given. */
#pragma once

#include "analysis/history/flapping.h"
#include "analysis/history/history.h"
#include "analysis/table/table.h"

#include <jansson.h>

/* The events in the window. */
Table timeline_table(const History *history);
Table masters_table(const History *history);
Table flapping_table(const FlappingLinks *flapping);

typedef struct {
    const char *path, *kind, *writer;
    Millis first, last;
    uint64_t lines, unknown;
    int64_t routine; /* negative for a recording */
    const char *clock;
} SourceRow;
typedef ARRAY(SourceRow) SourceRows;

/* The recordings, and then the logs. */
SourceRows source_rows(const History *history);
Table sources_table(const SourceRows *rows);

/* JSON objects with the same keys, as rows. Lists are joined. */
typedef struct {
    const json_t *objects;
    ARRAY(Column) columns;
    Text *joined;
} ObjectRows;

/* `model` gives the keys. The caller frees rows->columns. */
Table objects_table(const char *key, json_t *model, ObjectRows *rows);
