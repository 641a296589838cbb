/* What a scan is to read. */
#pragma once

#include "mad/discover/progress.h"
#include "topo/model/names.h"
#include "topo/select/selector.h"

#define SAMPLE_DEFAULT_MS 5000

typedef struct {
    Parts parts;            /* the topology is always read */
    bool owned_blocks_only; /* of the tables, only what holds a LID that some port owns */
    bool no_vendor_attributes;
    const char *trace_from, *trace_to; /* also the table blocks on this route; may be NULL */
    /* Counters are read only for nodes that may match, and the far ends of their cables. The others
     * leave no hole. NULL: all. */
    const Selectors *counted;
    uint32_t
        sample_ms; /* with PART_SAMPLES, the least time between a port's readings; 0: default */
    bool samples_blocks; /* with PART_PHY, FEC blocks are read twice, `sample_ms` apart */
    /* If the trace's ends, or `shown`, are LIDs, or there is a `map`, the scan may go straight
     * there and read nothing else. The fabric then `is_partial`, and will not do for any other
     * action. */
    bool may_be_partial;
    bool first_hop_only;    /* the local port and its cable's far end, whatever is odd about them */
    const Fabric *map;      /* the fabric as it was; may be NULL */
    const Selectors *job;   /* with a map: these hosts, the routes between them, and the SMs */
    const char *shown;      /* what this names is read whole, with its cables' far ends */
    bool counts_only_shown; /* no other counters are read */
    const Map *own_drops;   /* of earlier scans, from own_drops_remember; may be NULL */
    const NameMap *names;   /* may be NULL */
    Progress *progress;     /* may be NULL */
} ScanRequest;
