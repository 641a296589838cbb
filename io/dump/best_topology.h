/* Chooses among the topologies of an import. They are never merged, since they may be of different
 * days. */
#pragma once

#include "io/dump/dump.h"

#define FORMAT_COUNT 5
/* The format that holds most comes first. */
extern const TopologyFormat *const topology_formats[FORMAT_COUNT];

typedef struct {
    uint64_t guid;
    uint8_t port;
    char text[PANEL_LABEL_BYTES + 1];
} DumpedLabel;

/* A zeroed one has no topology yet. */
typedef struct {
    DumpParser parser;
    size_t format;
    char *file;
    ARRAY(DumpedLabel) labels; /* ibdiagnet2 has them only in a topology that is passed over */
} BestTopology;

/* Takes the parser if it holds more than the best so far, and then zeroes it. */
bool best_topology_offer(BestTopology *best, DumpParser *parser, size_t format, Strings *notes,
                         Error *error);
/* After the last offer. */
void best_topology_finish(BestTopology *best);
void best_topology_free(BestTopology *best);
