/* The jobs of a cabling audit, in an order that a crew can follow: that of the floor, except that
 * a socket is freed before it is needed, and that cables which are only unplanned come last. Cables
 * that wait for each other in a ring are swapped. */
#pragma once

#include "analysis/cabling/faults.h"

/* A port of the fabric, or one that only the plan knows. */
typedef struct {
    const char *name; /* whole; NULL for none */
    const char *sort_name;
    uint8_t port; /* 0 for none */
} Socket;

typedef struct {
    const char *action;
    Socket at, to;
    char *text;
    const PlannedCable *planned[2]; /* either may be NULL */
} Job;

typedef ARRAY(Job) Jobs;

/* `is_waived` goes by the index of the fault. The result borrows what the audit does. */
Jobs jobs_make(const Cabling *cabling, const bool *is_waived);
void jobs_free(Jobs *jobs);
