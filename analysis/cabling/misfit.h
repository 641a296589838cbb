/* Tells a plan with other names, such as with a prefix, from a fabric with other nodes. */
#pragma once

#include "analysis/compare/plan_ends.h"

/* The plan calls many nodes otherwise than they call themselves. */
typedef struct {
    size_t count;        /* of its switches and hosts that match no node; 0 if the names fit */
    size_t total;        /* of all that it has */
    const char *example; /* one of those names */
    const Node *likely;  /* the node that it seems to mean; may be NULL */
} NameMisfit;

NameMisfit name_misfit_find(const PlanEnds *ends);
