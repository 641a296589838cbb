#include "analysis/compare/host_pairing.h"

#include "topo/model/hosts.h"
#include "topo/model/name_index.h"

#include <string.h>

static const Node *node_by_guid(const Fabric *baseline, const HostPort *port)
{
    const Port *same = port->guid ? fabric_find_port(baseline, port->guid) : NULL;
    return same              ? port_node(baseline, same)
           : port->node_guid ? fabric_find_node(baseline, port->node_guid)
                             : NULL;
}

static const Host *host_by_name(const HostPorts *host, const Fabric *baseline)
{
    const Host *named = fabric_find_host(baseline, host->host);
    ARRAY_EACH (const HostPort, port, host->ports)
        named =
            named
                ? named
                : fabric_find_host(
                      baseline,
                      label("%.*s", (int)strcspn(port->description, " "), port->description).text);
    return named;
}

/* Adapters with factory names are hosts of their own there, so there may be several. A name counts
 * only if no GUID is known, as when every adapter is gone. */
static Indices find_adapters(const HostPorts *host, const Fabric *baseline)
{
    AUTO_FREE HostSet hosts = {0};
    ARRAY_EACH (const HostPort, port, host->ports)
        host_set_add(&hosts, baseline, node_by_guid(baseline, port));
    if (!hosts.count && host_by_name(host, baseline))
        ARRAY_PUSH(hosts, host_by_name(host, baseline));
    AUTO(map_free) Map seen = {0};
    Indices adapters = {0};
    ARRAY_EACH (const Host *const, found, hosts) {
        const bool is_new = map_tally(&seen, (uintptr_t)*found) == 1;
        for (uint32_t index = 0; is_new && index < (*found)->count; index++)
            ARRAY_PUSH(adapters, node_id(baseline, host_adapter(baseline, *found, index)));
    }
    return adapters;
}

/* By GUID; or else an adapter that the baseline does not know has replaced the one of its name. */
static size_t find_own_port(const HostPorts *host, const Fabric *baseline, const Port *expected,
                            const HostPairing *pairing)
{
    const Node *node = port_node(baseline, expected);
    size_t replacement = SIZE_MAX;
    for (size_t index = 0; index < host->ports.count; index++) {
        const HostPort *port = &host->ports.items[index];
        const Node *known = node_by_guid(baseline, port);
        if (port->number != expected->number || port->layer != LAYER_INFINIBAND ||
            pairing->expected[index])
            continue;
        if (known == node)
            return index;
        if (!known && (name_key(port->description) == name_key(node->description) ||
                       !strcmp(port->device, adapter_device(node))))
            replacement = index;
    }
    return replacement;
}

HostPairing host_pairing_make(const HostPorts *host, const Fabric *baseline)
{
    HostPairing pairing = {.expected = NEW(const Port *, host->ports.count)};
    if (!baseline)
        return pairing;
    AUTO_FREE Indices adapters = find_adapters(host, baseline);
    pairing.is_found = adapters.count;
    NODES_EACH (node, baseline, adapters) {
        NODE_PORTS_EACH (expected, baseline, node) {
            if (expected->peer == NONE)
                continue;
            const size_t index = find_own_port(host, baseline, expected, &pairing);
            pairing.count++;
            if (index == SIZE_MAX)
                ARRAY_PUSH(pairing.missing, port_id(baseline, expected));
            else
                pairing.expected[index] = expected;
        }
    }
    return pairing;
}

void host_pairing_free(HostPairing *pairing)
{
    free((void *)pairing->expected);
    ARRAY_FREE(pairing->missing);
}
