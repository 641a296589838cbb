/* Reads this host's ports quickly, without verbs. */
#pragma once

#include "topo/model/host_ports.h"

/* From sysfs alone. `device` may be NULL, and `number` 0, for all. */
HostPorts host_ports_read(const char *device, uint8_t number);
