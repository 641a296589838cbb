/* A post-mortem's tables. Each borrows what it is given. */
#pragma once

#include "analysis/history/flapping.h"
#include "analysis/history/history.h"
#include "analysis/history/outages.h"
#include "analysis/table/table.h"

#include <jansson.h>

/* The events in the window. */
Table timeline_table(const History *history);
Table outages_table(const Outages *outages);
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
    json_t *objects, *model;
    ARRAY(Column) columns;
    Text joined;
} ObjectRows;

/* Starts the rows, with no objects. It takes `model`, which gives the keys. */
Table objects_table(const char *key, json_t *model, ObjectRows *rows);
void object_rows_free(ObjectRows *rows);
