/* The links that flapped, worst first. */
#pragma once

#include "topo/event/timeline.h"

typedef struct {
    const char *name; /* borrowed from an event */
    uint64_t guid, peer_guid;
    uint64_t downs;
    Millis first, last; /* when its first and last bouts were seen */
    bool is_recorded;
} FlappingLink;

typedef ARRAY(FlappingLink) FlappingLinks;

/* A recording and a log that saw the same link count once, as whichever saw more. */
FlappingLinks timeline_flapping_links(const Timeline *timeline, Window window);
