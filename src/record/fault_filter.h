/* Reports a lasting fault once. */
#pragma once

#include "base/error.h"

/* A zeroed one has seen no fault. */
typedef struct {
    Error last; /* without its snapshot's name */
} FaultFilter;

/* Whether the fault differs from the one before, in more than the name of the snapshot that was
 * being written. `snapshot` may be NULL. */
bool fault_filter_is_new(FaultFilter *filter, const Error *fault, const char *snapshot);
