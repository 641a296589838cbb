/* The report of each action, in all three formats. */
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/bandwidth/bandwidth.h"
#include "analysis/bandwidth/impact.h"
#include "analysis/compare/diff.h"
#include "analysis/table/columns.h"
#include "report/document/document.h"
#include "report/output/output.h"
#include "topo/event/timeline.h"
#include "topo/model/local.h"
#include "topo/parts/local.h"
#include "topo/select/subject.h"
#include "topo/shape/shape.h"

/* summary.c */

void report_summary(Output *output, const Fabric *fabric);

/* audit.c */

void report_audit(Output *output, const Document *document);
typedef struct {
    Parts needs;           /* the holes that affect these, */
    Parts shown;           /* but not those that affect these, which have been printed */
    bool silence_is_shown; /* nor silent nodes, which have findings */
} HoleFilter;

/* The first few, each after `prefix`. */
void report_holes(Output *output, const Fabric *fabric, HoleFilter filter, const char *prefix);
void report_explanation(Output *output, const Rule *rule); /* NULL for all rules */

/* bandwidth.c, impact.c */

void report_bandwidth(Output *output, const Fabric *fabric, const Bandwidth *bandwidth);
void report_impact(Output *output, const Impact *impact);
/* The same as a few sentences, the verdict first. */
Strings impact_lines(const Impact *impact);

/* drain_reason.c */

void report_drain_reason(Output *output, const Document *document);

/* local.c */

void report_local(Output *output, const Fabric *fabric);
void report_selftest(Output *output, const SelftestSteps *steps);

/* Of the audit's findings, it takes those that concern the subject. False if there is something
 * that it could not tell. */
bool report_subject(Output *output, const Fabric *fabric, const Subject *subject,
                    const Audit *audit, const Placement *placement);
