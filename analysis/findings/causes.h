/* Decides which findings are one event, across all areas. Each finding has keys: a symptom, and
 * the place where it shows. Of those that share a key, the first in the report's order explains the
 * others, so a cause is never less severe than what it explains. Waived findings take no part. */
#pragma once

#include "analysis/findings/finding.h"

/* `port` is either end of a cable, or a port without one. */
CauseKey key_at_cable(Symptom symptom, const Fabric *fabric, const Port *port);
CauseKey key_at_host(Symptom symptom, const Host *host);

/* Sorts the findings, folds those that a baseline explains, and links the others to causes. */
void findings_find_causes(Findings *findings);
/* How many warnings in `more`, which has been through that too, nothing in `known` explains. */
size_t count_new_warnings(const Findings *known, const Findings *more);
