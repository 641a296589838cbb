/* One incident's summary. Whatever was seen happened between two looks, so every time is given with
 * how much earlier it may have been, and every duration as a range. */
#pragma once

#include "analysis/history/evidence.h"
#include "report/output/output.h"

/* "-1.0 s", or nothing. */
Label uncertainty_label(const Event *event);

void incident_write(Output *output, const Incident *incident, size_t number,
                    const Evidence *evidence, bool has_plan);
/* It has the same keys whatever the incident. */
json_t *incident_json(const Incident *incident, const Evidence *evidence, bool has_plan);
