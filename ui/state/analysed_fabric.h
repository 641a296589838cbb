/* A fabric with everything that the views derive from it. The worker builds it, so that a key press
 * costs no more than the rows on the screen; after that nobody changes it. */
#pragma once

#include "analysis/findings/host_status.h"
#include "report/document/document.h"
#include "topo/shape/shape.h"
#include "topo/shape/summary.h"
#include "ui/state/abbreviations.h"
#include "ui/state/bookmark.h"
#include "ui/state/statistics.h"

typedef struct {
    const Fabric *fabric; /* owned, unless it is lent */
    bool is_lent;         /* it has become the baseline, which outlives this */
    Document document;
    Shape shape;
    Summary summary;
    LinkHistory history;
    Statistics statistics;
    HostStatuses hosts;
    Abbreviations abbreviations;
    Indices by_name; /* NodeIds, in the order of their labels */

    uint32_t *ranks;                       /* by NodeId: its place in that order */
    bool *is_clutter;                      /* by PortId: inside a switch, and with nothing wrong */
    uint32_t *port_finding, *node_finding; /* the index of the worst there, or NONE */

    Strings local_lines, report_lines; /* as --local and --check print them */
} AnalysedFabric;

/* `earlier` is the reading before this one, whose history it continues; it may be NULL. */
AnalysedFabric *analysed_make(const Fabric *fabric, const AuditRequest *request,
                              const AnalysedFabric *earlier);
void analysed_free(AnalysedFabric *analysed);
const Finding *analysed_finding(const AnalysedFabric *analysed, uint32_t index); /* NULL for NONE */
/* The worst on that cable; for port 0, on any cable of the node. `port` may be NULL. */
const Finding *analysed_finding_at(const AnalysedFabric *analysed, const Port *port);
