/* What a post-mortem shows: its tables, and the events and incidents that a query chooses. */
#pragma once

#include "analysis/history/evidence.h"
#include "analysis/table/query.h"
#include "report/postmortem_incident.h"
#include "report/postmortem_tables.h"

typedef enum {
    TABLE_TIMELINE,
    TABLE_INCIDENTS,
    TABLE_OUTAGES,
    TABLE_MASTERS,
    TABLE_FLAPPING,
    TABLE_SOURCES,
    TABLE_ALL
} HistoryTable;

/* The names of the tables, which are their keys in JSON. */
extern const char *const history_table_names[TABLE_ALL];

/* The tables point into it, so it must stay in place. */
typedef struct {
    const History *history;
    HistoryTable wanted;
    const TableQuery *query;
    bool is_whole; /* no incident's snapshot is damaged */

    Outages outages;
    FlappingLinks flapping;
    SourceRows sources;
    ARRAY(IncidentSummary) summaries; /* empty unless the incidents are wanted */
    ObjectRows summary_rows;          /* of the summaries */

    Table whole[TABLE_ALL];
    Selection shown[TABLE_ALL];
    bool *is_chosen; /* by index in the timeline */
} HistoryView;

/* The query is of the wanted table. With all tables it is of the timeline, and the incidents are
 * those with a chosen event. It fails if the query does not fit; the caller frees the view in
 * either case. `plan` may be NULL. */
bool history_view_make(HistoryView *view, const History *history, HistoryTable wanted,
                       const TableQuery *query, const LidPlan *plan, Error *error);
void history_view_free(HistoryView *view);

/* The index in the whole table of a row that is shown. */
size_t history_view_index(const HistoryView *view, HistoryTable table, size_t row);
/* From the first to the last event of all sources; `since` is INT64_MAX if there is none. */
Window history_span(const History *history);
