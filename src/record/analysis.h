/* What follows a scan: verify, compare, compress and write. On a large fabric that takes a second
 * or two, so it runs on a thread of its own while the polls go on. */
#pragma once

#include "analysis/compare/diff.h"
#include "base/error.h"
#include "src/record/flap_counter.h"
#include "src/record/removals.h"
#include "topo/event/timeline.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    /* Set by the caller, who leaves both fabrics alone until analysis_wait. */
    const Fabric *previous; /* may be NULL */
    const Fabric *fabric;
    const char *directory;
    bool save_if_unchanged;
    FlapCounter *flap_counter; /* is brought up to date */
    Removals *removals;        /* likewise */

    Timeline changes; /* kind by kind */
    Timeline flaps;
    bool routes_changed; /* tables or LIDs */
    bool is_stable;      /* nothing but counters changed */
    bool has_breaks, has_unknown;
    uint64_t pairs, pairs_broken;
    size_t holes;                       /* in the topology and the tables */
    HostSet unreachable;                /* from some other host */
    Label breaks;                       /* the worst, in words */
    char snapshot[SNAPSHOT_NAME_BYTES]; /* empty if none was written */
    bool save_failed;
    Error failure;

    pthread_t thread;
    bool has_thread;
    atomic_bool finished;
} Analysis;

void analysis_start(Analysis *analysis);
void analysis_wait(Analysis *analysis);
/* Its results, not the fabrics. */
void analysis_free(Analysis *analysis);
