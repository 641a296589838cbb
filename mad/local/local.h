/* Reads this host's RDMA devices through libibverbs. It needs no root, and sends nothing. */
#pragma once

#include "topo/model/local.h"

/* `device` may be NULL for all. Where verbs has no device, libibumad's ports are given instead. */
void local_read(LocalState *local, const char *device);
