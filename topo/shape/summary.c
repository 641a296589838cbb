#include "topo/shape/summary.h"

#include "topo/model/chassis.h"

static int compare_rate_counts(const void *left, const void *right)
{
    const RateCount *a = left, *b = right;
    return a->links != b->links
               ? ORDER(b->links, a->links)
               : text_natural_order(rate_label(a->rate).text, rate_label(b->rate).text);
}

Summary summary_make(const Fabric *fabric)
{
    Summary summary = {.switches = fabric->switches.count};
    ARRAY_EACH (const Node, node, fabric->nodes) {
        summary.cas += node->type == NODE_CA;
        summary.routers += node->type == NODE_ROUTER;
        summary.aggregation_nodes += node_is_aggregation(node);
    }
    AUTO(map_free) Map rates = {0};
    PORTS_EACH (port, fabric, fabric->links) {
        const Rate rate = link_rate(fabric, port);
        const uint32_t at = map_number(&rates, rate_code(rate));
        if (at >= summary.rates.count)
            ARRAY_PUSH(summary.rates, (RateCount){.rate = rate});
        summary.rates.items[at].links++;
    }
    ARRAY_SORT(summary.rates, compare_rate_counts);
    PORTS_EACH (port, fabric, fabric->endpoints) {
        summary.lid_ports += port_lid_count(port) != 0;
        summary.unassigned += port->has_lid && !port_lid_count(port);
    }
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        if (fabric->lid_owner[lid] != NONE) {
            summary.lowest_lid = summary.lids_used++ ? summary.lowest_lid : lid;
            summary.highest_lid = lid;
        }
    }
    return summary;
}
