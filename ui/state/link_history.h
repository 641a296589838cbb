/* The load and the new errors of each link, over the last refreshes. */
#pragma once

#include "topo/model/fabric.h"

#define HISTORY_LENGTH 16

typedef enum {
    SERIES_LOAD,   /* of the busier direction, from 0 to 1 */
    SERIES_ERRORS, /* of both ends, since the refresh before */
    SERIES_COUNT
} SeriesKind;

/* The newest value is the last. NAN is unknown. */
typedef struct {
    double values[SERIES_COUNT][HISTORY_LENGTH];
} LinkSeries;

/* A zeroed one is empty. */
typedef struct {
    size_t length;     /* how many refreshes it covers */
    LinkSeries *links; /* in the order of the fabric's links */
    uint32_t *link_of; /* by PortId; NONE without a cable */
} LinkHistory;

/* `earlier` is the history of `before`, which is the reading that preceded `fabric`. */
LinkHistory link_history_extend(const LinkHistory *earlier, const Fabric *before,
                                const Fabric *fabric);
void link_history_free(LinkHistory *history);

/* HISTORY_LENGTH values; NULL if the port has no cable or the history is empty. */
const double *link_series(const LinkHistory *history, PortId port, SeriesKind kind);
/* Of the values that are known. */
double series_sum(const double *series);
