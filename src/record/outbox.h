/* Lines that wait for a disk or a reader. There is a limit, and what it drops is counted. */
#pragma once

#include "base/limits.h"
#include "topo/event/timeline.h"

/* As much again is kept for the events that an incident's summary rests on. */
#define OUTBOX_BYTES_MAX (16 * MIB)

/* The event as a line with its line end, which the caller frees. */
typedef char *EventFormat(const Event *event);

typedef struct {
    EventFormat *format;
    const char *fate; /* of what is dropped: "could not be written" */
    Text lines;
    uint64_t dropped;
    Millis first_dropped, last_dropped;
} Outbox;

void outbox_add(Outbox *outbox, const Event *event);
/* Hands over all lines. If any were dropped, a last one says how many, and when. */
Text outbox_take(Outbox *outbox);
