/* The pieces of local_read. Each adds to the state for the port with index `port`. */
#pragma once

#include "topo/model/local.h"

#include <infiniband/verbs.h>

/* sysfs.c. `device_path` is like /sys/class/infiniband/mlx5_0. */
bool sysfs_read(const char *directory, const char *name, char *text, size_t size);
void local_read_counters(LocalState *local, uint32_t port, const char *device_path);
Label sysfs_port_path(const char *device_path, unsigned number);

/* gids.c. The device's ports are the last in the state, from `first_port`. */
void local_read_gids(LocalState *local, uint32_t first_port, struct ibv_context *context,
                     const uint32_t *table_sizes);

/* dcb.c. `net_path` is like /sys/class/net. */
void local_read_pfc(LocalState *local, uint32_t port, const char *net_path);
