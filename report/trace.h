/* The report of --trace. */
#pragma once

#include "report/output/output.h"
#include "topo/select/trace_end.h"

/* The routes between one pair of adapters. */
typedef struct {
    EndPair ends;
    Trace there, back;
} Rail;

typedef struct {
    Rail *items;
    size_t count, capacity;
    const EndPairs *pairs;
} TracedRails;

/* There is at least one. */
void report_rails(Output *output, const Fabric *fabric, const TracedRails *rails);
