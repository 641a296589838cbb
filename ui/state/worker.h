/* Does whatever takes time, one job at a time, on a thread that never touches the screen. */
#pragma once

#include "topo/event/timeline.h"
#include "ui/state/analysed_fabric.h"
#include "ui/state/source.h"

#include <pthread.h>

typedef enum {
    JOB_NONE,
    JOB_FETCH,
    JOB_RECOUNT,
    JOB_OPEN,
    JOB_COMPARE,
    JOB_SAVE,
    JOB_IMPACT
} JobKind;

typedef struct {
    JobKind kind;
    char *path;      /* owned; for a job with a file */
    Bookmark lost;   /* for JOB_IMPACT: a switch's port 0, or an end of a cable */
    bool loses_host; /* all cables of that port's host */
} Request;

typedef struct {
    /* Given. The analysed fabric and the other fabrics must stay until the job is collected. */
    Request request;
    const BrowserOptions *options;
    const AnalysedFabric *current; /* may be NULL */
    const Fabric *old;             /* may be NULL */
    const Fabric *baseline;        /* if the options have none; may be NULL */
    const Fabric *ready;           /* for JOB_FETCH: a fabric that is already there */

    /* Made, and the collector's to free. */
    bool failed;
    Error error;
    AnalysedFabric *analysed;
    const Fabric *loaded; /* for JOB_COMPARE */
    Strings impact;       /* for JOB_IMPACT */
    Timeline events;      /* what changed, or a recording's timeline */
    bool is_unsettled;    /* more than the counters changed, or they hint that it did */

    pthread_t thread;
    bool baseline_was_chosen;
    int done_fd; /* readable once the job has ended */
} Job;

bool job_start(Job *job);
void job_wait(Job *job);
