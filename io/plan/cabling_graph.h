/* Cabling plans in PTM's dot: a graph of "host":"port" -- "host":"port" edges. */
#pragma once

#include "base/lines.h"
#include "topo/plan/cabling_plan.h"

/* Zero all but the plan. */
typedef struct {
    CablingPlan *plan; /* the cables are of its last file */
    bool is_open, is_closed;
    bool in_comment;
} Graph;

/* Lines before the one that opens the graph are passed over. An edge stands on one line. */
bool graph_read_line(Graph *graph, const Line *line, Error *error);
