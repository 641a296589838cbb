/* Proves step by step that RDMA works on this host. It talks only to its own port. */
#pragma once

#include "topo/model/local.h"
#include "topo/parts/selftest.h"

/* Tests every Active port that verbs has, or if there is none, the first port, to say what is
 * wrong with it. `only`, a device's name, is NULL and `port` 0 for any. No steps means no device.
 * The caller frees them. */
SelftestSteps selftest_run(const LocalState *local, const char *only, uint8_t port);
