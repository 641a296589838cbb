/* All that the pages can see. Only the main thread changes it, when a job has ended. */
#pragma once

#include "topo/event/timeline.h"
#include "ui/state/analysed_fabric.h"
#include "ui/state/source.h"

typedef struct {
    const BrowserOptions *options;
    AnalysedFabric *analysed; /* NULL until the first fetch ends */
    Millis scanned_at;        /* of all but its counters, which may be newer */
    const Fabric *baseline;   /* the first scan of a live fabric, if none was given; may be NULL */
    const Fabric *old;        /* the events are the changes since; may be NULL */
    Label old_name;
    bool shows_the_past; /* a snapshot of the recording, not its newest */
    Timeline events;     /* oldest first */
    unsigned rescans;
    Strings impact; /* of the loss that the user last asked about; empty until it is known */
} UiState;
