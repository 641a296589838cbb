/* The report of --show: one page about a node, a host or a port. */
#pragma once

#include "analysis/audit/audit.h"
#include "report/output/output.h"
#include "topo/select/subject.h"

/* Of the audit's findings, it takes those that concern the subject. False if there is something
 * that it could not tell. */
bool report_subject(Output *output, const Fabric *fabric, const Subject *subject,
                    const Audit *audit, const Placement *placement);
