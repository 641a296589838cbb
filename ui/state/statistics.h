/* The figures of the overview. Nodes and links inside a switch are counted apart from the rest. */
#pragma once

#include "topo/shape/shape.h"

#define LINKS_RANKED 16

/* Things of one sort. */
typedef struct {
    char name[48];
    size_t count;
    size_t part, whole; /* what these are depends on the list that it is in */
} Share;

typedef ARRAY(Share) Shares;

typedef struct {
    PortId port; /* the end that stands for the link */
    double value;
} RankedLink;

/* The highest first. */
typedef struct {
    RankedLink items[LINKS_RANKED];
    size_t count;
} Ranking;

typedef struct {
    NodeId node;
    uint32_t tier, pod;
    double level; /* its busiest port's load, or without traffic its share of ports up; negative if
                     unknown */
} SwitchCell;

typedef struct {
    size_t hosts, adapters, built_in, links, unrated;
    Shares tiers;     /* from the top: switches, with their ports that are up, of all */
    Shares pods;      /* adapters, with the pod's switches as `whole` */
    Shares rates;     /* links. From here on, the commonest come first */
    Shares leaves;    /* by their cables down and up */
    Shares families;  /* hosts by the start of their names, with their adapters as `whole` */
    Shares lid_kinds; /* ports with a LID, with the lowest and highest as `part` and `whole` */
    Ranking busiest;  /* by utilization; the port is the one that sends more */
    Ranking worst;    /* by the errors of both ends */
    ARRAY(SwitchCell) switches; /* by tier from the top, by pod, and by name */
} Statistics;

Statistics statistics_make(const Fabric *fabric, const Shape *shape);
void statistics_free(Statistics *statistics);
