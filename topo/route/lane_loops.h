/* Searches for credit loops lane by lane, in what the lanes part holds. */
#pragma once

#include "topo/model/fabric.h"

/* Each lane of a port has a buffer of its own. */
typedef struct {
    PortId port;
    uint8_t lane;
} Buffer;

typedef enum {
    LANE_DOUBT_NONE,
    LANE_DOUBT_SCAN_STOPPED, /* the lanes part says why */
    LANE_DOUBT_ROUTES_UNREAD,
    LANE_DOUBT_LEVEL_UNREAD,  /* of the path between `from` and `to` */
    LANE_DOUBT_MAP_UNREAD,    /* of `port` */
    LANE_DOUBT_UNUSABLE_LANE, /* `port` maps `level` to `lane`, which carries no data */
} LaneDoubtKind;

/* Why the search cannot rule out a cycle. */
typedef struct {
    LaneDoubtKind kind;
    PortId port;
    uint16_t from, to; /* LIDs */
    uint8_t level, lane;
} LaneDoubt;

/* The routes are free of credit loops only if there is neither a cycle nor a doubt. */
typedef struct {
    ARRAY(Buffer) cycle; /* one that is certain; the caller frees it */
    LaneDoubt doubt;     /* the first */
    uint32_t paths;      /* that were followed by lane */
    uint16_t lanes;      /* a bit for each that they use */
} LaneLoops;

/* For a fabric whose routes have a cycle on one lane. */
LaneLoops lane_loops_search(const Fabric *fabric);
