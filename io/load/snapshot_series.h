/* The snapshots in a directory, which may be a recording, in the order of their scans. */
#pragma once

#include "base/error.h"
#include "topo/event/timeline.h"

typedef struct {
    char *path;
    Millis time;
} DatedSnapshot;

typedef ARRAY(DatedSnapshot) SnapshotSeries;

/* Other files are passed over. A snapshot that cannot be dated gets a sentence in `damaged`. The
 * caller frees the series in either case. */
bool snapshot_series_list(const char *directory, Window window, SnapshotSeries *series,
                          Strings *damaged, Error *error);
void snapshot_series_free(SnapshotSeries *series);
