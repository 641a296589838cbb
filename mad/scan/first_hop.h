/* Asks each of this host's InfiniBand ports, and the switch behind it, who they are. */
#pragma once

#include "mad/engine/engine.h"
#include "topo/model/host_ports.h"
#include "topo/model/names.h"

/* A port that is down, or that does not answer, is left as it was. No query goes past the first
 * switch, and no port sends more than 20. `names` may be NULL. */
void first_hops_read(HostPorts *host, EngineOptions options, const NameMap *names);
