/* The sources of a post-mortem: recordings and OpenSM's logs, in one timeline. */
#pragma once

#include "analysis/log/digest.h"
#include "io/log/calendar.h"
#include "topo/event/incidents.h"

/* All is borrowed, and must outlive the history. */
typedef struct {
    ARRAY(const char *) paths; /* recordings, logs, and directories of logs */
    ClockRules clocks;
    Window window;
    const Fabric *fabric; /* lends names; may be NULL */
    const NameMap *names; /* may be NULL */
} HistoryRequest;

typedef struct {
    char *directory;
    char *name; /* printable */
    Millis first, last;
    uint64_t events, damaged;
} Recorded;

typedef struct {
    Window window;
    const NameMap *names;
    Timeline timeline;   /* a recording's events are there also outside the window */
    Incidents incidents; /* those that reach into the window */
    ARRAY(Recorded) recordings;
    Logs logs;        /* only the files */
    LogDigest digest; /* its events have moved to the timeline */
    Strings paths;    /* of logs found in directories */
    bool is_whole;
} History;

/* The caller frees the history whether or not this succeeds. */
bool history_read(const HistoryRequest *request, History *history, Strings *notes, Error *error);
void history_free(History *history);
/* The path of the snapshot that a recorded event names. The caller frees it. */
char *history_snapshot_path(const History *history, const Event *event);
