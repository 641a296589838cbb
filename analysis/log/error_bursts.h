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
    const char *engine; /* that routed in place of one that failed; or NULL */
} Burst;

/* How many places one error has had of late. */
typedef struct {
    Millis latest;
    unsigned places;
} Spread;

/* Zeroed but for the first two, it knows no error. */
typedef struct {
    EventBuilder *builder;
    const Lids *lids;
    Map burst_index, spread_index;
    ARRAY(Burst) bursts;
    ARRAY(Spread) spreads;
    Indices failed_engines; /* the bursts that wait for the name of the one that stood in */
} Bursts;

void bursts_take(Bursts *bursts, const LogEntry *entry);
/* For FACT_PORT_DOWN: the timeouts that led up to it were no fault of where they were bound. */
void bursts_blame_own_port(Bursts *bursts, const LogEntry *entry);
/* For FACT_ENGINE. */
void bursts_note_engine(Bursts *bursts, const LogEntry *entry);
/* Emits them all, and frees them. */
void bursts_finish(Bursts *bursts);
