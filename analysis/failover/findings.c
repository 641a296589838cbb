#include "analysis/failover/findings.h"

Finding *takeover_finding_add(Audit *audit, const Rule *rule, const Takeover *takeover,
                              const Indices *ports, Describe *describe)
{
    const Fabric *fabric = audit->fabric;
    Finding *finding = finding_add(&audit->findings, rule, takeover->standby.port, describe);
    finding->count = ports ? ports->count : 0;
    finding->sort_weight = (double)finding->count;
    for (size_t i = 0; i < finding->count; i++)
        host_set_add(&finding->hosts, fabric,
                     port_node(fabric, fabric_port(fabric, ports->items[i])));
    return finding;
}
