/* One incident's summary. Whatever was seen happened between two looks, so every time is given with
 * how much earlier it may have been, and every duration as a range. */
#pragma once

#include "analysis/history/evidence.h"
#include "analysis/history/outages.h"
#include "report/output/output.h"

/* All that is known of one incident. */
typedef struct {
    const Incident *incident;
    uint32_t number; /* from 1 */
    Evidence evidence;
    Outages outages; /* borrowed */
    bool spared_all_hosts, has_plan;
} IncidentSummary;

/* "-1.0 s", or nothing. */
Label uncertainty_label(const Event *event);
/* "3.2 s to 3.8 s", or "at most 3.8 s". */
Label span_label(const Event *start, const Event *end);
/* "failover from mgmt1 HCA-1 to mgmt2 HCA-1". */
Label incident_headline(const IncidentSummary *summary);
/* "cn[009-016] lost a link for 29.0 s to 31.2 s". */
Label outage_label(const Outage *outage);

void incident_write(Output *output, const IncidentSummary *summary);
/* It has the same keys whatever the incident. */
json_t *incident_json(const IncidentSummary *summary);
