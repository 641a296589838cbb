/* route-imbalance. Two cables of a switch are equal if they have one rate and their far ends are
 * equally far from every switch that has hosts. That holds in any topology, and stops holding
 * where a missing cable gives the SM a reason to prefer one. */
#include "analysis/checks/balance.h"

#include "topo/model/labels.h"
#include "topo/shape/tiers.h"

#include <string.h>

#define SMALLEST_GAP 4 /* destinations; below that, rounding explains it */
#define AT_ONCE 64

const Rule rule_route_imbalance = {
    .name = "route-imbalance",
    .severity = SEVERITY_WARNING,
    .rank = 410,
    .meaning = "Of several cables that offer equally short paths, one is given at least twice as "
               "many destinations as another. An SM keeps its old routes when a cable comes back.",
    .remedy = "Make the master SM recompute its routes: 'reroute' on OpenSM's console, or a "
              "restart.",
};

/* One breadth-first search from up to 64 switches, a bit for each, folded into the signatures. */
static void search_from(const Fabric *fabric, const NodeId *sources, size_t count,
                        uint64_t *signatures)
{
    AUTO_FREE uint64_t *reached = NEW(uint64_t, fabric->nodes.count),
                       *before = NEW(uint64_t, fabric->nodes.count);
    for (size_t i = 0; i < count; i++)
        reached[sources[i]] = 1ULL << i;
    for (bool spreading = true; spreading;) {
        spreading = false;
        memcpy(before, reached, fabric->nodes.count * sizeof *reached);
        ARRAY_EACH (const NodeId, id, fabric->switches) {
            signatures[*id] = hash_mix(signatures[*id] ^ before[*id]);
            NODE_PORTS_EACH (port, fabric, fabric_node(fabric, *id))
                if (port->peer != NONE)
                    reached[*id] |= before[fabric_port(fabric, port->peer)->node];
            spreading |= reached[*id] != before[*id];
        }
    }
}

/* By NodeId: a hash of the switch's distances to all switches with hosts. */
static uint64_t *distance_signatures(const Fabric *fabric)
{
    uint64_t *signatures = NEW(uint64_t, fabric->nodes.count);
    AUTO_FREE Indices sources = {0};
    ARRAY_EACH (const NodeId, id, fabric->switches)
        if (switch_host_count(fabric, fabric_node(fabric, *id)))
            ARRAY_PUSH(sources, *id);
    for (size_t first = 0; first < sources.count; first += AT_ONCE)
        search_from(fabric, sources.items + first, MIN(AT_ONCE, sources.count - first), signatures);
    return signatures;
}

static bool is_usable(const Fabric *fabric, const Port *port)
{
    const Node *far = port_neighbour_switch(fabric, port);
    return far && far != port_node(fabric, port) && link_is_active(fabric, port);
}

static bool are_equal(const Fabric *fabric, const uint64_t *signatures, const Port *a,
                      const Port *b)
{
    return is_usable(fabric, a) && is_usable(fabric, b) &&
           signatures[port_peer(fabric, a)->node] == signatures[port_peer(fabric, b)->node] &&
           rate_equal(link_rate(fabric, a), link_rate(fabric, b));
}

/* A check of routes alone reads only the blocks that hold owned LIDs, which is enough. */
static bool table_covers_all_owners(const Fabric *fabric, const Node *node)
{
    PORTS_EACH (port, fabric, fabric->endpoints)
        if (port_lid_count(port) && lft_get(&node->lft, port->lid) == LFT_UNREAD)
            return false;
    return true;
}

typedef struct {
    const Port *idlest;
    uint32_t high, low;
} Imbalance;

static DESCRIBE(describe_imbalance)
{
    const Imbalance *loads = finding->details;
    if (finding->count > 1)
        text_add(text, "%s is underused by %s; for example, ",
                 port_neighbour(fabric, loads->idlest)->label,
                 counted(finding->count, "switch").text);
    text_add(text, "%s carries %s, but the equal %s only %u", cable_label(fabric, port).text,
             counted(loads->high, "destination").text, cable_label(fabric, loads->idlest).text,
             loads->low);
}

static void check_switch(const Fabric *fabric, const Node *node, const uint32_t *load,
                         const uint64_t *signatures, Findings *findings)
{
    const Port *busiest = NULL;
    Imbalance widest = {0};
    uint32_t widest_gap = SMALLEST_GAP - 1;
    NODE_PORTS_EACH (busy, fabric, node) {
        NODE_PORTS_EACH (idle, fabric, node) {
            const uint32_t high = load[port_id(fabric, busy)], low = load[port_id(fabric, idle)];
            if (high >= 2 * low && high - low > widest_gap &&
                are_equal(fabric, signatures, busy, idle)) {
                widest_gap = high - low;
                busiest = busy;
                widest = (Imbalance){idle, high, low};
            }
        }
    }
    if (busiest && table_covers_all_owners(fabric, node))
        WITH_DETAILS(finding_add(findings, &rule_route_imbalance, busiest, describe_imbalance),
                     widest);
}

static NodeId underused_switch(const Finding *finding)
{
    return port_peer(finding->fabric, ((const Imbalance *)finding->details)->idlest)->node;
}

/* A switch that came back is left idle by all of its neighbours at once. */
static void group_by_idle_switch(Findings *findings, size_t first)
{
    AUTO(map_free) Map counts = {0};
    for (size_t i = first; i < findings->count; i++)
        map_tally(&counts, underused_switch(&findings->items[i]));
    for (size_t i = first; i < findings->count; i++) {
        Finding *finding = &findings->items[i];
        finding->count = map_get(&counts, underused_switch(finding));
        finding_share_cause(finding,
                            (uintptr_t)&rule_route_imbalance ^ hash_mix(underused_switch(finding)));
    }
}

void check_route_balance(const Fabric *fabric, const uint32_t *load, Findings *findings)
{
    const size_t first = findings->count;
    AUTO_FREE uint64_t *signatures = distance_signatures(fabric);
    NODES_EACH (node, fabric, fabric->switches)
        check_switch(fabric, node, load, signatures, findings);
    group_by_idle_switch(findings, first);
}
