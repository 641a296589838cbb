/* Links that went down and came back between two scans. Only LinkDownedCounter shows them. */
#pragma once

#include "topo/event/timeline.h"
#include "topo/model/fabric.h"

typedef struct {
    uint64_t value; /* when it was last read */
    Millis read_at;
    uint32_t seen_down; /* how often a scan has since found the cable gone, and so reported it */
    bool was_cabled;
} DownCount;

/* A zeroed one has seen no scan. */
typedef struct {
    Map index; /* by node and port */
    ARRAY(DownCount) ports;
} FlapCounter;

/* Takes in the next scan. Gives a link-flapping event for each link that went down more often than
 * the scans saw, the worst first. */
Timeline flap_counter_update(FlapCounter *flap_counter, const Fabric *fabric);
void flap_counter_free(FlapCounter *flap_counter);
