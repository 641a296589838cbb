/* A switch's trap says only that one of its links changed state. Two that come together from
 * neighbours are the ends of one link; one after which a port is gone or new is that port's. */
#pragma once

#include "analysis/log/lids.h"
#include "analysis/log/links.h"

typedef struct {
    LinkEnd sender;
    Millis time;
    const char *source;
    uint32_t sweep;    /* how many had ended before it */
    uint32_t previous; /* the position of the sender's last trap, or NONE */
    bool is_explained, is_paired;
    bool is_ambiguous; /* it came with traps that could be paired in several ways */
} Trap;

typedef struct {
    Links links;
    const Lids *lids;
    ARRAY(Trap) queue; /* they wait for the sweeps that may explain them */
    uint32_t base;     /* the position of the queue's first */
    uint32_t next;     /* and of the first that has not been judged */
    uint32_t sweep;
    Map newest;   /* by sender: a position */
    Map named_at; /* by switch: the low bits of the time at which a line last named a port of it */
    Map come_and_go; /* the ports that the logs say left or came */
} Traps;

Traps traps_make(EventBuilder *builder, const Lids *lids);

/* For every entry. */
void traps_take(Traps *traps, const LogEntry *entry);
/* The port with this GUID has just been found gone or new. */
void traps_explain(Traps *traps, uint64_t guid);
/* Emits the links' events, and frees all. */
void traps_finish(Traps *traps);
