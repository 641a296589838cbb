/* Turns logs that have been read and placed in time into events. */
#pragma once

#include "analysis/log/master_tracker.h"

typedef struct {
    Timeline events; /* sorted; their sources are the names of the logs' files */
    MasterTerms terms;
    Strings writers; /* by file: who wrote it */
    bool is_whole;   /* no event was left out for a limit */
} LogDigest;

/* Counts cover the window only. Of the logs, just the files remain. */
LogDigest logs_digest(Logs *logs, const NameResolver *fabrics, Window window, Strings *notes);
void log_digest_free(LogDigest *digest);
