/* All that a fabric and its audit hold about one subject. */
#pragma once

#include "analysis/audit/audit.h"
#include "topo/select/subject.h"

/* A line of what some part knows. */
typedef struct {
    PortId port; /* port 0 for the whole node */
    char *text;
} Detail;

typedef struct {
    const Fabric *fabric;
    Indices nodes;     /* NodeIds */
    Indices ports;     /* those that take a cable */
    Indices endpoints; /* those that have the LIDs */
    ARRAY(Detail) lines;
    Findings findings; /* at these nodes and their cables, worst first; borrowed from the audit */
    Strings undecided; /* sentences to follow "Could not tell: " */
} NodeDetails;

NodeDetails node_details_make(const Fabric *fabric, const Subject *subject, const Audit *audit);
void node_details_free(NodeDetails *shown);

/* "switch", "adapter". */
const char *node_kind_noun(const Node *node);
