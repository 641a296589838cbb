/* The figures of the overview. Nodes and links inside a switch are left out. */
#pragma once

#include "ui/state/link_history.h"

#define LINKS_RANKED 16

typedef struct {
    PortId port; /* the end that stands for the link */
    double value;
    double growth; /* it ranks before the value */
} RankedLink;

/* The highest first. */
typedef struct {
    RankedLink items[LINKS_RANKED];
    size_t count;
} Ranking;

typedef struct {
    size_t links, unrated;
    Ranking busiest; /* by utilization; the port is the one that sends more */
    Ranking worst;   /* by the errors of both ends, and their growth in the history */
} Statistics;

Statistics statistics_make(const Fabric *fabric, const LinkHistory *history);

static inline size_t built_in_count(const Fabric *fabric)
{
    return fabric->nodes.count - fabric->switches.count - fabric->adapters.count;
}
