/* Reads this host's RDMA devices through libibverbs. It needs no root, and sends nothing. */
#pragma once

#include "topo/model/local.h"

/* `device` may be NULL for all. Where verbs has no device, libibumad's ports are given instead. */
void local_read(LocalState *local, const char *device);

/* Tests every Active port that verbs has, or if there is none, the first port, to say what is
 * wrong with it. `only`, a device's name, is NULL and `port` 0 for any. No steps means no device.
 * The caller frees them. */
SelftestSteps selftest_run(const LocalState *local, const char *only, uint8_t port);
