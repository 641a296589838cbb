/* What the browser is given. */
#pragma once

#include "analysis/audit/audit.h"
#include "topo/model/names.h"

#include <stdatomic.h>

typedef struct {
    /* These two are called on the worker thread. The first is NULL if the source cannot be read
     * again. The second gives `earlier` with fresh counters, and needs a live source. */
    const Fabric *(*fetch)(void *context, Error *error);
    const Fabric *(*recount)(void *context, const Fabric *earlier, Error *error);
    /* These two are called on the main thread during a fetch, and may be NULL. */
    Label (*progress)(void *context, double *fraction); /* the fraction is negative if unknown */
    void (*cancel)(void *context);
    void *context;
    Label name;
} Source;

typedef struct {
    Source source;
    const Fabric *fabric; /* taken over; NULL to fetch the first */
    const Fabric *old;    /* to list the changes since; taken over; may be NULL */
    const char *old_name;
    const char *recording; /* the directory, if the source is one */
    const NameMap *names;
    AuditRequest audit;
    Millis refresh_interval; /* 0: refresh only on request */
    const atomic_bool *stop;
} BrowserOptions;
