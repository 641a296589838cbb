/* Which hosts are fit for a job, by the findings of an audit. */
#pragma once

#include "analysis/findings/area.h"

/* The worst is the highest. */
typedef enum { HOST_OK, HOST_UNKNOWN, HOST_WARNING, HOST_ERROR, HOST_MISSING } HostState;

typedef struct {
    const Host *host;
    PortRef port;      /* its first, on the fabric or else in the baseline; both may be NULL */
    uint32_t adapters; /* on the fabric */
    double min_gbps;   /* 0 if unknown */
    HostState state;
    const Finding *reason; /* may be NULL */
    const Hole *hole;      /* likewise */
} HostStatus;

typedef ARRAY(HostStatus) HostStatuses;

/* In the order of their names. `needs` are the parts in which a hole makes a host unknown. The
 * caller frees the array, which borrows the audit. */
HostStatuses host_statuses(const Audit *audit, Parts needs);
const char *host_state_name(unsigned state);
size_t hosts_in_state(const HostStatuses *statuses, HostState state);
/* The indices of those in state `least` or worse, the worst first. The caller frees them. */
Indices hosts_worst_first(const HostStatuses *statuses, HostState least);
