/* The ends between which a user wants a route traced. */
#pragma once

#include "base/error.h"
#include "topo/route/trace.h"

typedef enum { END_FOUND, END_NOT_FOUND, END_AMBIGUOUS } EndLookup;

typedef struct {
    TraceEnd from, to;
} EndPair;

#define END_PAIRS_MAX 4096

typedef struct {
    EndPair *items;
    size_t count, capacity;
    Indices unpaired; /* ports whose partner is missing from a host that should have one */
    bool are_rails;   /* between two hosts, with no port in two pairs */
} EndPairs;

void end_pairs_free(EndPairs *pairs);

/* Each text is a subject of subject.h. Hosts with several adapters give a pair for each rail, and
 * host lists give those of every two hosts. The caller frees the pairs. */
EndLookup trace_find_pairs(const Fabric *fabric, const char *from, const char *to, EndPairs *pairs,
                           Error *error);
