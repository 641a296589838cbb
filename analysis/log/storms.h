/* Folds the repeats of one error at one place into one event. */
#pragma once

#include "analysis/log/lids.h"

typedef struct {
    const KeptFact *first;
    const char *source;
    char *name, *place;
    uint32_t writer;
    uint64_t guid, count; /* count is 0 once another has taken it in */
    Millis began, ended;
} Storm;

/* How many places one error has had of late. */
typedef struct {
    Millis latest;
    unsigned places;
} Spread;

/* Zeroed but for the first two, it knows no error. */
typedef struct {
    Teller *teller;
    const Lids *lids;
    Map storm_index, spread_index;
    ARRAY(Storm) storms;
    ARRAY(Spread) spreads;
} Storms;

void storms_take(Storms *storms, const Sighting *sighting);
/* For FACT_PORT_DOWN: the timeouts that led up to it were no fault of where they were bound. */
void storms_blame_own_port(Storms *storms, const Sighting *sighting);
/* Tells them all, and frees them. */
void storms_finish(Storms *storms);
