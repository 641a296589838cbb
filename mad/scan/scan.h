/* Reads a live fabric. It needs no subnet manager: everything but the counters goes by directed
 * route. */
#pragma once

#include "base/error.h"
#include "mad/discover/request.h"
#include "mad/engine/engine.h"

/* NULL if the scan was stopped, or the local port is unusable. Anything less is a hole. */
const Fabric *scan_fabric(Engine *engine, const ScanRequest *request, Error *error);

/* A new fabric that is `earlier` with fresh counters, and their growth since then as PART_SAMPLES.
 * It first waits until the old ones are `span_ms` old. `earlier` comes from scan_fabric, with
 * counters, or from this function; the two share memory, and either can be freed first. `progress`
 * may be NULL. The result is NULL as above.
 *
 * Only ports whose agent answered the scan, and has not been silent since, are asked. A LID that
 * has passed to another port is noticed if any counter fell, outran its link or shows new errors:
 * its counters are then a hole with CAUSE_CHANGED, until a new scan. Moved cables, and changed
 * states and rates, go unseen. */
const Fabric *scan_counters(Engine *engine, const Fabric *earlier, uint32_t span_ms,
                            Progress *progress, Error *error);

/* A fabric without nodes. It holds this host's devices if `parts` has PART_LOCAL; `device` may be
 * NULL for all. */
const Fabric *scan_nothing(Parts parts, const char *device);
